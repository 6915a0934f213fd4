//! The phrases that were found in one text, and how strongly they point to the subject.

use serde::{Deserialize, Serialize};

/// Words that join phrases, and add nothing to them.
const JOINERS: &[&str] = &["a", "all", "and", "for", "in", "of", "or", "s", "to", "with"];

/// What a text gains by having nothing else in it: "Vendors" says more than "Ice cream vendors".
const BARE_BONUS: i32 = 20;

/// What a phrase says of a link. `built_in.toml` explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Sense {
    Tools,
    Subject,
    Likely,
    Notices,
    Related,
    Unrelated,
    Useful,
    Helpful,
    Noise,
    Leads,
    /// Unlike the others, this is said of single words, wherever in a phrase they stand.
    Shared,
    /// Nothing, which is how an owner takes a phrase out of the built-in lists.
    Ignored,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Term<'t> {
    pub sense: Sense,
    /// As the text has them.
    pub words: &'t str,
    pub is_plural: bool,
    pub is_shared: bool,
}

impl Term<'_> {
    fn weight(&self) -> i32 {
        match self.sense {
            Sense::Tools => Clue::TOOL,
            Sense::Subject => Clue::SURE,
            Sense::Notices if self.is_plural => 45,
            Sense::Likely | Sense::Notices => Clue::FIRM,
            Sense::Related => 15,
            _ => 0,
        }
    }
}

/// How strongly a text points to the subject, and the words that do so most.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clue<'t> {
    /// From 0 to [`Self::TOOL`].
    pub weight: i32,
    pub words: &'t str,
    /// The weight of those words alone.
    strongest: i32,
    /// Other subjects use the words too: a market has vendors, and a building site contractors.
    is_shared: bool,
}

impl Clue<'_> {
    pub const TOOL: i32 = 70;
    pub const SURE: i32 = 55;
    pub const FIRM: i32 = 32;

    /// Whether the words usually mean the subject.
    pub fn is_firm(&self) -> bool {
        self.strongest >= Self::FIRM
    }

    /// Whether they can mean nothing else.
    pub fn is_sure(&self) -> bool {
        self.strongest >= Self::SURE
    }

    /// Whether they point to the subject even on a page about another.
    pub fn is_distinct(&self) -> bool {
        self.is_firm() && !self.is_shared
    }

    /// The stronger of two, or the first of equals.
    pub fn or(self, other: Self) -> Self {
        if other.weight > self.weight { other } else { self }
    }

    pub fn scaled(self, percent: i32) -> Self {
        Self { weight: self.weight * percent / 100, ..self }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Terms<'t> {
    found: Vec<Term<'t>>,
    /// How many words are in no phrase, apart from those that only join others.
    pub unknown: usize,
}

impl<'t> Terms<'t> {
    pub(super) fn add(&mut self, term: Term<'t>) {
        self.found.push(term);
    }

    pub(super) fn add_unknown(&mut self, word: &str) {
        self.unknown += usize::from(!JOINERS.iter().any(|it| it.eq_ignore_ascii_case(word)));
    }

    /// The first phrase that has this sense.
    pub fn first(&self, sense: Sense) -> Option<&'t str> {
        self.found.iter().find(|term| term.sense == sense).map(|term| term.words)
    }

    pub fn has(&self, sense: Sense) -> bool {
        self.first(sense).is_some()
    }

    /// The first kind of notice that stands in the singular.
    pub fn one_notice(&self) -> Option<&'t str> {
        let is_one = |term: &&Term<'_>| term.sense == Sense::Notices && !term.is_plural;
        self.found.iter().find(is_one).map(|term| term.words)
    }

    /// The strongest phrase counts in full, and the next by half.
    pub fn subject(&self) -> Clue<'t> {
        let best = self.found.iter().rev().max_by_key(|term| term.weight());
        let Some(best) = best.filter(|best| best.weight() > 0) else { return Clue::default() };
        let others = self.found.iter().filter(|it| !it.words.eq_ignore_ascii_case(best.words));
        let strongest = best.weight();
        let is_bare = self.unknown == 0 && self.found.iter().all(|it| it.weight() >= Clue::FIRM);
        let support =
            if is_bare { BARE_BONUS } else { others.map(Term::weight).max().unwrap_or(0) / 2 };
        let is_shared = self.found.iter().all(|it| it.is_shared || it.weight() < Clue::FIRM);
        let weight = Clue::TOOL.min(strongest + support);
        Clue { weight, words: best.words, strongest, is_shared }
    }
}
