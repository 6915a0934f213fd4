//! Applying migrations.

use jiff::Timestamp;

use super::driver::{Access, Driver};
use super::error::OpenError;
use super::tx::{Rule, Tx};
use crate::settings::Settings;

/// What brings a database of any earlier release up to date.
pub(crate) struct Schema {
    /// Each runs once. Its place in the list is its number.
    pub(crate) migrations: &'static [Rule],
    /// These follow the migrations each time that the database is opened.
    pub(crate) at_every_start: &'static [Rule],
    /// Ends each write, with the work that costs less when it is done once for all the calls that share a commit.
    pub(crate) before_commit: Rule,
}

impl Schema {
    /// Applies all that is missing, or none of it.
    pub(super) fn apply(
        &self,
        driver: &mut dyn Driver,
        settings: &Settings,
        now: Timestamp,
    ) -> Result<(), OpenError> {
        driver.begin(Access::Write)?;
        driver.script("CREATE TABLE IF NOT EXISTS migrations (number BIGINT PRIMARY KEY)")?;
        let tx = &mut Tx { now, settings, access: Access::Write, driver, signals: &mut Vec::new() };
        let (found, known) =
            (tx.one("SELECT COUNT(*) FROM migrations", &[])?, self.migrations.len());
        if found > known {
            return Err(OpenError::Newer { found, known });
        }
        for (number, migration) in (1_i64..).zip(self.migrations).skip(found) {
            migration(tx)?;
            tx.run("INSERT INTO migrations VALUES (?1)", &[&number])?;
        }
        self.at_every_start.iter().try_for_each(|rule| rule(tx))?;
        (self.before_commit)(tx)?;
        tx.driver.execute("COMMIT", &[])?;
        Ok(())
    }
}
