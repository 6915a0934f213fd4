//! Stands in for `/x1` on a plain Muster, so that no worker or sub-tool need know which hub it has.
//!
//! The main queue and finds become v1 calls. What our hub would remember (schedules, cursors, counts,
//! and the tasks and alerts that are owed) is kept in the spool's folder and offered from there.

mod ending;
mod kept;
mod ledger;
mod muster;
mod schedule;

use std::cell::RefCell;
use std::path::Path;
use std::time::Duration;

use contract::v1::{Kind, Leased};
use contract::x1::{Checkpoint, Delivery, End, Finds, Lease, Outcome, Profile, Queue, Step, Task};
use contract::{Digest, Lane, OwnershipMap, RecordId};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use self::ending::{Candidate, Ending};
use self::kept::Kept;
use self::ledger::Ledger;
use self::muster::Muster;
use self::schedule::{Offer, Schedule, Turn};
use crate::Client;
use crate::metrics::Metrics;

const DEFAULT_IDLE: Duration = Duration::from_secs(2);

/// Muster leaves a step that timed out at the head of its lane. The lane waits this long for it at
/// most; after that its lease is left to lapse, so that the steps behind it get their turn.
const LONGEST_STALL: Duration = Duration::from_secs(5);

/// How long a step that failed is remembered after it was due again.
const SETBACKS_KEPT_FOR: SignedDuration = SignedDuration::from_hours(1);

/// A wait ends this often, in case the clock has been set.
const LONGEST_WAIT: Duration = Duration::from_mins(1);

/// What our hub would remember.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Book {
    rules: Option<Digest>,
    schedule: Schedule,
    ledger: Ledger,
}

impl Book {
    fn next(&self, queue: &Queue) -> Option<Offer> {
        match queue {
            Queue::Tasks => self.ledger.next_task(),
            Queue::Alerts(target) => self.ledger.next_alert(target),
            _ => self.schedule.next(queue),
        }
    }

    fn end(&mut self, Outcome { lease, end }: &Outcome, now: Timestamp) {
        match parse_lease(lease) {
            Some((Queue::Tasks, fingerprint)) => self.ledger.end_task(fingerprint, end, now),
            Some((Queue::Alerts(target), id)) => self.ledger.end_alert(&target, id, end, now),
            Some((queue, name)) => self.schedule.end(&queue, name, end, now),
            None => {}
        }
    }
}

/// The lease of a step from the book is its queue and its subject.
fn parse_lease(lease: &str) -> Option<(Queue, &str)> {
    let (queue, subject) = lease.split_once(' ')?;
    Some((queue.parse().ok()?, subject))
}

#[derive(Debug)]
pub(crate) struct Plain {
    muster: Muster,
    owners: OwnershipMap,
    idle: Duration,
    book: Kept<Book>,
    book_changed: Notify,
    /// The v1 step that is being worked.
    held: RefCell<Option<Leased>>,
    /// Its lease and its ending, until Muster has answered. Apart from the spool's entries, so that
    /// items are settled while a long batch of finds is being filed.
    owed: Kept<Option<(String, Ending)>>,
    setbacks: RefCell<Vec<((Kind, RecordId), Turn)>>,
    /// Cuts the idle wait short when there may be an item to settle, or nothing left to wait for.
    stirred: Notify,
}

impl Plain {
    pub fn open(
        client: Client,
        folder: &Path,
        owners: OwnershipMap,
        idle: Option<Duration>,
    ) -> Self {
        Self {
            muster: Muster::new(client),
            owners,
            idle: idle.unwrap_or(DEFAULT_IDLE),
            book: Kept::open(folder, "state"),
            book_changed: Notify::new(),
            held: RefCell::default(),
            owed: Kept::open(folder, "ending"),
            setbacks: RefCell::default(),
            stirred: Notify::new(),
        }
    }

    pub async fn announce(&self, profile: &Profile) {
        self.change(|book| {
            let rules_changed = book.rules.replace(profile.rules) != Some(profile.rules);
            book.schedule.announce(profile, rules_changed);
            if rules_changed {
                let targets = profile.alerts.iter().map(|target| target.name.clone());
                book.ledger.announce(targets.collect(), &self.owners);
            }
        })
        .await;
    }

    /// Waits for one step, or gives none if the worker is draining and it would have to wait.
    pub async fn lease(&self, Lease { queue, draining, .. }: &Lease) -> Option<Step> {
        if *queue == Queue::Main {
            return self.lease_from_muster(*draining).await;
        }
        loop {
            let offer = self.book.get().next(queue);
            let wait = offer.as_ref().map_or(LONGEST_WAIT, |offer| until(offer.turn.due));
            if let Some(Offer { subject, turn, work }) = offer.filter(|_| wait.is_zero()) {
                let (lease, attempt) = (format!("{queue} {subject}"), turn.failures + 1);
                return Some(Step { lease, lane: Lane::Normal, attempt, work });
            }
            if *draining {
                return None;
            }
            let _ = timeout(wait.min(LONGEST_WAIT), self.book_changed.notified()).await;
        }
    }

