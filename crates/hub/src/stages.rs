//! The jobs of the step table: moving a record from stage to stage, and dealing with one that has stopped.

use contract::caller::{BELLBUOY, COUNTERSIGN};
use contract::v1::{self, Standing};
use contract::x1::{Change, End, Errand, Report, Severity, Work};
use contract::{Code, Lane, Name, Object, RecordId, Refusal, State};

use crate::catalogue::{finds, items};
use crate::checks::{Result, require};
use crate::edits::progress;
use crate::failures::counting;
use crate::queue::{Incident, Job, Kind, LastError, Step, retry};
use crate::store::Tx;
use crate::{ledger, records};

/// Moves an item or a proposal on.
pub(crate) struct MoveRecord;

impl Job for MoveRecord {
    fn work(&self, tx: &mut Tx, step: &Step) -> Result<Work> {
        match step.record()? {
            (RecordId::Item(id), state) => items::work(tx, id, state),
            (RecordId::Proposal(id), state) => progress::work(tx, id, state, Errand::Deliver),
        }
    }

    fn finish(&self, tx: &mut Tx, step: &Step, end: &End) -> Result<()> {
        match end {
            End::Complete { state, result } => complete(tx, step, *state, result.clone()).map(drop),
            End::Settle { find, rules } => finds::resolve_duplicate(tx, step, find, *rules),
            End::Edit(it) if step.worker == *BELLBUOY => {
                progress::take(tx, step.subject()?, it, &step.worker)
            }
            _ => Err(Refusal::MoveNotAllowed),
        }
    }

    /// Tells Bellbuoy of a record that has stopped, and asks Countersign about an item that is held.
    fn failed(&self, tx: &mut Tx, step: &Step, severity: Severity) -> Result<()> {
        let (None, Some(LastError { code, message, .. })) = (step.due_at, step.last_error.clone())
        else {
            return Ok(());
        };
        let (id, state) = step.record()?;
        let is_item = matches!(id, RecordId::Item(_));
        let what = v1::Incident { id, worker: step.worker.clone(), code, state };
        let incident = Some(Incident { what, message });
        let tell = |tx: &mut Tx, kind, worker| {
            let step = Step::new(tx, kind, id, worker, Lane::Normal);
            Step { state: Some(state), incident: incident.clone(), ..step }.replace(tx)
        };
        if severity != Severity::DeadLetter {
            tell(tx, Kind::Incident, BELLBUOY)?;
        }
        if is_item && code == Code::NeedsSubtool {
            return records::set_state(tx, id, State::NeedsSubtool, &step.worker);
        }
        if is_item {
            tell(tx, Kind::Release, COUNTERSIGN)?;
        }
        ledger::write(tx, &Change::Held { id, by: step.worker.clone() })
    }

    /// By contract v1 a record that is released is no longer stopped. Its history keeps the failure.
    fn released(&self, tx: &mut Tx, step: &mut Step, by: &Name) -> Result<()> {
        let (id, state) = step.record()?;
        let Some(error) = step.last_error.take() else { return Ok(()) };
        if matches!(id, RecordId::Item(_)) && error.code == Code::NeedsSubtool {
            return records::set_state(tx, id, state, by);
        }
        Step { kind: Kind::Release, ..step.clone() }.remove(tx)?;
        ledger::write(tx, &Change::Released { id, by: by.clone() })
    }

    /// Any other stop is counted through its incident.
    fn counts(&self, _: &Step, _: &LastError, severity: Severity) -> bool {
        severity == Severity::DeadLetter
    }

    fn affects(&self, step: &Step) -> Option<Name> {
        step.subject.parse().ok()
    }
}

/// Has Bellbuoy count a stopped record as a failure.
pub(crate) struct CountIncident;

impl Job for CountIncident {
    fn work(&self, _: &mut Tx, step: &Step) -> Result<Work> {
        incident(step).map(|it| Work::Incident { incident: it.what, message: it.message })
    }

    fn finish(&self, tx: &mut Tx, step: &Step, end: &End) -> Result<()> {
        match end {
            End::Complete { state, result } => complete(tx, step, *state, result.clone()).map(drop),
            End::Count { pattern } => {
                let v1::Incident { worker, code, .. } = incident(step)?.what;
                counting::count(tx, &[&Report::new(worker, code, pattern, self.affects(step))])
            }
            _ => Err(Refusal::MoveNotAllowed),
        }
    }

    fn affects(&self, step: &Step) -> Option<Name> {
        step.subject.parse().ok()
    }
}

/// Asks Countersign whether a held item runs again.
pub(crate) struct DecideRelease;

impl Job for DecideRelease {
    fn work(&self, _: &mut Tx, step: &Step) -> Result<Work> {
        incident(step).map(|it| Work::Release(it.what))
    }

    fn finish(&self, tx: &mut Tx, step: &Step, end: &End) -> Result<()> {
        let End::Complete { state, result } = end else { return Err(Refusal::MoveNotAllowed) };
        complete(tx, step, *state, result.clone()).map(drop)
    }

    fn affects(&self, step: &Step) -> Option<Name> {
        step.subject.parse().ok()
    }
}

fn incident(step: &Step) -> Result<Incident> {
    step.incident.clone().ok_or(Refusal::BadRecord)
}

/// Completes a step of any of the three kinds, which has been removed, and says where its record now stands.
pub(crate) fn complete(
    tx: &mut Tx,
    step: &Step,
    to: State,
    result: Option<Object>,
) -> Result<Standing> {
    if step.kind == Kind::Move {
        return records::advance(tx, step, to, result);
    }
    let (id, state) = step.record()?;
    require(to == state, Refusal::MoveNotAllowed)?;
    let decision = result.as_ref().map(|result| result.get("decision").and_then(|it| it.as_str()));
    match (step.kind, decision) {
        (Kind::Incident, None) => Ok(Standing::at_rest(id, state)),
        (Kind::Release, Some(Some("keep"))) => {
            Ok(Standing { held: true, ..Standing::at_rest(id, state) })
        }
        (Kind::Release, Some(Some("release"))) => release_held(tx, &step.worker, id),
        _ => Err(Refusal::BadField),
    }
}

/// Lets a held record run again. Contract v1 has no call that releases a paused one.
pub(crate) fn release_held(tx: &mut Tx, by: &Name, id: RecordId) -> Result<Standing> {
    let step = Step::find(tx, Kind::Move, id)?.filter(|step| step.failed_with(Code::Parse));
    let step = step.ok_or(Refusal::NothingStopped)?;
    let standing =
        Standing { next: Some(step.worker.clone()), ..Standing::at_rest(id, step.record()?.1) };
    retry::release(tx, &MoveRecord, step, by)?;
    Ok(standing)
}
