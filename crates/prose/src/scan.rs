//! Finds where each address in a text starts, and the word that it stands in.

use std::ops::Range;

use address::{Rules, has_scheme};

use crate::ends::{self, Source};
use crate::scheme::{begins, scheme_length};

/// A longer word is not looked into, which keeps the work linear. The URL rules refuse it or unwrap it.
const MAX_WORD_BYTES: usize = 8 << 10;

/// What an archive, a proxy or a redirector has in its own address, before the one that it carries.
const CARRIERS: &[&str] = &["archive", "cache", "link", "proxy", "redirect", "url", "wayback"];

/// Where the addresses of `text` are, in order.
pub(crate) fn spans(text: &str, source: Source) -> Vec<Range<usize>> {
    let (mut spans, mut done) = (Vec::new(), 0);
    for (at, _) in text.char_indices() {
        if at < done || !starts(text, at, source) {
            continue;
        }
        let word = word(&text[at..], source);
        let length = if word.len() > MAX_WORD_BYTES { word.len() } else { ends::of(word, source) };
        if length > scheme_length(word) {
            done = at + length;
            spans.push(at..done);
        }
    }
    spans
}

/// Whether all of `text` is meant as a web address. The URL rules may still refuse it.
pub fn is_address(text: &str) -> bool {
    has_scheme(text) || text.contains('.') && Rules::default().normalize_typed(text).is_ok()
}

fn starts(text: &str, at: usize, source: Source) -> bool {
    let (before, rest) = text.split_at(at);
    let is_mid_name = before.ends_with(|c: char| c.is_alphanumeric() || "@.-_\\".contains(c));
    scheme_length(rest) > 0
        || !is_mid_name && !before.ends_with("//") && begins(rest, "www.")
        || !is_mid_name && !before.ends_with('/') && source == Source::Person && is_domain(rest)
}

/// Whether `text` starts with a name that ends in a real suffix, and is not the first half of an e-mail address.
fn is_domain(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || ".-_".contains(c));
    let name = text[..text.len() - rest.len()].trim_end_matches(['.', '-', '_']);
    name.starts_with(char::is_alphanumeric)
        && name.contains('.')
        && !rest.starts_with('@')
        && is_address(&format!("{name}/"))
}

/// The start of `text`, up to the first character that no address has or the next address.
fn word(text: &str, source: Source) -> &str {
    let mut in_query = false;
    let ends = |&(at, c): &(usize, char)| {
        in_query |= c == '?';
        let after = &text[at + c.len_utf8()..];
        match c {
            '|' => !in_query || !after.starts_with(char::is_alphanumeric),
            // `Davis–Bacon_Act`.
            '–' => !after.trim_start_matches(char::is_alphanumeric).starts_with(['_', '/']),
            // These two begin UTF-8's hard space and curly quotes, once read as Windows-1252.
            'Â' => true,
            'â' => after.starts_with('€'),
            _ => is_outside_addresses(c) || at > 0 && is_another(text, at, in_query, source),
        }
    };
    &text[..text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)]
}

fn is_outside_addresses(c: char) -> bool {
    c.is_whitespace() || c.is_control() || "<>\"`\\".contains(c) || is_typography(c)
}

/// A dash, a curly quote, an emoji and the like.
pub(crate) fn is_typography(c: char) -> bool {
    let is_accent = ('\u{300}'..='\u{36F}').contains(&c);
    !(c.is_ascii() || c.is_alphanumeric() || is_accent)
}

/// Whether one word runs on into a second address.
pub(crate) fn has_another(word: &str) -> bool {
    let query = word.find('?').unwrap_or(word.len());
    let may_have = word.contains([',', ';', '|']) || word.rfind("://") > Some("https".len());
    may_have
        && word
            .char_indices()
            .skip(1)
            .any(|(at, _)| is_another(word, at, at > query, Source::Person))
}

/// Whether an address starts at `at` that is no part of the one before it.
fn is_another(text: &str, at: usize, in_query: bool, source: Source) -> bool {
    let (first, rest) = text.split_at(at);
    if has_scheme(rest) {
        return !carries_address(first);
    }
    first.ends_with([',', ';', '|'])
        && (begins(rest, "www.") || source == Source::Person && !in_query && is_domain(rest))
}

/// Whether an address that has come this far goes on with another, as wrappers and archives do.
fn carries_address(start: &str) -> bool {
    let Some(path) = start.strip_suffix('/') else { return start.ends_with(['=', '_', '?', '#']) };
    let last = path.rsplit('/').next().unwrap_or_default();
    let is_stamp = last == "*" || last.bytes().take_while(u8::is_ascii_digit).count() >= 4;
    is_stamp || CARRIERS.iter().any(|carrier| path.contains(carrier))
}
