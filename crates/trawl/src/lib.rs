//! Finds links to public government-contracting tools.
//!
//! A source's bytes are recognised by their content and handed to one sub-tool, which streams out
//! links. Each link passes the URL rules and the screen before it is spooled for the hub.

mod clean;
#[doc(hidden)]
pub mod cli;
mod config;
mod document;
mod fetch;
mod filter;
mod furniture;
mod guard;
mod harvest;
mod html;
mod json;
mod kind;
mod listed;
mod live;
mod prose;
mod robots;
mod run;
mod title;
mod tools;

use std::path::Path;
use std::time::Duration;

use contract::x1::{End, Failure, Find, Profile, Queue, SourceSchedule, Step, Work};
use contract::{LinkKind, Object, Origin, State, v1};
use worker::{Outbox, Worker};

pub use address::RULES_VERSION;
pub use clean::Refusal;

use crate::config::Source;
use crate::fetch::Fetcher;
use crate::tools::REGISTRY;

/// How many `discovered` items are leased at once.
const ITEMS_PER_LEASE: usize = 100;

/// The worker that runs sources, judges visitors' suggestions and settles `discovered` items.
#[derive(Debug)]
pub struct Trawl {
    rules: address::Rules,
    sources: Vec<Source>,
    /// Listed sources in a format that no sub-tool reads.
    unmatched: Vec<SourceSchedule>,
    fetcher: Fetcher,
    /// A secret of `[fetch]` that the environment lacks.
    unset: Option<settings::Error>,
    run_now: bool,
}

impl Trawl {
    /// Reads `[address]`, `[fetch]` and every `[[source]]`. It needs none of their secrets yet.
    pub fn new(file: &settings::File) -> Result<Self, settings::Error> {
        let (rules, sources) = config::read(file)?;
        let mut fetch = fetch::Settings::read(file)?;
        let unset = fetch.unset.take();
        let (fetcher, unmatched) = (Fetcher::new(fetch), Vec::new());
        Ok(Self { rules, sources, unmatched, fetcher, unset, run_now: false })
    }

    /// Adds the sources of the platform's list at `path`, to be run `every` so often.
    fn add_listed(&mut self, path: &Path, every: Duration) -> Result<(), settings::Error> {
        let listed = listed::read(path, every, &self.rules)?;
        self.sources.extend(listed.sources);
        self.unmatched.extend(listed.unmatched);
        Ok(())
    }

    /// Checks that every secret is in its variable, as it must be before sources run.
    pub fn with_secrets(self) -> Result<Self, settings::Error> {
        self.sources.iter().try_for_each(|source| self.check_secrets(source))?;
        Ok(self)
    }

    fn check_secrets(&self, source: &Source) -> Result<(), settings::Error> {
        let own = source.secret.as_ref().and_then(|secret| secret.as_ref().err());
        let shared = self.unset.as_ref().filter(|_| source.url.is_some());
        own.or(shared).cloned().map_or(Ok(()), Err)
    }

    /// Asks the hub to run every source at once, due or not, in the order of the settings.
    #[must_use]
    pub fn run_now(self) -> Self {
        Self { run_now: true, ..self }
    }

    /// How many sources the settings have.
    pub fn source_count(&self) -> usize {
        self.sources.len()
    }

    /// Cleans a link that a person typed. A bare domain will do, and so will no title.
    pub fn clean_typed(
        &self,
        address: &str,
        title: Option<&str>,
        via: &str,
    ) -> Result<Find, Refusal> {
        let address = self.rules.normalize_typed(address)?;
        clean::find(&address, title.unwrap_or_default(), LinkKind::Submission, via)
    }

    fn source(&self, name: &str) -> Option<&Source> {
        self.sources.iter().find(|source| source.schedule.name == *name)
    }

    /// Decides an item that was filed as it was found, through `/v1/items`.
    fn settle(&self, found: &v1::Found) -> End {
        let (address, kind) = match found.source {
            Origin::SiteForm => (self.rules.normalize_typed(&found.address), LinkKind::Submission),
            _ => (self.rules.normalize(&found.address), LinkKind::Link),
        };
        let find = |address| clean::find(&address, &found.title, kind, found.source.as_str());
        match address.map_err(Refusal::from).and_then(find) {
            Ok(find) => End::Settle { find, rules: RULES_VERSION },
            Err(refusal) => {
                let result = Object::from_iter([("reason".into(), refusal.to_string().into())]);
                End::Complete { state: State::Rejected, result: Some(result) }
            }
        }
    }
}

impl Worker for Trawl {
    const NAME: &'static str = contract::caller::TRAWL;

    fn profile(&self) -> Profile {
        let matched = self.sources.iter().map(|source| &source.schedule);
        let sources: Vec<_> = matched.chain(&self.unmatched).cloned().collect();
        let settings = config::digest(&(RULES_VERSION, &self.rules, &sources));
        let (rules, queues) = (
            REGISTRY.digest(&settings.to_string()),
            vec![Queue::Main, Queue::Sources, Queue::Submissions],
        );
        Profile { sources, run_now: self.run_now, ..Profile::new(rules, REGISTRY.names(), queues) }
    }

    fn batch(&self, queue: &Queue) -> usize {
        if *queue == Queue::Main { ITEMS_PER_LEASE } else { 1 }
    }

    async fn work(&self, step: Step, outbox: &Outbox) -> Result<End, Failure> {
        match step.work {
            Work::Item { state: State::Discovered, found, .. } => Ok(self.settle(&found)),
            Work::Submission { address, title } => tools::judge(&address, &title, &self.rules),
            Work::Source { name, .. } if self.unmatched.iter().any(|it| it.name == name) => {
                Err(Failure::needs_subtool("no sub-tool matches the format of a listed source"))
            }
            Work::Source { name, cursor } => {
                let unknown =
                    || Failure::needs_subtool("this Trawl's settings have no such source");
                let source = self.source(name.as_str()).ok_or_else(unknown)?;
                self.check_secrets(source).map_err(Failure::parse)?;
                run::step(self, source, cursor, &step.lease, outbox).await
            }
            _ => Err(Failure::needs_subtool("Trawl has no sub-tool for this kind of step")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settle(source: Origin, address: &str, title: &str) -> End {
        let trawl = Trawl::new(&settings::File::default()).unwrap();
        trawl.settle(&v1::Found { source, title: title.into(), address: address.into() })
    }

    #[test]
    fn a_discovered_item_settles_on_its_clean_address() {
        let end = settle(Origin::WebSweep, "https://A.gov/x/?utm_source=y", "X");
        assert!(matches!(end, End::Settle { find, .. } if find.address == "https://a.gov/x"));
    }

    #[test]
    fn a_discovered_item_that_is_refused_is_rejected_with_the_reason() {
        for (address, title, reason) in
            [("http://10.0.0.1/", "X", "IP address"), ("https://a.gov/", "(CUI) Rates", "CUI")]
        {
            let End::Complete { state, result } = settle(Origin::SamGov, address, title) else {
                panic!("{address} was not refused");
            };
            assert_eq!(state, State::Rejected);
            assert!(result.unwrap()["reason"].as_str().unwrap().contains(reason));
        }
    }
}
