//! Items and proposals, as the step table moves them.

use contract::v1::{self, Standing};
use contract::x1::{Change, Results, Work};
use contract::{
    EditKind, ItemId, Lane, LinkKind, Name, Object, ProposalId, RecordId, Refusal, State, caller,
    table,
};

use super::steps::{Kind, Step};
use super::{Result, ledger};
use crate::store::{Column, FromRow, Json, Row, Tx};

/// The last id that was handed out of a kind. A rolled-back transaction takes its ids back with it.
#[derive(Clone, Copy)]
pub(super) struct Counter(&'static str);

impl Counter {
    pub(super) const ITEMS: Self = Self("items");
    pub(super) const PROPOSALS: Self = Self("proposals");

    pub(super) fn last<T: Column>(self, tx: &mut Tx) -> Result<T> {
        tx.one("SELECT last FROM counters WHERE name = ?1", &[&self.0])
    }

    /// The id that [`mint`](Self::mint) would take.
    pub(super) fn next<T: Column>(self, tx: &mut Tx) -> Result<T> {
        tx.one("SELECT last + 1 FROM counters WHERE name = ?1", &[&self.0])
    }

    /// Takes `count` ids.
    pub(super) fn advance(self, tx: &mut Tx, count: i64) -> Result<()> {
        tx.run("UPDATE counters SET last = last + ?2 WHERE name = ?1", &[&self.0, &count]).map(drop)
    }

    pub(super) fn mint<T: Column>(self, tx: &mut Tx) -> Result<T> {
        // `RETURNING` would do it in one statement, but SQLite builds a temporary table for that.
        self.advance(tx, 1)?;
        self.last(tx)
    }
}

/// Notes a record that has just been inserted in `state`, and queues its first step.
pub(super) fn begin(
    tx: &mut Tx,
    id: RecordId,
    state: State,
    by: &Name,
    first: (&'static str, Lane),
) -> Result<Standing> {
    note(tx, id, state, by)?;
    let (worker, lane) = first;
    Step { state: Some(state), ..Step::new(tx, Kind::Move, id, worker, lane) }.add(tx)?;
    Ok(Standing { next: Some(Name::fixed(worker)), ..Standing::at_rest(id, state) })
}

/// Ends a step by making one of the table's moves.
pub(super) fn advance(
    tx: &mut Tx,
    step: &Step,
    to: State,
    result: Option<Object>,
) -> Result<Standing> {
    let (id, from) = step.record()?;
    let next = table::find(id, step.worker.as_str(), from, to).ok_or(Refusal::MoveNotAllowed)?.next;
    step.remove(tx)?;
    set_state(tx, id, to, &step.worker)?;
    if let Some(result) = result {
        keep_result(tx, id, &step.worker, result)?;
    }
    if let Some(next) = next {
        let following = Step::new(tx, Kind::Move, id, next.worker, next.lane.unwrap_or(step.lane));
        Step { state: Some(to), due_at: Some(tx.now + next.after), ..following }.add(tx)?;
    }
    Ok(Standing { next: next.map(|next| Name::fixed(next.worker)), ..Standing::at_rest(id, to) })
}

pub(super) fn set_state(tx: &mut Tx, id: RecordId, state: State, by: &Name) -> Result<()> {
    let (table, number) = row_of(id);
    tx.run(&format!("UPDATE {table} SET state = ?2 WHERE id = ?1"), &[&number, &state])?;
    note(tx, id, state, by)
}

pub(super) fn keep_result(tx: &mut Tx, id: RecordId, worker: &Name, result: Object) -> Result<()> {
    let (table, number) = row_of(id);
    let mut results: Json<Results> =
        tx.one(&format!("SELECT results FROM {table} WHERE id = ?1"), &[&number])?;
    results.0.insert(worker.to_string(), result);
    tx.run(&format!("UPDATE {table} SET results = ?2 WHERE id = ?1"), &[&number, &results])
        .map(drop)
}

fn row_of(id: RecordId) -> (&'static str, u32) {
    match id {
        RecordId::Item(id) => ("items", id.number()),
        RecordId::Proposal(id) => ("proposals", id.number()),
    }
}

fn note(tx: &mut Tx, id: RecordId, state: State, by: &Name) -> Result<()> {
    let by = by.clone();
    let change = match id {
        RecordId::Item(id) => Change::Item { id, state, by },
        RecordId::Proposal(id) => Change::Edit { id, status: state, by },
    };
    ledger::write(tx, &change)
}

/// Reads results that were spelt out with `json!`.
pub(super) fn results(literal: serde_json::Value) -> Results {
    serde_json::from_value(literal).unwrap_or_default()
}

pub(super) fn item_work(tx: &mut Tx, id: ItemId, state: State) -> Result<Work> {
    let (found, (address, kind, via, clean), Json(stored)): (v1::Found, (String, LinkKind, String, bool), Json<Results>) = tx.one(
        "SELECT origin, title, link, address, kind, via, CASE WHEN twin IS NULL THEN 0 ELSE 1 END, results
         FROM items WHERE id = ?1",
        &[&id],
    )?;
    // Later stages expect Trawl's result. For a clean find it is the item's own row, so it is not stored.
    let mut results = Results::new();
    if clean {
        let v1::Found { source, title, .. } = &found;
        let fields = [
            ("source", source.as_str()),
            ("address", &address),
            ("title", title),
            ("kind", kind.as_str()),
            ("via", &via),
        ];
        let fields = fields.into_iter().map(|(name, value)| (name.into(), value.into()));
        results.insert(caller::TRAWL.into(), fields.collect());
    }
    results.extend(stored);
    Ok(Work::Item { id, state, found, results })
}

pub(super) fn proposal_work(tx: &mut Tx, id: ProposalId, state: State) -> Result<Work> {
    let (mut proposal, pointer, Json(results)): (v1::Proposal, _, _) = tx.one(
        "SELECT target, repository, file, edit_kind, change, reason, pointer, results FROM proposals WHERE id = ?1",
        &[&id],
    )?;
    // An edit is paused for a class that nothing knows, and correcting the map has to free it.
    if proposal.edit_kind.parse::<EditKind>().is_err()
        && let Some(element) = tx.settings.ownership.elements.get(&proposal.target)
    {
        proposal.edit_kind.clone_from(&element.kind);
    }
    Ok(Work::Proposal { id, state, proposal, pointer, results })
}

impl FromRow for v1::Found {
    fn from_row(row: &mut Row) -> Result<Self> {
        Ok(Self { source: row.take()?, title: row.take()?, address: row.take()? })
    }
}

impl FromRow for v1::Proposal {
    fn from_row(row: &mut Row) -> Result<Self> {
        Ok(Self {
            target: row.take()?,
            repository: row.take()?,
            file: row.take()?,
            edit_kind: row.take()?,
            change: row.take()?,
            reason: row.take()?,
        })
    }
}
