//! Tells HTML from other XML, and finds the encoding that it declares.

use encoding_rs::Encoding;
use lol_html::html_content::Element;
use lol_html::{Settings, element};

use super::{CONTAINERS, INLINE, parse};

/// What a page or a fragment may open with, besides [`INLINE`] and [`CONTAINERS`].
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
    let (mut root, mut charset) = (None, None);
    let look = element!("*", |element| {
        root.get_or_insert_with(|| element.tag_name());
        let tag = element.tag_name();
        if tag == "meta" {
            charset = declared_charset(element);
        }
        // An error is the only way to stop the parser, and the page will be parsed again anyway.
        if charset.is_some() || matches!(tag.as_str(), "body" | "a" | "loc") {
            return Err("seen enough".into());
        }
        Ok(())
    });
    let _stopped = parse(Settings::new().append_element_content_handler(look), head);
    let is_html = |root: String| [OPENERS, INLINE, CONTAINERS].concat().contains(&root.as_str());
    Some(Opening { is_html: announced || root.is_none_or(is_html), charset })
}

fn declared_charset(meta: &Element<'_, '_>) -> Option<&'static Encoding> {
    let label = meta.get_attribute("charset").or_else(|| {
        meta.get_attribute("http-equiv")
            .filter(|name| name.eq_ignore_ascii_case("content-type"))?;
        let content = meta.get_attribute("content")?.to_ascii_lowercase();
        Some(content.split_once("charset")?.1.trim_matches([' ', '=', '"', '\'', ';']).to_owned())
    })?;
    // A page that could be read this far is not in UTF-16, whatever it says.
    Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::output_encoding)
}
