//! Recognises the MIT licence at the top of a commit.

use std::io::Read;

use contract::x1::Failure;

use super::git::Git;

/// The longest licence file that is read.
const MAX_LICENCE_BYTES: u64 = 64 << 10;

pub(super) fn is_mit(git: &Git, commit: &str) -> Result<bool, Failure> {
    let names = git.read(&["ls-tree", "--name-only", commit])?;
    for name in names.lines() {
        let capitals = name.to_uppercase();
        if !["LICENSE", "LICENCE", "COPYING"].iter().any(|word| capitals.contains(word)) {
            continue;
        }
        let text =
            git.stream(&format!("{commit}:{name}\n"), &[&["cat-file", "--batch="]], |out| {
                let mut text = Vec::new();
                out.take(MAX_LICENCE_BYTES).read_to_end(&mut text).map(|_| text)
            })?;
        let text = String::from_utf8_lossy(&text).to_lowercase();
        let words: Vec<_> =
            text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let grant = "permission is hereby granted free of charge to any person obtaining a copy of this software";
        if matches!(
            words[..],
            ["mit", "license" | "licence", ..] | ["the", "mit", "license" | "licence", ..]
        ) || words.join(" ").contains(grant)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
