//! Takes one document, fetched or saved, through the link filter.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::sync::Arc;

use address::{Address, has_scheme};
use contract::x1::Failure;
use url::Url;

use super::criteria::{Criteria, Link};
use super::frontier::{self, Pass, Referrer, Stage, Unlisted};
use super::link_filter::LinkFilter;
use super::memory::hash;
use super::queue::Role;
use super::settings::Settings;
use super::{href, listing};
use crate::fetch::robots::{Robots, Tags};
use crate::judge::score::Setting;
use crate::judge::title;
use crate::parse::Rejection;
use crate::parse::document::{Document, Format};
use crate::parse::html::{self, Anchor, Page, Surroundings};
use crate::parse::input::{limited, unreadable};
use crate::run::sink::FindSink;
use crate::run::source::Place;

pub(super) const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

/// A page with no more links than this only leads on: a splash page, a frameset or a stub.
const FEW_LINKS: usize = 10;

/// The promise of the page to which such a page leads on, and of a second name for a full one.
const ONWARD_PROMISE: i32 = 100;
const ALIAS_PROMISE: i32 = -100;

/// What is known of a document apart from its content.
#[derive(Default)]
pub(super) struct Context {
    /// A saved page may have none.
    pub url: Option<Url>,
    /// Those of its origin. A saved document has none.
    pub robots: Option<Arc<Robots>>,
    pub depth: u32,
    /// From the headers.
    pub tags: Tags,
    /// Where the server said what it sends, and whether that is HTML.
    pub charset: Option<&'static encoding_rs::Encoding>,
    pub is_html: bool,
    /// A sitemap or a feed was asked for, so a page is only a polite "not found".
    pub wants_list: bool,
}

/// What a document said of itself.
#[derive(Default)]
pub(super) struct Outcome {
    pub is_page: bool,
    pub title: String,
    pub unlisted: Option<Unlisted>,
    /// The page as a candidate, if its own name shows what no link to it did.
    pub itself: Option<Link>,
}

impl Outcome {
    pub fn stage(&self) -> Stage {
        self.unlisted.map_or(Stage::Visited, Stage::Unlisted)
    }
}

pub(super) struct Reading<'a, 'h> {
    pub context: &'a Context,
    pub filter: &'a mut LinkFilter,
    pub outcome: &'a mut Outcome,
    pub sink: &'a mut FindSink<'h>,
}

impl Context {
    fn referrer(&self, depth: u32, is_list: bool) -> Option<Referrer<'_>> {
        Some(Referrer { depth, url: self.url.as_ref()?, robots: self.robots.as_ref()?, is_list })
    }
}

impl Settings {
    /// Reads a saved page, sitemap or feed, from which nothing is visited.
    pub fn read(&self, document: Document<'_>, sink: &mut FindSink<'_>) -> Result<(), Failure> {
        let context = &Context { url: self.base.clone(), ..Context::default() };
        let (filter, outcome) = (&mut LinkFilter::new(self.clone(), None), &mut Outcome::default());
        Reading { context, filter, outcome, sink }.read(document)
    }
}

impl Reading<'_, '_> {
    /// Links from before a break are taken all the same.
    pub fn read(mut self, document: Document<'_>) -> Result<(), Failure> {
        let document = unpacked(document)?;
        match document.format {
            Format::Xml => return self.list(document),
            // The "columns" of such a text are its first line.
            Format::Text | Format::Csv if document.fields.iter().any(|it| has_scheme(it)) => {
                return self.list(document);
            }
            _ if self.context.wants_list => {
                return Err(Failure::parse(format!("it is {}", document.format.noun())));
            }
            Format::Html => {}
            Format::Text | Format::Csv if self.context.is_html => {}
            format => {
                let why = format!("no sub-tool reads {} in a web-sweep source", format.noun());
                return Err(Failure::needs_subtool(why));
            }
        }
        let (mut page, ended) =
            html::read(document.bytes, self.context.charset.or(document.encoding));
        self.outcome.is_page = true;
        if page.head.tags.noindex {
            self.outcome.unlisted = Some(Unlisted::Noindex);
        }
        if let Some(wall) = page.wall() {
            return Err(Failure::parse(format!("blocked: the page is {wall}")));
        }
        page.anchors
            .extend(page.head.refresh.clone().map(|href| Anchor { href, ..Anchor::default() }));
        page.anchors.retain(|anchor| href::is_link(&anchor.href));
        if ended.is_ok() && page.anchors.is_empty() && page.has_script {
            self.sink.note("a page has no links without JavaScript");
        }
        // On the web it is the transport that knows a cut page from a careless one.
        let is_cut = page.ends_open && self.context.robots.is_none();
        self.page(page);
        ended.and(if is_cut { Err(Failure::parse("the HTML page is cut short")) } else { Ok(()) })
    }

