//! What the hub decides. Each function runs inside one transaction, and knows no driver and no HTTP.

mod alerts;
mod caps;
pub(crate) mod components;
pub(crate) mod endings;
pub(crate) mod failures;
pub(crate) mod figures;
pub(crate) mod finds;
pub(crate) mod housekeeping;
pub(crate) mod intake;
pub(crate) mod items;
mod known;
pub(crate) mod leases;
pub(crate) mod ledger;
mod mirrors;
pub(crate) mod overview;
pub(crate) mod proposals;
mod records;
mod repeats;
pub(crate) mod sessions;
pub(crate) mod sources;
pub(crate) mod status;
mod steps;
pub(crate) mod stops;
pub(crate) mod tasks;
pub(crate) mod tokens;
pub(crate) mod visitors;

use contract::{Digest, Refusal};
use jiff::Timestamp;

type Result<T> = std::result::Result<T, Refusal>;

/// Refuses unless `condition` holds.
fn require(condition: bool, refusal: Refusal) -> Result<()> {
    if condition { Ok(()) } else { Err(refusal) }
}

/// Refuses a batch that is longer than the limit.
fn check_batch<T>(batch: &[T]) -> Result<()> {
    require(batch.len() <= contract::x1::MAX_BATCH, Refusal::BatchTooLong)
}

/// A time some milliseconds on.
fn after(time: Timestamp, ms: u64) -> Result<Timestamp> {
    time.checked_add(std::time::Duration::from_millis(ms)).map_err(|_| Refusal::BadField)
}

fn random() -> Result<Digest> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|_| Refusal::Unexpected)?;
    Ok(Digest(bytes))
}
