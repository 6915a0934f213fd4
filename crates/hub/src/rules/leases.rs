//! Handing steps out, and keeping them out.

use std::time::Duration;

use contract::x1::{self, Lost, MAX_BATCH, Queue, Work};
use contract::{Lane, Name, RecordId, Refusal, v1};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::steps::{Grant, Kind, Step};
use super::{
    Result, alerts, caps, check_batch, components, failures, records, sources, stops, visitors,
};
use crate::store::{Look, Tx};

/// A step whose `/x1` lease runs out this many times in a row is a dead letter.
const MAX_LAPSES: u32 = 10;

/// A worker that is about to exit is given the steps that linger for up to this long.
pub(super) const DRAINING_REACH: SignedDuration = SignedDuration::from_secs(3);

/// Serves `/v1/lease`.
pub(crate) fn lease_v1(tx: &mut Tx, worker: &Name) -> Result<Option<v1::Leased>> {
    let wanted = Wanted { worker, queue: &Queue::Main, max: 1, holder: None, horizon: tx.now };
    let Some((step, grant)) = claim(tx, &wanted)?.pop() else { return Ok(None) };
    let (id, state) = step.record()?;
    let mut leased = v1::Leased {
        lease: grant.token,
        kind: v1::Kind::Item,
        id,
        state,
        lane: step.lane,
        attempt: step.attempt,
        expires: grant.expires_at,
        found: None,
        results: x1::Results::new(),
        proposal: None,
        incident: None,
    };
    match describe(tx, &step)? {
        Work::Item { found, results, .. } => {
            (leased.found, leased.results) = (Some(found), results);
        }
        Work::Proposal { proposal, results, .. } => {
            leased.kind = v1::Kind::Proposal;
            (leased.proposal, leased.results) = (Some(proposal), results);
        }
        Work::Incident { incident, .. } => {
            (leased.kind, leased.incident) = (v1::Kind::Incident, Some(incident));
        }
        Work::Release(v1::Incident { worker, code, .. }) => {
            leased.kind = v1::Kind::Release;
            leased.results = records::results(json!({"held": {"worker": worker, "code": code}}));
        }
        _ => return Err(Refusal::BadRecord),
    }
    Ok(Some(leased))
}

/// Serves one look of `/x1/lease`.
pub(crate) fn lease(
    tx: &mut Tx,
    worker: &Name,
    request: &x1::Lease,
) -> Result<Look<Vec<x1::Step>>> {
    let lingering = request.draining && matches!(request.queue, Queue::Tasks | Queue::Alerts(_));
    let wanted = Wanted {
        worker,
        queue: &request.queue,
        max: request.max.clamp(1, MAX_BATCH),
        holder: Some(request.instance.clone().unwrap_or_else(|| Name::fixed("unnamed"))),
        horizon: if lingering { tx.now + DRAINING_REACH } else { tx.now },
    };
    let claimed = claim(tx, &wanted)?;
    if claimed.is_empty() {
        return Ok(Look::Nothing(next_change(tx, &wanted)?));
    }
    let hand_out = |(step, grant): (Step, Grant)| {
        let work = describe(tx, &step)?;
        Ok(x1::Step { lease: grant.token, lane: step.lane, attempt: step.attempt, work })
    };
    claimed.into_iter().map(hand_out).collect::<Result<_>>().map(Look::Found)
}

struct Wanted<'a> {
    worker: &'a Name,
    queue: &'a Queue,
    max: usize,
    holder: Option<Name>,
    /// A step that has never been tried may be taken this early.
    horizon: Timestamp,
}

fn claim(tx: &mut Tx, wanted: &Wanted) -> Result<Vec<(Step, Grant)>> {
    components::note_seen(tx, wanted.worker)?;
    let now = tx.now;
    let mut claimed = Vec::new();
    for lane in Lane::ALL {
        while claimed.len() < wanted.max {
            let due = Step::select(
                tx,
                "worker = ?1 AND queue = ?2 AND lane = ?3 AND due_at <= ?4 AND (due_at <= ?5 OR attempt = 0)
                 AND (expires_at IS NULL OR expires_at <= ?5) ORDER BY due_at, id LIMIT ?6
                 /* FOR UPDATE SKIP LOCKED */",
                &[wanted.worker, wanted.queue, lane, &wanted.horizon, &now, &(wanted.max - claimed.len())],
            )?;
            if due.is_empty() {
                break;
            }
            for step in due {
                claimed.extend(grant(tx, step, wanted.holder.clone())?);
            }
        }
    }
    Ok(claimed)
}

