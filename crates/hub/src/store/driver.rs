//! All that the hub needs from a database.

use contract::Refusal;

use super::{Signal, Value};

/// What a transaction may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    /// Lease steps that it has locked, while other claims do the same.
    Claim,
    /// Anything, with nothing else changing meanwhile.
    Write,
}

/// One connection. Statements number their parameters `?1`, `?2` and so on.
pub(super) trait Driver: Send {
    fn begin(&mut self, access: Access) -> Result<(), DriverError>;

    /// Runs a statement, and returns how many rows it changed.
    fn execute(&mut self, sql: &str, params: &[Value]) -> Result<u64, DriverError>;

    /// Runs an insert, at the latest before the next statement of any other kind.
    fn insert(&mut self, sql: &'static str, row: &[Value]) -> Result<(), DriverError> {
        self.execute(sql, row).map(drop)
    }

    /// Runs the inserts that are still waiting.
    fn flush(&mut self) -> Result<(), DriverError> {
        Ok(())
    }

    /// Runs a statement, and returns its rows.
    fn query(
        &mut self,
        sql: &str,
        params: &[Value],
    ) -> Result<Vec<Vec<Value<'static>>>, DriverError>;

    /// Runs a migration, after filling in `{serial}`, `{integer}`, `{bytes}` and `{clustered}`.
    fn migrate(&mut self, script: &str) -> Result<(), DriverError>;

    /// Has `signal` reach the other hubs on this database, if this transaction commits.
    fn tell_others(&mut self, _signal: &Signal) -> Result<(), DriverError> {
        Ok(())
    }
}

/// A database's failure, with what a caller should be told of it.
#[derive(Debug, thiserror::Error)]
#[error("{detail}")]
pub struct DriverError {
    refusal: Refusal,
    detail: String,
}

impl DriverError {
    pub(super) fn new(refusal: Refusal, detail: impl Into<String>) -> Self {
        Self { refusal, detail: detail.into() }
    }
}

impl From<DriverError> for Refusal {
    /// The detail goes to the log, and no further.
    fn from(error: DriverError) -> Self {
        tracing::error!("the database failed: {error}");
        error.refusal
    }
}
