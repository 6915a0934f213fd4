//! Checks everything that a push would publish: each commit, tag, file and path, past ones too.

use std::io::{self, BufRead, Read};

use contract::x1::Failure;
use flate2::read::MultiGzDecoder;

use super::git::{Git, Refs};
use super::secrets;

/// How much of an object is in memory at once.
const PIECE_BYTES: u64 = 64 << 10;

/// The most that a gzipped file is unpacked to. A longer one cannot be vouched for.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;

/// The longest licence file that is read.
const MAX_LICENCE_BYTES: u64 = 64 << 10;

/// Parts of an image as `docker save` and OCI lay it out.
const IMAGE_PATHS: [&str; 5] = ["oci-layout", "blobs/sha256/", "layer.tar", "*.oci", "*.sif"];

/// Why a push is stopped. Each is worded to pass through masking whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Stop {
    #[error("its history holds what looks like a credential")]
    Secret,
    #[error("its history holds a container image or layer, or an archive like one")]
    Image,
    #[error("its history holds a raw capture")]
    Capture,
    #[error("its default branch has no MIT licence")]
    Licence,
}

/// A reason to stop, and where git has it: an object's id, or a path.
#[derive(Debug)]
pub(super) struct Finding {
    pub stop: Stop,
    pub place: String,
}

/// The operator's part of the rules.
#[derive(Clone, Debug)]
pub(super) struct Rules {
    /// Patterns for the paths of raw captures.
    pub captures: Vec<String>,
    /// Objects whose contents the operator has looked at and passed.
    pub allowed: Vec<String>,
}

impl Rules {
    /// The first reason not to push `wanted`, whose default branch is at `tip`, to a mirror that `has` these.
    pub fn check(
        &self,
        git: &Git,
        tip: &str,
        wanted: &Refs,
        has: &Refs,
    ) -> Result<Option<Finding>, Failure> {
        if wanted.keys().any(|name| secrets::any_in(name.as_bytes())) {
            return Ok(Some(Finding { stop: Stop::Secret, place: "the name of a tag".into() }));
        }
        // The mirror may have objects that the clone lacks, and git cannot start from those.
        let ids = has.values().flat_map(|id| [id, "\n"]).collect::<String>();
        let known = git.stream(&ids, &[&["cat-file", "--batch-check=^%(objectname)"]], |out| {
            out.lines()
                .filter(|line| !line.as_ref().is_ok_and(|it| it.ends_with("missing")))
                .collect::<io::Result<Vec<_>>>()
        })?;
        let range: String = wanted.values().chain(&known).flat_map(|id| [id, "\n"]).collect();

        let objects: [&[&str]; 2] = [
            &["rev-list", "--objects", "--stdin"],
            &["cat-file", "--buffer", "--batch=%(objectname) %(objectsize) %(objecttype) %(rest)"],
        ];
        if let Some(finding) = git.stream(&range, &objects, |out| self.in_objects(out))? {
            return Ok(Some(finding));
        }
        // An object is listed under one of its paths only, so the others come from the log.
        let log = [
            "log",
            "--stdin",
            "--format=",
            "--name-only",
            "-z",
            "-m",
            "--root",
            "--no-renames",
            "--diff-filter=d",
        ];
        if let Some(finding) = git.stream(&range, &[&log], |out| self.in_paths(out))? {
            return Ok(Some(finding));
        }
        let unlicensed = Finding { stop: Stop::Licence, place: "LICENSE".into() };
        Ok((!is_mit(git, tip)?).then_some(unlicensed))
    }

    fn in_objects(&self, batch: &mut impl BufRead) -> io::Result<Option<Finding>> {
        let mut heading = Vec::new();
        while batch.read_until(b'\n', &mut heading)? > 0 {
            let line = String::from_utf8_lossy(&heading).trim_end().to_owned();
            let mut fields = line.splitn(4, ' ');
            let [id, size, kind, path] = [(); 4].map(|()| fields.next().unwrap_or_default());
            let size: u64 = size.parse().map_err(io::Error::other)?;
            // A line break follows the contents.
            let mut contents = batch.take(size + 1);
            let passed = kind == "tree" || self.allowed.iter().any(|allowed| allowed == id);
            let mut stop = self.of_path(path).filter(|_| kind == "blob");
            if stop.is_none() && !passed {
                stop = of_contents(&mut contents)?;
            }
            if let Some(stop) = stop {
                return Ok(Some(Finding { stop, place: format!("{kind} {id}") }));
            }
            io::copy(&mut contents, &mut io::sink())?;
            heading.clear();
        }
        Ok(None)
    }

