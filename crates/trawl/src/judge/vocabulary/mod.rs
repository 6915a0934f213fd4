//! The words by which links are judged: a built-in list, which an owner's file extends or replaces.

mod terms;
mod tokens;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use self::terms::Term;
pub(crate) use self::terms::{Clue, Sense, Terms};
use self::tokens::{Token, extend, tokens};

/// The built-in vocabulary, in the form that an owner's file has too.
pub(crate) const BUILT_IN: &str = include_str!("built_in.toml");

/// The most phrases in a file, once its groups are multiplied out. They take about a MiB.
const MAX_PHRASES: usize = 20_000;

/// The most `*parts*` in a file. Each is tried on every unknown word.
const MAX_PARTS: usize = 200;

/// A vocabulary file as it is written.
#[derive(Debug, Deserialize, Serialize)]
#[serde(transparent)]
pub(crate) struct Lists(BTreeMap<Sense, Vec<String>>);

/// The phrases of one file, by the hash of their words.
#[derive(Debug, Default)]
struct Lexicon {
    phrases: HashMap<u64, Meaning>,
    /// The first word of each phrase, its first two, and so on.
    openings: HashSet<u64>,
    words: HashSet<u64>,
    shared_words: HashSet<u64>,
    parts: Vec<(String, Sense)>,
}

#[derive(Clone, Copy, Debug)]
struct Meaning {
    sense: Sense,
    needs_capitals: bool,
    needs_plural: bool,
}

impl Meaning {
    fn fits(self, first: &Token) -> bool {
        (first.is_capitals || !self.needs_capitals) && (first.is_plural || !self.needs_plural)
    }
}

/// One file or two. Where both have a phrase, the first decides.
#[derive(Clone, Debug)]
pub(crate) struct Vocabulary(Vec<Arc<Lexicon>>);

impl Default for Vocabulary {
    fn default() -> Self {
        static LEXICON: LazyLock<Arc<Lexicon>> = LazyLock::new(|| {
            let lists = toml::from_str(BUILT_IN).expect("the built-in vocabulary is TOML");
            Arc::new(Lexicon::new(&lists).expect("the built-in vocabulary is sound"))
        });
        Self(vec![Arc::clone(&LEXICON)])
    }
}

impl Vocabulary {
    /// The vocabulary of these lists alone.
    pub fn new(lists: &Lists) -> Result<Self, String> {
        Ok(Self(vec![Arc::new(Lexicon::new(lists)?)]))
    }

    /// Adds the built-in phrases that this vocabulary does not have.
    pub fn over_built_in(mut self) -> Self {
        self.0.extend(Self::default().0);
        self
    }

    /// Finds the phrases in a text, from left to right, taking the longest at each word.
    pub fn read<'t>(&self, text: &'t str) -> Terms<'t> {
        let tokens = tokens(text, |word| self.0.iter().any(|it| it.words.contains(&word)));
        let (mut terms, mut rest) = (Terms::default(), &tokens[..]);
        while let [first, ..] = rest {
            let word = &text[first.span.clone()];
            let found = self.longest(rest).or_else(|| Some((1, self.part_in(word)?)));
            let length = found.map_or(1, |(length, _)| length);
            match found {
                Some((_, sense)) if sense != Sense::Ignored => {
                    let words = &text[first.span.start..rest[length - 1].span.end];
                    let is_shared = rest[..length].iter().any(|token| self.is_shared(token));
                    terms.add(Term { sense, words, is_plural: first.is_plural, is_shared });
                    // A "rate calculator" is a calculator too.
                    let last = &rest[length - 1..length];
                    if sense == Sense::Likely && self.longest(last) == Some((1, Sense::Useful)) {
                        let words = &text[last[0].span.clone()];
                        terms.add(Term {
                            sense: Sense::Useful,
                            words,
                            is_plural: false,
                            is_shared,
                        });
                    }
                }
                _ => terms.add_unknown(word),
            }
            rest = &rest[length..];
        }
        terms
    }

    /// Whether a text names something to use, on whatever subject.
    pub fn names_tool(&self, text: &str) -> bool {
        let terms = self.read(text);
        terms.has(Sense::Tools) || terms.has(Sense::Useful)
    }

    /// The length and sense of the longest phrase that `tokens` start with.
    fn longest(&self, tokens: &[Token]) -> Option<(usize, Sense)> {
        let (mut phrase, mut found) = (0, None);
        for (length, token) in (1..).zip(tokens) {
            phrase = extend(phrase, token.word);
            if !self.0.iter().any(|lexicon| lexicon.openings.contains(&phrase)) {
                break;
            }
            let meaning = self.0.iter().find_map(|lexicon| lexicon.phrases.get(&phrase));
            let meaning = meaning.filter(|it| it.fits(&tokens[0]));
            found = meaning.map(|meaning| (length, meaning.sense)).or(found);
        }
        found
    }

    fn is_shared(&self, token: &Token) -> bool {
        self.0.iter().any(|lexicon| lexicon.shared_words.contains(&token.word))
    }

    fn part_in(&self, word: &str) -> Option<Sense> {
        let word = word.to_lowercase();
        let mut parts = self.0.iter().flat_map(|lexicon| &lexicon.parts);
        parts.find(|(part, _)| word.len() >= part.len() && word.contains(part)).map(|it| it.1)
    }
}

