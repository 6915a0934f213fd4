//! The row that stands for one piece of unfinished work.
//!
//! ```text
//!            lease              finish
//! waiting ──────────► leased ──────────► gone (the next step, if any, is a new row)
//!    ▲  ◄── E_TIMEOUT, postponed, lapsed ─┤
//!    └───── release, replay ── stopped ◄──┘ E_PARSE, E_NEEDS_SUBTOOL, ten lapses
//! ```

use std::fmt::{self, Display};
use std::str::FromStr;

use contract::x1::Queue;
use contract::{Code, Lane, Name, RecordId, Refusal, State, v1};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Result;
use crate::store::{FromRow, Json, Param, Row, Signal, Tx, stored_as_text};

/// What a step asks for, which also says what its subject is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Move a record on. This and the next two have a record's id as their subject.
    Move,
    Incident,
    Release,
    /// Run the source of that name.
    Source,
    /// Deliver the task with that fingerprint.
    Task,
    /// Send the alert with that id.
    Alert,
    /// Mirror the repository of that name.
    Mirror,
    /// Clean the suggestion with that receipt.
    Submission,
}

impl Kind {
    const NAMES: [(Self, &str); 8] = [
        (Self::Move, "move"),
        (Self::Incident, "incident"),
        (Self::Release, "release"),
        (Self::Source, "source"),
        (Self::Task, "task"),
        (Self::Alert, "alert"),
        (Self::Mirror, "mirror"),
        (Self::Submission, "submission"),
    ];
}

impl Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize].1)
    }
}

impl FromStr for Kind {
    type Err = ();

    fn from_str(text: &str) -> std::result::Result<Self, ()> {
        Self::NAMES.iter().find(|(_, name)| *name == text).map(|(kind, _)| *kind).ok_or(())
    }
}

stored_as_text!(Kind);

/// What an incident or a release step is about.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Incident {
    #[serde(flatten)]
    pub(super) what: v1::Incident,
    pub(super) message: Option<String>,
}

/// A grant of a step to one worker. It counts, even once expired, until it is replaced.
#[derive(Clone, Debug)]
pub(super) struct Grant {
    pub(super) token: String,
    /// The replica that took it through `/x1`.
    pub(super) holder: Option<Name>,
    pub(super) expires_at: Timestamp,
}

/// A step's latest failure.
#[derive(Clone, Debug)]
pub(super) struct Setback {
    pub(super) code: Code,
    pub(super) message: Option<String>,
    pub(super) at: Timestamp,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    /// Orders steps that fall due together.
    pub(super) id: i64,
    pub(super) kind: Kind,
    pub(super) subject: String,
    pub(super) worker: Name,
    pub(super) queue: Queue,
    pub(super) lane: Lane,
    /// The state in which the worker holds the record.
    pub(super) state: Option<State>,
    pub(super) incident: Option<Incident>,
    /// When it is first offered. A held or paused step has no such time.
    pub(super) due_at: Option<Timestamp>,
    pub(super) attempt: u32,
    /// Leases in a row that ran out with no word.
    pub(super) lapses: u32,
    /// Timeouts in a row.
    pub(super) timeouts: u32,
    pub(super) grant: Option<Grant>,
    pub(super) setback: Option<Setback>,
}

impl FromRow for Step {
    fn from_row(row: &mut Row) -> Result<Self> {
        Ok(Self {
            id: row.take()?,
            kind: row.take()?,
            subject: row.take()?,
            worker: row.take()?,
            queue: row.take()?,
            lane: row.take()?,
            state: row.take()?,
            incident: row.take::<Option<Json<_>>>()?.map(|json| json.0),
            due_at: row.take()?,
            attempt: row.take()?,
            lapses: row.take()?,
            timeouts: row.take()?,
            grant: match FromRow::from_row(row)? {
                (Some(token), holder, Some(expires_at)) => {
                    Some(Grant { token, holder, expires_at })
                }
                _ => None,
            },
            setback: match FromRow::from_row(row)? {
                (Some(code), message, Some(at)) => Some(Setback { code, message, at }),
                _ => None,
            },
        })
    }
}

impl Step {
    /// A fresh step, due now. It is nowhere until it is [added](Self::add).
    pub(super) fn new(
        tx: &Tx,
        kind: Kind,
        subject: impl Display,
        worker: &'static str,
        lane: Lane,
    ) -> Self {
        Self {
            id: 0,
            kind,
            subject: subject.to_string(),
            worker: Name::fixed(worker),
            queue: match kind {
                Kind::Source => Queue::Sources,
                Kind::Task => Queue::Tasks,
                Kind::Mirror => Queue::Mirrors,
                Kind::Submission => Queue::Submissions,
                _ => Queue::Main,
            },
            lane,
            state: None,
            incident: None,
            due_at: Some(tx.now),
            attempt: 0,
            lapses: 0,
            timeouts: 0,
            grant: None,
            setback: None,
        }
    }

