//! Keeping the hub's account of a task and the forge's in step.
//!
//! Either side may close or reopen a task. Bellbuoy imposes the hub's change and reports the forge's, and
//! only the hub decides what is a regression, so a crash between the two can neither lose nor repeat one.

use contract::caller::BELLBUOY;
use contract::x1::{Change, Delivery, Task, TaskAction, UpdateTask};
use contract::{Digest, Name, Refusal};
use jiff::{SignedDuration, Timestamp};

use super::steps::{Kind, Step};
use super::{Result, alerts, failures, figures, ledger, mirrors, require};
use crate::store::{Json, Tx};

/// The least time between two writes of one task, so that a storm is a few of them.
const LINGER: SignedDuration = SignedDuration::from_secs(1);

/// The shortest part of a fingerprint that names it.
pub(super) const SHORT_FINGERPRINT: usize = 12;

/// Makes sure that a task has its one delivery step.
pub(super) fn queue_delivery(tx: &mut Tx, task: &Task) -> Result<()> {
    let lane = failures::lane(task.kind);
    match Step::find(tx, Kind::Task, task.fingerprint)? {
        Some(step) if step.lane > lane => Step { lane, ..step }.save(tx),
        Some(_) => Ok(()),
        None => {
            let step = Step::new(tx, Kind::Task, task.fingerprint, BELLBUOY, lane);
            let rested = delivered_at(tx, task.fingerprint)?.map(|at| at + LINGER);
            Step { due_at: step.due_at.max(rested), ..step }.add(tx)
        }
    }
}

fn delivered_at(tx: &mut Tx, fingerprint: Digest) -> Result<Option<Timestamp>> {
    tx.one("SELECT delivered_at FROM failures WHERE fingerprint = ?1", &[&fingerprint])
}

/// Ends a delivery step. If the forge still differs from the hub, another follows.
pub(super) fn delivered(tx: &mut Tx, step: &Step, delivery: &Delivery) -> Result<()> {
    let (fingerprint, now): (Digest, _) = (step.subject()?, tx.now);
    let mut task = failures::task(tx, fingerprint)?;
    let closed_by_owner = task.closed_at > delivered_at(tx, fingerprint)?;
    let was_open = task.delivery.as_ref().map(Delivery::is_open);
    let news = task.follow(delivery.clone(), closed_by_owner, now);
    step.remove(tx)?;
    figures::add(tx, figures::TASK, 1)?;
    failures::save(tx, &task)?;
    tx.run(
        "UPDATE failures SET delivery = ?2, delivered_at = ?3 WHERE fingerprint = ?1",
        &[&fingerprint, &Json(delivery), &now],
    )?;
    let (occurrences, open) = (delivery.occurrences, delivery.is_open());
    ledger::write(tx, &Change::Task { fingerprint, occurrences, open })?;
    if was_open != Some(open) {
        mirrors::hurry(tx, task.repo.as_str())?;
    }
    if !task.is_delivered() {
        queue_delivery(tx, &task)?;
    }
    news.map_or(Ok(()), |reason| alerts::about_task(tx, reason, &task))
}

/// Serves the owner's close, mute and unmute.
pub(crate) fn update(
    tx: &mut Tx,
    _: &Name,
    UpdateTask { task, action }: &UpdateTask,
) -> Result<Task> {
    require((SHORT_FINGERPRINT..=64).contains(&task.len()), Refusal::NoSuchRecord)?;
    let [low, high] =
        [format!("{task:0<64}"), format!("{task:f<64}")].map(|bound| bound.parse::<Digest>().ok());
    let sql = "SELECT fingerprint FROM failures WHERE fingerprint BETWEEN ?1 AND ?2";
    let [fingerprint] = tx.all(sql, &[&low, &high])?[..] else { return Err(Refusal::NoSuchRecord) };

    let mut task = failures::task(tx, fingerprint)?;
    match action {
        TaskAction::Close if task.open => {
            (task.open, task.closed_at) = (false, Some(tx.now));
            queue_delivery(tx, &task)?;
        }
        TaskAction::Close => {}
        TaskAction::Mute => task.muted = true,
        TaskAction::Unmute => task.muted = false,
    }
    failures::save(tx, &task)?;
    Ok(task)
}
