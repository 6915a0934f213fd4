//! Trawl's sources: each has one step at all times, so it runs once a period however many Trawls there are.

use contract::caller::TRAWL;
use contract::x1::{
    Change, Checkpoint, Failure, ListSources, Report, RunSources, Source, SourceRun,
    SourceSchedule, Tally, Work,
};
use contract::{Code, Digest, Lane, Name, Origin, Refusal};
use jiff::Timestamp;

use super::steps::{Kind, Step};
use super::{Result, after, check_batch, failures, leases, ledger, require};
use crate::store::{FromRow, Json, Row, Tx};

/// Makes the sources those that Trawl has just announced.
pub(super) fn schedule(tx: &mut Tx, sources: &[SourceSchedule], run_now: bool) -> Result<()> {
    check_batch(sources)?;
    for name in tx.all::<Name>("SELECT name FROM sources", &[])? {
        if !sources.iter().any(|source| source.name == name) {
            tx.run("DELETE FROM sources WHERE name = ?1", &[&name])?;
            Step::new(tx, Kind::Source, name, TRAWL, Lane::Normal).remove(tx)?;
        }
    }
    for (position, source) in sources.iter().enumerate() {
        let SourceSchedule { name, origin, every_ms, settings } = source;
        let sql = "SELECT settings, every_ms, last_run FROM sources WHERE name = ?1";
        let before = tx.maybe::<(Digest, u64, Option<Timestamp>)>(sql, &[name])?;
        let unchanged = before.filter(|(earlier, ..)| earlier == settings);
        if unchanged.is_none() {
            tx.run("DELETE FROM sources WHERE name = ?1", &[name])?;
        }
        tx.run(
            "INSERT INTO sources (name, position, origin, every_ms, settings) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT (name) DO UPDATE SET position = ?2, every_ms = ?4",
            &[name, &position, origin, every_ms, settings],
        )?;

        let due_now = Step::new(tx, Kind::Source, name, TRAWL, origin.lane());
        match unchanged {
            _ if run_now => Step { lane: Lane::Urgent, ..due_now }.replace(tx)?,
            None => due_now.replace(tx)?,
            Some((_, earlier_ms, Some(last_run))) if earlier_ms != *every_ms => {
                Step { due_at: Some(after(last_run, *every_ms)?), ..due_now }.replace(tx)?;
            }
            Some(_) => {}
        }
    }
    Ok(())
}

/// Begins a run.
pub(super) fn start(tx: &mut Tx, name: Name) -> Result<Work> {
    let cursor: Option<Json<_>> = tx.one(
        "UPDATE sources SET new_finds = 0, known_finds = 0, mirror_finds = 0, refused = '{}', notes = '{}'
         WHERE name = ?1 RETURNING cursor",
        &[&name],
    )?;
    Ok(Work::Source { name, cursor: cursor.map(|json| json.0) })
}

pub(super) fn add_to_tally(tx: &mut Tx, name: &Name, origin: Origin, tally: Tally) -> Result<()> {
    tx.run(
        "UPDATE sources SET new_finds = new_finds + ?3, known_finds = known_finds + ?4,
                            mirror_finds = mirror_finds + ?5, yielding = 1
         WHERE name = ?1 AND origin = ?2",
        &[name, &origin, &tally.new, &tally.known, &tally.mirror],
    )
    .map(drop)
}

/// Serves `/x1/checkpoint`.
pub(crate) fn checkpoint(
    tx: &mut Tx,
    worker: &Name,
    Checkpoint { lease, cursor }: &Checkpoint,
) -> Result<()> {
    let step = leases::held(tx, worker, lease)?;
    require(step.kind == Kind::Source, Refusal::MoveNotAllowed)?;
    tx.run("UPDATE sources SET cursor = ?2 WHERE name = ?1", &[&step.subject, &Json(cursor)])
        .map(drop)
}

/// Serves the owner's "run now". A source that is running is left to finish.
pub(crate) fn run_now(
    tx: &mut Tx,
    _: &Name,
    RunSources { name }: &RunSources,
) -> Result<Vec<Name>> {
    let mut names: Vec<Name> = tx.all("SELECT name FROM sources ORDER BY position", &[])?;
    if let Some(name) = name {
        require(names.contains(name), Refusal::NoSuchRecord)?;
        names = vec![name.clone()];
    }
    for name in &names {
        if !Step::find(tx, Kind::Source, name)?.is_some_and(|step| step.is_running(tx)) {
            Step::new(tx, Kind::Source, name, TRAWL, Lane::Urgent).replace(tx)?;
        }
    }
    Ok(names)
}

/// Ends a good run: the cursor moves, and the next run is queued.
pub(super) fn ran(tx: &mut Tx, step: &Step, run: &SourceRun) -> Result<()> {
    let now = tx.now;
    let (yielding, finds): (bool, u64) = tx.one(
        "UPDATE sources SET last_success = ?2, refused = ?3, notes = ?4, cursor = COALESCE(?5, cursor)
         WHERE name = ?1 RETURNING yielding, new_finds + known_finds + mirror_finds",
        &[&step.subject, &now, &Json(&run.refused), &Json(&run.notes), &run.cursor.as_ref().map(Json)],
    )?;
    if yielding && finds == 0 && !run.incremental {
        tx.run("UPDATE sources SET yielding = 0 WHERE name = ?1", &[&step.subject])?;
        let message = "a source that used to yield now finds no links";
        failures::count(
            tx,
            &[&Report::new(step.worker.clone(), Code::Parse, message, Some(step.subject()?))],
        )?;
    }
    ended(tx, step, None)?.replace(tx)
}

/// Notes the end of a run, good or bad, and returns the step of the next scheduled one.
pub(super) fn ended(tx: &mut Tx, step: &Step, code: Option<Code>) -> Result<Step> {
    let (name, now): (Name, _) = (step.subject()?, tx.now);
    let sql = "UPDATE sources SET last_run = ?2 WHERE name = ?1 RETURNING origin, every_ms";
    let (origin, every_ms): (Origin, u64) = tx.one(sql, &[&name, &now])?;
    let next = Step::new(tx, Kind::Source, &name, TRAWL, origin.lane());
    ledger::write(tx, &Change::Source { name, code })?;
    Ok(Step { due_at: Some(after(now, every_ms)?), ..next })
}

/// Serves the owner's list of sources.
pub(crate) fn list(tx: &mut Tx, _: &Name, _: &ListSources) -> Result<Vec<Source>> {
    let mut sources: Vec<Source> = tx.all(
        "SELECT name, origin, last_run, last_success, new_finds, known_finds, mirror_finds, refused, notes
         FROM sources ORDER BY position",
        &[],
    )?;
    for source in &mut sources {
        let Some(step) = Step::find(tx, Kind::Source, &source.name)? else { continue };
        source.running = step.is_running(tx);
        source.next_run = step.due_at;
        source.error = step.setback.map(|setback| Failure {
            code: setback.code,
            message: setback.message.unwrap_or_default(),
            not_before: None,
        });
    }
    Ok(sources)
}

/// What the source's own row says. Its step says the rest.
impl FromRow for Source {
    fn from_row(row: &mut Row) -> Result<Self> {
        Ok(Self {
            name: row.take()?,
            tool: row.take()?,
            last_run: row.take()?,
            last_success: row.take()?,
            tally: Tally { new: row.take()?, known: row.take()?, mirror: row.take()? },
            refused: row.take::<Json<_>>()?.0,
            notes: row.take::<Json<_>>()?.0,
            running: false,
            next_run: None,
            error: None,
        })
    }
}
