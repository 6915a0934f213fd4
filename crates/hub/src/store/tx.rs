//! A transaction, as the rules see it.

use contract::x1::Queue;
use contract::{Name, Refusal};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::driver::{Access, Driver};
use super::{FromRow, Param, Row, Value};
use crate::Settings;

/// Something that a waiting call may want to hear of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Signal {
    /// A worker's queue has changed.
    Work(Name, Queue),
    /// The ledger has grown.
    Ledger,
    /// Any signal may have been missed.
    Anything,
}

/// One call's view of the database, the time and the settings. An error undoes all that it did.
///
/// A rule passes every database error on, except from [`apart`](Self::apart): PostgreSQL answers the
/// commit of a failed transaction as if it had worked.
pub(crate) struct Tx<'a> {
    pub(crate) now: Timestamp,
    pub(crate) settings: &'a Settings,
    pub(super) access: Access,
    pub(super) driver: &'a mut dyn Driver,
    pub(super) signals: &'a mut Vec<Signal>,
}

impl Tx<'_> {
    /// Runs a statement, and returns how many rows it changed.
    pub(crate) fn run(&mut self, sql: &str, params: &[&dyn Param]) -> Result<u64, Refusal> {
        Ok(self.driver.execute(sql, &values(params))?)
    }

    /// Inserts a row, perhaps together with others, so a failure may come from a later call.
    ///
    /// The statement has one flat `VALUES (…)`, and no parameter outside it.
    pub(crate) fn insert(&mut self, sql: &'static str, row: &[&dyn Param]) -> Result<(), Refusal> {
        Ok(self.driver.insert(sql, &values(row))?)
    }

    /// Every row of a query.
    pub(crate) fn all<T: FromRow>(
        &mut self,
        sql: &str,
        params: &[&dyn Param],
    ) -> Result<Vec<T>, Refusal> {
        let rows = self.driver.query(sql, &values(params))?;
        rows.into_iter().map(|cells| T::from_row(&mut Row::new(cells))).collect()
    }

    /// The row of a query that has at most one.
    pub(crate) fn maybe<T: FromRow>(
        &mut self,
        sql: &str,
        params: &[&dyn Param],
    ) -> Result<Option<T>, Refusal> {
        Ok(self.all(sql, params)?.pop())
    }

    /// The row of a query that must have one.
    pub(crate) fn one<T: FromRow>(
        &mut self,
        sql: &str,
        params: &[&dyn Param],
    ) -> Result<T, Refusal> {
        self.maybe(sql, params)?.ok_or_else(|| {
            tracing::error!("a row is missing from: {sql}");
            Refusal::BadRecord
        })
    }

    /// Gives a [claim](super::Store::claim) up, to be run again as a write, if it is about to do more than lease.
    pub(crate) fn need_to_be_alone(&self) -> Result<(), Refusal> {
        if self.access == Access::Write { Ok(()) } else { Err(Refusal::Busy) }
    }

    /// Wakes whoever waits for `signal`, once this transaction is committed.
    pub(crate) fn signal(&mut self, signal: Signal) {
        if !self.signals.contains(&signal) {
            self.signals.push(signal);
        }
    }

    /// Runs `part` so that its failure undoes it alone. The outer error means that the transaction is lost.
    pub(crate) fn apart<T>(
        &mut self,
        part: impl FnOnce(&mut Self) -> Result<T, Refusal>,
    ) -> Result<Result<T, Refusal>, Refusal> {
        self.run("SAVEPOINT part", &[])?;
        let result = part(self).and_then(|value| Ok(self.driver.flush().map(|()| value)?));
        if let Err(refusal) = result {
            // Some failures, a full disk among them, have already rolled everything back.
            self.run("ROLLBACK TO part", &[]).map_err(|_| refusal)?;
        }
        self.run("RELEASE part", &[])?;
        Ok(result)
    }
}

fn values<'a>(params: &[&'a dyn Param]) -> Vec<Value<'a>> {
    params.iter().map(|param| param.to_value()).collect()
}
