//! A short cut for the many addresses that the parser would hand back unchanged.

use crate::{Address, MAX_BYTES, canonical, escapes, host, link, rule::Applied};

/// A public address with no port, escape, dot segment or odd character, split into its parts.
pub(crate) struct Plain<'a> {
    text: &'a str,
    /// The scheme and the host.
    origin: &'a str,
    pub(crate) host: &'a str,
    path: &'a str,
    query: Option<&'a str>,
    /// With its `#`, or empty.
    fragment: &'a str,
}

impl<'a> Plain<'a> {
    pub(crate) fn recognise(text: &'a str) -> Option<Self> {
        let rest = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://"))?;
        let is_odd = |byte: u8| {
            !(byte.is_ascii_alphanumeric()
                | matches!(byte, b'+'..=b'/' | b'_' | b'?' | b'=' | b'&' | b'#'))
        };
        if text.len() > MAX_BYTES || escapes::has_byte(rest, is_odd) {
            return None;
        }
        let (host, tail) = rest.split_at(rest.find('/')?);
        let (sent, fragment) = tail.split_at(tail.find('#').unwrap_or(tail.len()));
        let (path, query) =
            sent.split_once('?').map_or((sent, None), |(path, query)| (path, Some(query)));
        let origin = &text[..text.len() - tail.len()];
        (host::is_plain(host) && !path.contains("/.") && !fragment.contains('=')).then_some(Self {
            text,
            origin,
            host,
            path,
            query,
            fragment,
        })
    }

    /// `kept` names the parameters that are content on this host.
    pub(crate) fn settle(self, kept: &[String], mut applied: Applied) -> Address {
        let Self { text, origin, host, path, query, fragment } = self;
        let cleaned = query.and_then(|query| link::clean_query(query, kept, &mut applied));
        let query = cleaned.as_deref().map_or(query, link::non_empty);
        let link = match &cleaned {
            None => text.to_owned(),
            Some(cleaned) => [origin, path, query.map_or("", |_| "?"), cleaned, fragment].concat(),
        };
        let mut canonical = String::with_capacity(text.len());
        canonical.push_str(origin);
        canonical::push_tail(&mut canonical, path, query, !fragment.is_empty(), &mut applied);
        Address::of_safe(canonical, link, origin.len() - host.len()..origin.len(), applied)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Refusal, Rules, found::Found};

    #[test]
    fn the_short_cut_agrees_with_the_parser() {
        let hosts = [
            "a.gov",
            "www.a-b.gov",
            "A.gov",
            "a.gov.",
            "a.0x1",
            "1.2.3.4",
            "xn--a.gov",
            "a.test",
            "a_b.gov",
            "a?b.gov",
        ];
        let paths = [
            "/",
            "//",
            "/a/",
            "/a+b,c/Index.html/",
            "/a/../b",
            "/.well-known/x",
            "/a.b/default.aspx",
        ];
        let queries = [
            "",
            "?",
            "?b=1&a=2",
            "?&a&",
            "?ref=x",
            "?a=1&UTM_id=2&",
            "?sid=4417",
            "?api_key=k&q=a?b/c",
        ];
        let (rules, mut taken) = (Rules::default(), 0);
        for host in hosts {
            for (path, query) in
                paths.into_iter().flat_map(|path| queries.map(|query| (path, query)))
            {
                for fragment in ["", "#", "#top", "#a?b#c", "#ref=x"] {
                    let text = format!("https://{host}{path}{query}{fragment}");
                    let Some(plain) = Plain::recognise(&text) else { continue };
                    let mut applied = Applied::default();
                    let slow = Found::parse(&text, &mut applied)
                        .and_then(|found| rules.settle(found, applied));
                    assert_eq!(
                        format!("{:?}", Ok::<_, Refusal>(plain.settle(&[], Applied::default()))),
                        format!("{slow:?}")
                    );
                    taken += 1;
                }
            }
        }
        assert_eq!(taken, 2 * 5 * 8 * 4);
    }
}