    fn page(&mut self, mut page: Page) {
        let Context { url, depth, tags, .. } = self.context;
        let own = url.clone().or_else(|| Url::parse(page.head.canonical.as_ref()?).ok());
        let declared = Url::options().base_url(own.as_ref());
        let base = page.head.base.as_ref().and_then(|base| declared.parse(base).ok());
        let base = base.as_ref().filter(|base| !base.cannot_be_a_base()).or(own.as_ref());

        if let Some(marking) = screen::marking(&page.text) {
            self.outcome.unlisted = Some(Unlisted::Marked);
            return self.sink.refuse(Rejection::Marked(marking));
        }
        if tags.nofollow || page.head.tags.nofollow {
            self.sink.note("a page asks that its links be left alone (nofollow)");
            // A stub that only forwards is a redirect, and says `nofollow` out of habit.
            page.anchors.retain(|anchor| Some(&anchor.href) == page.head.refresh.as_ref());
            page.head.lists.clear();
        }
        // Blogs announce a feed of comments on every page, so only the start page is believed.
        if *depth == 0 && self.filter.settings.max_depth > 0 && self.filter.frontier.is_some() {
            for list in &page.head.lists {
                add_list(self.filter, list, base, Role::List, false, self.sink);
            }
        }
        self.anchors(&page, own.as_ref(), base);
    }

    fn anchors(&mut self, page: &Page, url: Option<&Url>, base: Option<&Url>) {
        let (own, via) = self.whereabouts(url);
        let own_key = own.as_ref().map(frontier::key);
        let (name, site) = title::page_and_site(&page.head.title, &page.heading);
        let (words, vocabulary) =
            (self.filter.settings.words.clone(), &self.sink.source.vocabulary);
        let setting = Setting { address: own.as_ref(), name: &name, site: &site };
        let criteria = Criteria::new(words.as_ref(), vocabulary, setting, via);
        // A card links to one place by its picture, its name and a "Read more". The name is wanted.
        let namesakes = LazyCell::new(|| {
            let mut named = HashMap::new();
            for anchor in page.anchors.iter().filter(|anchor| title::of(anchor).is_some()) {
                named.entry(anchor.href.as_str()).or_insert(anchor);
            }
            named
        });
        let menu = Surroundings { in_menu: true, ..Surroundings::default() };
        for anchor in &page.anchors {
            let is_refresh = page.head.refresh.as_ref() == Some(&anchor.href);
            let depth = self.context.depth.saturating_add((!is_refresh).into());
            let as_written = hash((href::context(&anchor.href, base), &anchor.href, &anchor.text));
            // Many sites do not mark their menus, which show by standing on page after page.
            let is_menu = anchor.around.in_menu || self.filter.is_everywhere(as_written);
            let around = if is_menu { &menu } else { &anchor.around };
            let in_place = hash((as_written, &anchor.hints, around, depth));
            if self.filter.judged.recalls(in_place) {
                continue;
            }
            let href = href::in_encoding(&anchor.href, page.encoding);
            match href::resolve(&href, base, self.sink.rules) {
                Err(refusal) => self.sink.refuse(refusal),
                Ok(address) if own_key == Some(frontier::key(&address)) => {
                    self.index_file(&address, page.anchors.len(), depth);
                    // On another page the same link may be a candidate.
                    self.sink.leave_out(&address, "the page itself");
                    continue;
                }
                Ok(address) => {
                    let namesake = || title::of(namesakes.get(anchor.href.as_str())?);
                    let name = title::of(anchor).or_else(namesake);
                    let mut link = criteria.link(address, name.as_deref(), &anchor.text, around);
                    if is_refresh || page.anchors.len() == 1 {
                        link.promise = ONWARD_PROMISE;
                    }
                    self.filter.consider(link, self.context.referrer(depth, false), self.sink);
                }
            }
            self.filter.judged.insert(in_place);
        }
        let canonical = page.head.canonical.as_ref();
        let canonical = canonical.and_then(|href| href::resolve(href, base, self.sink.rules).ok());
        let is_original = canonical.is_none_or(|address| Some(frontier::key(&address)) == own_key);
        if is_original && page.head.refresh.is_none() && self.outcome.unlisted.is_none() {
            self.outcome.itself = criteria.page_itself();
        }
        self.outcome.title.clone_from(&name);
    }

