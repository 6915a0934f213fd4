//! Which of a repository's issues bear which key, so that each new task lists only what is newer.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Sixteen bytes for each of our issues. Keys are hashed, so a hit is to be read and confirmed.
#[derive(Debug, Default)]
pub(super) struct Index {
    issues: BTreeSet<(u64, u64)>,
    /// The highest number seen by a listing that was not cut short.
    pub complete_to: u64,
}

impl Index {
    pub fn insert(&mut self, key: &str, number: u64) {
        self.issues.insert((hash(key), number));
    }

    /// Lowest first.
    pub fn numbers(&self, key: &str) -> Vec<u64> {
        let key = hash(key);
        self.issues.range((key, 0)..=(key, u64::MAX)).map(|&(_, number)| number).collect()
    }
}

fn hash(key: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish()
}
