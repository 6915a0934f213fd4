//! What the index holds of one item.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use contract::ItemId;

use super::fold::{fold, joined, link_words, pieces, singular, stem, words};

/// Starts each term of the private note, so that a visitor's query, which never has it, cannot match one.
pub(super) const PRIVATE: &str = "_";

/// Starts each stem in a [`Document`]'s title and tags, to tell it from a whole word.
pub(super) const STEM: &str = "=";

/// What is searched of an item.
pub(super) struct Texts {
    pub(super) id: ItemId,
    /// Empty if its address stands in for one.
    pub(super) title: String,
    pub(super) description: String,
    pub(super) tags: Vec<String>,
    pub(super) note: String,
    /// Its link and its mirror links.
    pub(super) links: String,
}

/// An item's terms. Each field is a list with spaces between.
pub(super) struct Document {
    /// Every term by which the item is found.
    pub(super) terms: String,
    /// For ranking: the title's words in order, then the stems of their spellings, with a space at each end.
    pub(super) title: String,
    /// The same for the tags.
    pub(super) tags: String,
}

/// The stem of each word that a batch of items has had, since most words come again and again.
#[derive(Default)]
pub(super) struct Stems(HashMap<String, String>);

impl Stems {
    fn of<'a>(&'a mut self, word: &'a str) -> &'a str {
        // Numbers and codes rarely come again, and are their own stems.
        if word.ends_with(|c: char| c.is_ascii_digit()) {
            return word;
        } else if !self.0.contains_key(word) {
            self.0.insert(word.to_owned(), stem(word));
        }
        &self.0[word]
    }

    /// The stems that a misspelt word may be corrected to.
    pub(super) fn vocabulary(self) -> BTreeSet<String> {
        let words = self.0.into_iter().filter(|(word, _)| word.chars().all(char::is_alphabetic));
        words.map(|(_, stem)| stem).collect()
    }
}

impl Document {
    pub(super) fn of(item: &Texts, stems: &mut Stems) -> Self {
        let [title, tags, description, note] =
            [&item.title, &item.tags.join(" "), &item.description, &item.note].map(|it| fold(it));
        let links = link_words(&item.links);
        let mut public = [&title, &tags, &description].map(|text| spellings(text)).concat();
        public.extend(
            links.iter().flat_map(|word| pieces(word).into_iter().chain([&**word])).map(Cow::from),
        );
        let mut terms = String::new();
        for (prefix, words) in [("", distinct(public)), (PRIVATE, distinct(spellings(&note)))] {
            for word in &words {
                terms.extend([prefix, word, " "]);
                let stem = stems.of(word);
                if stem != word {
                    terms.extend([prefix, stem, " "]);
                }
            }
        }
        terms.pop();
        Self { terms, title: for_ranking(&title, stems), tags: for_ranking(&tags, stems) }
    }
}

/// Each word of folded text, and each other way to write what punctuation or digits divide.
fn spellings(folded: &str) -> Vec<Cow<'_, str>> {
    let mut spellings: Vec<_> = words(folded).map(Cow::from).collect();
    let is_divided = |text: &&str| !text.chars().all(char::is_alphabetic);
    for pieces in folded.split(' ').filter(is_divided).map(pieces).filter(|it| it.len() > 1) {
        spellings.extend(pieces.windows(2).chain([&pieces[..]]).map(joined).map(Cow::from));
        spellings.extend(pieces.into_iter().map(Cow::from));
    }
    spellings
}

fn distinct(mut words: Vec<Cow<'_, str>>) -> Vec<Cow<'_, str>> {
    words.sort_unstable();
    words.dedup();
    words
}

fn for_ranking(folded: &str, stems: &mut Stems) -> String {
    let mut text = String::from(" ");
    text.extend(pieces(folded).into_iter().flat_map(|piece| [singular(piece), " "]));
    for word in distinct(spellings(folded)) {
        text.extend([STEM, stems.of(&word), " "]);
    }
    text
}
