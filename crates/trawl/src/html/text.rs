//! Text as it is gathered from a page: without its indentation, and decoded once it is whole.

use std::borrow::Cow;

use encoding_rs::UTF_8;

/// UTF-8 so far, as far as the page's is.
#[derive(Default)]
pub(super) struct Text(Vec<u8>);

impl Text {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_blank(&self) -> bool {
        decoded(&self.0).trim().is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Adds text, with one space for each line break and its indentation, which would use up the limits.
    pub fn append(&mut self, mut text: &[u8]) {
        while let Some(at) = memchr::memchr(b'\n', text) {
            self.append_line(&text[..at]);
            self.part(b' ');
            text = &text[at + 1..];
        }
        self.append_line(text);
    }

    /// As [`append`](Self::append), for as much of `text` as keeps the whole within `limit`.
    pub fn append_up_to(&mut self, text: &[u8], limit: usize) {
        let text = &text[text.len().saturating_sub(text.trim_ascii_start().len() + 1)..];
        self.append(&text[..text.len().min(limit.saturating_sub(self.len()))]);
    }

    fn append_line(&mut self, line: &[u8]) {
        if line.first().is_some_and(u8::is_ascii_whitespace) {
            self.part(b' ');
        }
        self.0.extend_from_slice(line.trim_ascii());
        if line.last().is_some_and(u8::is_ascii_whitespace) {
            self.part(b' ');
        }
    }

    /// Parts two words, or two lines.
    pub fn part(&mut self, gap: u8) {
        if self.0.last().is_some_and(|&last| last != b'\n' && last != gap) {
            self.0.push(gap);
        }
    }

    /// Drops all but `edge` bytes at each end.
    pub fn drop_middle(&mut self, edge: usize) {
        self.0.splice(edge..self.len() - edge, " … ".bytes());
    }

    pub fn into_string(self) -> String {
        String::from_utf8(self.0).unwrap_or_else(|error| decoded(error.as_bytes()).into_owned())
    }

    pub fn as_str(&self) -> Cow<'_, str> {
        decoded(&self.0)
    }
}

/// As `String::from_utf8_lossy`, but vectorized.
pub(super) fn decoded(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode_without_bom_handling(bytes).0
}
