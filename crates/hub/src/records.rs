//! Items and proposals, as the step table moves them.

use contract::v1::Standing;
use contract::x1::{Change, Results};
use contract::{Lane, Name, Object, RecordId, Refusal, State, table};

use crate::checks::Result;
use crate::ledger;
use crate::queue::{Kind, Step};
use crate::store::{Column, Json, Param, Tx};

/// A stored number, such as the last id of a kind. A rolled-back transaction takes its ids back with it.
#[derive(Clone, Copy)]
pub(crate) struct Counter(&'static str);

impl Counter {
    pub(crate) const ITEMS: Self = Self("items");
    pub(crate) const REVIEWS: Self = Self("reviews");
    pub(crate) const PROPOSALS: Self = Self("proposals");
    pub(crate) const INDEXED: Self = Self("indexed");
    pub(crate) const URL_RULES: Self = Self("url_rules");

    pub(crate) fn set(self, tx: &mut Tx, last: &dyn Param) -> Result<()> {
        tx.run("UPDATE counters SET last = ?2 WHERE name = ?1", &[&self.0, last]).map(drop)
    }

    pub(crate) fn last<T: Column>(self, tx: &mut Tx) -> Result<T> {
        tx.one("SELECT last FROM counters WHERE name = ?1", &[&self.0])
    }

    /// The id that [`mint`](Self::mint) would take.
    pub(crate) fn next<T: Column>(self, tx: &mut Tx) -> Result<T> {
        tx.one("SELECT last + 1 FROM counters WHERE name = ?1", &[&self.0])
    }

    pub(crate) fn mint<T: Column>(self, tx: &mut Tx) -> Result<T> {
        // `RETURNING` would do it in one statement, but SQLite builds a temporary table for that.
        tx.run("UPDATE counters SET last = last + 1 WHERE name = ?1", &[&self.0])?;
        self.last(tx)
    }
}

/// Notes a record that has just been inserted in `state`, and queues its first step.
pub(crate) fn begin(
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

/// Makes one of the table's moves, for a step that has been removed.
pub(crate) fn advance(
    tx: &mut Tx,
    step: &Step,
    to: State,
    result: Option<Object>,
) -> Result<Standing> {
    let (id, from) = step.record()?;
    let next = table::find(id, step.worker.as_str(), from, to).ok_or(Refusal::MoveNotAllowed)?.next;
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

pub(crate) fn set_state(tx: &mut Tx, id: RecordId, state: State, by: &Name) -> Result<()> {
    let (table, number) = row_of(id);
    tx.run(&format!("UPDATE {table} SET state = ?2 WHERE id = ?1"), &[&number, &state])?;
    note(tx, id, state, by)
}

pub(crate) fn keep_result(tx: &mut Tx, id: RecordId, worker: &Name, result: Object) -> Result<()> {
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

pub(crate) fn note(tx: &mut Tx, id: RecordId, state: State, by: &Name) -> Result<()> {
    let by = by.clone();
    let change = match id {
        RecordId::Item(id) => Change::Item { id, state, by },
        RecordId::Proposal(id) => Change::Edit { id, status: state, by },
    };
    ledger::write(tx, &change)
}
