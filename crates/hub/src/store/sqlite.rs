//! The SQLite driver.

use std::path::Path;
use std::time::Duration;

use contract::Refusal;
use rusqlite::config::DbConfig;
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, ToSql, params_from_iter};

use super::dialect::Dialect;
use super::driver::{Access, Driver};
use super::error::DriverError;
use super::row::Rows;
use super::value::Value;

/// The SQLite database's name in the data folder.
pub const DATABASE_FILE: &str = "hub.db";

/// `synchronous = FULL` is what lets an answer mean "durable", and on macOS only with `fullfsync`.
const SETUP: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA journal_size_limit = 285212672;
";

/// More than the hub has statements, so that none is ever prepared twice.
const CACHED_STATEMENTS: usize = 256;

/// The log's length in pages, past which it is copied into the database, and how many writes apart it is set.
const LOG_PAGES: (i64, i64) = (1000, 64_000);
const RESIZE_LOG_EVERY: u64 = 16;

const WRITER_CACHE_KIB: i32 = 10_000;
const READER_CACHE_KIB: i32 = 1000;

const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Sqlite {
    connection: Connection,
    writes: u64,
}

impl Sqlite {
    pub(super) fn open(path: &Path, access: Access) -> Result<Self, DriverError> {
        let database = Self::set_up(Connection::open(path)?)?;
        let cache_kib = if access == Access::Read { READER_CACHE_KIB } else { WRITER_CACHE_KIB };
        database.connection.pragma_update(None, "cache_size", -cache_kib)?;
        Ok(database)
    }

    pub(super) fn open_existing(path: &Path) -> Result<Self, DriverError> {
        Self::set_up(connect_existing(path)?)
    }

    /// Opens a database that nobody else has open. That needs no index file beside it, and so no room on its disk.
    pub(super) fn open_alone(path: &Path) -> Result<Self, DriverError> {
        let connection = connect_existing(path)?;
        connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
        Self::set_up(connection)
    }

    fn set_up(connection: Connection) -> Result<Self, DriverError> {
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        // Otherwise a statement with a bound `LIMIT` is planned again each time that it runs.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.execute_batch(SETUP)?;
        Ok(Self { connection, writes: 0 })
    }

    /// Keys are hashes, so a batch dirties pages all over two indexes, and a long log lets a checkpoint copy
    /// each of them once and not once a batch. A small database keeps a short log, to fit a small disk.
    fn resize_log(&self) -> rusqlite::Result<()> {
        let pages: i64 =
            self.connection.pragma_query_value(None, "page_count", |row| row.get(0))?;
        self.connection.pragma_update(
            None,
            "wal_autocheckpoint",
            (pages / 2).clamp(LOG_PAGES.0, LOG_PAGES.1),
        )
    }

    /// Hands the rows of a query to `take`, `page` rows at a time.
    pub(super) fn scan(
        &self,
        query: &str,
        page: usize,
        mut take: impl FnMut(&[Vec<Value>]) -> Result<(), DriverError>,
    ) -> Result<(), DriverError> {
        let mut statement = self.connection.prepare(query)?;
        let mut rows = statement.query_map([], cells)?.peekable();
        while rows.peek().is_some() {
            take(&rows.by_ref().take(page).collect::<Result<Vec<_>, _>>()?)?;
        }
        Ok(())
    }
}

impl Driver for Sqlite {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn begin(&mut self, access: Access) -> Result<(), DriverError> {
        if access == Access::Read {
            return self.execute("BEGIN", &[]).map(drop);
        }
        if self.writes.is_multiple_of(RESIZE_LOG_EVERY) {
            self.resize_log()?;
        }
        self.writes += 1;
        self.execute("BEGIN IMMEDIATE", &[]).map(drop)
    }

    fn execute(&mut self, sql: &str, params: &[Value]) -> Result<u64, DriverError> {
        Ok(self.connection.prepare_cached(sql)?.execute(params_from_iter(params))? as u64)
    }

    fn query(&mut self, sql: &str, params: &[Value]) -> Result<Rows, DriverError> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let rows =
            statement.query_map(params_from_iter(params), cells)?.collect::<Result<_, _>>()?;
        Ok(Rows { columns: statement.column_names().map(String::from).collect(), rows })
    }

    fn script(&mut self, script: &str) -> Result<(), DriverError> {
        let script = script
            .replace("{serial}", "INTEGER PRIMARY KEY")
            .replace("{integer}", "INTEGER")
            .replace("{bytes}", "BLOB")
            .replace("{clustered}", "WITHOUT ROWID");
        Ok(self.connection.execute_batch(&script)?)
    }
}

fn connect_existing(path: &Path) -> rusqlite::Result<Connection> {
    Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)
}

fn cells(row: &rusqlite::Row) -> rusqlite::Result<Vec<Value<'static>>> {
    (0..row.as_ref().column_count()).map(|index| row.get_ref(index).map(owned)).collect()
}

fn owned(cell: ValueRef) -> Value<'static> {
    match cell {
        // Nothing is stored as a fraction, so one fails as a bad record when it is read.
        ValueRef::Null | ValueRef::Real(_) => Value::Null,
        ValueRef::Integer(integer) => Value::Integer(integer),
        ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into_owned().into()),
        ValueRef::Blob(bytes) => Value::Bytes(bytes.to_vec().into()),
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        match self {
            Self::Null => parameter.assign_null(),
            Self::Integer(integer) => parameter.assign_int(*integer),
            Self::Text(text) => parameter.assign_transient_text(text),
            Self::Bytes(bytes) => parameter.assign_transient_blob(bytes),
        }
    }
}

impl From<rusqlite::Error> for DriverError {
    fn from(error: rusqlite::Error) -> Self {
        let refusal = match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Refusal::DiskFull,
            Some(ErrorCode::DatabaseBusy | ErrorCode::SystemIoFailure) => Refusal::StoreSlow,
            _ => Refusal::Unexpected,
        };
        Self::new(refusal, error.to_string())
    }
}
