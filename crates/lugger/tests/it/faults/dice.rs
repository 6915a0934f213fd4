//! Choices that follow from a seed, and a tally of what came of them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use contract::Digest;

pub struct Dice(Digest);

impl Dice {
    /// Each user has dice of its own, so that its rolls do not depend on how threads take turns.
    pub fn new(seed: usize, user: &str) -> Self {
        Self(Digest::of(format!("{seed} {user}")))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = Digest::of(self.0.0);
        usize::from_le_bytes(*self.0.0.first_chunk().expect("enough bytes")) % limit
    }

    pub fn millis(&mut self, limit: usize) -> Duration {
        Duration::from_millis(self.below(limit) as u64)
    }

    pub fn shuffle<T>(&mut self, cards: &mut [T]) {
        for last in 1..cards.len() {
            cards.swap(last, self.below(last + 1));
        }
    }
}

/// How often each thing has happened in a run.
#[derive(Clone, Default)]
pub struct Tally(Arc<Mutex<BTreeMap<&'static str, usize>>>);

impl Tally {
    pub fn add(&self, what: &'static str, count: usize) {
        *self.0.lock().expect("the tally").entry(what).or_default() += count;
    }

    pub fn of(&self, what: &str) -> usize {
        self.0.lock().expect("the tally").get(what).copied().unwrap_or_default()
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(&*self.0.lock().expect("the tally")).expect("plain data")
    }
}
