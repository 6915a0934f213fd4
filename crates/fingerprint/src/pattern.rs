//! The pattern of a failure, and the fingerprint made from it.

use std::fmt;

use sha2::{Digest, Sha256};

/// One line that names a kind of failure and is safe to store and show.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pattern(pub(crate) String);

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
