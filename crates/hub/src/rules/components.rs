//! What the hub knows of the programs round it, and what follows when one of them changes.

use std::collections::BTreeSet;

use contract::caller::{BELLBUOY, TRAWL};
use contract::v1::{Health, HealthBatch, HealthReport, HealthTaken};
use contract::x1::{Announce, Announced, Change, Component, Profile};
use contract::{Code, Digest, Name, Refusal};
use jiff::{SignedDuration, Timestamp};

use super::{
    Result, alerts, check_batch, leases, ledger, mirrors, proposals, require, sources, stops,
};
use crate::store::{Json, Tx};

const MAX_HEALTH_REPORTS: usize = 64;

/// How often a worker's presence is written down, and how long after that it counts as silent.
const NOTE_EVERY: SignedDuration = SignedDuration::from_mins(2);
const SILENT_AFTER: SignedDuration = SignedDuration::from_mins(5);

/// Notes that a worker is there, which is also what makes its steps a backlog.
pub(super) fn note_seen(tx: &mut Tx, worker: &Name) -> Result<()> {
    let now = tx.now;
    let sql = "SELECT seen_at FROM components WHERE name = ?1 AND seen_at > ?2";
    if tx.maybe::<Timestamp>(sql, &[worker, &(now - NOTE_EVERY)])?.is_none() {
        let sql = "INSERT INTO components (name, seen_at) VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET seen_at = ?2";
        tx.run(sql, &[worker, &now])?;
    }
    Ok(())
}

pub(super) fn list(tx: &mut Tx) -> Result<Vec<Component>> {
    let rows =
        tx.all("SELECT name, profile, seen_at, health, code FROM components ORDER BY name", &[])?;
    let describe = |(name, profile, seen_at, reported, code): (
        Name,
        Option<Json<Profile>>,
        _,
        Option<Health>,
        _,
    )| {
        let (health, code) = match reported {
            None if seen_at > Some(tx.now - SILENT_AFTER) => health_by_steps(tx, &name)?,
            _ => (reported, code),
        };
        let subtools = profile.map(|json| json.0.subtools).unwrap_or_default();
        Ok(Component { name, subtools, seen_at, health, checked: reported.is_some(), code })
    };
    rows.into_iter().map(describe).collect()
}

fn health_by_steps(tx: &mut Tx, worker: &Name) -> Result<(Option<Health>, Option<Code>)> {
    let codes: Vec<Code> = tx
        .all("SELECT DISTINCT code FROM steps WHERE code IS NOT NULL AND worker = ?1", &[worker])?;
    let busy = tx.maybe::<i64>(
        "SELECT id FROM steps WHERE worker = ?1 AND lease IS NOT NULL LIMIT 1",
        &[worker],
    )?;
    let code = codes.into_iter().max();
    let health = match code {
        Some(Code::NeedsSubtool) => Health::Paused,
        Some(_) => Health::Degraded,
        None if busy.is_some() => Health::Healthy,
        None => Health::Idle,
    };
    Ok((Some(health), code))
}

/// Serves `/x1/announce`.
pub(crate) fn announce(
    tx: &mut Tx,
    worker: &Name,
    Announce { instance, profile }: &Announce,
) -> Result<Announced> {
    check_batch(&profile.alerts)?;
    check_batch(&profile.mirrors)?;
    note_seen(tx, worker)?;
    let (earlier, now) = (self::profile(tx, worker.as_str())?, tx.now);
    let sql = "UPDATE components SET seen_at = ?2, profile = ?3 WHERE name = ?1";
    tx.run(sql, &[worker, &now, &Json(&profile)])?;
    leases::expire(tx, worker, instance)?;
    let changed = earlier.is_none_or(|earlier| earlier.rules != profile.rules);
    let replayed = if changed { stops::replay(tx, worker, worker)? } else { 0 };
    match worker.as_str() {
        TRAWL => sources::schedule(tx, &profile.sources, profile.run_now)?,
        BELLBUOY => {
            alerts::retarget(tx, &profile.alerts)?;
            mirrors::schedule(tx, &profile.mirrors)?;
        }
        _ => {}
    }
    Ok(Announced { replayed })
}

/// Serves `/v1/health`.
pub(crate) fn health(tx: &mut Tx, by: &Name, batch: &HealthBatch) -> Result<HealthTaken> {
    let received = batch.reports.len();
    require(received <= MAX_HEALTH_REPORTS, Refusal::BadField)?;
    let distinct: BTreeSet<_> = batch.reports.iter().map(|report| &report.component).collect();
    require(distinct.len() == received, Refusal::DuplicateComponent)?;

    let mut taken = HealthTaken { received, ..HealthTaken::default() };
    for report in &batch.reports {
        if note_health(tx, report)? {
            taken.replayed += stops::replay(tx, &report.component, by)?;
            taken.live += proposals::ship(tx, &report.component, by)?;
        }
    }
    Ok(taken)
}

/// Stores a report, and says whether the component runs another image than before.
fn note_health(tx: &mut Tx, report: &HealthReport) -> Result<bool> {
    let HealthReport { component, code, .. } = report;
    let state: Health = report.state.parse().map_err(|_| Refusal::UnknownHealth)?;
    let read_image = |digest: &str| digest.strip_prefix("sha256:")?.parse::<Digest>().ok();
    let image = report
        .digest
        .as_deref()
        .map(|digest| read_image(digest).ok_or(Refusal::BadField))
        .transpose()?;

    let (earlier_state, earlier_code, earlier_image): (
        Option<Health>,
        Option<Code>,
        Option<Digest>,
    ) = tx
        .maybe("SELECT health, code, image FROM components WHERE name = ?1", &[component])?
        .unwrap_or_default();
    tx.run(
        "INSERT INTO components (name, health, code, image) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT (name) DO UPDATE SET health = ?2, code = ?3, image = ?4",
        &[component, &state, code, &image.or(earlier_image)],
    )?;
    if (earlier_state, earlier_code) != (Some(state), *code) {
        ledger::write(tx, &Change::Health { component: component.clone(), state, code: *code })?;
    }
    Ok(image.zip(earlier_image).is_some_and(|(now, before)| now != before))
}

/// What a worker last announced, if it ever has.
pub(super) fn profile(tx: &mut Tx, worker: &str) -> Result<Option<Profile>> {
    let sql = "SELECT profile FROM components WHERE name = ?1 AND profile IS NOT NULL";
    Ok(tx.maybe::<Json<_>>(sql, &[&worker])?.map(|json| json.0))
}

/// Every component's health, as it was last reported.
pub(crate) fn current_health(tx: &mut Tx) -> Result<Vec<Change>> {
    let rows = tx.all(
        "SELECT name, health, code FROM components WHERE health IS NOT NULL ORDER BY name",
        &[],
    )?;
    Ok(rows
        .into_iter()
        .map(|(component, state, code)| Change::Health { component, state, code })
        .collect())
}
