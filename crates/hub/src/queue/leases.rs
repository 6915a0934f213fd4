//! Handing steps out, and keeping them out.

use std::time::Duration;

use contract::x1::{Heartbeat, Lost, Queue};
use contract::{Lane, Name, Refusal};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::step::{Grant, Step};
use super::{repeats, workers};
use crate::checks::{Result, check_batch, random, require};
use crate::store::Tx;

/// A step whose `/x1` lease runs out this many times in a row is a dead letter.
pub(crate) const MAX_EXPIRED_LEASES: u32 = 10;

/// A worker that is about to exit is given the alerts that linger for up to this long.
pub(crate) const DRAINING_REACH: SignedDuration = SignedDuration::from_secs(3);

/// What a worker is asking for.
pub(crate) struct Wanted<'a> {
    pub(crate) worker: &'a Name,
    pub(crate) queue: &'a Queue,
    pub(crate) max: usize,
    /// The replica that asks through `/x1`.
    pub(crate) holder: Option<Name>,
    /// A step that has never been tried may be taken this early.
    pub(crate) horizon: Timestamp,
}

/// Leases the steps that are due, the most urgent and oldest first.
///
/// `admits` is asked about each, and must take a step that it turns down out of the line.
pub(crate) fn claim(
    tx: &mut Tx,
    wanted: &Wanted,
    admits: impl Fn(&mut Tx, &Step) -> Result<bool>,
) -> Result<Vec<(Step, Grant)>> {
    const DUE: &str = "
        worker = ?1 AND queue = ?2 AND lane = ?3 AND due_at <= ?4 AND (due_at <= ?5 OR attempt = 0)
        AND (expires_at IS NULL OR expires_at <= ?5) ORDER BY due_at, id LIMIT ?6 /* FOR UPDATE SKIP LOCKED */";
    let Wanted { worker, queue, max, holder, horizon } = wanted;
    workers::note_seen(tx, worker)?;
    let (now, mut claimed) = (tx.now, Vec::new());
    for lane in Lane::ALL {
        while claimed.len() < *max {
            let room = max - claimed.len();
            let due = Step::select(tx, DUE, &[*worker, *queue, lane, horizon, &now, &room])?;
            if due.is_empty() {
                break;
            }
            for mut step in due {
                let ran_out = step.grant.as_ref().is_some_and(|grant| grant.holder.is_some());
                step.expired_leases += u32::from(ran_out);
                if admits(tx, &step)? {
                    claimed.push(grant(tx, step, holder.clone())?);
                }
            }
        }
    }
    Ok(claimed)
}

/// Leases a step, which keeps its place in line.
fn grant(tx: &mut Tx, mut step: Step, holder: Option<Name>) -> Result<(Step, Grant)> {
    let token = format!("{}.{}", step.id, random()?.short());
    let expires_at = tx.now + tx.settings.lease;
    step.attempt += 1;
    tx.run(
        "UPDATE steps SET attempt = ?2, lapses = ?3, lease = ?4, holder = ?5, expires_at = ?6 WHERE id = ?1",
        &[&step.id, &step.attempt, &step.expired_leases, &token, &holder, &expires_at],
    )?;
    Ok((step, Grant { token, holder, expires_at }))
}

/// How long until a step of this queue falls due, or a lease in it runs out.
pub(crate) fn next_change(tx: &mut Tx, wanted: &Wanted) -> Result<Option<Duration>> {
    let now = tx.now;
    let sql =
        "SELECT MIN(expires_at) FROM steps WHERE worker = ?1 AND queue = ?2 AND lease IS NOT NULL";
    let mut times: Vec<Option<Timestamp>> = vec![tx.one(sql, &[wanted.worker, wanted.queue])?];
    for lane in Lane::ALL {
        let sql = "SELECT MIN(due_at) FROM steps WHERE worker = ?1 AND queue = ?2 AND lane = ?3 AND due_at > ?4";
        times.push(tx.one(sql, &[wanted.worker, wanted.queue, lane, &now])?);
    }
    Ok(times
        .into_iter()
        .flatten()
        .filter(|time| *time > now)
        .min()
        .map(|time| now.duration_until(time).unsigned_abs()))
}

/// The step that `worker` holds under `token`.
pub(crate) fn held(tx: &mut Tx, worker: &Name, token: &str) -> Result<Step> {
    let id: i64 =
        token.split('.').next().and_then(|id| id.parse().ok()).ok_or(Refusal::LeaseNotHeld)?;
    let mut steps =
        Step::select(tx, "id = ?1 AND lease = ?2 AND worker = ?3", &[&id, &token, worker])?;
    steps.pop().ok_or(Refusal::LeaseNotHeld)
}

/// Makes a lease last one lease length from now, and returns its new end.
pub(crate) fn extend(tx: &mut Tx, worker: &Name, token: &str) -> Result<Timestamp> {
    let step = held(tx, worker, token)?;
    workers::note_seen(tx, worker)?;
    let expires_at = tx.now + tx.settings.lease;
    tx.run("UPDATE steps SET expires_at = ?2 WHERE id = ?1", &[&step.id, &expires_at])?;
    Ok(expires_at)
}

/// Extends a batch of leases, and says which of them are no longer held.
pub(crate) fn heartbeat(tx: &mut Tx, worker: &Name, request: &Heartbeat) -> Result<Lost> {
    check_batch(&request.leases)?;
    let mut lost = Lost::default();
    for token in &request.leases {
        match extend(tx, worker, token) {
            Err(refusal @ Refusal::LeaseNotHeld) => {
                lost.refused.insert(token.clone(), refusal.into());
            }
            extended => drop(extended?),
        }
    }
    Ok(lost)
}

/// Ends a lease by `rule`, if `worker` holds it. A repeat of the same `request` gets the first answer.
pub(crate) fn end<T: Serialize + DeserializeOwned>(
    tx: &mut Tx,
    worker: &Name,
    token: &str,
    request: &impl Serialize,
    rule: impl FnOnce(&mut Tx, Step) -> Result<T>,
) -> Result<T> {
    require(!token.contains('\0'), Refusal::LeaseNotHeld)?;
    repeats::once(tx, token, &(worker, request), Refusal::LeaseNotHeld, |tx| {
        let step = held(tx, worker, token)?;
        rule(tx, Step { grant: None, expired_leases: 0, ..step })
    })
}

/// Ends the leases of a replica that has just started, and so cannot be working on them.
pub(crate) fn expire(
    tx: &mut Tx,
    worker: &Name,
    holder: &Name,
    recurs: impl Fn(&mut Tx, &Step) -> Result<bool>,
) -> Result<()> {
    let clause = "worker = ?1 AND lease IS NOT NULL AND holder = ?2 AND expires_at > ?3";
    let now = tx.now;
    for mut step in Step::select(tx, clause, &[worker, holder, &now])? {
        step.grant = step.grant.map(|grant| Grant { expires_at: now, ..grant });
        // Left at the front, the same steps would meet every crash of a bad spell and become dead letters.
        // A recurring step keeps its place, because the order of sources decides the order of ids.
        if !recurs(tx, &step)? {
            step.due_at = Some(now);
        }
        step.save(tx)?;
    }
    Ok(())
}
