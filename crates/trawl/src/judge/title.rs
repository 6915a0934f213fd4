//! Chooses the words that name a link.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::words::words_of;
use crate::parse::html::Anchor;

/// Text made only of these words says nothing of where its link leads.
const EMPTY_WORDS: &str = "a about access an and apply arrow as at button click continue details dita doc docx \
    document download external file find for full get go here home html icon image info information it \
    kb launch learn link logo mb more new now null on online open opens out page pdf please printable read \
    reading see site start started tab tap the this to undefined untitled version view visit web \
    website welcome window xls xlsx zip";

static EMPTY: LazyLock<HashSet<&str>> = LazyLock::new(|| EMPTY_WORDS.split(' ').collect());

/// Notes for screen readers, which follow or precede the name. Longer ones come first.
const NOTES: &[&str] = &[
    "this link opens in a new window",
    "link opens in a new window",
    "link opens in a new tab",
    "opens in a new window",
    "opens in a new tab",
    "opens in new window",
    "opens in new tab",
    "opens a new window",
    "link is external",
    "external link",
];

/// What a note on a file's format and size is made of.
const FILE_WORDS: &[&str] =
    &["doc", "docx", "file", "kb", "mb", "page", "pages", "pdf", "pptx", "xls", "xlsx", "zip"];

/// Openings that tell the reader what to do, before the name of the thing.
const INVITATIONS: &[&str] = &[
    "click here for ",
    "click here to ",
    "go to the ",
    "learn more about ",
    "more information about ",
    "read more about ",
    "read more: ",
    "visit the ",
];

/// The first of a link's text and hints that says something.
pub(crate) fn of(anchor: &Anchor) -> Option<String> {
    std::iter::once(&anchor.text).chain(&anchor.hints).find_map(|name| of_text(name))
}

/// What a page calls itself and what it calls its site, from its `<title>` and its first heading.
pub(crate) fn page_and_site(title: &str, heading: &str) -> (String, String) {
    let mut title = title.to_owned();
    for divider in [" - ", " – ", " — ", " :: ", " • ", " · ", " > ", " » "] {
        title = title.replace(divider, "|");
    }
    let mut pieces: Vec<_> = title.split('|').filter_map(of_text).collect();
    let heading = of_text(heading);
    let repeated = pieces.iter().position(|piece| Some(piece) == heading.as_ref());
    let page = match (repeated, heading) {
        (Some(at), _) => pieces.remove(at),
        (None, Some(heading)) if pieces.len() <= 1 => heading,
        _ if pieces.is_empty() => String::new(),
        _ => pieces.remove(0),
    };
    (page, pieces.join(" | "))
}

pub(crate) fn of_text(text: &str) -> Option<String> {
    Some(tidy(text)).filter(|name| says_something(name))
}

fn tidy(text: &str) -> String {
    let mut text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let lower = text.to_ascii_lowercase();
    let may_have_note = lower.contains("opens") || lower.contains("external");
    for note in NOTES.iter().filter(|_| may_have_note) {
        if let Some(at) = text.to_ascii_lowercase().find(note) {
            text.replace_range(at..at + note.len(), "");
            text = text.replace("()", "").replace("[]", "");
        }
    }
    let is_decoration = |c: char| {
        // Icon fonts draw from the private use area.
        c.is_whitespace()
            || ",:;|-–—•·<>«»‹›→←".contains(c)
            || ('\u{E000}'..='\u{F8FF}').contains(&c)
    };
    let text = text.trim_matches(is_decoration);
    let text = [" logo", " Logo"].iter().find_map(|end| text.strip_suffix(end)).unwrap_or(text);
    let text = without_file_note(text);
    let lower = text.to_ascii_lowercase();
    match INVITATIONS.iter().find(|invitation| lower.starts_with(**invitation)) {
        Some(invitation) => {
            let rest = &text[invitation.len()..];
            capitalized(rest.strip_prefix("the ").unwrap_or(rest))
        }
        None => text.to_owned(),
    }
}

/// Drops a closing `(PDF, 120 KB)`.
fn without_file_note(text: &str) -> &str {
    let Some(open) = text.rfind(['(', '[']).filter(|_| text.ends_with([')', ']'])) else {
        return text;
    };
    let note = words_of(&text[open..]);
    let is_format = |word: &String| FILE_WORDS.contains(&word.trim_start_matches(char::is_numeric));
    let is_note = note.iter().any(is_format)
        && note.iter().all(|it| is_format(it) || it.parse::<u32>().is_ok());
    if is_note { text[..open].trim_end() } else { text }
}

pub(super) fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn says_something(name: &str) -> bool {
    // An address is shown better by the record's own, which has lost its tracking and its keys.
    let is_address = name.contains("://") || !name.contains(' ') && name.starts_with(['/', '.']);
    let is_contact = name.split(' ').any(|word| word.contains('@') && word.contains('.'));
    let is_empty = |word: &String| {
        let word = word.trim_start_matches(char::is_numeric);
        word.chars().count() < 2 && word.is_ascii() || EMPTY.contains(word)
    };
    let words = words_of(name);
    // "Document 12" is a name, though neither of its words would be one alone.
    let is_numbered = matches!(&words[..], [noun, number]
    if noun.starts_with(char::is_alphabetic) && number.chars().all(char::is_numeric));
    !is_address && !is_contact && (is_numbered || !words.iter().all(is_empty))
}
