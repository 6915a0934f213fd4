//! The running totals and levels that `/metrics` shows.

use contract::Code;
use contract::v1::Depths;
use contract::x1::Novelty;

use super::Result;
use super::status::{self, Counting};
use crate::store::Tx;

pub(super) const TASK: &str = "task";
pub(super) const ALERT: &str = "alert";

/// Values by label.
type Series = Vec<(&'static str, u64)>;

pub(crate) struct Figures {
    pub(crate) depths: Depths,
    pub(crate) oldest_step_seconds: u64,
    pub(crate) open_tasks: u64,
    pub(crate) stopped: Series,
    pub(crate) finds: Series,
    pub(crate) deliveries: Series,
    pub(crate) errors: Series,
}

/// Adds to the total of a verdict, a kind of delivery or a code.
pub(super) fn add(tx: &mut Tx, label: &str, amount: u64) -> Result<()> {
    if amount > 0 {
        let sql = "INSERT INTO totals VALUES (?1, ?2) ON CONFLICT (label) DO UPDATE SET total = totals.total + ?2";
        tx.run(sql, &[&label, &amount])?;
    }
    Ok(())
}

pub(crate) fn get(tx: &mut Tx) -> Result<Figures> {
    let backlog = status::backlog(tx, Counting::ConnectedWorkers)?;
    let totals = tx.all("SELECT label, total FROM totals", &[])?;
    let stopped =
        tx.all("SELECT code, COUNT(*) FROM steps WHERE code IS NOT NULL GROUP BY code", &[])?;
    let codes = || Code::ALL.iter().map(|code| code.as_str());
    Ok(Figures {
        depths: backlog.depths,
        oldest_step_seconds: backlog
            .oldest_due
            .map_or(0, |due| tx.now.duration_since(due).as_secs().unsigned_abs()),
        open_tasks: tx.one("SELECT COUNT(*) FROM failures WHERE open = 1", &[])?,
        stopped: pick(&stopped, codes()),
        finds: pick(&totals, Novelty::ALL.iter().map(|novelty| novelty.as_str())),
        deliveries: pick(&totals, [TASK, ALERT]),
        errors: pick(&totals, codes()),
    })
}

/// Every label gets a value, so that a series exists before its first event.
fn pick(rows: &[(String, u64)], labels: impl IntoIterator<Item = &'static str>) -> Series {
    let value = |label| rows.iter().find(|(name, _)| name == label).map_or(0, |(_, value)| *value);
    labels.into_iter().map(|label| (label, value(label))).collect()
}
