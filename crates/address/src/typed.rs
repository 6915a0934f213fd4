//! Turns what a person typed or pasted into an absolute address.

use std::borrow::Cow;

use url::Host;

use crate::{
    Refusal, found, host,
    limits::MAX_WRAPPER_BYTES,
    lists,
    rule::{Applied, Rule},
};

const QUOTES: [(char, char); 7] =
    [('"', '"'), ('\'', '\''), ('`', '`'), ('<', '>'), ('“', '”'), ('‘', '’'), ('«', '»')];

pub(crate) fn complete<'a>(typed: &'a str, applied: &mut Applied) -> Result<Cow<'a, str>, Refusal> {
    let text = unquote(typed);
    applied.add_if(Rule::Trim, text.len() != typed.len());
    if text.is_empty() || found::has_scheme(text) {
        return Ok(Cow::Borrowed(text));
    }
    if text.len() > MAX_WRAPPER_BYTES {
        return Err(Refusal::TooLong);
    }
    let text = text.strip_prefix("//").unwrap_or(text);
    let (authority, tail) = found::split_authority(text);
    let name = match authority.split_once(':') {
        None => authority,
        Some((name, port)) if port.starts_with(|c: char| c.is_ascii_digit()) => name,
        Some((name, _)) if name.chars().all(char::is_alphabetic) => return Err(Refusal::Scheme),
        Some(_) => return Err(Refusal::NotAnAddress),
    };
    if !is_domain(name, name == authority && tail.is_empty()) {
        return Err(Refusal::NotAnAddress);
    }
    applied.add(Rule::BareDomain);
    Ok(Cow::Owned(format!("https://{text}")))
}

/// A closing quote goes only with its opening one, since an address may end in `'`.
fn unquote(mut text: &str) -> &str {
    loop {
        text = text.trim_matches(is_invisible);
        let Some(inner) = QUOTES.iter().find_map(|&(open, close)| {
            let inner = text.strip_prefix(open)?;
            Some(inner.strip_suffix(close).unwrap_or(inner))
        }) else {
            return text;
        };
        text = inner;
    }
}

/// White space, zero-width characters, direction marks and the byte order mark.
fn is_invisible(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}' | '\u{FEFF}')
}

/// Whether a name ends in a real public suffix. `alone` means that no port or path backs it up.
fn is_domain(name: &str, alone: bool) -> bool {
    let Ok(Host::Domain(name)) = Host::parse(name) else {
        return false;
    };
    let name = host::without_dot(&name);
    let Some((_, last)) = name.rsplit_once('.') else {
        return false;
    };
    let is_file = alone && !name.starts_with("www.") && lists::is_file_extension(last);
    !is_file && psl::suffix(name.as_bytes()).is_some_and(|suffix| suffix.is_known())
}
