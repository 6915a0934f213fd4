//! The public catalogue as files, for a curator who has no server.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use contract::x1::{Item, Order, Site, TagCount, tag_key};
use contract::{Digest, LinkKind};
use maud::{DOCTYPE, Markup, html};
use serde::Serializer;
use sheet::CsvWriter;
use url::Url;

use super::feeds::{self, CSV_HEADINGS, FEED_ENTRIES, Origin, SITEMAP_TOOLS};
use super::listing::{Listing, PAGE_ITEMS};
use super::pages::{self, List};
use crate::assets::ASSETS;
use crate::brand::Brand;
use crate::page::{CSV, FEED, Frame};
use crate::paths::Paths;

const USED_ASSETS: [&str; 4] = ["catalogue.css", "icon.svg", "portal.css", "static-search.js"];

const SEARCH_INDEX: &str = "search/tools.js";

/// What a static copy of the catalogue is made of.
#[derive(Debug)]
pub struct StaticSite {
    /// Its name, tagline and logo.
    pub site: Site,
    /// The kept items, in [`Order::Name`].
    pub items: Vec<Item>,
    /// Where it will be published. A sitemap needs whole addresses, so without this there is none.
    pub url: Option<Url>,
}

impl StaticSite {
    /// Hands each file to `put`, with its path from the site's root.
    pub fn write(self, mut put: impl FnMut(&str, &[u8]) -> io::Result<()>) -> io::Result<()> {
        let mut files = Files { brand: Arc::new(self.site.into()), put: &mut put };
        let all: Vec<_> = self.items.iter().collect();
        let listed: Vec<_> =
            self.items.iter().filter(|it| it.kind != LinkKind::Attachment).collect();
        let (by_tag, mut tags) = (by_tag(&all), Vec::new());
        for (name, items) in by_tag.values().filter(|(_, items)| !items.is_empty()) {
            tags.push(TagCount { name: (*name).to_owned(), items: items.len() as u64 });
        }

        files.lists(Listing::default(), &listed, &tags)?;
        for (name, items) in by_tag.values() {
            files.lists(Listing::tagged(name), items, &tags)?;
        }
        files.page("tags", |frame| pages::tags(frame, &tags))?;
        for item in &all {
            let neighbours = item.tags.first().and_then(|tag| by_tag.get(&tag_key(tag)));
            files.tool(item, neighbours.map_or(&[], |(_, items)| items))?;
        }
        files.search(&all)?;
        files.csv(&all)?;

        let prefix = self.url.map(|url| format!("{}/", url.as_str().trim_end_matches('/')));
        let origin =
            Origin { prefix: prefix.unwrap_or_default(), paths: Paths::Files { depth: 0 } };
        let recent: Vec<_> = newest_first(&listed).into_iter().take(FEED_ENTRIES).collect();
        (files.put)(FEED, feeds::atom(&files.brand, &origin, &recent).as_bytes())?;
        if !origin.prefix.is_empty() {
            files.sitemaps(&origin, &all)?;
        }
        files.assets()
    }
}

/// Each tag's name and the items that its list shows, by the tag's key.
fn by_tag<'a>(items: &[&'a Item]) -> BTreeMap<String, (&'a str, Vec<&'a Item>)> {
    let mut tags = BTreeMap::new();
    for &item in items {
        for tag in &item.tags {
            let (name, items) = tags.entry(tag_key(tag)).or_insert((tag.as_str(), Vec::new()));
            *name = tag.as_str().min(name);
            items.extend((item.kind != LinkKind::Attachment).then_some(item));
        }
    }
    tags
}

fn newest_first<'a>(items: &[&'a Item]) -> Vec<&'a Item> {
    let mut items = items.to_vec();
    items.sort_by_key(|item| Reverse((item.kept_at, item.id)));
    items
}

type Put<'a> = dyn FnMut(&str, &[u8]) -> io::Result<()> + 'a;

struct Files<'a> {
    brand: Arc<Brand>,
    put: &'a mut Put<'a>,
}

