//! What a failure does to its step, and how a stopped step runs again.

use contract::caller::{BELLBUOY, COUNTERSIGN};
use contract::v1::{self, Standing};
use contract::x1::{Change, Release, Released, Report, Severity, backoff};
use contract::{Code, Lane, Name, RecordId, Refusal, State};
use jiff::Timestamp;

use super::steps::{Incident, Kind, Setback, Step};
use super::tasks::SHORT_FINGERPRINT;
use super::{Result, failures, ledger, mirrors, records, require, sources};
use crate::store::Tx;

/// When a step that timed out is offered again.
#[derive(Clone, Copy)]
pub(super) enum Retry {
    /// At once, as contract v1 has it.
    InPlace,
    /// After a growing wait, or at the time that the other side named if that is later.
    BackOff(Option<Timestamp>),
}

/// The timeout in a row that becomes a task: a blip should not, and an outage should.
fn telling_timeout(step: &Step) -> u32 {
    match (step.kind, step.lane) {
        // Someone asked for this run, and is waiting to hear.
        (Kind::Source, Lane::Urgent) => 1,
        (Kind::Source, _) => 3,
        _ => 10,
    }
}

/// Retries, holds or pauses a step, by `code`. The message has been masked.
pub(super) fn fail(
    tx: &mut Tx,
    mut step: Step,
    code: Code,
    message: Option<String>,
    retry: Retry,
) -> Result<()> {
    match (code, retry) {
        (Code::Timeout, Retry::InPlace) => step.save(tx),
        (Code::Timeout, Retry::BackOff(not_before)) => {
            step.timeouts += 1;
            step.due_at = not_before.max(Some(tx.now + backoff(step.timeouts)));
            step.setback = Some(Setback { code, message, at: tx.now });
            if step.timeouts == telling_timeout(&step) {
                count(tx, &step, Severity::Error)?;
            }
            if step.kind == Kind::Source {
                step.lane = sources::ended(tx, &step, Some(code))?.lane;
            }
            step.save(tx)
        }
        _ => stop(tx, step, Setback { code, message, at: tx.now }, Severity::Error),
    }
}

/// Holds a step that no worker lives to finish.
pub(super) fn give_up(tx: &mut Tx, step: Step) -> Result<()> {
    let message =
        format!("dead letter: the lease on a {} step keeps running out with no word", step.kind);
    let setback = Setback { code: Code::Parse, message: Some(message), at: tx.now };
    stop(tx, step, setback, Severity::DeadLetter)
}

/// Puts a step off without blaming it.
pub(super) fn postpone(tx: &mut Tx, mut step: Step, until: Timestamp) -> Result<()> {
    if until > tx.now {
        step.due_at = Some(until);
    }
    step.save(tx)
}

fn stop(tx: &mut Tx, mut step: Step, setback: Setback, severity: Severity) -> Result<()> {
    let Setback { code, message, .. } = setback.clone();
    // A mirror is looked at often, and one cause that stands for a week is still one failure.
    let as_before = |earlier: &Setback| earlier.code == code && earlier.message == message;
    let is_news = step.kind != Kind::Mirror || !step.setback.as_ref().is_some_and(as_before);
    (step.due_at, step.setback) = (None, Some(setback));
    if step.kind == Kind::Mirror && code == Code::Parse {
        step.due_at = Some(mirrors::next_due(tx, &step)?);
    }
    if step.kind == Kind::Source {
        let next = sources::ended(tx, &step, Some(code))?;
        step.lane = next.lane;
        // Tomorrow's document may be whole, so a source is never held past its next run.
        step.due_at = next.due_at.filter(|_| code == Code::Parse);
    }
    // The new row's id is what keeps stopped steps in the order in which they stopped.
    step.replace(tx)?;
    if is_news && (step.kind != Kind::Move || severity == Severity::DeadLetter) {
        count(tx, &step, severity)?;
    }
    if step.kind != Kind::Move {
        return Ok(());
    }

    let (id, state) = step.record()?;
    let is_item = matches!(id, RecordId::Item(_));
    let incident =
        Incident { what: v1::Incident { id, worker: step.worker.clone(), code, state }, message };
    let tell = |tx: &mut Tx, kind, worker| {
        let step = Step::new(tx, kind, id, worker, Lane::Normal);
        Step { state: Some(state), incident: Some(incident.clone()), ..step }.replace(tx)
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
    ledger::write(tx, &Change::Held { id, by: step.worker })
}

fn count(tx: &mut Tx, step: &Step, severity: Severity) -> Result<()> {
    let Some(Setback { code, message, .. }) = &step.setback else { return Ok(()) };
    let message = message.clone().unwrap_or_else(|| format!("a {} step was held", step.kind));
    let affects = step
        .subject
        .parse()
        .ok()
        .filter(|_| !matches!(step.kind, Kind::Task | Kind::Alert | Kind::Submission));
    let report = Report::new(step.worker.clone(), *code, &message, affects);
    failures::count(tx, &[&Report { kind: Some(severity), ..report }])
}

/// Serves `/v1/release`, which knows only held records.
pub(crate) fn release_held(tx: &mut Tx, by: &Name, id: RecordId) -> Result<Standing> {
    let step = Step::find(tx, Kind::Move, id)?.filter(|step| failed_with(step, Code::Parse));
    let step = step.ok_or(Refusal::NothingStopped)?;
    let standing =
        Standing { next: Some(step.worker.clone()), ..Standing::at_rest(id, step.record()?.1) };
    resume(tx, step, by)?;
    Ok(standing)
}

/// Serves the owner's release, which knows every step that has failed.
pub(crate) fn release(tx: &mut Tx, by: &Name, request: &Release) -> Result<Released> {
    let mut steps = Step::select(tx, "code IS NOT NULL AND lease IS NULL ORDER BY id", &[])?;
    if let Some(id) = &request.id {
        let abbreviates = |step: &Step| {
            step.kind == Kind::Task && id.len() >= SHORT_FINGERPRINT && step.subject.starts_with(id)
        };
        steps.retain(|step| step.subject == *id || abbreviates(step));
        require(!steps.is_empty(), Refusal::NothingStopped)?;
    }
    resume_all(tx, steps, by).map(|released| Released { released })
}

/// Runs again all that `worker` paused, in the order in which it paused them.
pub(super) fn replay(tx: &mut Tx, worker: &Name, by: &Name) -> Result<usize> {
    let clause = "code IS NOT NULL AND code = ?1 AND worker = ?2 ORDER BY id";
    let paused = Step::select(tx, clause, &[&Code::NeedsSubtool, worker])?;
    resume_all(tx, paused, by)
}

fn resume_all(tx: &mut Tx, steps: Vec<Step>, by: &Name) -> Result<usize> {
    let count = steps.len();
    steps.into_iter().try_for_each(|step| resume(tx, step, by))?;
    Ok(count)
}

fn resume(tx: &mut Tx, step: Step, by: &Name) -> Result<()> {
    if step.kind == Kind::Move {
        let (id, state) = step.record()?;
        if matches!(id, RecordId::Item(_)) && failed_with(&step, Code::NeedsSubtool) {
            records::set_state(tx, id, state, by)?;
        } else {
            Step { kind: Kind::Release, ..step.clone() }.remove(tx)?;
            ledger::write(tx, &Change::Released { id, by: by.clone() })?;
        }
    }
    Step { lane: Lane::Urgent, due_at: Some(tx.now), setback: None, ..step }.replace(tx)
}

fn failed_with(step: &Step, code: Code) -> bool {
    step.setback.as_ref().is_some_and(|setback| setback.code == code)
}
