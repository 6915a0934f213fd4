//! Mirrored repositories: each has one step at all times, which looks for changes to push.

use contract::caller::BELLBUOY;
use contract::x1::{Change, MirrorSchedule};
use contract::{Lane, Refusal};
use jiff::Timestamp;

use super::steps::{Kind, Step};
use super::{Result, components, ledger};
use crate::store::Tx;

/// Makes the mirrored repositories those that Bellbuoy has just announced, and all of them due.
pub(super) fn schedule(tx: &mut Tx, mirrors: &[MirrorSchedule]) -> Result<()> {
    let clause = "worker = ?1 AND queue = 'mirrors' AND due_at IS NOT NULL OR code IS NOT NULL AND queue = 'mirrors'";
    for step in Step::select(tx, clause, &[&BELLBUOY])? {
        if !mirrors.iter().any(|mirror| mirror.repo == *step.subject) {
            step.remove(tx)?;
        }
    }
    for MirrorSchedule { repo, .. } in mirrors {
        if Step::find(tx, Kind::Mirror, repo)?.is_none() {
            Step::new(tx, Kind::Mirror, repo, BELLBUOY, Lane::Backfill).add(tx)?;
        }
        hurry(tx, repo.as_str())?;
    }
    Ok(())
}

/// Has a repository looked at now, if it is mirrored.
pub(super) fn hurry(tx: &mut Tx, repo: &str) -> Result<()> {
    match Step::find(tx, Kind::Mirror, repo)? {
        Some(step) if step.due_at > Some(tx.now) => Step { due_at: Some(tx.now), ..step }.save(tx),
        _ => Ok(()),
    }
}

/// When a repository is next looked at.
pub(super) fn next_due(tx: &mut Tx, step: &Step) -> Result<Timestamp> {
    let mirrors =
        components::profile(tx, BELLBUOY)?.map(|profile| profile.mirrors).unwrap_or_default();
    let mirror =
        mirrors.iter().find(|mirror| mirror.repo == *step.subject).ok_or(Refusal::BadRecord)?;
    super::after(tx.now, mirror.every_ms)
}

/// Ends a good look, and queues the next.
pub(super) fn mirrored(tx: &mut Tx, step: &Step, changed: bool) -> Result<()> {
    if changed {
        ledger::write(tx, &Change::Mirror { repo: step.subject()? })?;
    }
    let next = Step::new(tx, Kind::Mirror, &step.subject, BELLBUOY, Lane::Backfill);
    Step { due_at: Some(next_due(tx, step)?), ..next }.replace(tx)
}
