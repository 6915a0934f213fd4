//! Turns a failure message into a safe pattern and its fingerprint.

use std::fmt;

use serde::Deserialize;
use sha2::{Digest, Sha256};

/// The edition of the masking rules. Raise it whenever a message's pattern changes.
pub const VERSION: u32 = 1;

/// How much of a message is read.
pub const MAX_MESSAGE_BYTES: usize = 64 * 1024;

/// The longest pattern.
pub const MAX_PATTERN_BYTES: usize = 512;

/// Makes patterns. This is also the `[failures]` table of the settings file.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Masker {
    private_words: Vec<String>,
}

impl Masker {
    /// Masks what varies or is private in `message`. The pattern of a pattern is itself.
    pub fn pattern(&self, message: &str) -> Pattern {
        let is_plain = |word: &str| {
            word.chars().all(char::is_alphabetic)
                && !self.private_words.iter().any(|private| private.eq_ignore_ascii_case(word))
        };
        let words: Vec<_> = message
            .split_whitespace()
            .map(|word| if is_plain(word) { word } else { "#" })
            .collect();
        let text = words.join(" ").to_lowercase();
        Pattern(text[..text.floor_char_boundary(MAX_PATTERN_BYTES)].trim_end().to_owned())
    }
}

/// One line that names a kind of failure and is safe to store and show.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pattern(String);

impl Pattern {
    /// The pattern of an incident whose item is held in `state` after `E_PARSE`.
    pub fn held(state: &str) -> Self {
        Self(format!("held in {}", state.replace('_', " ")))
    }

    /// The pattern of an incident whose item is paused in `state`.
    pub fn paused(state: &str) -> Self {
        Self(format!("paused in {}", state.replace('_', " ")))
    }

    /// The pattern's text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The pattern's text, owned.
    pub fn into_string(self) -> String {
        self.0
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// The fingerprint of a failure, by ClearedStack's recipe, so that the tasks it opened keep counting.
pub fn digest(worker: &str, code: &str, pattern: &str) -> [u8; 32] {
    let mut hash = Sha256::new();
    for part in ["bellbuoy/fingerprint/v1", worker, code, pattern] {
        // The length keeps ("ab", "c") apart from ("a", "bc").
        hash.update((part.len() as u64).to_be_bytes());
        hash.update(part);
    }
    hash.finalize().into()
}