    /// `/tools/` and `/tools/default.htm` are one address, but may be a stub and the page behind it.
    fn index_file(&mut self, address: &Address, links: usize, depth: u32) {
        let file =
            |url: &str| url.split(['?', '#']).next()?.rsplit('/').next().map(str::to_lowercase);
        let Some(from) = self.context.referrer(depth, false) else { return };
        let name = file(address.link()).filter(|name| name.contains('.'));
        if name.is_some() && name != file(from.url.as_str()) {
            let promise = if links <= FEW_LINKS { ONWARD_PROMISE } else { ALIAS_PROMISE };
            let key = hash((frontier::key(address), name));
            let _ = self.filter.visit(address, key, promise, from, self.sink);
        }
    }

    fn list(&mut self, document: Document<'_>) -> Result<(), Failure> {
        let context = self.context;
        if context.tags.nofollow {
            self.sink.note("a sitemap or feed asks that its links be left alone (nofollow)");
            return Ok(());
        }
        let (own, via) = self.whereabouts(context.url.as_ref());
        let (words, vocabulary) =
            (self.filter.settings.words.clone(), &self.sink.source.vocabulary);
        let setting = Setting { address: own.as_ref(), ..Setting::default() };
        let criteria = Criteria::new(words.as_ref(), vocabulary, setting, via);
        let from = context.referrer(context.depth.saturating_add(1), true);
        let around = Surroundings::default();
        let each = |entry: listing::Entry| {
            let (href, base) = (&entry.href, entry.base.as_ref());
            if entry.is_sitemap {
                // An index that is kept on another host has its sitemaps beside it.
                let url = Url::options().base_url(base).parse(href).ok();
                let is_beside = url.map(|it| it.origin()) == context.url.as_ref().map(Url::origin);
                return add_list(self.filter, href, base, Role::List, is_beside, self.sink);
            }
            match href::resolve(href, base, self.sink.rules) {
                Err(refusal) => self.sink.refuse(refusal),
                Ok(address) => {
                    let name = title::of_text(&entry.title);
                    let link = criteria.link(address, name.as_deref(), &entry.title, &around);
                    self.filter.consider(link, from, self.sink);
                }
            }
        };
        let declared = document.encoding.or(context.charset);
        match document.format {
            Format::Xml => listing::read(document.bytes, declared, context.url.as_ref(), each),
            _ => listing::read_lines(document.bytes, declared, each),
        }
    }

    /// A document's address, and the `via` of its links.
    fn whereabouts(&self, own: Option<&Url>) -> (Option<Address>, Arc<str>) {
        let own = own.and_then(|own| self.sink.rules.normalize(own.as_str()).ok());
        let via = match (&own, &self.sink.source.place) {
            (Some(own), _) => own.link().into(),
            // A saved page's folders are nobody's business.
            (None, Place::File(path)) => {
                path.file_name().unwrap_or_default().to_string_lossy().into()
            }
            (None, Place::Web(_)) => "".into(),
        };
        (own, via)
    }
}

/// Queues a sitemap or a feed, or says why not. With `anywhere` it may be on another host.
pub(super) fn add_list(
    filter: &mut LinkFilter,
    href: &str,
    base: Option<&Url>,
    role: Role,
    anywhere: bool,
    sink: &mut FindSink<'_>,
) {
    let note = match (href::resolve(href, base, sink.rules), &mut filter.frontier) {
        (Err(refusal), _) => return sink.refuse(refusal),
        (Ok(_), None) => "sitemap or feed not read: nothing is fetched for a saved `file`",
        (Ok(address), Some(_)) if sink.source.scope.excludes(&address) => return,
        (Ok(address), Some(frontier)) => match frontier.add_list(&address, role, anywhere) {
            Ok(()) => return,
            Err(Pass::OverBudget) => "sitemap or feed not read: past the limit of two hundred",
            Err(_) => "sitemap or feed not read: its host is not in `hosts`",
        },
    };
    sink.note(note);
}

/// Opens a gzip file, whatever it is called. Anything else is handed back.
fn unpacked(mut document: Document<'_>) -> Result<Document<'_>, Failure> {
    let mut magic = [0; GZIP_MAGIC.len()];
    if document.format != Format::Archive {
        return Ok(document);
    }
    document.bytes.read_exact(&mut magic).map_err(unreadable)?;
    let too_long = "the compressed file is over the limit of fifty MiB";
    let bytes = limited(Cursor::new(magic).chain(document.bytes), listing::MAX_BYTES, too_long);
    if magic == GZIP_MAGIC {
        Document::open(crate::parse::input::Gunzip::new(bytes))
    } else {
        Ok(Document { bytes: Box::new(bytes), ..document })
    }
}
