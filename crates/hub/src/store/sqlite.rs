//! The SQLite driver.

use std::path::Path;
use std::time::Duration;

use contract::Refusal;
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ErrorCode, ToSql, params_from_iter};

use super::Value;
use super::driver::{Access, Driver, DriverError};

/// `synchronous = FULL` is what lets an answer mean "durable".
const SETUP: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = -8000;
    PRAGMA journal_size_limit = 67108864;
";

/// More than the hub has statements, so that none is ever prepared twice.
const CACHED_STATEMENTS: usize = 256;

const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Sqlite(Connection);

impl Sqlite {
    pub(super) fn open(path: &Path) -> Result<Self, DriverError> {
        let connection = Connection::open(path)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        connection.execute_batch(SETUP)?;
        Ok(Self(connection))
    }
}

impl Driver for Sqlite {
    fn begin(&mut self, access: Access) -> Result<(), DriverError> {
        let begin = if access == Access::Write { "BEGIN IMMEDIATE" } else { "BEGIN" };
        self.execute(begin, &[]).map(drop)
    }

    fn execute(&mut self, sql: &str, params: &[Value]) -> Result<u64, DriverError> {
        Ok(self.0.prepare_cached(sql)?.execute(params_from_iter(params))? as u64)
    }

    fn query(
        &mut self,
        sql: &str,
        params: &[Value],
    ) -> Result<Vec<Vec<Value<'static>>>, DriverError> {
        let mut statement = self.0.prepare_cached(sql)?;
        let width = statement.column_count();
        let rows = statement.query_map(params_from_iter(params), |row| {
            (0..width).map(|index| row.get_ref(index).map(owned)).collect()
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn migrate(&mut self, script: &str) -> Result<(), DriverError> {
        let script = script
            .replace("{serial}", "INTEGER PRIMARY KEY")
            .replace("{integer}", "INTEGER")
            .replace("{bytes}", "BLOB")
            .replace("{clustered}", "WITHOUT ROWID");
        Ok(self.0.execute_batch(&script)?)
    }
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
        Self { refusal, detail: error.to_string() }
    }
}
