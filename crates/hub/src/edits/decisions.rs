//! The owner's say over a proposal. A repeat of any of these calls changes nothing.

use contract::caller::COUNTERSIGN;
use contract::x1::{Apply, Approved, CloseRequest, Decide, ElementText, Proposal};
use contract::{Name, ProposalId, Refusal, State};

use super::{elements, progress, proposals, wording};
use crate::checks::{Result, require};
use crate::queue::{Kind, Step};
use crate::records;
use crate::store::Tx;

/// Approves or declines a proposal for the owner, who plays Countersign's part.
pub(crate) fn decide(tx: &mut Tx, by: &Name, decision: &Decide) -> Result<Proposal> {
    let &Decide { id, approve, ref shown } = decision;
    let proposal = proposals::get(tx, id)?;
    let step = Step::find(tx, Kind::Move, id)?.filter(|step| step.worker == *COUNTERSIGN);
    match (approve, step) {
        (true, Some(step)) => {
            shown.as_ref().map_or(Ok(()), |shown| reword(tx, &proposal, shown))?;
            step.remove(tx)?;
            records::advance(tx, &step, State::Approved, None)?;
        }
        (true, None) => {
            let differs = |it: &Approved| it.after.trim() != proposal.edit.change.trim();
            let is_repeat =
                proposal.status != State::Declined && !shown.as_ref().is_some_and(differs);
            require(is_repeat, Refusal::AlreadyDecided)?;
        }
        (false, _) => close(tx, &proposal, State::Declined, by)?,
    }
    proposals::get(tx, id)
}

/// Makes a proposal the change that the owner approved. Bellbuoy merges that with whatever has happened since.
fn reword(tx: &mut Tx, proposal: &Proposal, shown: &Approved) -> Result<()> {
    let Proposal { id, edit, proposed_at, .. } = proposal;
    require(shown.proposed_at.is_none_or(|at| at == *proposed_at), Refusal::AlreadyDecided)?;
    let before = shown.before.as_deref().map(revision::with_lf).or(proposal.before.clone());
    let base = before.as_deref().unwrap_or_default();
    let after = revision::fitted(base, &revision::with_lf(&shown.after));
    require(!after.trim().is_empty(), Refusal::NoText)?;
    let fits = |text: &str| text.len() <= 2 * ElementText::MAX_BYTES && !text.contains('\0');
    require(fits(base) && fits(&after), Refusal::TextTooLong)?;
    // A visitor's text that does not fit becomes a task. The owner can mend theirs at once.
    let reworded = after != edit.change;
    if let Some(copy) =
        elements::copy(tx, &edit.target)?.filter(|_| reworded && !proposal.is_request())
    {
        wording::check_shape(copy.shape, &edit.file, &after)?;
    }
    let sql =
        "UPDATE proposals SET replaces = ?2, change = ?3, reworded = reworded + ?4 WHERE id = ?1";
    tx.run(sql, &[id, &before, &after, &u32::from(reworded)]).map(drop)
}

/// Has Bellbuoy put an approved edit on the default branch.
pub(crate) fn apply(tx: &mut Tx, by: &Name, &Apply { id }: &Apply) -> Result<Proposal> {
    let (proposal, state) = (proposals::get(tx, id)?, proposals::state(tx, id)?);
    require(!proposal.is_request(), Refusal::OnlyARequest)?;
    match state {
        State::Live => return Ok(proposal),
        State::Approved => {}
        State::Building => progress::follow_up(tx, id)?,
        _ => return Err(Refusal::NotApproved),
    }
    tx.run("UPDATE proposals SET publishing = 1 WHERE id = ?1", &[&id])?;
    if proposal.status == State::Failed {
        progress::tell(tx, id, State::Building, by)?;
    }
    proposals::get(tx, id)
}

/// Marks a request as done, and has Bellbuoy close its task.
pub(crate) fn close_request(tx: &mut Tx, by: &Name, request: &CloseRequest) -> Result<Proposal> {
    let proposal = proposals::get(tx, request.id)?;
    require(proposal.is_request(), Refusal::NotARequest)?;
    close(tx, &proposal, State::Live, by)?;
    proposals::get(tx, request.id)
}

/// Declines a proposal for its visitor, unless the owner has been quicker.
pub(crate) fn withdraw(tx: &mut Tx, id: ProposalId, by: &Name) -> Result<()> {
    let proposal = proposals::get(tx, id)?;
    let is_undecided = matches!(proposal.status, State::PendingApproval | State::Declined);
    require(is_undecided, Refusal::AlreadyDecided)?;
    close(tx, &proposal, State::Declined, by)
}

/// Ends a proposal, and has Bellbuoy clear the forge of whatever it may have put there.
fn close(tx: &mut Tx, proposal: &Proposal, state: State, by: &Name) -> Result<()> {
    let id = proposal.id;
    if matches!(proposal.status, State::Live | State::Declined) {
        return require(proposal.status == state, Refusal::AlreadyDecided);
    }
    let delivering = Step::find(tx, Kind::Move, id)?.filter(|step| step.worker != *COUNTERSIGN);
    let delivering = delivering.filter(|step| step.attempt > 0);
    progress::end(tx, id, state, by)?;
    if proposal.delivery.is_some() || delivering.is_some() {
        progress::follow_up(tx, id)?;
    }
    // A delivery that is under way has lost its lease, but may yet write.
    if let Some(grant) = delivering.and_then(|step| step.grant)
        && let Some(step) = Step::find(tx, Kind::Edit, id)?
    {
        Step { due_at: Some(grant.expires_at), ..step }.save(tx)?;
    }
    Ok(())
}
