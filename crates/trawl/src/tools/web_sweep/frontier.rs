//! The pages that a sweep has yet to visit, and which of them comes next. No I/O.

use std::collections::{HashMap, VecDeque};

use address::Address;
use url::{Position, Url};

use super::memory::hash;
use super::queue::{Families, Queue, Role, Visit};
use super::settings::Settings;
use super::site::{Site, names_file};
use super::traps::{Calendars, extends_itself};
use crate::fetch::robots::Robots;

/// The most sitemaps and feeds that are read besides the pages.
const MAX_LISTS: usize = 200;

/// The most pages in a sweep, whatever `max_pages` says. Each is remembered to the end.
const MAX_PAGES: usize = 100_000;

/// While a page of this priority waits, the site's sitemaps can wait too.
const PROMISING: i32 = 40;

/// What a page loses for each link between it and the start.
const DEPTH_COST: i32 = 3;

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

impl Pass {
    /// What the operator is told.
    pub fn note(self) -> Option<&'static str> {
        Some(match self {
            Self::NoPage => return None,
            Self::Trap | Self::Calendar => {
                "not visited: a calendar, or an address that extends itself"
            }
            Self::Disallowed => "not visited: robots.txt disallows it",
            Self::TooDeep => "not visited: past the limit of `max_depth`",
            Self::OverBudget => "not visited: past the limit of `max_pages`",
            Self::TooMany => "not visited: past the limit of a hundred thousand pages",
            Self::NoRoom => "not visited: too many pages are waiting, and these promised least",
        })
    }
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
    /// The path of the start, less any file's name.
    section: String,
    pages: Queue,
    lists: VecDeque<Visit>,
    /// Every address that waits or has been visited, so the budgets bound it. As bytes, a key needs no padding.
    stages: HashMap<[u8; 8], Stage>,
    calendars: Calendars,
    max_pages: usize,
    pages_left: usize,
    lists_left: usize,
    max_depth: u32,
}

/// One page has one key, whichever scheme, `www.` or closing slash a link gives it.
pub(super) fn key(address: &Address) -> u64 {
    hash(address.twin())
}

impl Frontier {
    /// The start page, which the caller fetches, has taken one of `max_pages`.
    pub fn new(site: Site, start: &Url, settings: &Settings) -> Self {
        let max_pages = MAX_PAGES.min(settings.max_pages.get() as usize);
        let section = match start.path().rsplit_once('/') {
            Some((folder, name)) if name.is_empty() || name.contains('.') => folder,
            _ => start.path(),
        };
        Self {
            site,
            section: section.to_owned(),
            pages: Queue::default(),
            lists: VecDeque::new(),
            stages: HashMap::with_capacity(max_pages),
            calendars: Calendars::default(),
            max_pages,
            pages_left: max_pages - 1,
            lists_left: MAX_LISTS,
            max_depth: settings.max_depth,
        }
    }

    pub fn stage(&self, key: u64) -> Option<Stage> {
        self.stages.get(&key.to_le_bytes()).copied()
    }

    pub fn set_stage(&mut self, key: u64, stage: Stage) {
        self.stages.insert(key.to_le_bytes(), stage);
    }

    /// Queues a page that has not been visited, unless it is to be passed by. One that waits already
    /// keeps the best that any link has promised for it.
    pub fn add_page(
        &mut self,
        address: &Address,
        key: u64,
        promise: i32,
        from: Referrer<'_>,
    ) -> Result<(), Pass> {
        let url = self.on_site(address).filter(|url| !names_file(url.path()));
        let url = url.ok_or(Pass::NoPage)?;
        let steps = i32::try_from(from.depth.min(10)).unwrap_or_default();
        let priority = promise + self.nearness(url.path()) - DEPTH_COST * steps;
        if self.stage(key).is_some() {
            self.pages.raise(key, priority, from.depth);
            return Ok(());
        }
        let tail = &url[Position::BeforePath..Position::AfterQuery];
        let is_same_origin = url[..Position::BeforePath] == from.url[..Position::BeforePath];
        if !from.is_list && extends_itself(tail) {
            return Err(Pass::Trap);
        } else if !from.is_list && self.calendars.is_endless(tail) {
            return Err(Pass::Calendar);
        } else if is_same_origin && !from.robots.allows(&url) {
            return Err(Pass::Disallowed);
        } else if from.depth > self.max_depth {
            return Err(Pass::TooDeep);
        } else if self.pages_left == 0 {
            return Err(Pass::OverBudget);
        } else if self.stages.len() >= MAX_PAGES {
            return Err(Pass::TooMany);
        }
        let (link, families) = (url[..Position::AfterQuery].into(), Families::new(&url, from.url));
        self.pages
            .push(Visit { link, key, depth: from.depth, role: Role::Page, families }, priority);
        self.set_stage(key, Stage::Waiting);
        Ok(())
    }