    /// The steps that `clause`, which follows `WHERE`, picks.
    pub(super) fn select(tx: &mut Tx, clause: &str, params: &[&dyn Param]) -> Result<Vec<Self>> {
        let sql = format!(
            "SELECT id, kind, subject, worker, queue, lane, state, incident, due_at, attempt, lapses,
                    timeouts, lease, holder, expires_at, code, message, failed_at
             FROM steps WHERE {clause}"
        );
        tx.all(&sql, params)
    }

    pub(super) fn find(tx: &mut Tx, kind: Kind, subject: impl Display) -> Result<Option<Self>> {
        Ok(Self::select(tx, "subject = ?1 AND kind = ?2", &[&subject.to_string(), &kind])?.pop())
    }

    pub(super) fn subject<T: FromStr>(&self) -> Result<T> {
        self.subject.parse().map_err(|_| Refusal::BadRecord)
    }

    /// Whether a worker holds it under a lease that has not run out.
    pub(super) fn is_running(&self, tx: &Tx) -> bool {
        self.grant.as_ref().is_some_and(|grant| grant.expires_at > tx.now)
    }

    /// The record that a step of contract v1 is about, and its state.
    pub(super) fn record(&self) -> Result<(RecordId, State)> {
        Ok((self.subject()?, self.state.ok_or(Refusal::BadRecord)?))
    }

    /// Puts it at the back of its lane. There must be no other step of its kind for its subject.
    pub(super) fn add(&self, tx: &mut Tx) -> Result<()> {
        let setback = self.setback.as_ref();
        tx.insert(
            "INSERT INTO steps (kind, subject, worker, queue, lane, state, incident, due_at, attempt,
                                lapses, timeouts, code, message, failed_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, 0, 0, 0, ?9, ?10, ?11)",
            &[
                &self.kind,
                &self.subject,
                &self.worker,
                &self.queue,
                &self.lane,
                &self.state,
                &self.incident.as_ref().map(Json),
                &self.due_at,
                &setback.map(|setback| setback.code),
                &setback.and_then(|setback| setback.message.as_deref()),
                &setback.map(|setback| setback.at),
            ],
        )?;
        self.signal(tx);
        Ok(())
    }

    /// Like [`add`](Self::add), in place of any step of its kind for its subject, whose lease ends.
    pub(super) fn replace(&self, tx: &mut Tx) -> Result<()> {
        self.remove(tx)?;
        self.add(tx)
    }

    /// Writes back a step that was read, keeping its id.
    pub(super) fn save(&self, tx: &mut Tx) -> Result<()> {
        let (grant, setback) = (self.grant.as_ref(), self.setback.as_ref());
        tx.run(
            "UPDATE steps SET lane = ?2, due_at = ?3, attempt = ?4, lapses = ?5, timeouts = ?6, lease = ?7,
                              holder = ?8, expires_at = ?9, code = ?10, message = ?11, failed_at = ?12
             WHERE id = ?1",
            &[
                &self.id,
                &self.lane,
                &self.due_at,
                &self.attempt,
                &self.lapses,
                &self.timeouts,
                &grant.map(|grant| grant.token.as_str()),
                &grant.and_then(|grant| grant.holder.as_ref()).map(Name::as_str),
                &grant.map(|grant| grant.expires_at),
                &setback.map(|setback| setback.code),
                &setback.and_then(|setback| setback.message.as_deref()),
                &setback.map(|setback| setback.at),
            ],
        )?;
        if !self.is_running(tx) {
            self.signal(tx);
        }
        Ok(())
    }

    /// As [`save`](Self::save) for a step that has only been granted, which leaves it where it is in line.
    pub(super) fn save_grant(&self, tx: &mut Tx, grant: &Grant) -> Result<()> {
        let Grant { token, holder, expires_at } = grant;
        tx.run(
            "UPDATE steps SET attempt = ?2, lapses = ?3, lease = ?4, holder = ?5, expires_at = ?6 WHERE id = ?1",
            &[&self.id, &self.attempt, &self.lapses, token, holder, expires_at],
        )
        .map(drop)
    }

    pub(super) fn remove(&self, tx: &mut Tx) -> Result<()> {
        let sql = "DELETE FROM steps WHERE subject = ?1 AND kind = ?2 AND queue = ?3";
        tx.run(sql, &[&self.subject, &self.kind, &self.queue]).map(drop)
    }

    fn signal(&self, tx: &mut Tx) {
        tx.signal(Signal::Work(self.worker.clone(), self.queue.clone()));
    }
}
