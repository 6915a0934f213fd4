//! Bringing what an earlier release stored up to date.

use crate::catalogue::rekey;
use crate::catalogue::search::index;
use crate::checks::Result;
use crate::failures::{monitors, remask};
use crate::queue::retry::LONGEST_WAIT;
use crate::restore;
use crate::store::{Schema, Tx};
use crate::visitors::shield;

pub(crate) const SCHEMA: Schema = Schema {
    // In order. One that has been released is never changed: add another. It may be any function of a transaction.
    migrations: &[
        |tx| tx.script(include_str!("0001_first.sql")),
        |tx| tx.script(include_str!("0002_changing_rules.sql")),
        |tx| tx.script(include_str!("0003_waiting.sql")).and_then(|()| end_endless_waits(tx)),
        |tx| tx.script(include_str!("0004_edits.sql")),
        |tx| tx.script(include_str!("0005_entries.sql")).and_then(|()| index::create(tx)),
        |tx| tx.script(include_str!("0006_failures.sql")),
        |tx| tx.script(include_str!("0007_visits.sql")),
        |tx| tx.script(include_str!("0008_less_work.sql")),
    ],
    at_every_start: &[
        shield::ensure_secret,
        index::ensure_current,
        restore::notice,
        // Stored keys and patterns carry the version of the rules that made them, so new rules need no migration.
        |tx| rekey::stored_links(tx, address::RULES_VERSION),
        remask::stored_patterns,
        monitors::forgive_downtime,
    ],
    before_commit: index::take_in_new_items,
};

/// The first release obeyed any wait, however long. Only a source's period and a record's stage may be that long.
fn end_endless_waits(tx: &mut Tx) -> Result<()> {
    let now = tx.now;
    tx.run(
        "UPDATE steps SET due_at = ?1
         WHERE kind <> 'move' AND due_at > ?2
           AND due_at - COALESCE((SELECT every_ms FROM sources WHERE name = subject), 0) > ?1",
        &[&now, &(now + LONGEST_WAIT)],
    )
    .map(drop)
}

#[cfg(test)]
mod tests;
