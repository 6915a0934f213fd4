//! The pages that a sweep has yet to visit, in the order in which it met them. No I/O.

use std::collections::{HashMap, VecDeque};
use std::mem::take;

use address::Address;
use url::{Position, Url};

use super::memory::hash;
use super::queue::Queue;
use super::site::{Site, names_file};
use super::traps::{Calendars, extends_itself};
use crate::config::Reach;
use crate::robots::Robots;

/// The most sitemaps and feeds that are read besides the pages.
const MAX_LISTS: usize = 200;

/// The most pages in a sweep, whatever `max_pages` says. Each is remembered to the end.
const MAX_PAGES: usize = 100_000;

/// A request to be made.
#[derive(Debug)]
pub(super) struct Visit {
    pub link: Box<str>,
    pub key: u64,
    /// How many links it is from the start.
    pub depth: u32,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Start,
    Page,
    /// A sitemap or a feed that the site announces.
    List,
    /// `/sitemap.xml`, which nobody has promised.
    Guess,
}

/// How far a known page has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Waiting,
    Visited,
    /// Visited, and not to be recorded, for this reason.
    Unlisted(Unlisted),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unlisted {
    Noindex,
    Marked,
}

/// Why a link is not visited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pass {
    /// It is on another site, or is a file.
    NoPage,
    Trap,
    Calendar,
    Disallowed,
    TooDeep,
    OverBudget,
    TooMany,
    NoRoom,
}

/// Where a link stands.
#[derive(Clone, Copy)]
pub(super) struct Referrer<'a> {
    /// The depth of the pages that it links to.
    pub depth: u32,
    pub url: &'a Url,
    /// The rules of its origin. Those of any other are fetched when a page there comes up.
    pub robots: &'a Robots,
    /// A sitemap or a feed is finite, so it leads into no trap.
    pub is_list: bool,
}

pub(super) struct Frontier {
    pub site: Site,
    pages: Queue,
    lists: VecDeque<Visit>,
    /// Every address ever queued, so the budgets bound it. As bytes, a key needs no padding.
    stages: HashMap<[u8; 8], Stage>,
    calendars: Calendars,
    pages_left: u32,
    lists_left: usize,
    max_depth: u32,
    met_depth: bool,
}

/// One page has one key, whichever scheme, `www.` or closing slash a link gives it.
pub(super) fn key(address: &Address) -> u64 {
    hash(address.twin())
}

impl Frontier {
    /// The start page, which the caller fetches, has taken one of `max_pages`.
    pub fn new(site: Site, reach: &Reach) -> Self {
        Self {
            site,
            pages: Queue::new(),
            lists: VecDeque::new(),
            stages: HashMap::with_capacity(MAX_PAGES.min(reach.max_pages.get() as usize)),
            calendars: Calendars::default(),
            pages_left: reach.max_pages.get() - 1,
            lists_left: MAX_LISTS,
            max_depth: reach.max_depth,
            met_depth: false,
        }
    }

    pub fn stage(&self, key: u64) -> Option<Stage> {
        self.stages.get(&key.to_le_bytes()).copied()
    }

    pub fn set_stage(&mut self, key: u64, stage: Stage) {
        self.stages.insert(key.to_le_bytes(), stage);
    }

    /// Queues a page that has no stage yet, unless it is to be passed by.
    pub fn add_page(
        &mut self,
        address: &Address,
        key: u64,
        from: Referrer<'_>,
    ) -> Result<(), Pass> {
        let url = self.on_site(address).filter(|url| !names_file(url.path()));
        let url = url.ok_or(Pass::NoPage)?;
        let tail = &url[Position::BeforePath..Position::AfterQuery];
        let is_same_origin = url[..Position::BeforePath] == from.url[..Position::BeforePath];
        if !from.is_list && extends_itself(tail) {
            return Err(Pass::Trap);
        } else if !from.is_list && self.calendars.is_endless(tail) {
            return Err(Pass::Calendar);
        } else if is_same_origin && !from.robots.allows(&url) {
            return Err(Pass::Disallowed);
        } else if from.depth > self.max_depth {
            self.met_depth = true;
            return Err(Pass::TooDeep);
        } else if self.pages_left == 0 {
            return Err(Pass::OverBudget);
        } else if self.stages.len() >= MAX_PAGES {
            return Err(Pass::TooMany);
        } else if !self.pages.push(&url[..Position::AfterQuery], key, from.depth) {
            return Err(Pass::NoRoom);
        }
        self.pages_left -= 1;
        self.set_stage(key, Stage::Waiting);
        Ok(())
    }

    /// Queues a sitemap or a feed. The budget also ends an index that nests without end.
    pub fn add_list(&mut self, address: &Address, role: Role) -> Result<(), Pass> {
        let (key, url) = (key(address), self.on_site(address).ok_or(Pass::NoPage)?);
        if self.stage(key).is_none() {
            self.lists_left = self.lists_left.checked_sub(1).ok_or(Pass::OverBudget)?;
            self.set_stage(key, Stage::Waiting);
            let link = url[..Position::AfterQuery].into();
            self.lists.push_back(Visit { link, key, depth: 0, role });
        }
        Ok(())
    }

    fn on_site(&self, address: &Address) -> Option<Url> {
        Url::parse(address.link()).ok().filter(|url| self.site.has(url))
    }

    /// The next pages or, once there are none, the next list.
    ///
    /// Lists come last because a link has a title, and a sitemap's entry for the same place has none.
    pub fn next(&mut self, most: usize) -> Vec<Visit> {
        if self.pages.is_empty() {
            return self.lists.pop_front().into_iter().collect();
        }
        std::iter::from_fn(|| self.pages.pop()).take(most).collect()
    }

    /// Whether a link has been too deep since this was last asked.
    pub fn take_met_depth(&mut self) -> bool {
        take(&mut self.met_depth)
    }
}