/// Leases a step, unless it turns out to be a dead letter or over a cap.
fn grant(tx: &mut Tx, mut step: Step, holder: Option<Name>) -> Result<Option<(Step, Grant)>> {
    step.lapses += u32::from(step.grant.as_ref().is_some_and(|lapsed| lapsed.holder.is_some()));
    if step.lapses >= MAX_LAPSES {
        tx.need_to_be_alone()?;
        return stops::give_up(tx, step).map(|()| None);
    }
    if !caps::admits(tx, &step)? {
        return Ok(None);
    }
    let token = format!("{}.{}", step.id, super::random()?.short());
    let grant = Grant { token, holder, expires_at: tx.now + tx.settings.lease };
    step.attempt += 1;
    step.save_grant(tx, &grant)?;
    Ok(Some((step, grant)))
}

/// How long until a step of this queue falls due, or a lease in it runs out.
fn next_change(tx: &mut Tx, wanted: &Wanted) -> Result<Option<Duration>> {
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

/// Gathers all that a step's worker needs.
fn describe(tx: &mut Tx, step: &Step) -> Result<Work> {
    let incident = || step.incident.clone().ok_or(Refusal::BadRecord);
    match (step.kind, &step.queue) {
        (Kind::Move, _) => match step.record()? {
            (RecordId::Item(id), state) => records::item_work(tx, id, state),
            (RecordId::Proposal(id), state) => records::proposal_work(tx, id, state),
        },
        (Kind::Incident, _) => {
            incident().map(|it| Work::Incident { incident: it.what, message: it.message })
        }
        (Kind::Release, _) => incident().map(|it| Work::Release(it.what)),
        (Kind::Source, _) => sources::start(tx, step.subject()?),
        (Kind::Task, _) => Ok(Work::Task(Box::new(failures::task(tx, step.subject()?)?))),
        (Kind::Alert, Queue::Alerts(target)) => Ok(Work::Alert {
            target: target.clone(),
            alert: Box::new(alerts::get(tx, &step.subject)?),
        }),
        (Kind::Mirror, _) => Ok(Work::Mirror { repo: step.subject()? }),
        (Kind::Submission, _) => visitors::work(tx, &step.subject),
        (Kind::Alert, _) => Err(Refusal::BadRecord),
    }
}

/// The step that `worker` holds under `token`.
pub(super) fn held(tx: &mut Tx, worker: &Name, token: &str) -> Result<Step> {
    let id: i64 =
        token.split('.').next().and_then(|id| id.parse().ok()).ok_or(Refusal::LeaseNotHeld)?;
    let mut steps =
        Step::select(tx, "id = ?1 AND lease = ?2 AND worker = ?3", &[&id, &token, worker])?;
    steps.pop().ok_or(Refusal::LeaseNotHeld)
}

/// Makes a lease last one lease length from now, and returns its new end.
pub(crate) fn extend(tx: &mut Tx, worker: &Name, token: &str) -> Result<Timestamp> {
    let step = held(tx, worker, token)?;
    components::note_seen(tx, worker)?;
    let expires_at = tx.now + tx.settings.lease;
    tx.run("UPDATE steps SET expires_at = ?2 WHERE id = ?1", &[&step.id, &expires_at])?;
    Ok(expires_at)
}

/// Serves `/x1/heartbeat`.
pub(crate) fn heartbeat(tx: &mut Tx, worker: &Name, request: &x1::Heartbeat) -> Result<Lost> {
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

/// Ends the leases of a replica that has just started, and so cannot be working on them.
pub(super) fn expire(tx: &mut Tx, worker: &Name, holder: &Name) -> Result<()> {
    let (clause, now) =
        ("worker = ?1 AND lease IS NOT NULL AND holder = ?2 AND expires_at > ?3", tx.now);
    for mut step in Step::select(tx, clause, &[worker, holder, &now])? {
        step.grant = step.grant.map(|grant| Grant { expires_at: tx.now, ..grant });
        // Left at the front, the same steps would meet every crash of a bad spell and become dead letters.
        // A source keeps its place, because the order of sources decides the order of ids.
        if step.kind != Kind::Source {
            step.due_at = Some(tx.now);
        }
        step.save(tx)?;
    }
    Ok(())
}
