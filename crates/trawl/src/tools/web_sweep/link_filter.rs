//! Decides what each link is: a candidate, a page to visit, both or neither. No I/O.
//!
//! Ids are permanent, so a candidate whose own page may yet be visited is held until that page has
//! had its say. Each address is offered once in a sweep, from the first place that names it.

use std::collections::BTreeMap;

use address::Address;
use contract::x1::{Evidence, Writer};

use super::criteria::Link;
use super::frontier::{Frontier, Pass, Referrer, Stage, Unlisted};
use super::memory::{LONG, Recent, SHORT, hash};
use super::queue::Visit;
use super::settings::Settings;
use crate::judge::find::{self, Candidate};
use crate::judge::{boilerplate, naming};
use crate::run::sink::FindSink;

/// The most memory for held candidates: about five hundred. Past it they are offered at once.
const MAX_HELD_BYTES: usize = 512 << 10;

/// All that a sweep remembers.
pub(super) struct LinkFilter {
    pub settings: Settings,
    /// A saved document has none: nothing is visited from it.
    pub frontier: Option<Frontier>,
    /// Links as their pages wrote and placed them, so that a menu is not judged on every page.
    pub judged: Recent<LONG>,
    /// Links as written, each with how many pages have had it.
    repeats: Recent<LONG>,
    /// The addresses that have been taken, and the keys of their pages.
    taken: Recent<SHORT>,
    pub taken_count: u64,
    titles: Recent<SHORT>,
    /// By their page's key, then in the order in which they came.
    held: BTreeMap<(u64, u64), Link>,
    held_bytes: usize,
}

/// A tree's nodes may be half empty, and an address has two forms.
fn bytes(link: &Link) -> usize {
    let Evidence { reasons, sentence, heading, place, .. } = &link.evidence;
    let texts = reasons.iter().chain([sentence, heading, place, &link.title.text]);
    2 * size_of::<Link>() + 2 * link.address.link().len() + texts.map(String::len).sum::<usize>()
}

impl LinkFilter {
    pub fn new(settings: Settings, frontier: Option<Frontier>) -> Self {
        Self {
            settings,
            frontier,
            judged: Recent::default(),
            repeats: Recent::default(),
            taken: Recent::default(),
            taken_count: 0,
            titles: Recent::default(),
            held: BTreeMap::new(),
            held_bytes: 0,
        }
    }

    /// Counts a link, and says whether it has been met three times before.
    pub fn is_everywhere(&mut self, as_written: u64) -> bool {
        !(0..3).any(|time| self.repeats.meets(as_written.wrapping_add(time)))
    }

    /// Queues a link's page, and takes the link if it is wanted. With no referrer it is not visited.
    pub fn consider(&mut self, link: Link, from: Option<Referrer<'_>>, sink: &mut FindSink<'_>) {
        let (address, key) = (&link.address, link.key);
        let is_trap = match from.map(|from| self.visit(address, key, link.promise, from, sink)) {
            Some(Err(Pass::Trap)) => true,
            // Thirty years of "Rate calculator" differ only in a date, and each is wanted.
            Some(Err(Pass::Calendar)) => !link.names_tool,
            _ => false,
        };
        let trap = is_trap.then_some("part of a calendar, or an address that extends itself");
        let (objection, identity) = (trap.or(link.objection), hash(address.canonical()));
        if self.taken.recalls(identity) {
            if objection.is_none() && link.title.is_own {
                self.rename_held(link);
            }
            return;
        } else if let Some(why) = objection {
            return sink.leave_out_judged(address, why, link.evidence);
        }
        self.taken.insert(identity);
        self.taken.insert(key);
        self.taken_count += 1;
        let stage = self.frontier.as_ref().and_then(|frontier| frontier.stage(key));
        // A sitemap names nothing, and a page that is still to come may.
        let is_unnamed = link.title.text.is_empty() && from.is_some_and(|from| from.is_list);
        let waits = stage.map_or(is_unnamed, |stage| stage == Stage::Waiting);
        if waits && self.held_bytes < MAX_HELD_BYTES {
            self.held_bytes += bytes(&link);
            self.held.insert((key, self.taken_count), link);
        } else {
            self.decide(link, stage.unwrap_or(Stage::Visited), Writer::Link, sink);
        }
    }

    /// Takes a page by its own name, unless it has been taken, or is a copy of one that has.
    pub fn consider_page(&mut self, page: Link, sink: &mut FindSink<'_>) {
        if !self.titles.recalls(hash(&page.title.text)) && self.taken.meets(page.key) {
            self.taken.insert(hash(page.address.canonical()));
            self.taken_count += 1;
            self.decide(page, Stage::Visited, Writer::Page, sink);
        }
    }

