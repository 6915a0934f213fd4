//! Where the queue meets the features: the one match from a step's kind to its job, and the calls that need it.

use contract::Name;
use contract::x1::{
    self, Announce, Announced, Cause, End, Finish, Lost, MAX_BATCH, Outcome, Queue, Release,
    Released, Report,
};
use jiff::Timestamp;

use crate::checks::{Result, check_batch};
use crate::queue::leases::{self, DRAINING_REACH, MAX_EXPIRED_LEASES, Wanted};
use crate::queue::{Grant, Job, Kind, LastError, Step, retry, schedule, workers};
use crate::store::{Look, Tx};
use crate::{catalogue, digest, edits, failures, mirrors, sources, stages, visitors};

pub(crate) fn job(kind: Kind) -> &'static dyn Job {
    match kind {
        Kind::Move => &stages::MoveRecord,
        Kind::Incident => &stages::CountIncident,
        Kind::Release => &stages::DecideRelease,
        Kind::Source => &sources::RunSource,
        Kind::Preview => &sources::TrySite,
        Kind::Visits => &catalogue::health::VisitLinks,
        Kind::Task => &failures::DeliverTask,
        Kind::Edit => &edits::progress::FollowUp,
        Kind::Alert => &failures::SendAlert,
        Kind::Mirror => &mirrors::PushMirror,
        Kind::Submission => &visitors::CleanSuggestion,
    }
}

/// Takes in a worker that has just started: its old leases end, and new rules replay what it paused.
pub(crate) fn announce(tx: &mut Tx, worker: &Name, request: &Announce) -> Result<Announced> {
    let Announce { instance, profile } = request;
    let earlier = workers::replace_profile(tx, worker, profile)?;
    leases::expire(tx, worker, instance, |tx, step| {
        Ok(job(step.kind).period(tx, step)?.is_some())
    })?;
    let changed = earlier.is_none_or(|earlier| earlier.rules != profile.rules);
    let replayed = if changed { replay(tx, worker, worker)? } else { 0 };
    Kind::ALL.iter().try_for_each(|kind| job(*kind).announced(tx, worker, profile))?;
    // Under `--once` no chore runs.
    digest::send_if_due(tx)?;
    Ok(Announced { replayed })
}

/// Leases the steps that are due, or says how soon one may be.
pub(crate) fn lease(
    tx: &mut Tx,
    worker: &Name,
    request: &x1::Lease,
) -> Result<Look<Vec<x1::Step>>> {
    if request.draining && request.queue == Queue::Tasks {
        failures::delivery::end_rests(tx)?;
    }
    let lingering = request.draining && matches!(request.queue, Queue::Alerts(_));
    let wanted = Wanted {
        worker,
        queue: &request.queue,
        max: request.max.clamp(1, MAX_BATCH),
        holder: Some(request.instance.clone().unwrap_or_else(|| Name::fixed("unnamed"))),
        horizon: if lingering { tx.now + DRAINING_REACH } else { tx.now },
    };
    let claimed = claim(tx, &wanted)?;
    if request.draining {
        workers::note_leaving(tx, worker)?;
    }
    if claimed.is_empty() {
        return Ok(Look::Nothing(leases::next_change(tx, &wanted)?));
    }
    let hand_out = |(step, grant): (Step, Grant)| {
        let work = job(step.kind).work(tx, &step)?;
        let forced = step.cause == Cause::Owner;
        Ok(x1::Step { lease: grant.token, lane: step.lane, attempt: step.attempt, forced, work })
    };
    claimed.into_iter().map(hand_out).collect::<Result<_>>().map(Look::Found)
}

/// Leases what is due, except the steps that turn out to be dead letters or that their job turns down.
pub(crate) fn claim(tx: &mut Tx, wanted: &Wanted) -> Result<Vec<(Step, Grant)>> {
    catalogue::sextant::welcome(tx, wanted.worker)?;
    leases::claim(tx, wanted, |tx, step| {
        if step.expired_leases < MAX_EXPIRED_LEASES {
            return job(step.kind).admits(tx, step);
        }
        tx.need_to_be_alone()?;
        let report = retry::give_up(tx, job(step.kind), step.clone())?;
        count(tx, report).map(|()| false)
    })
}

/// Ends a batch of steps. Each stands or falls alone, and the answer names those that fell.
pub(crate) fn finish(tx: &mut Tx, worker: &Name, request: &Finish) -> Result<Lost> {
    check_batch(&request.outcomes)?;
    let mut lost = Lost::default();
    let end = |tx: &mut Tx, Outcome { lease, end }: &Outcome| {
        leases::end(tx, worker, lease, end, |tx, step| apply(tx, step, end))
    };
    // Nearly every batch stands whole, and a savepoint for each step would be an eighth of the work.
    if tx.savepoint(|tx| request.outcomes.iter().try_for_each(|it| end(tx, it)))?.is_ok() {
        return Ok(lost);
    }
    for outcome in &request.outcomes {
        match tx.savepoint(|tx| end(tx, outcome))? {
            Ok(()) => {}
            // The hub's own trouble refuses the whole batch, so that the sender keeps it.
            Err(refusal) if refusal.status() >= 500 => return Err(refusal),
            Err(refusal) => drop(lost.refused.insert(outcome.lease.clone(), refusal.into())),
        }
    }
    Ok(lost)
}

fn apply(tx: &mut Tx, step: Step, end: &End) -> Result<()> {
    let job = job(step.kind);
    job.tried(tx, &step)?;
    match end {
        End::Fail(failure) => {
            let message = Some(tx.settings.masker.pattern(&failure.message).into_string());
            let error = LastError { code: failure.code, message, at: tx.now };
            fail(tx, step, error, failure.not_before)
        }
        End::Postpone { until } => {
            let report = retry::postpone(tx, job, step, *until)?;
            count(tx, report)
        }
        _ => {
            step.remove(tx)?;
            job.finish(tx, &step, end)?;
            schedule::repeat(tx, job, step)
        }
    }
}

/// Retries, holds or pauses a step, and counts the failure if it should become a task.
pub(crate) fn fail(
    tx: &mut Tx,
    step: Step,
    error: LastError,
    not_before: Option<Timestamp>,
) -> Result<()> {
    let report = retry::fail(tx, job(step.kind), step, error, not_before)?;
    count(tx, report)
}

fn count(tx: &mut Tx, report: Option<Report>) -> Result<()> {
    report.map_or(Ok(()), |report| failures::counting::count(tx, &[&report]))
}

/// Lets the steps that the owner names, or all that have stopped or been put off, run at once.
pub(crate) fn release(tx: &mut Tx, by: &Name, Release { id }: &Release) -> Result<Released> {
    let steps = retry::releasable(tx, id.as_deref())?;
    release_all(tx, steps, by).map(|released| Released { released })
}

/// Runs again all that `worker` paused, and says how many steps that was.
pub(crate) fn replay(tx: &mut Tx, worker: &Name, by: &Name) -> Result<usize> {
    let steps = retry::paused(tx, worker)?;
    release_all(tx, steps, by)
}

fn release_all(tx: &mut Tx, steps: Vec<Step>, by: &Name) -> Result<usize> {
    let count = steps.len();
    steps.into_iter().try_for_each(|step| retry::release(tx, job(step.kind), step, by))?;
    Ok(count)
}
