//! Keeping the hub's account of a task and the forge's in step.
//!
//! Either side may close or reopen a task. Bellbuoy imposes the hub's change and reports the forge's, and
//! only the hub decides what is a regression, so a crash between the two can neither lose nor repeat one.

use contract::caller::BELLBUOY;
use contract::x1::{Cause, Change, Delivery, Queue, Task};
use contract::{Digest, Name, Refusal};
use jiff::{SignedDuration, Timestamp};

use super::{alerts, tasks};
use crate::checks::Result;
use crate::queue::{Kind, Step, schedule};
use crate::store::{Json, Tx};
use crate::{ledger, totals};

/// The least time between two writes of one task, so that a storm is a few of them.
const LINGER: SignedDuration = SignedDuration::from_secs(1);

/// A count waits a hundredth of the time for which its task has been busy, up to this long. Each write is a commit
/// or an edit, and a job that fails every minute would otherwise make half a million a year.
const LONGEST_REST: SignedDuration = SignedDuration::from_mins(30);

/// A task that has not been written for this long is no longer busy.
const QUIET: SignedDuration = SignedDuration::from_hours(1);

/// Has a task written soon.
pub(crate) fn queue(tx: &mut Tx, task: &Task) -> Result<()> {
    queue_after(tx, task, LINGER)
}

/// Has a task written, and in no hurry if all that the forge lacks is its count.
pub(super) fn queue_count(tx: &mut Tx, task: &Task) -> Result<()> {
    if task.delivery.as_ref().is_none_or(|it| it.is_open() != task.open) {
        return queue(tx, task);
    }
    let sql = "SELECT COALESCE(delivered_at - busy_since, 0) FROM failures WHERE fingerprint = ?1";
    let busy = SignedDuration::from_millis(tx.one(sql, &[&task.fingerprint])?);
    queue_after(tx, task, (busy / 100).clamp(LINGER, LONGEST_REST))
}

/// Makes sure that a task has its one delivery step, due no later than `rest` after its last write.
fn queue_after(tx: &mut Tx, task: &Task, rest: SignedDuration) -> Result<()> {
    let (lane, now) = (tasks::lane(task.kind), tx.now);
    let due_at = delivered_at(tx, task.fingerprint)?.map(|at| at.min(now) + rest).max(Some(now));
    match Step::find(tx, Kind::Task, task.fingerprint)? {
        // It has become graver, so the cap that held it is no longer its own.
        Some(step) if step.lane > lane && step.cause == Cause::Cap => {
            Step { lane, ..step }.defer(tx, Some(now), Cause::Schedule)
        }
        Some(step) if is_untried(&step) && step.due_at > due_at => {
            Step { lane: lane.min(step.lane), due_at, ..step }.save(tx)
        }
        Some(step) if step.lane > lane => Step { lane, ..step }.save(tx),
        Some(_) => Ok(()),
        None => {
            Step { due_at, ..Step::new(tx, Kind::Task, task.fingerprint, BELLBUOY, lane) }.add(tx)
        }
    }
}

fn is_untried(step: &Step) -> bool {
    step.attempt == 0 && step.cause == Cause::Schedule && step.last_error.is_none()
}

/// Ends the rest of every task, for a worker that is about to exit.
pub(crate) fn end_rests(tx: &mut Tx) -> Result<()> {
    tx.need_to_be_alone()?;
    let now = tx.now;
    let later = "worker = ?1 AND queue = ?2 AND due_at > ?3";
    let steps = Step::select(tx, later, &[&BELLBUOY, &Queue::Tasks, &now])?;
    steps
        .into_iter()
        .filter(is_untried)
        .try_for_each(|it| Step { due_at: Some(now), ..it }.save(tx))
}

fn delivered_at(tx: &mut Tx, fingerprint: Digest) -> Result<Option<Timestamp>> {
    tx.one("SELECT delivered_at FROM failures WHERE fingerprint = ?1", &[&fingerprint])
}

/// Ends a delivery step. If the forge still differs from the hub, another follows.
pub(crate) fn delivered(tx: &mut Tx, step: &Step, delivery: &Delivery) -> Result<()> {
    let (fingerprint, now): (Digest, _) = (step.subject()?, tx.now);
    let mut task = tasks::get(tx, fingerprint)?;
    let closed_by_owner = task.closed_at > delivered_at(tx, fingerprint)?;
    let was_open = task.delivery.as_ref().map(Delivery::is_open);
    let news = task.follow(delivery.clone(), closed_by_owner, now);
    totals::add(tx, totals::TASK, 1)?;
    tasks::save(tx, &task)?;
    tx.run(
        "UPDATE failures SET delivery = ?2, delivered_at = ?3,
                             busy_since = CASE WHEN delivered_at > ?4 AND busy_since <= ?3 THEN busy_since ELSE ?3 END
         WHERE fingerprint = ?1",
        &[&fingerprint, &Json(delivery), &now, &(now - QUIET)],
    )?;
    let (occurrences, open) = (delivery.occurrences, delivery.is_open());
    ledger::write(tx, &Change::Task { fingerprint, occurrences, open })?;
    if was_open != Some(open) {
        schedule::hurry(tx, Kind::Mirror, &task.repo)?;
    }
    if !task.is_delivered() {
        queue_count(tx, &task)?;
    }
    news.map_or(Ok(()), |reason| alerts::about_task(tx, reason, &task))
}

/// Closes the task with this fingerprint, if there is one and it is open.
pub(super) fn close(tx: &mut Tx, fingerprint: Digest) -> Result<()> {
    let Some(task) = tasks::find(tx, fingerprint)?.filter(|task| task.open) else { return Ok(()) };
    let task = Task { open: false, closed_at: Some(tx.now), ..task };
    tasks::save(tx, &task)?;
    queue(tx, &task)
}

/// Closes the task whose id a commit says that it fixes. Each commit does so once.
pub(crate) fn fixed(tx: &mut Tx, id: &str, commit: &Name) -> Result<()> {
    let fingerprint = match tasks::named(tx, id) {
        Err(Refusal::NoSuchRecord) => return Ok(()),
        task => task?.fingerprint,
    };
    let sql = "INSERT INTO fixes VALUES (?1, ?2) ON CONFLICT DO NOTHING";
    if tx.run(sql, &[&fingerprint, commit])? == 1 { close(tx, fingerprint) } else { Ok(()) }
}