    /// Puts a link in the place of a held one to the same address, if that has no name of its own.
    fn rename_held(&mut self, link: Link) {
        let mut held = self.held.range_mut((link.key, 0)..=(link.key, u64::MAX)).map(|(_, it)| it);
        let is_same = |held: &&mut Link| held.address.canonical() == link.address.canonical();
        if let Some(held) = held.find(is_same).filter(|held| !held.title.is_own) {
            self.held_bytes = self.held_bytes - bytes(held) + bytes(&link);
            *held = link;
        }
    }

    /// Queues the page at `address` under `key`, or says why not.
    pub fn visit(
        &mut self,
        address: &Address,
        key: u64,
        promise: i32,
        from: Referrer<'_>,
        sink: &mut FindSink<'_>,
    ) -> Result<(), Pass> {
        let frontier = self.frontier.as_mut().ok_or(Pass::NoPage)?;
        let is_due = frontier.site.has_host(address.host())
            && matches!(frontier.stage(key), None | Some(Stage::Waiting));
        if !is_due || sink.source.scope.excludes(address) || boilerplate::is_action(address) {
            return Ok(());
        }
        let added = frontier.add_page(address, key, promise, from);
        // A link is met again at each depth, and is counted once.
        let passed = added.err().filter(|_| self.judged.meets(key));
        for note in passed.into_iter().chain(frontier.shed()).filter_map(Pass::note) {
            sink.note(note);
        }
        added
    }

    /// Tells the frontier whether anything has been taken since [`Self::taken_count`] was `earlier`.
    pub fn learn(&mut self, visit: &Visit, earlier: u64) {
        if let Some(frontier) = &mut self.frontier {
            frontier.learn(visit, self.taken_count > earlier);
        }
    }

    /// Records what a visit showed, and lets go of the candidates that waited for it.
    pub fn record_visit(&mut self, key: u64, stage: Stage, name: &str, sink: &mut FindSink<'_>) {
        if let Some(frontier) = &mut self.frontier {
            frontier.set_stage(key, stage);
        }
        let held: Vec<_> = self.held.extract_if((key, 0)..=(key, u64::MAX), |_, _| true).collect();
        for (_, mut link) in held {
            self.held_bytes -= bytes(&link);
            let mut writer = Writer::Link;
            if !link.title.is_own && !name.is_empty() {
                (link.title.text, writer) = (name.to_owned(), Writer::Page);
            }
            self.decide(link, stage, writer, sink);
        }
    }

    /// Offers what is still held when a sweep ends.
    pub fn release_held(&mut self, sink: &mut FindSink<'_>) {
        let mut held: Vec<_> = std::mem::take(&mut self.held).into_iter().collect();
        held.sort_by_key(|&((_, order), _)| order);
        for (_, link) in held {
            self.decide(link, Stage::Visited, Writer::Link, sink);
        }
    }

    fn decide(&mut self, link: Link, stage: Stage, title_by: Writer, sink: &mut FindSink<'_>) {
        let Link { address, title, kind, via, evidence, .. } = link;
        match stage {
            Stage::Unlisted(Unlisted::Noindex) => {
                sink.leave_out(&address, "its page asks not to be listed (noindex)");
            }
            Stage::Unlisted(Unlisted::Marked) => {
                sink.leave_out(&address, "its page bears a restrictive marking");
            }
            Stage::Waiting | Stage::Visited => {
                let title = Some(title.text).filter(|text| !text.is_empty());
                let mut title = title.or_else(|| naming::of_address(&address)).unwrap_or_default();
                // A marking is found by what stands round it, so a marked title is left as it is.
                let is_listed = !title.is_empty() && sink.source.scope.admits(&address);
                if is_listed && screen::marking_in_title(&title).is_none() {
                    title = self.distinct(title, &address, &via);
                }
                sink.offer(
                    &address,
                    Candidate { title: &title, title_by, kind, via: &via, evidence },
                );
            }
        }
    }

    /// Two links called "Vendor registration" must be told apart in a list.
    fn distinct(&mut self, title: String, address: &Address, via: &str) -> String {
        if self.titles.meets(hash(&title)) {
            return title;
        }
        let host = address.host().trim_start_matches("www.");
        let with_host = format!("{title} ({host})");
        if !via.contains(host) && self.titles.meets(hash(&with_host)) {
            return with_host;
        }
        format!("{title} ({})", find::label(address))
    }
}
