//! The ledger: every change, in order. It is both the records' history and the live feed.

use contract::x1::{Change, Event, LastEvent, MAX_BATCH};
use contract::{Name, RecordId};

use super::Result;
use crate::store::{FromRow, Json, Row, Signal, Tx};

pub(super) fn write(tx: &mut Tx, change: &Change) -> Result<()> {
    let record = match change {
        Change::Item { id, .. } | Change::Marked { id, .. } | Change::Renamed { id } => {
            Some(RecordId::Item(*id))
        }
        Change::Edit { id, .. } => Some(RecordId::Proposal(*id)),
        Change::Held { id, .. } | Change::Released { id, .. } => Some(*id),
        _ => None,
    };
    let now = tx.now;
    tx.insert(
        "INSERT INTO ledger (at, record, change) VALUES (?1, ?2, ?3)",
        &[&now, &record.map(|id| id.to_string()), &Json(change)],
    )?;
    tx.signal(Signal::Ledger);
    Ok(())
}

/// The number of the latest event, or 0.
pub(crate) fn last(tx: &mut Tx) -> Result<u64> {
    tx.one("SELECT COALESCE(MAX(number), 0) FROM ledger", &[])
}

/// Serves the owner's question of where the ledger ends.
pub(crate) fn latest(tx: &mut Tx, _: &Name, _: &LastEvent) -> Result<u64> {
    last(tx)
}

/// A page of the events after `number`.
pub(crate) fn after(tx: &mut Tx, number: u64) -> Result<Vec<Event>> {
    let sql = "SELECT number, at, change FROM ledger WHERE number > ?1 ORDER BY number LIMIT ?2";
    tx.all(sql, &[&number, &MAX_BATCH])
}

/// The first page of a record's history.
pub(super) fn history(tx: &mut Tx, id: RecordId) -> Result<Vec<Event>> {
    let sql = "SELECT number, at, change FROM ledger WHERE record = ?1 ORDER BY number LIMIT ?2";
    tx.all(sql, &[&id.to_string(), &MAX_BATCH])
}

/// The events after `number` that contract v1's feed may carry: all but those of items.
pub(crate) fn feed_after(tx: &mut Tx, number: u64) -> Result<Vec<Event>> {
    tx.all(
        "SELECT number, at, change FROM ledger
         WHERE number > ?1 AND (record IS NULL OR record LIKE 'EP-%') ORDER BY number",
        &[&number],
    )
}

impl FromRow for Event {
    fn from_row(row: &mut Row) -> Result<Self> {
        Ok(Self { number: row.take()?, at: row.take()?, change: row.take::<Json<_>>()?.0 })
    }
}
