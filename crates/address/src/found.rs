//! Parses text as a public web address, and notes what the parser tidied.
//!
//! The `url` crate reads as a browser does, and so forgives spellings on which other programs
//! disagree. Those are refused here before it sees them.

use url::{ParseError, Url};

use crate::{
    MAX_BYTES, Refusal, escapes, host,
    limits::MAX_WRAPPER_BYTES,
    rule::{Applied, Rule},
};

/// An address on a public host, which may still be a wrapper.
pub(crate) struct Found<'a> {
    text: &'a str,
    url: Url,
}

impl<'a> Found<'a> {
    pub(crate) fn parse(untrimmed: &'a str, applied: &mut Applied) -> Result<Self, Refusal> {
        // A file's first line may open with a byte-order mark.
        let text = untrimmed.trim_start_matches('\u{FEFF}').trim();
        applied.add_if(Rule::Trim, text.len() != untrimmed.len());
        screen(text)?;
        let url = Url::parse(text).map_err(|error| match error {
            ParseError::InvalidPort => Refusal::Port,
            ParseError::InvalidIpv4Address | ParseError::InvalidIpv6Address => Refusal::IpAddress,
            _ => Refusal::Host,
        })?;
        host::require_public(&url)?;
        if url.port() == Some(0) {
            return Err(Refusal::Port);
        }
        Ok(Self { text, url })
    }

    pub(crate) fn host(&self) -> &str {
        host::of(&self.url)
    }

    /// The path, query and fragment as written. The parser would resolve a target's `..` against
    /// its wrapper's path.
    pub(crate) fn tail(&self) -> &'a str {
        tail(self.text)
    }

    /// Accepts this as the address itself, rather than a wrapper round one.
    pub(crate) fn into_url(self, applied: &mut Applied) -> Result<Url, Refusal> {
        if self.text.len() > MAX_BYTES {
            return Err(Refusal::TooLong);
        }
        if self.text != self.url.as_str() {
            self.note_changes(applied);
        }
        Ok(self.url)
    }

    fn note_changes(&self, applied: &mut Applied) {
        let (authority, tail) = split_authority(after_scheme(self.text).unwrap_or_default());
        let (host, port) =
            authority.split_once(':').map_or((authority, None), |(h, p)| (h, Some(p)));
        let sent = tail.split('#').next().unwrap_or_default();
        let path = sent.split('?').next().unwrap_or_default();
        let is_dots = |segment| matches!(&*escapes::decode(segment), b"." | b"..");

        applied.add_if(Rule::SchemeLowercase, !self.text.starts_with(self.url.scheme()));
        applied.add_if(Rule::HostLowercase, host.contains(char::is_uppercase));
        applied.add_if(Rule::Punycode, !host.is_ascii() || host.contains('%'));
        applied.add_if(
            Rule::DefaultPort,
            port.is_some_and(|port| self.url.port().is_none() || port.starts_with('0')),
        );
        applied.add_if(Rule::RootPath, path.is_empty());
        applied.add_if(Rule::DotSegments, path.split('/').any(is_dots));
        applied.add_if(
            Rule::Escapes,
            sent.bytes().any(escapes::is_unsafe) || sent[path.len()..].contains('\''),
        );
    }
}

fn screen(text: &str) -> Result<(), Refusal> {
    if text.is_empty() {
        return Err(Refusal::Empty);
    }
    if text.len() > MAX_WRAPPER_BYTES {
        return Err(Refusal::TooLong);
    }
    let rest = after_scheme(text).ok_or(Refusal::Scheme)?;
    if rest.starts_with('/') {
        return Err(Refusal::Host);
    }
    if escapes::has(rest, |byte| byte.is_ascii_control()) {
        Err(Refusal::ControlCharacter)
    } else if !escapes::has(rest, |byte| matches!(byte, b'@' | b'\\')) {
        Ok(())
    } else if split_authority(rest).0.contains('@') {
        Err(Refusal::Credentials)
    } else if rest.split(['?', '#']).next().is_some_and(|path| path.contains('\\')) {
        Err(Refusal::Backslash)
    } else {
        Ok(())
    }
}

/// What follows `http://` or `https://`, in any case.
pub(crate) fn after_scheme(text: &str) -> Option<&str> {
    ["https://", "http://"].into_iter().find_map(|scheme| {
        let (head, rest) = text.split_at_checked(scheme.len())?;
        head.eq_ignore_ascii_case(scheme).then_some(rest)
    })
}

/// Whether text starts with `http://` or `https://`, in any case.
pub fn has_scheme(text: &str) -> bool {
    after_scheme(text).is_some()
}

/// Splits text that starts with a host where the path, query or fragment begins.
pub(crate) fn split_authority(text: &str) -> (&str, &str) {
    text.split_at(text.find(['/', '?', '#']).unwrap_or(text.len()))
}

/// The path, query and fragment of an absolute address.
pub(crate) fn tail(text: &str) -> &str {
    split_authority(after_scheme(text).unwrap_or_default()).1
}
