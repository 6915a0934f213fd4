//! Ending a lease, in either dialect.

use contract::v1::{self, Standing};
use contract::x1::{End, Finish, Lost, Outcome, Report};
use contract::{Code, Name, Object, RecordId, Refusal, State, table};
use serde::Serialize;

use super::steps::{Kind, Step};
use super::stops::Retry;
use super::{
    Result, alerts, check_batch, failures, figures, finds, leases, mirrors, records, repeats,
    require, sources, stops, tasks, visitors,
};
use crate::store::Tx;

/// Serves `/v1/complete`.
pub(crate) fn complete(tx: &mut Tx, worker: &Name, request: &v1::Complete) -> Result<Standing> {
    end_lease(tx, worker, &request.lease, request, |tx, step| {
        complete_step(tx, &step, request.state, request.result.clone())
    })
}

/// Serves `/v1/fail`.
pub(crate) fn fail(tx: &mut Tx, worker: &Name, request: &v1::Fail) -> Result<Standing> {
    require(request.code != Code::NeedsSubtool, Refusal::UseNeedsSubtool)?;
    end_lease(tx, worker, &request.lease, request, |tx, step| {
        let (id, state) = step.record()?;
        stops::fail(tx, step, request.code, None, Retry::InPlace)?;
        let held = request.code == Code::Parse;
        Ok(Standing { next: (!held).then(|| worker.clone()), held, ..Standing::at_rest(id, state) })
    })
}

/// Serves `/v1/needs_subtool`, which may also pause a `discovered` item here.
pub(crate) fn pause(tx: &mut Tx, worker: &Name, request: &v1::Holding) -> Result<Standing> {
    end_lease(tx, worker, &request.lease, request, |tx, step| {
        let (id, state) = step.record()?;
        let is_item = step.kind == Kind::Move && matches!(id, RecordId::Item(_));
        let pausable = table::PAUSABLE.contains(&state)
            || (state == State::Discovered && tx.settings.extensions);
        require(is_item && pausable, Refusal::MoveNotAllowed)?;
        stops::fail(tx, step, Code::NeedsSubtool, None, Retry::InPlace)?;
        Ok(Standing::at_rest(id, State::NeedsSubtool))
    })
}

/// Serves `/x1/finish`.
pub(crate) fn finish(tx: &mut Tx, worker: &Name, request: &Finish) -> Result<Lost> {
    check_batch(&request.outcomes)?;
    let end = |tx: &mut Tx, Outcome { lease, end }: &Outcome| {
        end_lease(tx, worker, lease, end, |tx, step| apply(tx, step, end))
    };
    let mut lost = Lost::default();
    // A savepoint for each end costs more than the end, so only a batch with a refusal in it gets them.
    if tx.apart(|tx| request.outcomes.iter().try_for_each(|outcome| end(tx, outcome)))?.is_ok() {
        return Ok(lost);
    }
    for outcome in &request.outcomes {
        match tx.apart(|tx| end(tx, outcome))? {
            Ok(()) => {}
            // The hub's own trouble refuses the whole batch, so that the sender keeps it.
            Err(refusal) if refusal.status() >= 500 => return Err(refusal),
            Err(refusal) => drop(lost.refused.insert(outcome.lease.clone(), refusal.into())),
        }
    }
    Ok(lost)
}

/// Ends a lease by `rule`, once, if `worker` holds it.
fn end_lease<T: Serialize + serde::de::DeserializeOwned>(
    tx: &mut Tx,
    worker: &Name,
    token: &str,
    request: &impl Serialize,
    rule: impl FnOnce(&mut Tx, Step) -> Result<T>,
) -> Result<T> {
    require(!token.contains('\0'), Refusal::LeaseNotHeld)?;
    repeats::once(tx, token, &(worker, request), Refusal::LeaseNotHeld, |tx| {
        let step = leases::held(tx, worker, token)?;
        rule(tx, Step { grant: None, lapses: 0, ..step })
    })
}

fn apply(tx: &mut Tx, step: Step, end: &End) -> Result<()> {
    if step.kind == Kind::Task {
        alerts::stop_waiting_for(tx, &step.subject)?;
    }
    match (step.kind, end) {
        (_, End::Fail(failure)) => {
            let message = tx.settings.masker.pattern(&failure.message).into_string();
            stops::fail(tx, step, failure.code, Some(message), Retry::BackOff(failure.not_before))
        }
        (_, End::Postpone { until }) => stops::postpone(tx, step, *until),
        (Kind::Move | Kind::Incident | Kind::Release, End::Complete { state, result }) => {
            complete_step(tx, &step, *state, result.clone()).map(drop)
        }
        (Kind::Move, End::Settle { find, rules }) => finds::settle(tx, &step, find, *rules),
        (Kind::Incident, End::Count { pattern }) => {
            let incident = step.incident.as_ref().ok_or(Refusal::BadRecord)?;
            let v1::Incident { worker, code, .. } = incident.what.clone();
            step.remove(tx)?;
            failures::count(tx, &[&Report::new(worker, code, pattern, step.subject.parse().ok())])
        }
        (Kind::Source, End::Ran(run)) => sources::ran(tx, &step, run),
        (Kind::Task, End::Delivered(delivery)) => tasks::delivered(tx, &step, delivery),
        (Kind::Mirror, End::Mirrored { changed }) => mirrors::mirrored(tx, &step, *changed),
        (Kind::Submission, End::Settle { find, rules }) => {
            visitors::record(tx, &step, find, *rules)
        }
        (Kind::Submission, End::Refuse { reason }) => visitors::refuse(tx, &step, reason),
        (Kind::Alert, End::Sent) => {
            step.remove(tx).and_then(|()| figures::add(tx, figures::ALERT, 1))
        }
        _ => Err(Refusal::MoveNotAllowed),
    }
}

fn complete_step(tx: &mut Tx, step: &Step, to: State, result: Option<Object>) -> Result<Standing> {
    if step.kind == Kind::Move {
        return records::advance(tx, step, to, result);
    }
    let (id, state) = step.record()?;
    require(to == state, Refusal::MoveNotAllowed)?;
    step.remove(tx)?;
    let decision = result.as_ref().map(|result| result.get("decision").and_then(|it| it.as_str()));
    match (step.kind, decision) {
        (Kind::Incident, None) => Ok(Standing::at_rest(id, state)),
        (Kind::Release, Some(Some("keep"))) => {
            Ok(Standing { held: true, ..Standing::at_rest(id, state) })
        }
        (Kind::Release, Some(Some("release"))) => stops::release_held(tx, &step.worker, id),
        _ => Err(Refusal::BadField),
    }
}
