//! Bellbuoy's section of a task: the lines between two markers. Everything else belongs to people.
//!
//! The first marker holds all that Bellbuoy reads back, so the words between them are free to
//! change. Documents are bytes, because a note may be saved in any encoding.

use std::ops::Range;

use contract::Digest;
use contract::x1::Task;

/// The edition of the markers. Raise it when an older Bellbuoy would misread them.
const FORMAT: u64 = 1;

const OPENING: &str = "<!-- bellbuoy:begin ";
const CLOSING: &str = "<!-- bellbuoy:end (add notes below; the lines above are rewritten) -->";

/// What a document needs in order to agree with a task.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Revision {
    /// Nothing: it is up to date, or ahead, and shows this count.
    Keep(u64),
    /// These contents.
    Write(Vec<u8>),
    /// It is the task of another fingerprint.
    Foreign,
    /// A later release wrote it.
    TooNew,
}

/// Decides how `document`, which is empty if there is none, comes to hold `text` for `task`.
pub(super) fn revise(document: &[u8], task: &Task, text: &str) -> Revision {
    let opening = find_line(document, 0, OPENING);
    let marker = String::from_utf8_lossy(&document[opening.clone().unwrap_or_default()]);
    if field::<u64>(&marker, "format").is_some_and(|format| format > FORMAT) {
        return Revision::TooNew;
    }
    if field::<Digest>(&marker, "fingerprint").is_some_and(|other| other != task.fingerprint) {
        return Revision::Foreign;
    }
    if let Some(shown) = field(&marker, "occurrences").filter(|&shown| shown > task.occurrences) {
        return Revision::Keep(shown);
    }
    // With a marker gone there is no telling our lines from a person's, so all of them stay.
    let ours = opening.map_or(0..0, |opening| {
        let closing = find_line(document, opening.end, "<!-- bellbuoy:end");
        opening.start..closing.map_or(opening.end, |closing| closing.end)
    });
    let Task { fingerprint, occurrences, .. } = task;
    let section = format!(
        "{OPENING}format={FORMAT} fingerprint={fingerprint} occurrences={occurrences} -->\n\
         {text}\n\
         {CLOSING}\n"
    );
    let revised = [&document[..ours.start], section.as_bytes(), &document[ours.end..]].concat();
    if revised == document { Revision::Keep(*occurrences) } else { Revision::Write(revised) }
}

/// The first line at or after `from` that starts with `prefix`, with its line ending.
fn find_line(document: &[u8], from: usize, prefix: &str) -> Option<Range<usize>> {
    const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
    let mut start = from;
    for line in document[from..].split_inclusive(|&byte| byte == b'\n') {
        if line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).starts_with(prefix.as_bytes()) {
            return Some(start..start + line.len());
        }
        start += line.len();
    }
    None
}

fn field<T: std::str::FromStr>(marker: &str, key: &str) -> Option<T> {
    let mut pairs = marker.split_whitespace().filter_map(|pair| pair.split_once('='));
    pairs.find(|(name, _)| *name == key)?.1.parse().ok()
}
