//! Edit proposals after their intake: the owner's decision, and their way to `live`.

use contract::caller::{BELLBUOY, CONN, COUNTERSIGN};
use contract::x1::{
    Decide, ListProposals, MAX_BATCH, News, Proposal, Publish, RecentProposals, Results,
};
use contract::{Name, ProposalId, RecordId, Refusal, State};

use super::steps::{Kind, Step};
use super::{Result, check_batch, failures, mirrors, records, require, tasks};
use crate::store::{FromRow, Json, Param, Row, Tx};

/// The one component whose repository has another name.
const CONN_REPOSITORY: &str = "clearedstack.com";

fn select(tx: &mut Tx, clause: &str, params: &[&dyn Param]) -> Result<Vec<Proposal>> {
    let sql = format!(
        "SELECT id, state, target, repository, file, edit_kind, change, reason, pointer,
                COALESCE(replaces, (SELECT text FROM elements WHERE elements.target = proposals.target)),
                proposed_at, results
         FROM proposals WHERE {clause}"
    );
    let mut proposals: Vec<Proposal> = tx.all(&sql, params)?;
    for proposal in &mut proposals {
        if Step::find(tx, Kind::Move, proposal.id)?.is_some_and(|step| step.due_at.is_none()) {
            proposal.status = State::Failed;
        }
    }
    Ok(proposals)
}

pub(super) fn get(tx: &mut Tx, id: ProposalId) -> Result<Proposal> {
    select(tx, "id = ?1", &[&id])?.pop().ok_or(Refusal::NoSuchRecord)
}

/// Serves the list of proposals.
pub(crate) fn list(
    tx: &mut Tx,
    _: &Name,
    &ListProposals { after, watched }: &ListProposals,
) -> Result<Vec<Proposal>> {
    let only = if watched {
        format!(
            "AND state = 'building' AND repository NOT IN (
                 SELECT CASE WHEN name = '{CONN}' THEN '{CONN_REPOSITORY}' ELSE name END
                 FROM components WHERE image IS NOT NULL)"
        )
    } else {
        String::new()
    };
    select(
        tx,
        &format!("id > ?1 {only} ORDER BY id LIMIT ?2"),
        &[&after.map_or(0, ProposalId::number), &MAX_BATCH],
    )
}

/// Serves the list of proposals, newest first.
pub(crate) fn recent(tx: &mut Tx, _: &Name, page: &RecentProposals) -> Result<Vec<Proposal>> {
    let RecentProposals { states, skip, limit } = page;
    let wanted = State::ALL.iter().filter(|state| states.contains(state));
    let wanted = wanted.map(|state| state.as_str()).collect::<Vec<_>>().join("', '");
    let clause = format!("state IN ('{wanted}') ORDER BY id DESC LIMIT ?1 OFFSET ?2");
    select(tx, &clause, &[limit.min(&MAX_BATCH), skip])
}

/// Serves the owner's decision, which plays Countersign's part.
pub(crate) fn decide(tx: &mut Tx, by: &Name, &Decide { id, approve }: &Decide) -> Result<Proposal> {
    let status = get(tx, id)?.status;
    let step = Step::find(tx, Kind::Move, id)?;
    match step {
        Some(step) if step.worker == *COUNTERSIGN => {
            let to = if approve { State::Approved } else { State::Declined };
            records::advance(tx, &step, to, None)?;
        }
        // An edit that could not be delivered can still be given up on.
        Some(step) if status == State::Failed && !approve => {
            step.remove(tx)?;
            records::set_state(tx, RecordId::Proposal(id), State::Declined, by)?;
        }
        _ => require(approve != (status == State::Declined), Refusal::AlreadyDecided)?,
    }
    if approve {
        // From here on the forge's text may change, and the proposal keeps what it was approved against.
        tx.run(
            "UPDATE proposals SET replaces = (SELECT text FROM elements WHERE elements.target = proposals.target)
             WHERE id = ?1 AND replaces IS NULL AND state = 'approved'",
            &[&id],
        )?;
    }
    get(tx, id)
}

/// Makes live the proposals that were building in the repository of a component that has a new image.
pub(super) fn ship(tx: &mut Tx, component: &Name, by: &Name) -> Result<usize> {
    let repository = if component == CONN { CONN_REPOSITORY } else { component.as_str() };
    let sql = "SELECT id FROM proposals WHERE state = 'building' AND repository = ?1 ORDER BY id";
    let building = tx.all(sql, &[&repository])?;
    building.iter().try_for_each(|id| conclude(tx, *id, State::Live, by))?;
    Ok(building.len())
}

fn conclude(tx: &mut Tx, id: ProposalId, state: State, by: &Name) -> Result<()> {
    let sql = "SELECT repository FROM proposals WHERE id = ?1 AND state = 'building'";
    let Some(repository) = tx.maybe::<String>(sql, &[&id])? else { return Ok(()) };
    records::set_state(tx, RecordId::Proposal(id), state, by)?;
    mirrors::hurry(tx, &repository)
}

/// Serves `/x1/publish`.
pub(crate) fn publish(tx: &mut Tx, by: &Name, Publish { news }: &Publish) -> Result<()> {
    check_batch(news)?;
    news.iter().try_for_each(|news| match news {
        News::EditLive { id } => conclude(tx, *id, State::Live, by),
        News::EditAbandoned { id } => conclude(tx, *id, State::Declined, by),
        News::TaskChanged { fingerprint } => {
            failures::find(tx, *fingerprint)?.map_or(Ok(()), |task| tasks::queue_delivery(tx, &task))
        }
        News::Element { target, text } => {
            require(text.len() <= News::MAX_TEXT_BYTES && !text.contains('\0'), Refusal::BadField)?;
            if tx.settings.ownership.elements.contains_key(target) {
                let sql = "INSERT INTO elements VALUES (?1, ?2) ON CONFLICT (target) DO UPDATE SET text = ?2";
                tx.run(sql, &[target, text])?;
            }
            Ok(())
        }
    })
}

impl FromRow for Proposal {
    fn from_row(row: &mut Row) -> Result<Self> {
        Ok(Self {
            id: row.take()?,
            status: row.take()?,
            edit: FromRow::from_row(row)?,
            pointer: row.take()?,
            before: row.take()?,
            proposed_at: row.take()?,
            delivery: row.take::<Json<Results>>()?.0.remove(BELLBUOY),
        })
    }
}
