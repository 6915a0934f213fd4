//! Makes a title that can be published, where a link's own text would not do as one.

use address::Address;

use super::location::Location;
use super::title::{self, capitalized};
use super::vocabulary::{Sense, Vocabulary};
use super::words::uncamel;
use crate::parse::html::Surroundings;

/// The longest title that is made of a sentence, or of a heading and a name.
const MAX_SENTENCE_CHARS: usize = 110;

/// Words that tie a link to the sentence before it.
const OPENERS: &[&str] = &[
    "a", "an", "and", "at", "can", "from", "in", "on", "or", "our", "the", "this", "through", "to",
    "via",
];

/// Words that lead up to an address or a "here", and are left hanging without it.
const LEAD_INS: &str = "a accessed address and are at available be by can click clicking following \
    found go here internet is link located may on online or please see site the through to url use \
    using via visit visiting web webpage website which";

/// Words that make a clause of what would otherwise be a label.
const VERBS: &[&str] = &["be", "can", "may", "must", "please", "shall", "should", "will"];

/// Small words that stand inside a proper name.
const NAME_JOINERS: &[&str] = &["&", "and", "for", "of", "the"];

/// What a link is called, before its topic is added.
#[derive(Clone, Debug, Default)]
pub(crate) struct Name {
    /// Empty if nothing names it.
    pub text: String,
    /// It is the link's own text, so the title of the page behind it need not replace it.
    pub is_own: bool,
}

pub(crate) struct Namer<'a> {
    pub vocabulary: &'a Vocabulary,
    /// The name of the page on which the links stand.
    pub page: &'a str,
}

impl Namer<'_> {
    /// Names a link by `own`, its text if that says something, or else by the words round it.
    ///
    /// `shown` is the text as the page has it.
    pub fn name(&self, own: Option<String>, shown: &str, around: &Surroundings) -> Name {
        let borrowed = |text| Name { text, is_own: false };
        match own.filter(|own| !is_bare_address(own)) {
            Some(own) if around.is_in_sentence && is_fragment(&own) && self.is_generic(&own) => {
                borrowed(sentence(around, shown).unwrap_or_else(|| capitalized(&own)))
            }
            Some(text) => Name { text, is_own: true },
            // A picture without words may be a logo or an ornament, and is no part of the text.
            None if shown.is_empty() => Name::default(),
            None => {
                let in_sentence = || sentence(around, shown).filter(|_| around.is_in_sentence);
                let heading =
                    || title::of_text(&around.headings[0]).filter(|_| !around.is_in_sentence);
                let host = || shown.trim_start_matches("www.").to_owned();
                let text = label(&around.before).or_else(in_sentence).or_else(heading);
                let text = text.or_else(|| is_bare_address(shown).then(host));
                borrowed(text.unwrap_or_default())
            }
        }
    }

    /// Makes a name fit to stand in a list, away from its page.
    pub fn title(&self, name: &Name, shown: &str, around: &Surroundings) -> Name {
        let terms = self.vocabulary.read(&name.text);
        let mut text = finished(&name.text);
        if around.is_in_sentence && is_fragment(&text) && !is_bare_address(&text) {
            let words = without_openers(&text);
            let says_enough = terms.subject().is_firm() && words.contains(' ');
            match sentence(around, shown).filter(|_| !says_enough) {
                Some(text) => return Name { text: finished(&text), is_own: false },
                None => text = capitalized(words),
            }
        }
        // "Forms" and "Department of Energy" mean something only under their heading.
        let is_generic = self.is_generic(&text);
        let says_enough = terms.subject().is_firm() || terms.has(Sense::Useful) && !is_generic;
        let stands_alone = says_enough && !is_bare_address(&text);
        let topics = [&*around.headings[0], &*around.headings[1], self.page];
        let mut topics = topics.into_iter().filter_map(title::of_text).filter(|topic| {
            let fits = topic.chars().count() + text.chars().count() <= MAX_SENTENCE_CHARS;
            fits && *topic != text && !topic.ends_with('?')
        });
        let topic = topics.clone().find(|topic| self.vocabulary.read(topic).subject().is_firm());
        let topic = topic.or_else(|| topics.next().filter(|_| is_generic));
        match topic.filter(|_| !stands_alone && !text.is_empty()) {
            Some(topic) => Name { text: format!("{topic}: {text}"), ..*name },
            None => Name { text, ..*name },
        }
    }

    /// Whether a name says only what kind of thing it is, as "online form" does.
    fn is_generic(&self, name: &str) -> bool {
        let telling: Vec<_> = name.split(' ').filter(|it| title::of_text(it).is_some()).collect();
        let telling = telling.join(" ");
        let terms = self.vocabulary.read(&telling);
        terms.unknown == 0 && terms.subject().weight == 0 && !terms.has(Sense::Unrelated)
    }
}

/// Words that run on from a sentence. `eBuy` is a name.
fn is_fragment(text: &str) -> bool {
    let first = text.split(' ').next().unwrap_or_default();
    first.starts_with(char::is_lowercase) && !first.contains(char::is_uppercase)
}

fn without_openers(mut text: &str) -> &str {
    while let Some((_, rest)) = text.split_once(' ').filter(|(word, _)| OPENERS.contains(word)) {
        text = rest;
    }
    text
}

/// Drops the stop that a link took from its sentence, and closes a bracket that it left open.
pub(super) fn finished(text: &str) -> String {
    let last = text.rsplit(' ').next().unwrap_or_default();
    let is_abbreviation =
        last.len() <= 4 || last.matches('.').count() > 1 && !last.contains(char::is_lowercase);
    let text = if is_abbreviation { text } else { text.trim_end_matches('.') };
    let text = text.strip_prefix('(').filter(|rest| !rest.contains(')')).unwrap_or(text);
    let is_open = text.matches('(').count() > text.matches(')').count();
    format!("{text}{}", if is_open { ")" } else { "" })
}

