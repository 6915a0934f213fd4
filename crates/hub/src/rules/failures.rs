//! Counting failures by fingerprint, and keeping one delivery step for each that the forge lags behind.

use std::collections::HashMap;

use contract::caller::BELLBUOY;
use contract::x1::{
    AlertReason, Change, Counted, Delivery, ListTasks, MAX_BATCH, Report, Reports, Severity, Task,
};
use contract::{Digest, Lane, Name, Refusal};
use jiff::{SignedDuration, Timestamp};

use super::steps::{Kind, Step};
use super::{Result, alerts, check_batch, ledger, require};
use crate::store::{FromRow, Json, Row, Tx};

/// The least time between two writes of one task, so that a storm is a few of them.
pub(super) const LINGER: SignedDuration = SignedDuration::from_secs(1);

const SELECT_TASKS: &str =
    "SELECT repo, fingerprint, worker, code, pattern, occurrences, open, severity,
                                   first_seen, last_seen, affected, delivery FROM failures";

/// Serves `/x1/reports`.
pub(crate) fn report(tx: &mut Tx, _: &Name, Reports { reports }: Reports) -> Result<Counted> {
    check_batch(&reports)?;
    let mut fresh = Vec::with_capacity(reports.len());
    for report in reports {
        if report.id.as_deref().map_or(Ok(true), |id| is_new(tx, id))? {
            fresh.push(report);
        }
    }
    count(tx, &fresh)?;
    Ok(Counted { counted: fresh.len() })
}

fn is_new(tx: &mut Tx, id: &str) -> Result<bool> {
    require(id.len() <= Report::MAX_ID_BYTES, Refusal::BadField)?;
    let now = tx.now;
    // An empty id is no id. The hash is kept because an id, too, may be private.
    let sql = "INSERT INTO report_ids VALUES (?1, ?2) ON CONFLICT DO NOTHING";
    Ok(id.is_empty() || tx.run(sql, &[&Digest::of(id), &now])? == 1)
}

/// Masks and counts each report, touching each fingerprint's row once.
pub(super) fn count(tx: &mut Tx, reports: &[Report]) -> Result<()> {
    let mut tasks: Vec<Task> = Vec::new();
    let mut places = HashMap::new();
    for report in reports {
        let occurrence = occurrence(tx, report);
        if let Some(&place) = places.get(&occurrence.fingerprint) {
            merge(&mut tasks[place], occurrence);
        } else {
            places.insert(occurrence.fingerprint, tasks.len());
            tasks.push(occurrence);
        }
    }
    tasks.into_iter().try_for_each(|task| add(tx, task))
}

/// A report, as a task that has happened once.
fn occurrence(tx: &Tx, report: &Report) -> Task {
    let Report { worker, code, .. } = report;
    let pattern = tx.settings.masker.pattern(&report.message).into_string();
    let at = report.at.map_or(tx.now, |at| at.min(tx.now));
    Task {
        repo: tx.settings.ownership.repository_of(worker).clone(),
        fingerprint: Digest(fingerprint::digest(worker.as_str(), code.as_str(), &pattern)),
        worker: worker.clone(),
        code: *code,
        pattern,
        occurrences: 1,
        open: true,
        kind: report.kind.unwrap_or(Severity::Error),
        first_seen: at,
        last_seen: at,
        affected: report.affects.iter().cloned().collect(),
        delivery: None,
    }
}

fn merge(task: &mut Task, more: Task) {
    task.occurrences += more.occurrences;
    task.kind = task.kind.max(more.kind);
    task.first_seen = task.first_seen.min(more.first_seen);
    task.last_seen = task.last_seen.max(more.last_seen);
    for name in more.affected {
        if task.affected.len() < Task::MAX_AFFECTED && !task.affected.contains(&name) {
            task.affected.push(name);
        }
    }
}

