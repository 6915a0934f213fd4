//! How an address begins.

pub(crate) fn begins(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// `ftp://` is among them so that it is refused, and not passed over.
pub(crate) fn scheme_length(text: &str) -> usize {
    ["https://", "http://", "ftp://"].into_iter().find(|it| begins(text, it)).map_or(0, str::len)
}
