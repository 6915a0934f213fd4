//! Sweeps a site, breadth first.
//!
//! Requests go out a few at a time, and their answers are read in the order of asking. So the
//! candidates, and the ids that they get, never depend on which answer came first.

use std::io::{Cursor, Read};
use std::mem::take;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use contract::Code;
use contract::x1::Failure;
use futures_util::future::join_all;
use url::Url;

use super::PAGE_READ;
use super::frontier::{self, Frontier, Role, Stage, Unlisted, Visit};
use super::memory::Recent;
use super::reading::{self, GZIP_MAGIC, Outcome, Reading};
use super::sieve::Sieve;
use super::site::Site;
use super::visitor::{Fetched, Miss, Visitor};
use crate::document::Document;
use crate::harvest::Harvest;
use crate::live::{Ending, Run};

/// How many requests are under way at once. Where a host has a delay, the fetcher spaces them.
///
/// After a long page, a connection keeps most of a MiB of buffers.
const AT_ONCE: usize = 4;

/// After this many requests in a row with no answer, the site is down and the run fails.
const MAX_UNANSWERED: usize = 16;

/// What a thread that reads a large document shares with the sweep, which waits for it meanwhile.
struct State {
    sieve: Sieve,
    outcome: Outcome,
}

struct Crawl<'a> {
    run: &'a Run<'a>,
    visitor: Visitor<'a>,
    state: Arc<Mutex<State>>,
}

pub(crate) async fn sweep(run: &Run<'_>, start: &Url) -> Result<Ending, Failure> {
    let reach = &run.source.reach;
    let mut visitor = Visitor::new(run.fetcher, Site::new(start, &reach.hosts));
    let key = key_of(run, start).unwrap_or_default();
    let visit = Visit { link: start.as_str().into(), key, depth: 0, role: Role::Start };
    let fetched = visitor.fetch(&visit).await?;
    visitor.site.add(fetched.context.url.as_ref().unwrap_or(start));

    let sieve = Sieve::new(Some(Frontier::new(visitor.site.clone(), reach)));
    let state = Arc::new(Mutex::new(State { sieve, outcome: Outcome::default() }));
    let crawl = Crawl { run, visitor, state };
    let ended = crawl.from(&visit, fetched).await;
    run.harvest(|harvest| lock(&crawl.state).sieve.give_up(harvest)).await;
    ended.map(|()| Ending::WHOLE)
}

fn key_of(run: &Run<'_>, url: &Url) -> Option<u64> {
    run.rules.normalize(url.as_str()).ok().as_ref().map(frontier::key)
}

/// A panic while the lock is held ends the run, so nobody meets a state that is half changed.
fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Crawl<'_> {
    async fn from(&self, start: &Visit, fetched: Fetched) -> Result<(), Failure> {
        let (url, robots) = (fetched.context.url.clone(), fetched.context.robots.clone());
        // One who starts from a feed or a sitemap has said which list is wanted.
        if self.read(start, fetched).await?.is_page && self.run.source.reach.max_depth > 0 {
            let named = robots.as_ref().map_or(&[][..], |robots| &robots.sitemaps);
            let lists = named.iter().map(|href| (href.as_str(), Role::List));
            let guess = named.is_empty().then_some(("/sitemap.xml", Role::Guess));
            let add = |harvest: &mut Harvest<'_>| {
                let sieve = &mut lock(&self.state).sieve;
                for (href, role) in lists.chain(guess) {
                    reading::add_list(sieve, href, url.as_ref(), role, harvest);
                }
            };
            self.run.harvest(add).await;
        }

        let mut unanswered = 0;
        while let Some(visits) = self.next() {
            let answers = join_all(visits.iter().map(|visit| self.visitor.fetch(visit))).await;
            for (visit, answer) in visits.iter().zip(answers) {
                match &answer {
                    Err(miss) if !miss.is_outage() => unanswered = 0,
                    Err(miss) if unanswered + 1 == MAX_UNANSWERED => {
                        return Err(miss.clone().into());
                    }
                    Err(_) => unanswered += 1,
                    Ok(_) => unanswered = 0,
                }
                self.take_in(visit, answer).await;
            }
        }
        Ok(())
    }

    fn next(&self) -> Option<Vec<Visit>> {
        let sieve = &mut lock(&self.state).sieve;
        let frontier = sieve.frontier.as_mut()?;
        let visits = frontier.next(AT_ONCE);
        // A list's pages are next to the start, so a link that was too deep may be so no longer.
        if visits.first()?.role != Role::Page && frontier.take_met_depth() {
            sieve.judged = Recent::default();
        }
        Some(visits)
    }

    /// Whatever is wrong with a page other than the start is only counted.
    async fn take_in(&self, visit: &Visit, answer: Result<Fetched, Miss>) {
        let trouble = match answer {
            Ok(fetched) => match self.read(visit, fetched).await {
                // A link may lead to any kind of document.
                Err(failure) if failure.code == Code::NeedsSubtool => {
                    (visit.role == Role::List).then_some(failure.message)
                }
                read => read.err().map(|failure| failure.message),
            },
            Err(miss) => {
                let (stage, trouble) = match miss {
                    Miss::File(tags) if tags.noindex => (Stage::Unlisted(Unlisted::Noindex), None),
                    Miss::File(_) => (Stage::Visited, None),
                    miss => (Stage::Visited, Some(miss.to_string())),
                };
                self.settle(visit.key, stage, "").await;
                trouble
            }
        };
        match (visit.role, trouble) {
            (Role::Guess, _) | (_, None) => {}
            (Role::List, Some(why)) => {
                self.run.note(format!("sitemap or feed not read: {why}")).await;
            }
            (_, Some(why)) => self.run.note(format!("page not read: {why}")).await,
        }
    }

    async fn read(&self, visit: &Visit, fetched: Fetched) -> Result<Outcome, Failure> {
        let Fetched { context, head, rest } = fetched;
        let moved = context.url.as_ref().filter(|url| url.as_str() != &*visit.link);
        let keys = [Some(visit.key), moved.and_then(|url| key_of(self.run, url))];
        let is_compressed = head.starts_with(GZIP_MAGIC);
        let state = Arc::clone(&self.state);
        let read = move |rest: &mut dyn Read, harvest: &mut Harvest<'_>| {
            let State { sieve, outcome } = &mut *lock(&state);
            outcome.unlisted = context.tags.noindex.then_some(Unlisted::Noindex);
            let document = Document::open(Cursor::new(head).chain(rest))?;
            Reading { context: &context, sieve, outcome, harvest }.read(document)
        };
        // Most pages are read here and now. Only one that may take long is worth a thread.
        let ended = match rest {
            Some(body) => self.run.read_body(body, read).await,
            None if is_compressed => self.run.read(std::io::empty(), read).await,
            None => self.run.harvest(|harvest| read(&mut std::io::empty(), harvest)).await,
        };
        let outcome = take(&mut lock(&self.state).outcome);
        for key in keys.into_iter().flatten() {
            self.settle(key, outcome.stage(), &outcome.title).await;
        }
        if ended.is_ok() && outcome.is_page {
            self.run.note(PAGE_READ).await;
        }
        ended.map(|()| outcome)
    }

    async fn settle(&self, key: u64, stage: Stage, title: &str) {
        self.run
            .harvest(|harvest| lock(&self.state).sieve.settle(key, stage, title, harvest))
            .await;
    }
}
