//! Runs a source, and takes what comes out to the spool or to a preview.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::mem::take;
use std::path::Path;

use address::RULES_VERSION;
use contract::Object;
use contract::x1::{End, Failure, Find, MAX_BATCH, Preview, SourceRun};
use jiff::Timestamp;
use tokio::sync::mpsc;
use worker::Outbox;

use super::sources::Configured;
use crate::fetch::{Fetcher, LONGEST_WAIT};
use crate::parse::input::unreadable;
use crate::run::context::{Ending, Message, Run};
use crate::run::sink::Event;
use crate::run::source::{Place, Source};
use crate::tools::web_sweep::PAGE_READ;

/// A batch of finds is filed once it takes this much memory.
const BATCH_BYTES: usize = 128 << 10;

/// How many links a preview shows, and how many addresses are named for each note.
const PREVIEWED_LINKS: usize = 50;
const EXAMPLES: usize = 5;

/// How many events a run may be ahead of its listener.
const EVENTS_AHEAD: usize = 256;

/// The key under which any source's cursor keeps a wait that the other side asked for. The hub's
/// own due time would not do: each `--once` overrides it, however often a script runs one.
const NOT_BEFORE: &str = "not_before";

/// A source, and what it takes to run it.
#[derive(Clone, Copy)]
pub(crate) struct Runner<'a> {
    pub fetcher: &'a Fetcher,
    pub rules: &'a address::Rules,
    pub configured: &'a Configured,
}

impl<'a> Runner<'a> {
    /// A run that has yet to be polled, and its messages. They end when it does.
    fn start(
        self,
        cursor: Option<Object>,
        explains: bool,
    ) -> (impl Future<Output = Result<Ending, Failure>> + 'a, mpsc::Receiver<Message>) {
        let Self { fetcher, rules, configured: Configured { source, tool } } = self;
        let (out, messages) = mpsc::channel(EVENTS_AHEAD);
        let run = Run { fetcher, rules, source, explains, cursor, out };
        let running = async move {
            match &source.place {
                Place::Web(url) => tool.fetch(&run, url).await,
                Place::File(path) => {
                    let tool = tool.clone();
                    run.read(open(path)?, move |input, sink| tool.read(input, sink)).await?;
                    Ok(Ending::WHOLE)
                }
            }
        };
        (Box::pin(running), messages)
    }

