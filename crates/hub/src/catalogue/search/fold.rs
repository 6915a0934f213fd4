//! Turning text into the words that are compared. Stored text and queries go through the same folding.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Only this much of a word is compared.
const MAX_WORD_CHARS: usize = 40;

/// A longer mixture of letters and digits is a hash or a serial number, whose pieces mean nothing.
const MAX_CODE_CHARS: usize = 12;

static ENGLISH: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));

/// `text` in lower case, without accents and apostrophes, and with single spaces.
pub(super) fn fold(text: &str) -> String {
    let is_apostrophe = |c: &char| matches!(c, '\'' | '’' | '‘' | 'ʼ' | '`' | '´');
    // A trade mark sign would otherwise decompose into two more letters of its word.
    let mut folded = text.replace(|c| is_apostrophe(&c) || matches!(c, '™' | '℠'), "");
    if !folded.is_ascii() {
        let letters = folded.nfkd().filter(|&c| !is_combining_mark(c));
        folded = letters.flat_map(char::to_lowercase).collect();
    }
    folded.make_ascii_lowercase();
    folded.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The runs of letters and digits in folded text.
pub(super) fn words(folded: &str) -> impl Iterator<Item = &str> {
    folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(shorten)
}

/// The words of a link, without those that every link has.
pub(super) fn link_words(link: &str) -> Vec<String> {
    let folded = fold(&percent_decode_str(link).decode_utf8_lossy());
    let telling = words(&folded).filter(|word| !matches!(*word, "http" | "https" | "www"));
    telling.map(str::to_owned).collect()
}

/// The words of folded text, with a short code such as `sf1449` divided into its letters and its digits.
pub(super) fn pieces(folded: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    for mut word in words(folded) {
        let is_code = word.len() <= MAX_CODE_CHARS;
        let turn = |word: &str| {
            let starts_with_digit = word.starts_with(char::is_numeric);
            word.find(|c: char| c.is_numeric() != starts_with_digit)
        };
        while let Some(end) = turn(word).filter(|_| is_code) {
            pieces.push(&word[..end]);
            word = &word[end..];
        }
        pieces.push(word);
    }
    pieces
}

/// Pieces written as one word, as people write `8a` for "8(a)" and `setaside` for "set-aside".
pub(super) fn joined(pieces: &[&str]) -> String {
    shorten(&pieces.concat()).to_owned()
}

/// What the forms of an English word have in common.
pub(super) fn stem(word: &str) -> String {
    if word.ends_with(|c: char| c.is_ascii_digit()) {
        return word.to_owned();
    }
    // The stemmer leaves the plural of an abbreviation, such as "RFPs", as it is.
    singular(&ENGLISH.stem(word)).to_owned()
}

/// `word` without the `s` of a plain plural.
pub(super) fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|rest| rest.len() >= 3 && !rest.ends_with('s')).unwrap_or(word)
}

/// What a title sorts by: its folded text, from its first letter or digit.
pub(crate) fn sort_key(title: &str) -> String {
    fold(title).trim_start_matches(|c: char| !c.is_alphanumeric()).to_owned()
}

fn shorten(word: &str) -> &str {
    let end = (word.len() > MAX_WORD_CHARS).then(|| word.char_indices().nth(MAX_WORD_CHARS));
    end.flatten().map_or(word, |(end, _)| &word[..end])
}
