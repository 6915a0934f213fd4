//! How things stand.

use contract::v1::Depths;
use contract::x1::{Component, GetStatus, MAX_BATCH, Profile, Status, Stopped};
use contract::{Code, Lane, Name};

use super::steps::Step;
use super::{Result, ledger};
use crate::store::{Json, Tx};

/// Whose steps count towards the depths.
#[derive(Clone, Copy)]
pub(crate) enum Counting {
    /// Everyone's, as in contract v1.
    Everyone,
    /// A step for a stage that this installation does not run is no backlog.
    ConnectedWorkers,
}

pub(crate) fn depths(tx: &mut Tx, counting: Counting) -> Result<Depths> {
    let whose = match counting {
        Counting::Everyone => "",
        Counting::ConnectedWorkers => {
            "AND worker IN (SELECT name FROM components WHERE connected_at IS NOT NULL)"
        }
    };
    let now = tx.now;
    let sql = format!("SELECT lane, COUNT(*) FROM steps WHERE due_at <= ?1 {whose} GROUP BY lane");
    let lanes: Vec<(Lane, u64)> = tx.all(&sql, &[&now])?;
    let depth =
        |wanted| lanes.iter().find(|(lane, _)| *lane == wanted).map_or(0, |(_, depth)| *depth);
    Ok(Depths {
        urgent: depth(Lane::Urgent),
        normal: depth(Lane::Normal),
        backfill: depth(Lane::Backfill),
        needs_subtool: tx
            .one("SELECT COUNT(*) FROM steps WHERE code = ?1", &[&Code::NeedsSubtool])?,
    })
}

/// Serves the owner's status.
pub(crate) fn get(tx: &mut Tx, _: &Name, _: GetStatus) -> Result<Status> {
    let stopped = Step::select(tx, "code IS NOT NULL ORDER BY id LIMIT ?1", &[&MAX_BATCH])?;
    let sql = "SELECT name, profile, connected_at FROM components WHERE connected_at IS NOT NULL ORDER BY name";
    let workers = tx.all(sql, &[])?.into_iter();
    Ok(Status {
        items: tx.one("SELECT last FROM counters WHERE name = 'items'", &[])?,
        open_tasks: tx.one("SELECT COUNT(*) FROM failures WHERE open = 1", &[])?,
        depths: depths(tx, Counting::ConnectedWorkers)?,
        stopped_count: tx.one("SELECT COUNT(*) FROM steps WHERE code IS NOT NULL", &[])?,
        stopped: stopped.into_iter().filter_map(describe).collect(),
        workers: workers
            .map(|(name, profile, since): (_, Option<Json<Profile>>, _)| Component {
                name,
                subtools: profile.map(|json| json.0.subtools).unwrap_or_default(),
                since,
            })
            .collect(),
        last_event: ledger::last(tx)?,
    })
}

fn describe(step: Step) -> Option<Stopped> {
    let setback = step.setback?;
    Some(Stopped {
        id: step.subject,
        worker: step.worker,
        queue: step.queue,
        code: setback.code,
        message: setback.message,
        since: setback.at,
        retry_at: step.due_at,
    })
}