    async fn lease_from_muster(&self, draining: bool) -> Option<Step> {
        loop {
            self.send_owed().await;
            let source = self.book.get().next(&Queue::Sources);
            let is_filing = source.is_some_and(|source| until(source.turn.due).is_zero());
            let Some(leased) = self.muster.lease().await else {
                if draining && !is_filing {
                    return None;
                }
                let _ = timeout(self.idle, self.stirred.notified()).await;
                continue;
            };
            // One try is all that a draining worker gives a step, or it might never exit.
            if let Some(wait) = self.setback(&leased).map(|turn| until(turn.due)) {
                if draining || wait > LONGEST_STALL {
                    continue;
                }
                sleep(wait).await;
            }
            let Leased { lease, lane, attempt, .. } = leased.clone();
            if let Some(work) = ending::work(leased.clone()) {
                self.held.replace(Some(leased));
                return Some(Step { lease, lane, attempt, work });
            }
            tracing::warn!("Muster gave a {} step that this worker cannot read", leased.kind);
            self.muster.end(&lease, Ending::Pause { or_hold: leased.kind == Kind::Item }).await;
        }
    }

    /// The time between heartbeats for the step in hand.
    pub fn beat(&self) -> Duration {
        let held = self.held.borrow();
        held.as_ref().map_or(LONGEST_WAIT, |leased| muster::beat(leased, Timestamp::now()))
    }

    /// Beats once, and says whether the lease is known to be lost.
    pub async fn is_lost(&self, lease: &str) -> bool {
        let is_musters = self.held.borrow().as_ref().is_some_and(|held| held.lease == lease);
        is_musters && self.muster.is_lost(lease).await
    }

    /// Ends the step in hand. An incident is counted on disk before Muster hears of it.
    pub async fn end_held(&self, end: End) {
        let Some(leased) = self.held.take() else { return };
        let now = Timestamp::now();
        self.note_setback(&leased, &end, now);
        if let (End::Count { pattern }, Some(incident)) = (&end, &leased.incident) {
            let once = ledger::occurrence(incident, pattern, &self.owners, now);
            self.change(|book| book.ledger.count(incident, leased.attempt, once.clone())).await;
        }
        let ending = Ending::of(&leased, end);
        self.owed.change(|owed| *owed = Some((leased.lease.clone(), ending.clone()))).await;
        self.send_owed().await;
    }

    async fn send_owed(&self) {
        let Some((lease, ending)) = self.owed.get().clone() else { return };
        if self.muster.end(&lease, ending.clone()).await
            && let Ending::Counted { id, .. } = ending
        {
            self.change(|book| book.ledger.completed(id)).await;
        }
        self.owed.clear();
    }

    fn setback(&self, leased: &Leased) -> Option<Turn> {
        let setbacks = self.setbacks.borrow();
        setbacks.iter().find(|(step, _)| *step == (leased.kind, leased.id)).map(|(_, turn)| *turn)
    }

    fn note_setback(&self, leased: &Leased, end: &End, now: Timestamp) {
        let (step, mut turn) = ((leased.kind, leased.id), self.setback(leased).unwrap_or_default());
        turn.put_off(end, now);
        let mut setbacks = self.setbacks.borrow_mut();
        setbacks.retain(|(other, turn)| *other != step && turn.due > now - SETBACKS_KEPT_FOR);
        if turn.due > now {
            setbacks.push((step, turn));
        }
    }

    /// Files each find by itself, so that one that is refused spoils no other.
    pub async fn file(&self, Finds { source, origin, finds, .. }: &Finds, metrics: &Metrics) {
        for find in finds {
            match self.muster.file(Candidate::new(*origin, find)).await {
                Ok(standing) => {
                    metrics.finds.inc();
                    if !standing.duplicate {
                        self.stirred.notify_one();
                    }
                }
                Err(error) => {
                    metrics.count_error(contract::Code::Parse);
                    tracing::warn!(%source, "a find was not filed: {error}");
                }
            }
        }
    }

    pub async fn checkpoint(&self, Checkpoint { lease, cursor }: &Checkpoint) {
        if let Some((Queue::Sources, source)) = parse_lease(lease) {
            self.change(|book| book.schedule.checkpoint(source, cursor)).await;
        }
    }

    /// Ends steps that came from the book.
    pub async fn finish(&self, outcomes: &[Outcome]) {
        let now = Timestamp::now();
        self.change(|book| outcomes.iter().for_each(|outcome| book.end(outcome, now))).await;
        self.stirred.notify_one();
    }

    /// Brings a task that is new to this spool up to the count that the forge already shows.
    ///
    /// That is on disk before anything is written to the forge, or after a crash there would be no
    /// telling our own occurrences from the earlier ones.
    pub async fn adopt<E>(
        &self,
        task: &mut Task,
        look_up: impl AsyncFnOnce(&Task) -> Result<Option<Delivery>, E>,
    ) -> Result<(), E> {
        let fingerprint = task.fingerprint;
        if self.book.get().ledger.needs_look_up(fingerprint) {
            let found = look_up(task).await?;
            self.change(|book| book.ledger.looked_up(fingerprint, found.as_ref())).await;
            if let Some(adopted) = self.tasks().into_iter().find(|it| it.fingerprint == fingerprint)
            {
                *task = adopted;
            }
        }
        Ok(())
    }

    pub fn tasks(&self) -> Vec<Task> {
        self.book.get().ledger.tasks().cloned().collect()
    }

    async fn change(&self, change: impl Fn(&mut Book)) {
        self.book.change(change).await;
        self.book_changed.notify_waiters();
    }
}

/// No time at all if `time` has come.
fn until(time: Timestamp) -> Duration {
    time.duration_since(Timestamp::now()).try_into().unwrap_or_default()
}