    fn in_paths(&self, names: &mut impl BufRead) -> io::Result<Option<Finding>> {
        for name in names.split(0) {
            let path = String::from_utf8_lossy(&name?).trim_start().to_owned();
            match self.of_path(&path) {
                Some(stop @ Stop::Secret) => {
                    return Ok(Some(Finding { stop, place: "the name of a file".into() }));
                }
                Some(stop) => return Ok(Some(Finding { stop, place: path })),
                None => {}
            }
        }
        Ok(None)
    }

    fn of_path(&self, path: &str) -> Option<Stop> {
        if secrets::any_in(path.as_bytes()) {
            Some(Stop::Secret)
        } else if self.captures.iter().any(|pattern| covers(pattern, path)) {
            Some(Stop::Capture)
        } else {
            IMAGE_PATHS.iter().any(|pattern| covers(pattern, path)).then_some(Stop::Image)
        }
    }
}

/// Whether `pattern` names `path` or a folder above it, at any depth and in any case. `*` is any text.
fn covers(pattern: &str, path: &str) -> bool {
    let pattern = format!("/{}/", pattern.trim_matches('/')).to_lowercase();
    let path = format!("/{path}/").to_lowercase();
    let rest =
        pattern.split('*').try_fold(path.as_str(), |rest, part| Some(rest.split_once(part)?.1));
    rest.is_some()
}

fn of_contents(contents: &mut impl BufRead) -> io::Result<Option<Stop>> {
    let mut start = Vec::new();
    contents.take(2).read_to_end(&mut start)?;
    let whole = start.chain(contents);
    if start != b"\x1f\x8b" {
        return of_unpacked(whole);
    }
    let mut unpacked = MultiGzDecoder::new(whole).take(MAX_UNPACKED_BYTES);
    let stop = of_unpacked(UntilError(&mut unpacked))?;
    Ok(stop.or((unpacked.limit() == 0).then_some(Stop::Image)))
}

/// Ends where gzip does: nobody else can unpack what follows a fault either.
struct UntilError<R>(R);

impl<R: Read> Read for UntilError<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(self.0.read(buffer).unwrap_or(0))
    }
}

fn of_unpacked(mut contents: impl Read) -> io::Result<Option<Stop>> {
    let mut piece = Vec::new();
    contents.by_ref().take(PIECE_BYTES).read_to_end(&mut piece)?;
    if let Some(stop) = of_signature(&piece) {
        return Ok(Some(stop));
    }
    loop {
        // UTF-16 is ASCII with a NUL beside each letter.
        piece.retain(|&byte| byte != 0);
        if secrets::any_in(&piece) {
            return Ok(Some(Stop::Secret));
        }
        piece.drain(..piece.len().saturating_sub(secrets::REACH));
        if contents.by_ref().take(PIECE_BYTES).read_to_end(&mut piece)? == 0 {
            return Ok(None);
        }
    }
}

/// Knows a format by its first bytes, whatever the file is called.
fn of_signature(start: &[u8]) -> Option<Stop> {
    match start {
        _ if start.get(257..262) == Some(b"ustar") => Some(Stop::Image),
        // Zstandard, xz and SquashFS, which layers come in and which are not unpacked here.
        [0x28, 0xb5, 0x2f, 0xfd, ..]
        | [0xfd, b'7', b'z', b'X', b'Z', ..]
        | [b'h', b's', b'q', b's', ..] => Some(Stop::Image),
        // The two forms of a packet capture, and a web archive.
        [0xd4, 0xc3, 0xb2, 0xa1, ..] | [0x0a, 0x0d, 0x0d, 0x0a, ..] => Some(Stop::Capture),
        _ => start.starts_with(b"WARC/1.").then_some(Stop::Capture),
    }
}

fn is_mit(git: &Git, commit: &str) -> Result<bool, Failure> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_covers_whole_names_at_any_depth() {
        for (pattern, path, covered) in [
            ("captures/", "data/Captures/a.html", true),
            ("captures/", "src/captures.rs", false),
            ("*.har", "a/b.HAR", true),
            ("*.har", "a/b.hardware", false),
            ("data/raw/**", "data/raw/a/b", true),
        ] {
            assert_eq!(covers(pattern, path), covered, "{pattern} {path}");
        }
    }

    #[test]
    fn a_secret_is_found_across_pieces_and_inside_gzip() {
        let text = format!("{}ghp_{}", " ".repeat(65_530), "a1B2".repeat(9));
        let mut packed = Vec::new();
        let fast = flate2::Compression::fast();
        flate2::read::GzEncoder::new(text.as_bytes(), fast).read_to_end(&mut packed).unwrap();
        for mut contents in [text.as_bytes(), &packed] {
            assert_eq!(of_contents(&mut contents).unwrap(), Some(Stop::Secret));
        }
    }
}
