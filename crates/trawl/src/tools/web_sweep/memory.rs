//! What a sweep remembers of the links that it has met, in a fixed space.

use std::hash::{BuildHasher, Hash};
use std::mem::swap;

use foldhash::HashSet;
use foldhash::quality::FixedState;

/// The most that a table of 2^13 slots holds before it doubles. It takes 72 KiB.
pub(super) const SHORT: usize = 7168;
pub(super) const LONG: usize = 2 * SHORT;

/// Eight bytes that stand for a value, the same in every run.
pub(super) fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// A set that forgets what it has not been asked about for long. Forgetting only repeats work.
#[derive(Default)]
pub(super) struct Recent<const GENERATION: usize> {
    young: HashSet<u64>,
    old: HashSet<u64>,
}

impl<const GENERATION: usize> Recent<GENERATION> {
    pub fn recalls(&mut self, key: u64) -> bool {
        if self.young.contains(&key) {
            return true;
        }
        let is_old = self.old.remove(&key);
        if is_old {
            self.insert(key);
        }
        is_old
    }

    pub fn insert(&mut self, key: u64) {
        if self.young.len() == GENERATION {
            swap(&mut self.young, &mut self.old);
            self.young.clear();
        }
        self.young.insert(key);
    }

    /// Inserts `key`, and says whether it was new.
    pub fn meets(&mut self, key: u64) -> bool {
        let is_new = !self.recalls(key);
        if is_new {
            self.insert(key);
        }
        is_new
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_keeps_coming_up_is_never_forgotten() {
        let mut recent = Recent::<SHORT>::default();
        recent.insert(0);
        for key in 1..=2 * SHORT as u64 + 10 {
            recent.insert(key);
            assert!(key % 1000 != 0 || recent.recalls(0));
        }
        assert!(!recent.recalls(1));
    }
}
