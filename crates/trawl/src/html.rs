//! Streams HTML down to its links and the text round them.

use std::cell::RefCell;
use std::io::{self, Read};
use std::rc::Rc;

use contract::x1::Failure;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use html_escape::decode_html_entities;
use lol_html::html_content::{Element, TextType};
use lol_html::{HandlerResult, HtmlRewriter, MemorySettings, Settings, doc_text, element, end_tag};

use crate::document::unreadable;
use crate::guard::Guarded;

/// The longest page.
const MAX_PAGE_BYTES: usize = 8 << 20;

/// The most links on a page.
const MAX_ANCHORS: usize = 50_000;

/// How much of a link's text is kept. A title is cut from it later.
const MAX_LABEL_BYTES: usize = 1000;

/// How much of the text is kept from each end of a long page. Banners stand at the top and bottom.
const EDGE_BYTES: usize = 256 << 10;

/// Fed to the parser after the page. If it is not seen as a tag, the page stopped inside something.
const END_TAG: &str = "trawl-end";

/// Elements that run on within a line. Any other parts the words on its two sides.
const INLINE: &[&str] = &[
    "a", "abbr", "b", "bdi", "cite", "code", "em", "font", "i", "mark", "s", "small", "span",
    "strong", "sub", "sup", "time", "u", "wbr",
];

/// Elements whose end tags may not be left out, so that one still open shows a cut page.
const CONTAINERS: &[&str] = &["a", "article", "div", "main", "ol", "section", "table", "ul"];

/// What a page or a fragment may open with, besides [`INLINE`] and [`CONTAINERS`].
const OPENERS: &[&str] = &[
    "base", "body", "br", "center", "doctype", "footer", "form", "h1", "h2", "h3", "h4", "head",
    "header", "html", "img", "li", "link", "meta", "nav", "p", "pre", "script", "style", "title",
];

/// A link as the page has it, with entities decoded.
#[derive(Debug, Default)]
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
    pub anchors: Vec<Anchor>,
    /// The first `<base href>`.
    pub base: Option<String>,
    /// The address that the page gives as its own.
    pub canonical: Option<String>,
    /// The text outside links, a line for each block.
    pub text: String,
}

/// Where the parser is, in relation to the last anchor.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Outside,
    InName,
    /// Inside it still, but past the words that name it.
    PastName,
}

#[derive(Default)]
struct Scan {
    page: Page,
    place: Place,
    open_icons: usize,
    open_containers: usize,
    is_whole_page: bool,
    saw_end: bool,
}

/// Reads a page. If it breaks off, what came before is returned beside the failure.
pub(crate) fn read(input: impl Read, encoding: &'static Encoding) -> (Page, Result<(), Failure>) {
    let mut total = 0;
    let input = Guarded::new(input, |read| {
        total += read;
        (total > MAX_PAGE_BYTES).then_some("the page is over the limit of eight MiB")
    });
    let input = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(input);

    let shared = Rc::new(RefCell::new(Scan::default()));
    let settings = Settings::new()
        .append_element_content_handler(element!("*", |element| open(&shared, element)))
        .append_document_content_handler(doc_text!(|chunk| {
            if chunk.text_type() == TextType::Data {
                shared.borrow_mut().text(chunk.as_str());
            }
            Ok(())
        }));
    let parsed = parse(settings, input.chain(format!(" <{END_TAG}>").as_bytes()));

    let mut scan = shared.take();
    scan.page.text = decode_html_entities(&scan.page.text).into_owned();
    for anchor in &mut scan.page.anchors {
        anchor.text = decode_html_entities(anchor.text.trim()).into_owned();
    }
    let ended = match parsed {
        Err(error) => Err(unreadable(error)),
        Ok(()) if !scan.saw_end || (scan.is_whole_page && scan.open_containers > 0) => {
            Err(Failure::parse("the HTML page is cut short"))
        }
        Ok(()) => Ok(()),
    };
    (scan.page, ended)
}

fn parse(settings: Settings<'_, '_>, mut input: impl Read) -> io::Result<()> {
    let memory = MemorySettings::new().with_max_allowed_memory_usage(MAX_PAGE_BYTES);
    let settings = settings.with_strict(false).with_memory_settings(memory);
    let mut parser = HtmlRewriter::new(settings, |_: &[u8]| {});
    let mut buffer = vec![0; 32 << 10];
    loop {
        match input.read(&mut buffer)? {
            0 => return parser.end().map_err(io::Error::other),
            read => parser.write(&buffer[..read]).map_err(io::Error::other)?,
        }
    }
}

fn attribute(element: &Element<'_, '_>, name: &str) -> Option<String> {
    element.get_attribute(name).map(|value| decode_html_entities(value.trim()).into_owned())
}