impl Files<'_> {
    fn page(&mut self, folder: &str, draw: impl FnOnce(&Frame) -> Markup) -> io::Result<()> {
        let paths = Paths::Files { depth: folder.split_terminator('/').count() };
        let page = draw(&Frame { brand: Arc::clone(&self.brand), paths, takes_edits: false });
        (self.put)(&Paths::Files { depth: 0 }.page(folder), page.0.as_bytes())
    }

    /// Writes every page of a list, in both orders.
    fn lists(
        &mut self,
        mut listing: Listing,
        by_name: &[&Item],
        tags: &[TagCount],
    ) -> io::Result<()> {
        let total = by_name.len() as u64;
        for (order, items) in [(Order::Name, by_name), (Order::Newest, &newest_first(by_name))] {
            let pages = items.chunks(PAGE_ITEMS).chain(items.is_empty().then_some(items));
            for (page, items) in pages.enumerate() {
                (listing.order, listing.page) = (order, page);
                let list =
                    List { listing: &listing, items, total, approximate: false, tags, folded: 0 };
                self.page(&listing.folder(), |frame| list.render(frame))?;
            }
        }
        Ok(())
    }

    /// Writes a tool's page, and one that leads there for each id that was merged into it.
    fn tool(&mut self, item: &Item, neighbours: &[&Item]) -> io::Result<()> {
        self.page(&format!("tools/{}", item.id), |frame| pages::tool(frame, item, neighbours))?;
        item.merged.iter().try_for_each(|id| {
            self.page(&format!("tools/{id}"), |frame| {
                let href = frame.paths.tool(item.id);
                html! {
                    (DOCTYPE)
                    html lang="en" {
                        head {
                            meta charset="utf-8";
                            meta http-equiv="refresh" content={ "0; url=" (href) };
                            title { (item.title) }
                        }
                        body { a href=(href) { (item.title) } }
                    }
                }
            })
        })
    }

    /// Writes the search page, and the script that gives it each tool's texts and card.
    fn search(&mut self, items: &[&Item]) -> io::Result<()> {
        let paths = Paths::Files { depth: 1 };
        let entry = |item: &&Item| {
            let (tags, card) = (item.tags.join(" "), pages::card(paths, item).0);
            let rest = [tags, item.description.clone(), item.link.clone(), item.mirrors.join(" ")];
            (item.id.number(), item.title.clone(), rest.join(" "), card)
        };
        let mut script = b"var tools = ".to_vec();
        serde_json::Serializer::new(&mut script).collect_seq(items.iter().map(entry))?;
        script.extend(b";\n");
        let index = format!("{}?{:.12}", paths.file(SEARCH_INDEX), Digest::of(&script).to_string());
        (self.put)(SEARCH_INDEX, &script)?;
        self.page("search", |frame| pages::search(frame, &index))
    }

    fn csv(&mut self, items: &[&Item]) -> io::Result<()> {
        let mut bytes = Vec::new();
        let mut writer = CsvWriter::new(&mut bytes, &CSV_HEADINGS)?;
        for item in items {
            writer.row(&feeds::csv_cells(item).each_ref().map(String::as_str))?;
        }
        writer.finish()?;
        (self.put)(CSV, &bytes)
    }

    fn sitemaps(&mut self, origin: &Origin, items: &[&Item]) -> io::Result<()> {
        if items.len() <= SITEMAP_TOOLS {
            return (self.put)("sitemap.xml", feeds::sitemap(origin, items, true).as_bytes());
        }
        let mut names = Vec::new();
        for (part, items) in (1..).zip(items.chunks(SITEMAP_TOOLS)) {
            let name = format!("sitemap-{part}.xml");
            (self.put)(&name, feeds::sitemap(origin, items, part == 1).as_bytes())?;
            names.push(name);
        }
        (self.put)("sitemap.xml", feeds::sitemap_index(origin, names.into_iter()).as_bytes())
    }

    fn assets(&mut self) -> io::Result<()> {
        for (name, contents) in ASSETS.iter().filter(|(name, _)| USED_ASSETS.contains(name)) {
            (self.put)(&format!("assets/{name}"), contents.as_bytes())?;
        }
        self.brand.logo.iter().try_for_each(|(path, logo)| (self.put)(path, &logo.bytes))
    }
}
