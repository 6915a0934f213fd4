//! Counting failures by fingerprint.

use std::collections::{BTreeMap, HashMap};

use contract::x1::{AlertReason, Counted, Occurrence, Report, Reports, Task};
use contract::{Digest, Name, Refusal};
use jiff::Timestamp;

use super::sighting::Sighting;
use super::{alerts, delivery, occurrences, rates, remask, tasks};
use crate::checks::{Result, check_batch, require};
use crate::store::Tx;
use crate::totals;

/// Counts a batch of reports, whole or not at all. One whose id has been seen is passed over.
pub(crate) fn report(tx: &mut Tx, _: &Name, Reports { reports }: &Reports) -> Result<Counted> {
    check_batch(reports)?;
    count_fresh(tx, reports).map(|counted| Counted { counted })
}

/// Counts the reports that are not repeats, and says how many those were.
pub(crate) fn count_fresh(tx: &mut Tx, reports: &[Report]) -> Result<usize> {
    let mut fresh = Vec::with_capacity(reports.len());
    for report in reports {
        if report.id.as_deref().map_or(Ok(true), |id| is_new(tx, id))? {
            fresh.push(report);
        }
    }
    count(tx, &fresh)?;
    Ok(fresh.len())
}

/// Whether a report with this id is the first, which from now on it is not.
pub(super) fn is_new(tx: &mut Tx, id: &str) -> Result<bool> {
    require(id.len() <= Report::MAX_ID_BYTES, Refusal::BadField)?;
    let now = tx.now;
    // An empty id is no id. The hash is kept because an id, too, may be private.
    let sql = "INSERT INTO report_ids VALUES (?1, ?2) ON CONFLICT DO NOTHING";
    Ok(id.is_empty() || tx.run(sql, &[&Digest::of(id), &now])? == 1)
}

/// Masks and counts each report.
pub(crate) fn count(tx: &mut Tx, reports: &[&Report]) -> Result<()> {
    let sightings = reports.iter().map(|report| Sighting::of(tx, report)).collect();
    count_sightings(tx, sightings)
}

/// The sightings of one fingerprint in a batch.
struct Tally {
    /// The first, with the others added to its task.
    first: Sighting,
    hours: BTreeMap<Timestamp, u64>,
    kept: Vec<Occurrence>,
}

/// Counts each sighting, touching each fingerprint's rows once.
pub(super) fn count_sightings(tx: &mut Tx, sightings: Vec<Sighting>) -> Result<()> {
    totals::note_failures(tx, &sightings.iter().map(|it| it.task.code).collect::<Vec<_>>())?;
    let mut tallies: Vec<Tally> = Vec::new();
    let mut places = HashMap::new();
    for mut sighting in sightings {
        let (at, detail) = (sighting.task.last_seen, sighting.detail.take());
        let place = *places.entry(sighting.task.fingerprint).or_insert(tallies.len());
        if let Some(tally) = tallies.get_mut(place) {
            tally.first.task.add(sighting.task);
        } else {
            tallies.push(Tally { first: sighting, hours: BTreeMap::new(), kept: Vec::new() });
        }
        *tallies[place].hours.entry(rates::hour_of(at)).or_default() += 1;
        tallies[place].kept.extend(detail.map(|detail| Occurrence { at, detail }));
    }
    tallies.into_iter().try_for_each(|tally| add(tx, tally))
}

/// The task in which a sighting counts, if there is one yet.
pub(super) fn task_of(tx: &mut Tx, sighting: &Sighting) -> Result<Option<Task>> {
    let mut found = remask::find(tx, sighting.task.fingerprint)?;
    for &other in &sighting.alike {
        if found.is_none() {
            found = tasks::find(tx, other)?;
        }
    }
    Ok(found)
}

fn add(tx: &mut Tx, Tally { first, hours, kept }: Tally) -> Result<()> {
    let (task, mut reason) = if let Some(mut task) = task_of(tx, &first)? {
        // A clock that was ahead may have left these in the future.
        (task.first_seen, task.last_seen) =
            (task.first_seen.min(tx.now), task.last_seen.min(tx.now));
        task.closed_at = task.closed_at.map(|at| at.min(tx.now));
        let reason = task.add(first.task);
        (task, reason)
    } else {
        // A stack that comes cut short later is still this failure.
        first
            .alike
            .iter()
            .try_for_each(|&other| remask::alias(tx, other, first.task.fingerprint))?;
        (first.task, Some(AlertReason::New))
    };
    tasks::save(tx, &task)?;
    occurrences::keep(tx, &task, &kept)?;
    for (hour, count) in hours {
        reason = reason.or(rates::add(tx, &task, hour, count)?.then_some(AlertReason::Spike));
    }
    let Some(reason) = reason else { return delivery::queue_count(tx, &task) };
    delivery::queue(tx, &task)?;
    alerts::about_task(tx, reason, &task)
}
