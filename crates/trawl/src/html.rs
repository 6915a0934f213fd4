//! Streams HTML down to its links and the text round them.

mod head;
mod opening;
mod packed;
mod wall;

use std::cell::RefCell;
use std::io::{self, Read};
use std::mem::take;
use std::rc::Rc;

use contract::x1::Failure;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use html_escape::decode_html_entities;
use lol_html::html_content::{Element, TextType};
use lol_html::{HandlerResult, HtmlRewriter, MemorySettings, Settings, doc_text, element, end_tag};
use serde::{Deserialize, Serialize};

pub(crate) use self::{head::Head, opening::opening, packed::Packed};
use crate::document::unreadable;
use crate::guard::Guarded;

/// The longest page.
const MAX_PAGE_BYTES: usize = 8 << 20;

/// The most links on a page.
const MAX_ANCHORS: usize = 50_000;

/// How many links of a long page are packed together.
const PACK_ANCHORS: usize = 1000;

/// How many names of one link are kept besides its text.
const MAX_HINTS: usize = 4;

/// The most that the parser may hold: the open elements, and one tag with its inline picture.
const MAX_PARSER_BYTES: usize = 6 << 20;

/// How much of a link's text is kept. A title is cut from it later.
const MAX_LABEL_BYTES: usize = 1000;

/// How much of the text is kept from each end of a long page. Banners stand at the top and bottom.
const EDGE_BYTES: usize = 256 << 10;

/// How much is read of what a page shows to a browser without scripts.
const MAX_FALLBACK_BYTES: usize = 256 << 10;

/// Fed to the parser after the page. If it is not seen as a tag, the page stopped inside something.
const END_TAG: &str = "trawl-end";

/// Elements that run on within a line. Any other parts the words on its two sides.
const INLINE: &[&str] = &[
    "a", "abbr", "b", "bdi", "cite", "code", "em", "font", "i", "mark", "s", "small", "span",
    "strong", "sub", "sup", "time", "u", "wbr",
];

/// Elements whose end tags may not be left out, so that one still open shows a cut page.
const CONTAINERS: &[&str] = &["a", "article", "div", "main", "ol", "section", "table", "ul"];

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
    /// The links before `anchors`. Only [`read_packed`] leaves any here.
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

/// Where the parser is, in relation to the last anchor.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Outside,
    InName,
    /// Inside it still, but past the words that name it.
    PastName,
}

/// An element whose content is kept apart from the page's text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kept {
    Title,
    Noscript,
}

#[derive(Default)]
struct Scan {
    page: Page,
    place: Place,
    open_icons: usize,
    open_containers: usize,
    is_whole_page: bool,
    /// How many links are packed together, if any are.
    pack: Option<usize>,
    packer: packed::Packer,
    links: usize,
    keeping: Option<Kept>,
    /// The content of `<noscript>`, which the parser takes for text, as a browser with scripts does.
    fallback: String,
    saw_end: bool,
}

/// Reads a page. If it breaks off, what came before is returned beside the failure.
pub(crate) fn read(input: impl Read, encoding: &'static Encoding) -> (Page, Result<(), Failure>) {
    scan(input, encoding, Scan::default())
}

/// Like [`read`], in little memory however many links the page has.
pub(crate) fn read_packed(
    input: impl Read,
    encoding: &'static Encoding,
) -> (Page, Result<(), Failure>) {
    scan(input, encoding, Scan { pack: Some(PACK_ANCHORS), ..Scan::default() })
}

fn scan(input: impl Read, encoding: &'static Encoding, scan: Scan) -> (Page, Result<(), Failure>) {
    let (Scan { mut page, fallback, .. }, ended) = scan_once(input, encoding, scan);
    if !fallback.is_empty() {
        let (fallback, _) = scan_once(fallback.as_bytes(), UTF_8, Scan::default());
        page.anchors.extend(fallback.page.anchors);
    }
    (page, ended)
}

fn scan_once(
    input: impl Read,
    encoding: &'static Encoding,
    scan: Scan,
) -> (Scan, Result<(), Failure>) {
    let mut total = 0;
    let input = Guarded::new(input, |read| {
        total += read;
        (total > MAX_PAGE_BYTES).then_some("the page is over the limit of eight MiB")
    });
    let input = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(input);

    let shared = Rc::new(RefCell::new(scan));
    let settings = Settings::new()
        .append_element_content_handler(element!("*", |element| open(&shared, element)))
        .append_document_content_handler(doc_text!(|chunk| {
            match chunk.text_type() {
                TextType::Data => shared.borrow_mut().text(chunk.as_str()),
                TextType::RCData => shared.borrow_mut().title(chunk.as_str()),
                TextType::RawText => shared.borrow_mut().raw_text(chunk.as_str()),
                _ => {}
            }
            Ok(())
        }));
    let parsed = parse(settings, input.chain(format!(" <{END_TAG}>").as_bytes()));

    let mut scan = shared.take();
    decode(&mut scan.page.text);
    decode(&mut scan.page.head.title);
    finish(&mut scan.page.anchors);
    scan.page.ends_open = !scan.saw_end || (scan.is_whole_page && scan.open_containers > 0);
    let packed = take(&mut scan.packer).finish().map(|packed| scan.page.packed = packed);
    (scan, parsed.and(packed).map_err(unreadable))
}