impl Lexicon {
    fn new(lists: &Lists) -> Result<Self, String> {
        let mut lexicon = Self::default();
        for (&sense, patterns) in &lists.0 {
            for pattern in patterns {
                lexicon.add(pattern, sense).map_err(|why| format!("\"{pattern}\" {why}"))?;
            }
        }
        Ok(lexicon)
    }

    fn add(&mut self, pattern: &str, sense: Sense) -> Result<(), String> {
        if let Some(part) = pattern.strip_prefix('*').and_then(|rest| rest.strip_suffix('*')) {
            if part.is_empty() || !part.chars().all(char::is_alphanumeric) {
                return Err("needs one word between its stars".to_owned());
            } else if self.parts.len() == MAX_PARTS {
                return Err(format!("is past the limit of {MAX_PARTS} words between stars"));
            }
            self.parts.push((part.to_lowercase(), sense));
            return Ok(());
        } else if pattern.contains('*') {
            return Err("needs a star at each end, or none".to_owned());
        }
        let mut phrases = vec![String::new()];
        for group in pattern.split_whitespace() {
            if self.phrases.len() + phrases.len() * group.split('|').count() > MAX_PHRASES {
                return Err(format!("is past the limit of {MAX_PHRASES} phrases"));
            }
            let longer = |start| group.split('|').map(move |word| format!("{start} {word}"));
            phrases = phrases.iter().flat_map(longer).collect();
        }
        phrases.iter().try_for_each(|phrase| self.add_phrase(phrase, sense))
    }

    fn add_phrase(&mut self, phrase: &str, sense: Sense) -> Result<(), String> {
        let tokens = tokens(phrase, |_| true);
        if tokens.is_empty() {
            return Err("has no word to look for".to_owned());
        } else if sense == Sense::Shared {
            self.shared_words.extend(tokens.iter().map(|token| token.word));
            return Ok(());
        }
        let mut key = 0;
        for token in &tokens {
            key = extend(key, token.word);
            self.openings.insert(key);
            self.words.insert(token.word);
        }
        // Only a lone acronym can be mistaken for a word: "SAM registration" is plain in any case.
        let needs_capitals = matches!(&tokens[..], [only] if only.is_capitals);
        let needs_plural = matches!(&tokens[..], [only] if only.is_plural);
        self.phrases.entry(key).or_insert(Meaning { sense, needs_capitals, needs_plural });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn own(file: &str) -> Result<Vocabulary, String> {
        Vocabulary::new(&toml::from_str(file).unwrap())
    }

    #[test]
    fn the_longest_phrase_wins_in_any_spelling() {
        let vocabulary = Vocabulary::default();
        for (text, sense, words) in [
            ("See the Vendor-Registrations", Sense::Tools, "Vendor-Registrations"),
            ("VendorRegistration", Sense::Tools, "VendorRegistration"),
            ("FedBizOpps", Sense::Tools, "FedBizOpps"),
            ("sf1449", Sense::Tools, "sf1449"),
            ("Selling to the Government", Sense::Tools, "Selling to the Government"),
            ("stateprocurementoffice", Sense::Subject, "stateprocurementoffice"),
            ("Read the FAR", Sense::Subject, "FAR"),
            ("Organ procurement", Sense::Unrelated, "Organ procurement"),
        ] {
            assert_eq!(vocabulary.read(text).first(sense), Some(words), "{text}");
        }
        for text in ["So far", "Uncle Sam", "Organ procurement", "forbidden", "4f8a11c0", ""] {
            assert!(!vocabulary.read(text).subject().is_firm(), "{text}");
        }
    }

    #[test]
    fn an_owners_phrases_come_before_the_built_in_ones() {
        let alone = own("subject = ['grant|loan program']\nignored = ['procurement']").unwrap();
        let extended = alone.clone().over_built_in();
        let is_firm = |vocabulary: &Vocabulary, text| vocabulary.read(text).subject().is_firm();
        assert!(is_firm(&alone, "Loan programs") && !is_firm(&alone, "Bid board"));
        assert!(is_firm(&extended, "Grant program") && is_firm(&extended, "Bid board"));
        assert!(!is_firm(&extended, "Procurement"));
    }

    #[test]
    fn a_mistaken_phrase_is_named() {
        let vast = format!("tools = ['{}']", "a|b|c|d ".repeat(40));
        for (file, why) in [
            ("tools = ['--']", "\"--\" has no word"),
            ("noise = ['news*']", "a star at each end"),
            ("noise = ['*a b*']", "one word between"),
            (&vast, "limit of 20000 phrases"),
        ] {
            assert!(own(file).unwrap_err().contains(why), "{file}");
        }
    }
}