fn add(tx: &mut Tx, more: Task) -> Result<()> {
    let task = if let Some(mut task) = find(tx, more.fingerprint)? {
        merge(&mut task, more);
        task
    } else {
        alerts::raise(tx, AlertReason::New, &more)?;
        more
    };
    let Task {
        fingerprint,
        repo,
        worker,
        code,
        pattern,
        kind,
        occurrences,
        first_seen,
        last_seen,
        ..
    } = &task;
    tx.run(
        "INSERT INTO failures (fingerprint, repo, worker, code, pattern, masking, severity, occurrences,
                               first_seen, last_seen, affected, open)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, 1)
         ON CONFLICT (fingerprint) DO UPDATE
         SET severity = ?7, occurrences = ?8, first_seen = ?9, last_seen = ?10, affected = ?11",
        &[
            fingerprint, repo, worker, code, pattern, &fingerprint::VERSION, kind, occurrences, first_seen,
            last_seen, &Json(&task.affected),
        ],
    )?;
    queue_delivery(tx, &task)
}

/// The lane of a failure's task and alerts.
pub(super) fn lane(severity: Severity) -> Lane {
    if severity == Severity::Error { Lane::Normal } else { Lane::Urgent }
}

fn queue_delivery(tx: &mut Tx, task: &Task) -> Result<()> {
    let lane = lane(task.kind);
    match Step::find(tx, Kind::Task, task.fingerprint)? {
        Some(step) if step.lane > lane => Step { lane, ..step }.save(tx),
        Some(_) => Ok(()),
        None => {
            let sql = "SELECT delivered_at FROM failures WHERE fingerprint = ?1";
            let delivered_at: Option<Timestamp> = tx.one(sql, &[&task.fingerprint])?;
            let step = Step::new(tx, Kind::Task, task.fingerprint, BELLBUOY, lane);
            Step { due_at: step.due_at.max(delivered_at.map(|at| at + LINGER)), ..step }.add(tx)
        }
    }
}

/// Ends a delivery step. If more was counted meanwhile, another follows.
pub(super) fn delivered(tx: &mut Tx, step: &Step, delivery: &Delivery) -> Result<()> {
    let (fingerprint, now): (Digest, _) = (step.subject()?, tx.now);
    step.remove(tx)?;
    tx.run(
        "UPDATE failures SET delivery = ?2, delivered_at = ?3 WHERE fingerprint = ?1",
        &[&fingerprint, &Json(delivery), &now],
    )?;
    ledger::write(tx, &Change::Task { fingerprint, occurrences: delivery.occurrences })?;
    let task = task(tx, fingerprint)?;
    if task.occurrences > delivery.occurrences {
        queue_delivery(tx, &task)?;
    }
    Ok(())
}

fn find(tx: &mut Tx, fingerprint: Digest) -> Result<Option<Task>> {
    tx.maybe(&format!("{SELECT_TASKS} WHERE fingerprint = ?1"), &[&fingerprint])
}

pub(super) fn task(tx: &mut Tx, fingerprint: Digest) -> Result<Task> {
    find(tx, fingerprint)?.ok_or(Refusal::BadRecord)
}

/// Serves the owner's list of tasks.
pub(crate) fn list(tx: &mut Tx, _: &Name, ListTasks { after }: ListTasks) -> Result<Vec<Task>> {
    let page = "WHERE number > COALESCE((SELECT number FROM failures WHERE fingerprint = ?1), 0)";
    tx.all(&format!("{SELECT_TASKS} {page} ORDER BY number LIMIT ?2"), &[&after, &MAX_BATCH])
}

impl FromRow for Task {
    fn from_row(row: &mut Row) -> Result<Self> {
        Ok(Self {
            repo: row.take()?,
            fingerprint: row.take()?,
            worker: row.take()?,
            code: row.take()?,
            pattern: row.take()?,
            occurrences: row.take()?,
            open: row.take()?,
            kind: row.take()?,
            first_seen: row.take()?,
            last_seen: row.take()?,
            affected: row.take::<Json<_>>()?.0,
            delivery: row.take::<Option<Json<_>>>()?.map(|json| json.0),
        })
    }
}
