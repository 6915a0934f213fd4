//! Tells HTML from other XML, and finds the encoding that it declares.

use std::ops::ControlFlow;

use encoding_rs::Encoding;
use html5gum::State;

use super::element::{is_container, is_inline, raw_content};
use super::tokens::{Attribute, Listener, Tag, listen};

/// What a page or a fragment may open with, besides inline elements and containers.
const OPENERS: &[&str] = &[
    "base", "body", "br", "center", "doctype", "footer", "form", "h1", "h2", "h3", "h4", "head",
    "header", "html", "img", "li", "link", "meta", "nav", "p", "pre", "script", "style", "title",
];

/// What the start of a marked-up document says about it.
pub(crate) struct Opening {
    /// If not, it is some other XML.
    pub is_html: bool,
    pub charset: Option<&'static Encoding>,
}

/// Looks at a document's first bytes. Gives nothing if they are not markup.
pub(crate) fn opening(head: &[u8]) -> Option<Opening> {
    // A server may print a warning before the page.
    let start = String::from_utf8_lossy(&head[..head.len().min(256)]).to_ascii_lowercase();
    let announced = start.contains("<html") || start.contains("<!doctype html");
    if !announced && !start.starts_with('<') {
        return None;
    }
    let mut glance = Glance::default();
    listen(head, &mut glance).ok()?;
    Some(Opening { is_html: announced || glance.is_html != Some(false), charset: glance.charset })
}

/// Reads as far as a declaration of the encoding may stand.
#[derive(Default)]
struct Glance {
    /// By the first tag.
    is_html: Option<bool>,
    charset: Option<&'static Encoding>,
}

impl Listener for Glance {
    fn open(&mut self, tag: &Tag) -> ControlFlow<(), Option<State>> {
        let name = tag.name();
        self.is_html.get_or_insert_with(|| {
            is_inline(name) || is_container(name) || OPENERS.iter().any(|it| it.as_bytes() == name)
        });
        if name == b"meta" {
            self.charset = declared_charset(tag);
        }
        if self.charset.is_some() || matches!(name, b"body" | b"a" | b"loc") {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(raw_content(name))
    }
}

fn declared_charset(meta: &Tag) -> Option<&'static Encoding> {
    let label = meta.get(Attribute::Charset).or_else(|| {
        let is_type = meta.lower(Attribute::HttpEquiv) == "content-type";
        let content = is_type.then(|| meta.lower(Attribute::Content))?;
        Some(content.split_once("charset")?.1.trim_matches([' ', '=', '"', '\'', ';']).to_owned())
    })?;
    // A page that could be read this far is not in UTF-16, whatever it says.
    Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::output_encoding)
}