/// `www.agency.gov` and `agency.gov/forms`. With a capital, as in `SAM.gov`, a host is a name.
pub(super) fn is_bare_address(text: &str) -> bool {
    let host = text.split('/').next().unwrap_or_default();
    let has_suffix = host.rsplit_once('.').is_some_and(|(_, suffix)| {
        (2..=4).contains(&suffix.len()) && suffix.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    let is_name = text == host && host.contains(char::is_uppercase) && !host.starts_with("www.");
    has_suffix && !text.contains(' ') && !is_name
}

/// The name that stands before a link: `Bid bond form: PDF`, `… the Wage Survey Tool at https://…`.
pub(super) fn label(before: &str) -> Option<String> {
    // In a table's row, the first cell that says something names it.
    let cell = before.split(Surroundings::CELL_GAP).find(|it| title::of_text(it).is_some())?;
    let is_set_off = cell.len() < before.len() || before.trim_end().ends_with([':', '-', '–', '—']);
    let words = without_lead_in(cell);
    let is_whole_line = words.len() == cell.split_whitespace().count() && !cell.ends_with('.');
    let is_label = words.len() <= 8 && (is_set_off || is_whole_line) && !only_leads_up(&words);
    if is_label && !is_fragment(cell.trim()) {
        title::of_text(&words.join(" "))
    } else {
        closing_name(&words)
    }
}

/// The proper name or the acronym in which `words` end.
fn closing_name(words: &[&str]) -> Option<String> {
    let is_in_name = |word: &&&str| {
        // In a sentence that is all in capitals, only "THE" shows where a name starts.
        let is_outside = [",", ";", ":", "'s", "’s"].iter().any(|end| word.ends_with(end));
        NAME_JOINERS.contains(word)
            || word.chars().take(2).any(char::is_uppercase) && !is_outside && **word != "THE"
    };
    let name = &words[words.len() - words.iter().rev().take_while(is_in_name).count()..];
    let is_before_name = |word: &&&str| {
        NAME_JOINERS.contains(&&*word.to_lowercase()) || word.starts_with('(') && name.len() > 1
    };
    let is_acronym = |word: &str| word.len() > 2 && !word.contains(char::is_lowercase);
    match &name[name.iter().take_while(is_before_name).count()..] {
        [only] if is_acronym(only) => title::of_text(only.trim_matches(['(', ')'])),
        name @ [_, _, ..] if name.len() <= 12 => title::of_text(&name.join(" ")),
        _ => None,
    }
}

/// The name in `text` that ends in the capitals of the link's host: `… Award Management (SAM) database`.
pub(super) fn by_acronym(text: &str, address: &Address) -> Option<String> {
    let words: Vec<_> = text.split_whitespace().collect();
    address.host().rsplit('.').skip(1).find_map(|label| {
        let acronym = format!("({})", label.to_uppercase());
        closing_name(&words[..=words.iter().rposition(|word| *word == acronym)?])
    })
}

/// "Vendors must be registered in" and "For more information on" only lead up to a link.
fn only_leads_up(words: &[&str]) -> bool {
    // `May` is a month.
    let is_verb = |word: &&str| *word != "May" && VERBS.contains(&&*word.to_lowercase());
    matches!(words.first(), Some(&("For" | "The" | "To")))
        || words.contains(&"|")
        || words.iter().any(is_verb)
}

fn without_lead_in(text: &str) -> Vec<&str> {
    let leads_in = |word: &&str| {
        let word = word.trim_matches(|c: char| !c.is_alphanumeric());
        word.is_empty() || LEAD_INS.split(' ').any(|it| it.eq_ignore_ascii_case(word))
    };
    let mut words: Vec<_> = text.split_whitespace().collect();
    words.truncate(words.len() - words.iter().copied().rev().take_while(leads_in).count());
    if let Some(last) = words.last_mut() {
        *last = last.trim_end_matches(':');
    }
    words
}

/// A link's sentence, if that is short, without its "click here" or its address.
fn sentence(around: &Surroundings, shown: &str) -> Option<String> {
    let says_something = title::of_text(shown).is_some_and(|it| !is_bare_address(&it));
    let before = without_lead_in(&around.before).join(" ");
    let text = match around.after.trim_start().split_once(' ') {
        _ if says_something => around.sentence(shown),
        Some(("to" | "for", purpose)) if before.is_empty() => purpose.to_owned(),
        _ if before.is_empty() => around.after.to_string(),
        // "Bids may also be posted" is nothing without its address.
        _ if before.split(' ').any(|word| VERBS.contains(&word)) => return None,
        _ => before,
    };
    let text = title::of_text(text.trim_end_matches(['.', ' ']))?;
    let is_fit = text.contains(' ') && text.chars().count() <= MAX_SENTENCE_CHARS;
    is_fit.then(|| capitalized(&text))
}

/// The words of an address's last part, if it is made of words: `/labor-rate-guide.pdf`.
pub(crate) fn of_address(address: &Address) -> Option<String> {
    let name = uncamel(&Location::new(address, "").name);
    let words: Vec<_> = name.split(['-', '_', ' ', '+']).filter(|it| !it.is_empty()).collect();
    let is_word = |word: &&&str| word.len() > 2 && word.chars().all(char::is_alphabetic);
    let plain = words.iter().filter(is_word).count();
    title::of_text(&capitalized(&words.join(" ")))
        .filter(|_| plain >= 2 && 2 * plain >= words.len())
}