fn open(shared: &Rc<RefCell<Scan>>, element: &mut Element<'_, '_>) -> HandlerResult {
    let mut scan = shared.borrow_mut();
    let tag = element.tag_name();
    let get = |name| attribute(element, name);
    let hints = |names: &'static [&str]| names.iter().filter_map(|name| attribute(element, name));
    match tag.as_str() {
        END_TAG => scan.saw_end = true,
        // Only the end tag's `>` has closed this one, so its address may be half of one.
        _ if element.attributes().last().is_some_and(|last| last.name().ends_with(END_TAG)) => {}
        "html" | "body" => scan.is_whole_page = true,
        "base" if scan.page.base.is_none() => scan.page.base = get("href"),
        "link" if get("rel").as_deref() == Some("canonical") => scan.page.canonical = get("href"),
        "a" | "area" => {
            scan.place = Place::Outside;
            if let Some(href) = get("href") {
                if scan.page.anchors.len() == MAX_ANCHORS {
                    return Err("the page is over the limit of fifty thousand links".into());
                }
                let hints = hints(&["aria-label", "title", "alt"]).collect();
                scan.page.anchors.push(Anchor { href, text: String::new(), hints });
                if tag == "a" {
                    scan.place = Place::InName;
                }
            }
        }
        "img" if let Some(anchor) = scan.anchor() => anchor.hints.extend(hints(&["alt", "title"])),
        _ => {}
    }

    let is_anchor = tag == "a";
    let is_block = !INLINE.contains(&tag.as_str());
    let is_container = CONTAINERS.contains(&tag.as_str());
    // In a link round a card, a paragraph after the name is its description.
    if tag == "p" && scan.anchor().is_some_and(|anchor| !anchor.text.trim().is_empty()) {
        scan.place = Place::PastName;
    }
    let is_heading = scan.place == Place::InName && matches!(tag.as_bytes(), [b'h', b'1'..=b'6']);
    // An icon font draws a word such as "launch" as a picture.
    let is_icon = scan.place == Place::InName
        && !is_anchor
        && (tag == "svg"
            || get("aria-hidden").as_deref() == Some("true")
            || get("class").is_some_and(|class| class.contains("material-")));
    if is_block {
        scan.text("\n");
    }
    if is_heading && let Some(anchor) = scan.anchor() {
        anchor.text.clear();
    }
    if element.can_have_content() && (is_block || is_container || is_icon) {
        scan.open_containers += usize::from(is_container);
        scan.open_icons += usize::from(is_icon);
        let shared = Rc::clone(shared);
        element.on_end_tag(end_tag!(move |_| {
            let mut scan = shared.borrow_mut();
            scan.open_containers -= usize::from(is_container);
            scan.open_icons -= usize::from(is_icon);
            if is_anchor {
                scan.place = Place::Outside;
            } else if is_heading && scan.place == Place::InName {
                scan.place = Place::PastName;
            }
            scan.text(if is_block { "\n" } else { " " });
            Ok(())
        }))?;
    }
    Ok(())
}

impl Scan {
    fn anchor(&mut self) -> Option<&mut Anchor> {
        self.page.anchors.last_mut().filter(|_| self.place != Place::Outside)
    }

    fn text(&mut self, text: &str) {
        let names_anchor = self.place == Place::InName && self.open_icons == 0;
        if let Some(anchor) = self.anchor() {
            if names_anchor && anchor.text.len() < MAX_LABEL_BYTES {
                append(&mut anchor.text, &text[..text.floor_char_boundary(MAX_LABEL_BYTES)]);
            }
            return;
        }
        let kept = &mut self.page.text;
        append(kept, text);
        if kept.len() > 3 * EDGE_BYTES {
            let [from, to] = [EDGE_BYTES, kept.len() - EDGE_BYTES];
            let middle = kept.floor_char_boundary(from)..kept.floor_char_boundary(to);
            kept.replace_range(middle, " … ");
        }
    }
}

/// Appends text without its indentation, which would use up the limits.
fn append(kept: &mut String, text: &str) {
    for c in text.chars() {
        let after_space = kept.is_empty() || kept.ends_with(['\n', ' ']);
        match c {
            '\n' if text == "\n" && !kept.ends_with('\n') => kept.push('\n'),
            _ if !c.is_ascii_whitespace() => kept.push(c),
            _ if !after_space => kept.push(' '),
            _ => {}
        }
    }
}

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
        if element.tag_name() == "meta" && charset.is_none() {
            charset = declared_charset(element);
        }
        Ok(())
    });
    parse(Settings::new().append_element_content_handler(look), head).ok()?;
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
