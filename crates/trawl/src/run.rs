//! Runs a source: reads its document on a thread of its own, and files what comes out.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::mem::take;

use address::{RULES_VERSION, Rules};
use contract::x1::{End, Failure, Find, MAX_BATCH, SourceRun};
use tokio::sync::mpsc;
use worker::Outbox;

use crate::config::Source;
use crate::document::unreadable;
use crate::guard::Guarded;
use crate::harvest::{Event, Harvest};
use crate::tools;

/// A batch of finds is filed once its text reaches this size.
const BATCH_BYTES: usize = 256 << 10;

/// How many events the reader may be ahead of the spool.
const EVENTS_AHEAD: usize = 256;

/// Reads a source to its end, or until nobody `wants` more. Blocks.
pub(crate) fn read(
    source: &Source,
    rules: &Rules,
    wants: impl Fn() -> bool,
    emit: &mut dyn FnMut(Event),
) -> Result<(), Failure> {
    let input = Guarded::new(open(source)?, |_| (!wants()).then_some("the run was stopped"));
    tools::extract(input, &mut Harvest { rules, source, emit })
}

fn open(source: &Source) -> Result<impl Read, Failure> {
    let path = source.file.as_ref().ok_or_else(|| {
        Failure::needs_subtool("no sub-tool fetches a url: save the document and name it as a file")
    })?;
    File::open(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => Failure::parse("the saved document does not exist"),
        _ => unreadable(error),
    })
}

/// Works a source's step. Finds from before a failure are filed all the same.
pub(crate) async fn step(source: &Source, rules: &Rules, outbox: &Outbox) -> Result<End, Failure> {
    // Dropping this step closes the channel, which stops the reader at its next read.
    let (sender, mut events) = mpsc::channel(EVENTS_AHEAD);
    let reader = tokio::task::spawn_blocking({
        let (source, rules) = (source.clone(), rules.clone());
        let wants = |sender: &mpsc::Sender<_>| !sender.is_closed();
        move || read(&source, &rules, || wants(&sender), &mut |e| drop(sender.blocking_send(e)))
    });

    let mut run = SourceRun::default();
    let mut batch = Batch::default();
    while let Some(event) = events.recv().await {
        match event {
            Event::Found(find) => batch.add(find),
            Event::Flawed(failure) => batch.flaws.push(failure),
            Event::Refused(refusal) => *run.refused.entry(refusal.to_string()).or_default() += 1,
            Event::LeftOut { .. } => {}
        }
        if batch.is_full() {
            take(&mut batch).send(source, outbox).await;
        }
    }
    batch.send(source, outbox).await;
    match reader.await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(read) => read.map(|()| End::Ran(run)),
        // The runtime turns a step's panic into that step's failure.
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        Err(Err(stopped)) => Err(Failure::timeout(stopped)),
    }
}

#[derive(Default)]
struct Batch {
    finds: Vec<Find>,
    bytes: usize,
    flaws: Vec<Failure>,
}

impl Batch {
    fn add(&mut self, find: Find) {
        self.bytes += find.address.len() + find.link.len() + find.title.len() + find.via.len();
        self.finds.push(find);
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
