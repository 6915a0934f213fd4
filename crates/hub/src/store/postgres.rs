//! The PostgreSQL driver, for several hubs on one database.
//!
//! The rules assume that nothing changes under them, as on SQLite. So a write holds one advisory lock,
//! which also keeps ids and the ledger in commit order. Claims hold that lock in shared mode: they run
//! side by side on every hub, and keep out of each other's way with `SKIP LOCKED`.

use std::collections::HashMap;
use std::error::Error;
use std::time::Duration;

use bytes::BytesMut;
use contract::Refusal;
use postgres::error::SqlState;
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};
use postgres::{Client, Statement};
use tokio::sync::broadcast;

use super::backlog::Backlog;
use super::driver::{Access, Driver, DriverError};
use super::{PostgresServer, Signal, Value};

/// "lugger" in ASCII.
const LOCK: i64 = 0x6c75_6767_6572;

/// A hub that freezes in the middle of a write must not keep the lock from the others. A scan that was
/// planned for a small table would be kept while that table grows.
const SETUP: &str = "SET idle_in_transaction_session_timeout = '30s'; SET lock_timeout = '45s';
                     SET jit = off; SET enable_seqscan = off";

/// Filters make statements in many shapes. Past this many, the cache starts again.
const CACHED_STATEMENTS: usize = 512;

/// Waiters look again this often, in case a notification was lost.
const POLL: Duration = Duration::from_secs(5);

/// A connection that is made when it is needed, and again when it is lost.
pub(super) struct Postgres {
    server: PostgresServer,
    client: Option<Client>,
    statements: HashMap<String, Statement>,
    backlogs: Vec<Backlog>,
}

impl Postgres {
    pub(super) fn new(server: PostgresServer) -> Self {
        Self { server, client: None, statements: HashMap::new(), backlogs: Vec::new() }
    }

    fn send(&mut self, sql: &str, params: &[Value]) -> Result<u64, DriverError> {
        let (client, statement) = self.prepare(sql)?;
        Ok(client.execute(&statement, &bind(params))?)
    }

    fn send_backlog(&mut self, index: usize) -> Result<(), DriverError> {
        while let Some((sql, params)) = self.backlogs[index].take() {
            self.send(&sql, &params)?;
        }
        Ok(())
    }

    fn prepare(&mut self, sql: &str) -> Result<(&mut Client, Statement), DriverError> {
        let client = self
            .client
            .as_mut()
            .ok_or_else(|| DriverError::new(Refusal::StoreSlow, "not connected"))?;
        if let Some(statement) = self.statements.get(sql) {
            return Ok((client, statement.clone()));
        }
        if self.statements.len() >= CACHED_STATEMENTS {
            self.statements.clear();
        }
        let statement = client.prepare(&translate(sql))?;
        self.statements.insert(sql.to_owned(), statement.clone());
        Ok((client, statement))
    }
}

/// SQLite's `LIKE` ignores ASCII case, and it has no row locks, so that clause is written as a comment.
fn translate(sql: &str) -> String {
    sql.replace('?', "$")
        .replace(" LIKE ", " ILIKE ")
        .replace("/* FOR UPDATE SKIP LOCKED */", "FOR UPDATE SKIP LOCKED")
}

impl Driver for Postgres {
    fn begin(&mut self, access: Access) -> Result<(), DriverError> {
        let begin = match access {
            Access::Read => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY".to_owned(),
            Access::Claim => format!(
                "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock_shared({LOCK})"
            ),
            Access::Write => format!(
                "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({LOCK})"
            ),
        };
        // A connection that died while idle is found out here, where nothing has been done yet.
        if self.client.as_mut().is_some_and(|client| client.batch_execute(&begin).is_ok()) {
            return Ok(());
        }
        self.client = None;
        self.statements.clear();
        let client = self.client.insert(self.server.connect()?);
        client.batch_execute(SETUP)?;
        Ok(client.batch_execute(&begin)?)
    }

    fn execute(&mut self, sql: &str, params: &[Value]) -> Result<u64, DriverError> {
        // Setting a savepoint flushes, so whatever waits now is among what is undone.
        if sql.starts_with("ROLLBACK") {
            self.backlogs.clear();
        }
        self.flush()?;
        self.send(sql, params)
    }

    fn insert(&mut self, sql: &'static str, row: &[Value]) -> Result<(), DriverError> {
        let index = self.backlogs.iter().position(|it| it.sql == sql).unwrap_or_else(|| {
            self.backlogs.push(Backlog::new(sql));
            self.backlogs.len() - 1
        });
        if !self.backlogs[index].has_room_for(row) {
            self.send_backlog(index)?;
        }
        self.backlogs[index].push(row);
        Ok(())
    }

