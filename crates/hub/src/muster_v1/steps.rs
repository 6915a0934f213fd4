//! Leasing and ending steps, one at a time and from the main queue only.

use contract::v1::{self, Standing};
use contract::x1::{self, Queue, Work};
use contract::{Code, Name, RecordId, Refusal, State, table};
use serde_json::json;

use crate::checks::{Result, require};
use crate::queue::leases::{self, Wanted};
use crate::queue::{Kind, LastError, Step};
use crate::store::Tx;
use crate::{dispatch, stages};

/// Leases the caller's next step, if it has one.
pub(crate) fn lease(tx: &mut Tx, worker: &Name) -> Result<Option<v1::Leased>> {
    let wanted = Wanted { worker, queue: &Queue::Main, max: 1, holder: None, horizon: tx.now };
    let Some((step, grant)) = dispatch::claim(tx, &wanted)?.pop() else { return Ok(None) };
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
    match dispatch::job(step.kind).work(tx, &step)? {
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
            let results = json!({"held": {"worker": worker, "code": code}});
            leased.results = serde_json::from_value(results)?;
        }
        _ => return Err(Refusal::BadRecord),
    }
    Ok(Some(leased))
}

/// Ends a step by moving its record.
pub(crate) fn complete(tx: &mut Tx, worker: &Name, request: &v1::Complete) -> Result<Standing> {
    leases::end(tx, worker, &request.lease, request, |tx, step| {
        step.remove(tx)?;
        stages::complete(tx, &step, request.state, request.result.clone())
    })
}

/// Ends a step without moving its record. A timeout is offered again at once, and anything else is held.
pub(crate) fn fail(tx: &mut Tx, worker: &Name, request: &v1::Fail) -> Result<Standing> {
    require(request.code != Code::NeedsSubtool, Refusal::UseNeedsSubtool)?;
    leases::end(tx, worker, &request.lease, request, |tx, step| {
        let (id, state) = step.record()?;
        let held = request.code == Code::Parse;
        if held {
            stop(tx, step, Code::Parse)?;
        } else {
            step.save(tx)?;
        }
        Ok(Standing { next: (!held).then(|| worker.clone()), held, ..Standing::at_rest(id, state) })
    })
}

/// Pauses an item for want of a rule. With the extensions on, a `discovered` one may be paused too.
pub(crate) fn pause(tx: &mut Tx, worker: &Name, request: &v1::Holding) -> Result<Standing> {
    leases::end(tx, worker, &request.lease, request, |tx, step| {
        let (id, state) = step.record()?;
        let is_item = step.kind == Kind::Move && matches!(id, RecordId::Item(_));
        let pausable = table::PAUSABLE.contains(&state)
            || (state == State::Discovered && tx.settings.extensions);
        require(is_item && pausable, Refusal::MoveNotAllowed)?;
        stop(tx, step, Code::NeedsSubtool)?;
        Ok(Standing::at_rest(id, State::NeedsSubtool))
    })
}

fn stop(tx: &mut Tx, step: Step, code: Code) -> Result<()> {
    dispatch::fail(tx, step, LastError { code, message: None, at: tx.now }, None)
}
