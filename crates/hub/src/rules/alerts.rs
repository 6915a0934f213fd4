//! Alerts: one step for each target, each in that target's own queue.
//!
//! An alert should link to its task, so it waits for the first try at that task. It does not wait long,
//! because a dead forge must not silence the owner's phone.

use contract::Digest;
use contract::caller::BELLBUOY;
use contract::x1::{Alert, AlertReason, Queue, Severity, Task};
use jiff::SignedDuration;

use super::steps::{Kind, Step};
use super::{Result, failures};
use crate::store::{Json, Tx};

const WAIT_FOR_TASK: SignedDuration = SignedDuration::from_secs(10);

pub(super) fn raise(tx: &mut Tx, reason: AlertReason, task: &Task) -> Result<()> {
    let now = tx.now;
    let occasion = format!("{reason} {} {} {now}", task.fingerprint, task.occurrences);
    let id = format!("msg_{:.24}", Digest::of(occasion).to_string());
    let targets = targets(tx)?;
    tx.run(
        "INSERT INTO alerts (id, reason, fingerprint, at, dealt) VALUES (?1, ?2, ?3, ?4, ?5)",
        &[&id, &reason, &task.fingerprint, &now, &targets.is_some()],
    )?;
    deal(tx, &id, task.kind, &targets.unwrap_or_default())
}

/// Bellbuoy's alert queues, once it has said which they are.
fn targets(tx: &mut Tx) -> Result<Option<Vec<Queue>>> {
    let sql = "SELECT queues FROM components WHERE name = ?1 AND queues IS NOT NULL";
    let queues: Option<Json<Vec<Queue>>> = tx.maybe(sql, &[&BELLBUOY])?;
    Ok(queues.map(|queues| {
        queues.0.into_iter().filter(|queue| matches!(queue, Queue::Alerts(_))).collect()
    }))
}

fn deal(tx: &mut Tx, id: &str, severity: Severity, targets: &[Queue]) -> Result<()> {
    targets.iter().try_for_each(|queue| {
        let step = Step::new(tx, Kind::Alert, id, BELLBUOY, failures::lane(severity));
        Step { queue: queue.clone(), due_at: Some(tx.now + WAIT_FOR_TASK), ..step }.add(tx)
    })
}

/// Follows Bellbuoy's announcement: deals what arose before its first, and drops what has lost its target.
pub(super) fn retarget(tx: &mut Tx) -> Result<()> {
    let targets = targets(tx)?.unwrap_or_default();
    let undealt: Vec<(String, Severity)> = tx.all(
        "SELECT id, severity FROM alerts JOIN failures USING (fingerprint) WHERE dealt = 0 ORDER BY alerts.number",
        &[],
    )?;
    for (id, severity) in undealt {
        deal(tx, &id, severity, &targets)?;
    }
    tx.run("UPDATE alerts SET dealt = 1 WHERE dealt = 0", &[])?;

    let sql = "subject IN (SELECT id FROM alerts) AND kind = ?1 ORDER BY id";
    for step in Step::select(tx, sql, &[&Kind::Alert])? {
        if !targets.contains(&step.queue) {
            step.remove(tx)?;
        } else if step.attempt == 0 && step.setback.is_none() {
            // While Bellbuoy was away, no task was being written: the wait for it starts now.
            let fingerprint = get(tx, &step.subject)?.task.fingerprint;
            let task = Step::find(tx, Kind::Task, fingerprint)?;
            let untried = task.is_some_and(|task| task.setback.is_none());
            let wait = if untried { WAIT_FOR_TASK } else { SignedDuration::ZERO };
            Step { due_at: Some(tx.now + wait), ..step }.save(tx)?;
        }
    }
    Ok(())
}

/// Lets the alerts about a task go, now that it has been tried.
pub(super) fn stop_waiting_for(tx: &mut Tx, fingerprint: Digest) -> Result<()> {
    let now = tx.now;
    let waiting = Step::select(
        tx,
        "subject IN (SELECT id FROM alerts WHERE fingerprint = ?1) AND kind = ?2 AND attempt = 0 AND due_at > ?3",
        &[&fingerprint, &Kind::Alert, &now],
    )?;
    waiting.into_iter().try_for_each(|step| Step { due_at: Some(now), ..step }.save(tx))
}

pub(super) fn get(tx: &mut Tx, id: &str) -> Result<Alert> {
    let (reason, at, fingerprint) =
        tx.one("SELECT reason, at, fingerprint FROM alerts WHERE id = ?1", &[&id])?;
    Ok(Alert { id: id.to_owned(), reason, at, task: failures::task(tx, fingerprint)? })
}