fn finish(anchors: &mut [Anchor]) {
    for anchor in anchors {
        anchor.text.truncate(anchor.text.trim_end().len());
        decode(&mut anchor.text);
    }
}

fn decode(text: &mut String) {
    if text.contains('&') {
        *text = decode_html_entities(text).into_owned();
    }
}

fn parse(settings: Settings<'_, '_>, mut input: impl Read) -> io::Result<()> {
    let memory = MemorySettings::new().with_max_allowed_memory_usage(MAX_PARSER_BYTES);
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
    let mut value = element.get_attribute(name)?;
    if value.trim().len() < value.len() {
        value = value.trim().to_owned();
    }
    // Without a semicolon there is no entity to decode: `?a=1&copy=2` is two parameters.
    if value.contains(';') {
        decode(&mut value);
    }
    Some(value)
}

fn is_cut(element: &Element<'_, '_>) -> bool {
    element.attributes().last().is_some_and(|last| last.name().ends_with(END_TAG))
}

fn open(shared: &Rc<RefCell<Scan>>, element: &mut Element<'_, '_>) -> HandlerResult {
    let mut scan = shared.borrow_mut();
    let tag = element.tag_name();
    let get = |name| attribute(element, name);
    let hints = |names: &'static [&str]| names.iter().filter_map(|name| attribute(element, name));
    match tag.as_str() {
        END_TAG => scan.saw_end = true,
        // Only the end tag's `>` has closed this one, so its address may be half of one.
        "a" | "area" | "frame" | "link" | "meta" if is_cut(element) => {}
        "html" | "body" => scan.is_whole_page = true,
        "base" | "link" | "meta" => scan.page.head.add(&tag, element),
        "script" => scan.page.has_script = true,
        "a" | "area" | "frame" => {
            scan.place = Place::Outside;
            if let Some(href) = get(if tag == "frame" { "src" } else { "href" }) {
                scan.make_room()?;
                let hints = hints(&["aria-label", "title", "alt"]).collect();
                scan.page.anchors.push(Anchor { href, text: String::new(), hints });
                if tag == "a" {
                    scan.place = Place::InName;
                }
            }
        }
        "img" if let Some(anchor) = scan.anchor() => {
            let room = MAX_HINTS.saturating_sub(anchor.hints.len());
            anchor.hints.extend(hints(&["alt", "title"]).take(room));
        }
        _ => {}
    }
    scan.keeping = match tag.as_str() {
        "title" if scan.page.head.title.is_empty() => Some(Kept::Title),
        "noscript" => Some(Kept::Noscript),
        _ => None,
    };
    scan.page.look_for_wall(&tag, element);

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
        scan.part('\n');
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
            scan.part(if is_block { '\n' } else { ' ' });
            Ok(())
        }))?;
    }
    Ok(())
}

impl Scan {
    /// Prepares for one more link.
    fn make_room(&mut self) -> HandlerResult {
        self.links += 1;
        if self.links > MAX_ANCHORS {
            return Err("the page is over the limit of fifty thousand links".into());
        }
        let anchors = &mut self.page.anchors;
        if self.pack == Some(anchors.len()) {
            finish(anchors);
            self.packer.add(anchors)?;
            anchors.clear();
        }
        Ok(())
    }

    fn anchor(&mut self) -> Option<&mut Anchor> {
        self.page.anchors.last_mut().filter(|_| self.place != Place::Outside)
    }

    /// Parts two words, or two lines.
    fn part(&mut self, gap: char) {
        match self.anchor() {
            Some(anchor) => part(&mut anchor.text, gap),
            None => part(&mut self.page.text, gap),
        }
    }

    fn title(&mut self, text: &str) {
        let title = &mut self.page.head.title;
        if self.keeping == Some(Kept::Title) && title.len() < MAX_LABEL_BYTES {
            append(title, &text[..text.floor_char_boundary(MAX_LABEL_BYTES)]);
        }
    }

    fn raw_text(&mut self, text: &str) {
        if self.keeping == Some(Kept::Noscript) {
            let room = MAX_FALLBACK_BYTES - self.fallback.len();
            self.fallback.push_str(&text[..text.floor_char_boundary(room)]);
        }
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
    // Whole lines are copied at once, since most of a page's bytes come through here.
    for line in text.split_inclusive('\n') {
        if line.starts_with(|c: char| c.is_ascii_whitespace()) {
            part(kept, ' ');
        }
        kept.push_str(line.trim_ascii());
        if line.ends_with(|c: char| c.is_ascii_whitespace()) {
            part(kept, ' ');
        }
    }
}

fn part(kept: &mut String, gap: char) {
    if !kept.is_empty() && !kept.ends_with(['\n', gap]) {
        kept.push(gap);
    }
}
