//! Adding a score up.

use crate::judge::vocabulary::Clue;

/// A score as it is added up.
#[derive(Default)]
pub(super) struct Tally {
    pub points: i32,
    pub reasons: Vec<String>,
    /// Whether any of the evidence is more than near the subject.
    pub is_firm: bool,
    /// Whether any of it is in words that no other subject uses.
    pub is_distinct: bool,
}

impl Tally {
    pub fn add(&mut self, points: i32, reason: impl Into<String>) {
        self.points += points;
        self.reasons.push(reason.into());
    }

    /// Adds the strongest clue and a third of the next, up to `most`. The more points there are
    /// already, the less they add.
    pub fn add_best_two(&mut self, clues: &mut [(&str, Clue<'_>)], most: i32) {
        clues.sort_by_key(|(_, clue)| -clue.weight);
        let mut sum = 0;
        for ((place, clue), share) in clues.iter().zip([1, 3]).filter(|it| it.0.1.weight > 0) {
            sum += clue.weight / share;
            self.is_firm |= clue.is_firm();
            self.is_distinct |= clue.is_distinct();
            self.reasons.push(format!("{place} says \"{}\"", clue.words));
        }
        self.points += sum.min(most) * (100 - self.points) / 100;
    }
}