    /// Whoever starts a sweep inside a site has said which part of it matters.
    fn nearness(&self, path: &str) -> i32 {
        let top = |path: &'_ str| hash(path.split('/').nth(1));
        if self.section.is_empty() {
            0
        } else if path.starts_with(&self.section) {
            25
        } else if top(path) == top(&self.section) {
            10
        } else {
            0
        }
    }

    /// Forgets the least promising pages, if far more wait than can be visited or kept in memory.
    pub fn shed(&mut self) -> impl Iterator<Item = Pass> + use<> {
        let dropped = self.pages.shed(self.pages_left);
        for key in &dropped {
            self.stages.remove(&key.to_le_bytes());
        }
        let why = if self.pages.len() >= self.pages_left { Pass::OverBudget } else { Pass::NoRoom };
        std::iter::repeat_n(why, dropped.len())
    }

    /// Queues a sitemap or a feed. The budget also ends an index that nests without end.
    ///
    /// With `anywhere` it may be on another host, as those in `robots.txt` may.
    pub fn add_list(&mut self, address: &Address, role: Role, anywhere: bool) -> Result<(), Pass> {
        let url = Url::parse(address.link()).ok().filter(|url| anywhere || self.site.has(url));
        let (key, url) = (key(address), url.ok_or(Pass::NoPage)?);
        if self.stage(key).is_none() {
            self.lists_left = self.lists_left.checked_sub(1).ok_or(Pass::OverBudget)?;
            self.set_stage(key, Stage::Waiting);
            self.lists.push_back(Visit::new(&url[..Position::AfterQuery], key, role));
        }
        Ok(())
    }

    fn on_site(&self, address: &Address) -> Option<Url> {
        Url::parse(address.link()).ok().filter(|url| self.site.has(url))
    }

    /// The most promising pages, or else the next list.
    ///
    /// A link says more of a page than a sitemap does, so lists wait while links are promising. They
    /// are read before half of the budget is spent, since they may know of better pages.
    pub fn next(&mut self, most: usize) -> Vec<Visit> {
        let best = self.pages.best(most.min(self.pages_left));
        let is_time = best.first().is_none_or(|&(priority, _)| priority < PROMISING)
            || self.pages_left <= self.max_pages / 2;
        // If the budget reaches all that wait, a list must not crowd any of them out.
        let has_room = self.pages.has_room() || self.pages.len() >= self.pages_left;
        if is_time
            && has_room
            && let Some(list) = self.lists.pop_front()
        {
            return vec![list];
        }
        // A request is not spent on a poor page before the good ones have shown what they link to.
        let floor = best.first().map_or(0, |&(priority, _)| priority - PROMISING);
        let best = best.into_iter().filter(|&(priority, _)| priority >= floor);
        let visits: Vec<_> = best.filter_map(|(_, key)| self.pages.take(key)).collect();
        self.pages_left -= visits.len();
        visits
    }

    /// Notes whether a page gave anything new, which tells for or against the pages like it.
    pub fn learn(&mut self, visit: &Visit, has_yielded: bool) {
        if visit.role == Role::Page {
            self.pages.learn(visit.families, has_yielded);
        }
    }

    /// How many pages still wait.
    pub fn waiting(&self) -> usize {
        self.pages.len()
    }
}
