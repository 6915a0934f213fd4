//! Finds where sentences start and end.

/// Where each sentence but the first starts. The stops in "U.S. Army" and "No. 5" end none.
fn starts(text: &str) -> impl Iterator<Item = usize> {
    let stops = text.bytes().enumerate().filter(|(_, it)| matches!(it, b'.' | b'!' | b'?' | b'\n'));
    stops.filter_map(|(at, stop)| {
        let word = text[..at].rsplit([' ', '.']).next().unwrap_or_default();
        let is_short = word.len() <= 2 && word.starts_with(char::is_uppercase);
        (stop == b'\n' || text[at + 1..].starts_with(' ') && !is_short).then_some(at + 1)
    })
}

pub(crate) fn first(text: &str) -> &str {
    text[..starts(text).next().unwrap_or(text.len())].trim_end()
}

pub(crate) fn last(text: &str) -> &str {
    text[starts(text).last().unwrap_or(0)..].trim_start()
}
