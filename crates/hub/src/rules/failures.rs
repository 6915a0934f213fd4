//! Counting failures by fingerprint.

use std::collections::HashMap;

use contract::x1::{
    AlertReason, Counted, ListTasks, MAX_BATCH, RecentTasks, Report, Reports, Severity, Task,
};
use contract::{Digest, Lane, Name, Refusal};

use super::{Result, alerts, check_batch, overview, require, tasks};
use crate::store::{FromRow, Json, Row, Tx};

const SELECT_TASKS: &str = "
    SELECT repo, fingerprint, worker, code, pattern, occurrences, open, closed_at, muted, severity,
           first_seen, last_seen, affected, delivery
    FROM failures";

/// Serves `/x1/reports`.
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

fn is_new(tx: &mut Tx, id: &str) -> Result<bool> {
    require(id.len() <= Report::MAX_ID_BYTES, Refusal::BadField)?;
    let now = tx.now;
    // An empty id is no id. The hash is kept because an id, too, may be private.
    let sql = "INSERT INTO report_ids VALUES (?1, ?2) ON CONFLICT DO NOTHING";
    Ok(id.is_empty() || tx.run(sql, &[&Digest::of(id), &now])? == 1)
}

/// Masks and counts each report, touching each fingerprint's row once.
pub(super) fn count(tx: &mut Tx, reports: &[&Report]) -> Result<()> {
    let mut tasks: Vec<Task> = Vec::new();
    let mut places = HashMap::new();
    let patterns = tx.settings.masker.patterns(reports.iter().map(|report| &*report.message));
    for (report, pattern) in reports.iter().zip(patterns) {
        let occurrence = occurrence(tx, report, pattern.into_string());
        if let Some(&place) = places.get(&occurrence.fingerprint) {
            Task::add(&mut tasks[place], occurrence);
        } else {
            places.insert(occurrence.fingerprint, tasks.len());
            tasks.push(occurrence);
        }
    }
    overview::note_failures(tx, reports)?;
    tasks.into_iter().try_for_each(|task| add(tx, task))
}

/// A report, as a task that has happened once.
fn occurrence(tx: &Tx, report: &Report, pattern: String) -> Task {
    let Report { worker, code, .. } = report;
    let fingerprint = Digest(fingerprint::digest(worker.as_str(), code.as_str(), &pattern));
    let at = report.at.map_or(tx.now, |at| at.min(tx.now));
    Task::once(report, pattern, fingerprint, &tx.settings.ownership, at)
}

fn add(tx: &mut Tx, more: Task) -> Result<()> {
    let (task, reason) = if let Some(mut task) = find(tx, more.fingerprint)? {
        let reason = task.add(more);
        (task, reason)
    } else {
        (more, Some(AlertReason::New))
    };
    save(tx, &task)?;
    tasks::queue_delivery(tx, &task)?;
    reason.map_or(Ok(()), |reason| alerts::about_task(tx, reason, &task))
}

/// Writes all of a task but its delivery.
pub(super) fn save(tx: &mut Tx, task: &Task) -> Result<()> {
    tx.run(
        "INSERT INTO failures (fingerprint, repo, worker, code, pattern, masking, severity, occurrences,
                               first_seen, last_seen, affected, open, closed_at, muted)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)
         ON CONFLICT (fingerprint) DO UPDATE
         SET severity = ?7, occurrences = ?8, first_seen = ?9, last_seen = ?10, affected = ?11, open = ?12,
             closed_at = ?13, muted = ?14",
        &[&task.fingerprint, &task.repo, &task.worker, &task.code, &task.pattern, &fingerprint::VERSION, &task.kind,
          &task.occurrences, &task.first_seen, &task.last_seen, &Json(&task.affected), &task.open, &task.closed_at, &task.muted],
    )
    .map(drop)
}

/// The lane of a failure's task and alerts.
pub(super) fn lane(severity: Severity) -> Lane {
    if severity == Severity::Error { Lane::Normal } else { Lane::Urgent }
}

pub(super) fn find(tx: &mut Tx, fingerprint: Digest) -> Result<Option<Task>> {
    tx.maybe(&format!("{SELECT_TASKS} WHERE fingerprint = ?1"), &[&fingerprint])
}

pub(super) fn task(tx: &mut Tx, fingerprint: Digest) -> Result<Task> {
    find(tx, fingerprint)?.ok_or(Refusal::BadRecord)
}

/// Serves the owner's list of tasks.
pub(crate) fn list(tx: &mut Tx, _: &Name, &ListTasks { after }: &ListTasks) -> Result<Vec<Task>> {
    let page = "WHERE number > COALESCE((SELECT number FROM failures WHERE fingerprint = ?1), 0)";
    tx.all(&format!("{SELECT_TASKS} {page} ORDER BY number LIMIT ?2"), &[&after, &MAX_BATCH])
}

/// Serves the list of tasks, the latest to have failed first.
pub(crate) fn recent(
    tx: &mut Tx,
    _: &Name,
    &RecentTasks { open, skip, limit }: &RecentTasks,
) -> Result<Vec<Task>> {
    let clause = "WHERE open = ?1 ORDER BY last_seen DESC, number DESC LIMIT ?2 OFFSET ?3";
    tx.all(&format!("{SELECT_TASKS} {clause}"), &[&open, &limit.min(MAX_BATCH), &skip])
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
            closed_at: row.take()?,
            muted: row.take()?,
            kind: row.take()?,
            first_seen: row.take()?,
            last_seen: row.take()?,
            affected: row.take::<Json<_>>()?.0,
            delivery: row.take::<Option<Json<_>>>()?.map(|json| json.0),
        })
    }
}
