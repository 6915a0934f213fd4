//! The words beside a link that name it or describe it.

use address::has_scheme;

use crate::scan::is_typography;
use crate::scheme::begins;

/// Link texts that say nothing about the target.
const EMPTY_LABELS: [&str; 10] =
    ["click here", "go", "here", "link", "open", "see", "url", "view", "visit", "website"];

/// What sets a title apart from its address, or starts an item in a list.
const SEPARATORS: [char; 12] = ['-', '–', '—', ':', '|', '*', '•', ',', ';', '<', '>', '#'];

/// A link's `text`, if it says anything of what the link leads to.
pub fn label(text: &str) -> Option<&str> {
    let says_nothing = EMPTY_LABELS.iter().any(|label| label.eq_ignore_ascii_case(text));
    let is_address = !text.contains(' ') && (has_scheme(text) || begins(text, "www."));
    (text.contains(char::is_alphabetic) && !says_nothing && !is_address).then_some(text)
}

/// The name and the description of a link that has this text `before` and `after` it.
pub(crate) fn beside<'a>(before: &'a str, after: &'a str) -> [Option<&'a str>; 2] {
    let before = without_bullet(before).trim_end_matches(['(', '[']);
    let is_set_off = before.trim_end().ends_with(SEPARATORS);
    match [trimmed(before), trimmed(after)] {
        [Some(name), None] | [None, Some(name)] => [label(name), None],
        [Some(name), Some(_)] if is_set_off => [label(name), remark(after)],
        // With words on both sides it is a sentence, which makes a poor title.
        _ => [None, None],
    }
}

/// What a dash or a colon sets off `after` a link.
pub(crate) fn remark(after: &str) -> Option<&str> {
    trimmed(after).filter(|_| after.trim_start_matches([' ', '*']).starts_with(SEPARATORS))
}

fn trimmed(text: &str) -> Option<&str> {
    let is_ornament = |c: char| is_typography(c) && !"“”‘’".contains(c);
    let text =
        text.trim_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c) || is_ornament(c));
    text.contains(char::is_alphanumeric).then_some(text)
}

/// Drops the `-` or `12.` that starts an item in a list.
pub(crate) fn without_bullet(text: &str) -> &str {
    let is_bullet = |word: &str| word.chars().all(|c| c.is_ascii_digit() || "-+*•.)".contains(c));
    match text.split_once(' ') {
        Some((word, rest)) if is_bullet(word) && !word.ends_with(|c: char| c.is_ascii_digit()) => {
            rest.trim_start()
        }
        _ => text,
    }
}