    /// Runs a source from no cursor and keeps nothing. Blocks, and stops at once if `show` fails.
    pub fn preview(
        self,
        mut show: impl FnMut(Event) -> io::Result<()>,
    ) -> io::Result<Result<Ending, Failure>> {
        let (running, mut messages) = self.start(None, true);
        let listening = async move {
            while let Some(message) = messages.recv().await {
                if let Message::Event(event) = message {
                    show(event)?;
                }
            }
            io::Result::Ok(())
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let both =
            runtime.block_on(async { tokio::try_join!(async { Ok(running.await) }, listening) });
        runtime.shutdown_background();
        both.map(|(ended, ())| ended)
    }

    /// Runs a source from no cursor, and keeps only the best of its links, for the owner to look at.
    pub async fn sample(self) -> Preview {
        let (running, mut messages) = self.start(None, false);
        let listening = async {
            let mut preview = Preview::default();
            while let Some(message) = messages.recv().await {
                match message {
                    Message::Event(Event::Found(find)) => {
                        let at = preview
                            .finds
                            .partition_point(|it| it.evidence.score >= find.evidence.score);
                        preview.finds.insert(at, find);
                        preview.finds.truncate(PREVIEWED_LINKS);
                        preview.found += 1;
                    }
                    Message::Event(Event::Noted { sentence, .. }) if sentence == PAGE_READ => {
                        preview.pages += 1;
                    }
                    _ => {}
                }
            }
            preview
        };
        let (ended, preview) = tokio::join!(running, listening);
        Preview { failure: ended.err().map(|failure| failure.message), ..preview }
    }

    /// Works a source's step, which if `forced` heeds no earlier wait. Finds from before a failure are filed all the same.
    pub async fn work(
        self,
        mut cursor: Option<Object>,
        (lease, forced): (&str, bool),
        outbox: &Outbox,
    ) -> Result<End, Failure> {
        let source = &self.configured.source;
        let held =
            cursor.as_mut().and_then(|cursor| cursor.remove(NOT_BEFORE)?.as_str()?.parse().ok());
        // A time that is further off than any that is kept was set by a wrong clock.
        let now = Timestamp::now();
        if forced && let Place::Web(url) = &source.place {
            self.fetcher.end_hold(url);
        } else if let Some(until) = held.filter(|until| (now..=now + LONGEST_WAIT).contains(until))
        {
            return Ok(End::Postpone { until });
        }
        let (running, mut messages) = self.start(cursor.clone(), false);
        let filing = async {
            let (mut run, mut batch) = (SourceRun::default(), Batch::default());
            while let Some(message) = messages.recv().await {
                match message {
                    Message::Event(event) => batch.add(event, &mut run),
                    Message::Checkpoint(reached, done) => {
                        take(&mut batch).send(source, outbox).await;
                        outbox.checkpoint(lease, cursor.insert(reached).clone()).await;
                        let _ = done.send(());
                    }
                }
                if batch.is_full() {
                    take(&mut batch).send(source, outbox).await;
                }
            }
            batch.send(source, outbox).await;
            run
        };
        let (ended, run) = tokio::join!(running, filing);
        if let Ok(Ending::Postponed { until }) | Err(Failure { not_before: Some(until), .. }) =
            &ended
        {
            let mut cursor = cursor.unwrap_or_default();
            let until = (*until).min(Timestamp::now() + LONGEST_WAIT);
            cursor.insert(NOT_BEFORE.to_owned(), until.to_string().into());
            outbox.checkpoint(lease, cursor).await;
        }
        Ok(match ended? {
            Ending::Done { cursor, incremental } => {
                End::Ran(SourceRun { cursor, incremental, ..run })
            }
            Ending::Postponed { until } | Ending::Rationed { until } => End::Postpone { until },
        })
    }
}

fn open(path: &Path) -> Result<File, Failure> {
    File::open(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => Failure::parse("the saved document does not exist"),
        _ => unreadable(error),
    })
}

#[derive(Default)]
struct Batch {
    finds: Vec<Find>,
    bytes: usize,
    flaws: Vec<Failure>,
}

impl Batch {
    /// Takes in an event that is to be sent, or counts it in `run`.
    fn add(&mut self, event: Event, run: &mut SourceRun) {
        match event {
            Event::Found(find) => {
                let Find { address, link, title, via, evidence, .. } = &find;
                let texts = [address, link, title, via, &evidence.sentence, &evidence.place];
                let texts = texts.into_iter().chain(&evidence.reasons);
                self.bytes += size_of::<Find>() + texts.map(String::len).sum::<usize>();
                self.finds.push(find);
            }
            Event::Flawed(failure) => self.flaws.push(failure),
            Event::Refused(refusal) => *run.refused.entry(refusal.to_string()).or_default() += 1,
            Event::Noted { sentence, at } => {
                if let Some(at) = at {
                    let examples = run.examples.entry(sentence.to_string()).or_default();
                    examples.extend((examples.len() < EXAMPLES).then_some(at));
                }
                *run.notes.entry(sentence.into_owned()).or_default() += 1;
            }
            Event::LeftOut { .. } => {}
        }
    }

    fn is_full(&self) -> bool {
        self.bytes >= BATCH_BYTES || self.finds.len().max(self.flaws.len()) >= MAX_BATCH
    }

    async fn send(self, source: &Source, outbox: &Outbox) {
        let schedule = &source.schedule;
        if !self.finds.is_empty() {
            outbox.file(schedule.name.clone(), schedule.origin, RULES_VERSION, self.finds).await;
        }
        outbox.report(&self.flaws, Some(&schedule.name)).await;
    }
}