    fn flush(&mut self) -> Result<(), DriverError> {
        (0..self.backlogs.len()).try_for_each(|index| self.send_backlog(index))
    }

    fn query(
        &mut self,
        sql: &str,
        params: &[Value],
    ) -> Result<Vec<Vec<Value<'static>>>, DriverError> {
        self.flush()?;
        let (client, statement) = self.prepare(sql)?;
        let rows = client.query(&statement, &bind(params))?;
        let cells = |row: &postgres::Row| (0..row.len()).map(|index| row.try_get(index)).collect();
        Ok(rows.iter().map(cells).collect::<Result<_, _>>()?)
    }

    fn migrate(&mut self, script: &str) -> Result<(), DriverError> {
        let script = script
            .replace("{serial}", "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY")
            .replace("{integer}", "BIGINT")
            .replace("{bytes}", "BYTEA")
            .replace("{clustered}", "")
            // So that text sorts as it does on SQLite, whatever the database's locale.
            .replace(" TEXT", " TEXT COLLATE \"C\"");
        let (client, _) = self.prepare("SELECT 1")?;
        Ok(client.batch_execute(&script)?)
    }

    fn tell_others(&mut self, signal: &Signal) -> Result<(), DriverError> {
        let payload = serde_json::to_string(signal).unwrap_or_default();
        self.execute("SELECT pg_notify('lugger', ?1)", &[Value::Text(payload.into())]).map(drop)
    }
}

/// Passes other hubs' signals on to this one's waiters, for as long as the store is open.
pub(super) fn relay(server: &PostgresServer, waiters: &broadcast::WeakSender<Signal>) {
    let pass_on = |signal| waiters.upgrade().map(|waiters| drop(waiters.send(signal)));
    let listen = || -> Result<(), DriverError> {
        let mut client = server.connect()?;
        client.batch_execute("LISTEN lugger")?;
        while !client.is_closed() && pass_on(Signal::Anything).is_some() {
            let poll_at = std::time::Instant::now() + POLL;
            let mut notifications = client.notifications();
            let mut notifications = notifications.timeout_iter(POLL);
            while let Some(notification) = notifications.next()? {
                pass_on(serde_json::from_str(notification.payload()).unwrap_or(Signal::Anything));
                if std::time::Instant::now() >= poll_at {
                    break;
                }
            }
        }
        Ok(())
    };
    while pass_on(Signal::Anything).is_some() {
        // The connections that serve calls report an outage; this one only waits it out.
        let _ = listen();
        std::thread::sleep(Duration::from_secs(1));
    }
}

fn bind<'a>(params: &'a [Value]) -> Vec<&'a (dyn ToSql + Sync)> {
    params.iter().map(|param| param as _).collect()
}

type Failure = Box<dyn Error + Send + Sync>;

impl ToSql for Value<'_> {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Result<IsNull, Failure> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(integer) => integer.to_sql_checked(kind, out),
            Self::Text(text) => text.to_sql_checked(kind, out),
            Self::Bytes(bytes) => bytes.to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl FromSql<'_> for Value<'static> {
    fn from_sql(kind: &Type, raw: &[u8]) -> Result<Self, Failure> {
        Ok(match *kind {
            Type::INT8 => Self::Integer(i64::from_sql(kind, raw)?),
            Type::INT4 => Self::Integer(i32::from_sql(kind, raw)?.into()),
            Type::BYTEA => Self::Bytes(raw.to_vec().into()),
            _ => Self::Text(String::from_sql(kind, raw)?.into()),
        })
    }

    fn from_sql_null(_: &Type) -> Result<Self, Failure> {
        Ok(Self::Null)
    }

    fn accepts(kind: &Type) -> bool {
        matches!(*kind, Type::INT8 | Type::INT4 | Type::BYTEA | Type::TEXT)
    }
}

impl From<postgres::Error> for DriverError {
    fn from(error: postgres::Error) -> Self {
        let Some(answer) = error.as_db_error() else {
            let cause = error.source().map(|cause| format!(": {cause}")).unwrap_or_default();
            return Self::new(Refusal::StoreSlow, format!("{error}{cause}"));
        };
        let refusal = match answer.code() {
            &SqlState::DISK_FULL => Refusal::DiskFull,
            &SqlState::CHARACTER_NOT_IN_REPERTOIRE => Refusal::BadField,
            // Connection, transaction state, deadlock, resources, locks and shutdown: all of them pass.
            code if ["08", "25", "40", "53", "55", "57"]
                .iter()
                .any(|class| code.code().starts_with(class)) =>
            {
                Refusal::StoreSlow
            }
            _ => Refusal::Unexpected,
        };
        // The error's detail is left out, because it quotes the row.
        Self::new(refusal, answer.message())
    }
}
