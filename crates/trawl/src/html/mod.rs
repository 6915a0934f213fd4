//! Streams HTML down to its links and the text round them.

mod element;
mod head;
mod input;
mod opening;
mod packed;
mod scan;
mod text;
mod tokens;
mod wall;

use std::io::{self, Read};

use contract::x1::Failure;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};

use self::scan::Scan;
pub(crate) use self::{head::Head, opening::opening, packed::Packed};
use crate::document::unreadable;
use crate::guard::Guarded;

/// The longest page.
const MAX_PAGE_BYTES: usize = 8 << 20;

/// A link as the page has it, with entities decoded.
#[derive(Debug, Default, Hash, Deserialize, Serialize)]
pub(crate) struct Anchor {
    pub href: String,
    /// The text that shows or, in a link round a whole card, its heading.
    pub text: String,
    /// What else names it: `aria-label`, `title`, and an image's `alt`.
    pub hints: Vec<String>,
}

/// All that is kept of a page.
#[derive(Debug, Default)]
pub(crate) struct Page {
    /// The links before `anchors`. Only a long page has any.
    pub packed: Packed,
    pub anchors: Vec<Anchor>,
    pub head: Head,
    /// The text outside links, a line for each block.
    pub text: String,
    /// It ends inside something that must be closed, as a cut page does, and many a careless one.
    pub ends_open: bool,
    pub has_script: bool,
    signs: wall::Signs,
}

/// Reads a page, in little memory however many links it has.
///
/// If it breaks off, what came before is returned beside the failure.
pub(crate) fn read(input: impl Read, encoding: &'static Encoding) -> (Page, Result<(), Failure>) {
    let mut total = 0;
    let input = Guarded::new(input, |read| {
        total += read;
        (total > MAX_PAGE_BYTES).then_some("the page is over the limit of eight MiB")
    });
    // Of UTF-8, only what is kept is checked.
    let mut input: Box<dyn Read> = if encoding == UTF_8 {
        Box::new(input)
    } else {
        Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(input))
    };
    let (page, ended) = scan(&mut input, Scan::packing());
    (page, ended.map_err(unreadable))
}

/// Reads markup from a form or a feed, whose text may spell out addresses. None of its links is packed.
///
/// There an entity needs its semicolon, or `?a=1&section=2` would have a `§` in it.
pub(crate) fn read_fragment(markup: &str) -> Page {
    let is_entity = |rest: &str| {
        rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#').starts_with(';')
    };
    let mut pieces = markup.split('&');
    let mut escaped = pieces.next().unwrap_or_default().to_owned();
    escaped.extend(pieces.flat_map(|rest| [if is_entity(rest) { "&" } else { "&amp;" }, rest]));
    scan(&mut escaped.as_bytes(), Scan::default()).0
}

fn scan(input: &mut dyn Read, scan: Scan) -> (Page, io::Result<()>) {
    let once = |input: &mut dyn Read, mut scan: Scan| {
        let read = tokens::listen(input, &mut scan);
        let fallback = scan.take_fallback();
        let (page, ended) = scan.finish(matches!(read, Ok(true)));
        (page, fallback, read.and(ended))
    };
    let (mut page, fallback, ended) = once(input, scan);
    if !fallback.is_empty() {
        page.anchors.extend(once(&mut &*fallback, Scan::default()).0.anchors);
    }
    (page, ended)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn links(page: &Page) -> Vec<(&str, &str)> {
        page.anchors.iter().map(|anchor| (&*anchor.href, &*anchor.text)).collect()
    }

    #[test]
    fn careless_markup_is_read_as_a_browser_reads_it() {
        for (markup, href, text) in [
            ("<A HREF=/a href=/b>One &amp;\n  two</A> out", "/a", "One & two"),
            ("<a download href = ' /a?b=1&copy=2&amp;c=3 '>One</a>", "/a?b=1&copy=2&c=3", "One"),
            ("<ul><li><a href=/a>One</li><li>out</ul>", "/a", "One"),
            ("<a href=/a><svg><title>Icon</title><style/><path/></svg>One</a>", "/a", "One"),
            (
                "<script>'<a href=/b>'</script><!-- <a href=/c> --><a href=/a>One</b></a>",
                "/a",
                "One",
            ),
            ("<noscript><a href=/a>One</a></noscript>", "/a", "One"),
            ("<a href=/a>One</a><a href=/b", "/a", "One"),
        ] {
            assert_eq!(links(&read(markup.as_bytes(), UTF_8).0), [(href, text)], "{markup}");
        }
    }

    #[test]
    fn a_page_that_stops_inside_something_ends_open() {
        let ends_open = |markup: &str| read(markup.as_bytes(), UTF_8).0.ends_open;
        for cut in ["<p>a<a href='/", "<p>a<!-- b", "<script>a", "<title>a", "<body><div>a"] {
            assert!(ends_open(cut), "{cut}");
        }
        let unclosed = format!("<body><div>{}</div>", "<p>a".repeat(2000));
        for whole in ["<p>a", "<div>a", "<p>a<!-- b -->", "<body><div>a</body>", &unclosed] {
            assert!(!ends_open(whole), "{whole}");
        }
    }

    #[test]
    fn links_that_do_not_compress_end_a_page_and_those_before_are_kept() {
        let noise = |n| {
            (0..50)
                .map(|part| {
                    contract::Digest::of([n, part].map(u16::to_le_bytes).concat()).to_string()
                })
                .collect::<Vec<_>>()
                .concat()
        };
        let links: Vec<_> =
            (0..1500).map(|n| format!("<a href=/{n} title={}>", noise(n))).collect();
        let (page, ended) = read(links.concat().as_bytes(), UTF_8);
        assert!(ended.unwrap_err().message.contains("over the limit of one MiB"));
        assert_eq!(page.packed.unpack().next().unwrap()[0].href, "/0");
    }

    #[test]
    fn an_address_in_a_fragments_text_keeps_its_ampersands() {
        let page = read_fragment("<p>https://a.gov/?b=1&section=2&amp;copy=3 &#167; 4</p>");
        assert_eq!(page.text, "https://a.gov/?b=1&section=2&copy=3 § 4\n");
    }
}
