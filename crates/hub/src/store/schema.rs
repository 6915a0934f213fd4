//! Bringing a database up to this release's schema.

use super::driver::{Access, Driver};
use super::{OpenError, Value};

/// In order. One that has been released is never changed: add another.
const MIGRATIONS: &[&str] = &[include_str!("migrations/0001_first.sql")];

/// Applies the missing migrations, all of them or none, and gives a new database its secret.
pub(super) fn migrate(driver: &mut dyn Driver) -> Result<(), OpenError> {
    driver.begin(Access::Write)?;
    driver.execute("CREATE TABLE IF NOT EXISTS migrations (number BIGINT PRIMARY KEY)", &[])?;
    let applied = driver.query("SELECT number FROM migrations", &[])?.len();
    if applied > MIGRATIONS.len() {
        return Err(OpenError::Newer { found: applied, known: MIGRATIONS.len() });
    }
    for (number, script) in (1..).zip(MIGRATIONS).skip(applied) {
        driver.migrate(script)?;
        driver.execute("INSERT INTO migrations VALUES (?1)", &[Value::Integer(number)])?;
    }
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).map_err(std::io::Error::other)?;
    let sql = "INSERT INTO secrets VALUES ('visitors', ?1) ON CONFLICT DO NOTHING";
    driver.execute(sql, &[Value::Bytes(secret[..].into())])?;
    driver.execute("COMMIT", &[])?;
    Ok(())
}
