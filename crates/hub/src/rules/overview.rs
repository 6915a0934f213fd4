//! The machinery's public face, and the hourly counts behind its chart.

use std::collections::BTreeMap;

use contract::x1::{Alarm, GetOverview, Hour, Novelty, Overview, Report, Tally};
use contract::{Code, Name};
use jiff::SignedDuration;

use super::status::{self, Counting};
use super::{Result, components, figures, ledger};
use crate::store::{FromRow, Tx};

const HOUR_MS: i64 = 3_600_000;
const HOURS_SHOWN: i64 = 7 * 24;
const ALARMS_SHOWN: u32 = 20;

/// Counts finds, for the chart and the metrics.
pub(super) fn note_finds(
    tx: &mut Tx,
    verdicts: impl IntoIterator<Item = Novelty>,
) -> Result<Tally> {
    let mut tally = Tally::default();
    verdicts.into_iter().for_each(|verdict| tally.add(verdict));
    figures::add(tx, Novelty::New.as_str(), tally.new)?;
    figures::add(tx, Novelty::Known.as_str(), tally.known)?;
    figures::add(tx, Novelty::Mirror.as_str(), tally.mirror)?;
    note_activity(tx, tally.new, 0).map(|()| tally)
}

/// Counts failures, for the chart and the metrics.
pub(super) fn note_failures(tx: &mut Tx, reports: &[&Report]) -> Result<()> {
    for code in Code::ALL {
        figures::add(
            tx,
            code.as_str(),
            reports.iter().filter(|report| report.code == *code).count() as u64,
        )?;
    }
    note_activity(tx, 0, reports.len() as u64)
}

fn note_activity(tx: &mut Tx, finds: u64, failures: u64) -> Result<()> {
    if finds + failures == 0 {
        return Ok(());
    }
    let hour = tx.now.as_millisecond() / HOUR_MS * HOUR_MS;
    tx.run(
        "INSERT INTO activity VALUES (?1, ?2, ?3)
         ON CONFLICT (at) DO UPDATE SET finds = activity.finds + ?2, failures = activity.failures + ?3",
        &[&hour, &finds, &failures],
    )
    .map(drop)
}

pub(crate) fn get(tx: &mut Tx, _: &Name, _: &GetOverview) -> Result<Overview> {
    let since = tx.now - SignedDuration::from_hours(HOURS_SHOWN);
    let hours =
        tx.all("SELECT at, finds, failures FROM activity WHERE at > ?1 ORDER BY at", &[&since])?;
    let alarms = tx.all(
        "SELECT fingerprint, code, severity, occurrences FROM failures
         WHERE open = 1 AND muted = 0 AND severity <> 'error' ORDER BY last_seen DESC LIMIT ?1",
        &[&ALARMS_SHOWN],
    )?;
    let backlog = status::backlog(tx, Counting::ConnectedWorkers)?;
    Ok(Overview {
        last_event: ledger::last(tx)?,
        depths: backlog.depths,
        oldest_due: backlog.oldest_due,
        held: tx.one(
            "SELECT COUNT(*) FROM steps WHERE code = ?1 AND due_at IS NULL",
            &[&Code::Parse],
        )?,
        states: counts(tx, "SELECT state, COUNT(*) FROM items GROUP BY state")?,
        marks: counts(tx, "SELECT mark, COUNT(*) FROM items GROUP BY mark")?,
        proposals: counts(tx, "SELECT state, COUNT(*) FROM proposals GROUP BY state")?,
        open_tasks: tx.one("SELECT COUNT(*) FROM failures WHERE open = 1", &[])?,
        alarms: alarms
            .into_iter()
            .map(|(fingerprint, code, kind, occurrences)| Alarm {
                fingerprint,
                code,
                kind,
                occurrences,
            })
            .collect(),
        components: components::list(tx)?,
        activity: hours
            .into_iter()
            .map(|(start, finds, failures)| Hour { start, finds, failures })
            .collect(),
    })
}

fn counts<K: FromRow + Ord>(tx: &mut Tx, sql: &str) -> Result<BTreeMap<K, u64>> {
    Ok(tx.all(sql, &[])?.into_iter().collect())
}
