//! The path in a `robots.txt` rule, matched in one pass with no backtracking.

use std::fmt;

use percent_encoding::percent_encode_byte;

/// Spelt as [`target`] spells an address, so that a bare `*` or `$` is always the special one.
#[derive(Clone, Debug)]
pub(crate) struct Pattern(Box<str>);

impl Pattern {
    /// Gives nothing for a value that no path can match, such as the empty one.
    pub(super) fn new(value: &[u8]) -> Option<Self> {
        let (value, end) = value.strip_suffix(b"$").map_or((value, ""), |value| (value, "$"));
        let pieces: Vec<_> = value.split(|&byte| byte == b'*').map(spelt).collect();
        matches!(value.first(), Some(b'/' | b'*')).then(|| Self((pieces.join("*") + end).into()))
    }

    pub(super) fn octets(&self) -> usize {
        self.0.len()
    }

    pub(super) fn matches(&self, target: &str) -> bool {
        let anchored = self.0.strip_suffix('$');
        let mut pieces = anchored.unwrap_or(&self.0).split('*');
        let Some(rest) = pieces.next().and_then(|first| target.strip_prefix(first)) else {
            return false;
        };
        let rest = match anchored.map(|_| pieces.next_back()) {
            None => Some(rest),
            Some(None) => return rest.is_empty(),
            Some(Some(last)) => rest.strip_suffix(last),
        };
        // The earliest place for a piece leaves the most room for those after it.
        let after = |rest, piece| str::split_once(rest, piece).map(|(_, rest)| rest);
        rest.and_then(|rest| pieces.try_fold(rest, after)).is_some()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// An address's path and query, ready for matching.
pub(super) fn target(path_and_query: &str) -> String {
    spelt(path_and_query.as_bytes())
}

/// Gives each character one spelling, except the delimiters, which mean something else escaped.
fn spelt(mut text: &[u8]) -> String {
    let mut spelt = String::with_capacity(text.len());
    while let Some(&first) = text.first() {
        let escaped = unescape(text);
        let byte = escaped.unwrap_or(first);
        let is_unreserved = byte.is_ascii_alphanumeric() || b"-._~".contains(&byte);
        if is_unreserved || escaped.is_none() && b":/?[]@!&()+,;=".contains(&byte) {
            spelt.push(byte.into());
        } else {
            spelt.push_str(percent_encode_byte(byte));
        }
        text = &text[if escaped.is_some() { 3 } else { 1 }..];
    }
    spelt
}

fn unescape(text: &[u8]) -> Option<u8> {
    let &[b'%', high, low, ..] = text else { return None };
    let digit = |byte| char::from(byte).to_digit(16);
    u8::try_from(digit(high)? * 16 + digit(low)?).ok()
}
