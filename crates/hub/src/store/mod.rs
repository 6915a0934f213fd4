//! Durable transactions. The rules above are written once, against [`Tx`]; a driver below runs them.

mod driver;
mod schema;
mod session;
mod sqlite;
mod tx;
mod value;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use contract::Refusal;
use tokio::sync::broadcast;
use tokio::time::{Instant, timeout_at};

use self::driver::{Access, Driver, DriverError};
use self::session::{Connection, Session};
use self::sqlite::Sqlite;
pub(crate) use self::tx::{Signal, Tx};
pub(crate) use self::value::{Column, FromRow, Json, Param, Row, Value, stored_as_text};
use crate::{Clock, Settings};

/// A waiter that falls this far behind looks again, in case it missed its signal.
const SIGNAL_BACKLOG: usize = 256;

/// Why a hub's database cannot be opened.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// A later release has been here.
    #[error(
        "the database has schema {found}, and this release knows only up to {known}; upgrade Lugger"
    )]
    Newer {
        /// The database's schema.
        found: usize,
        /// The latest that this release knows.
        known: usize,
    },
    /// The database said no.
    #[error("cannot open the database")]
    Database(#[from] DriverError),
    /// The system said no.
    #[error("cannot set the database up")]
    System(#[from] std::io::Error),
}

/// What one look at the database came to, for a call that is willing to wait.
pub(crate) enum Look<T> {
    Found(T),
    /// Nothing yet. With no signal, the answer could change by itself after this long.
    Nothing(Option<Duration>),
}

/// One writer, so that concurrent calls share a commit, and one reader, so that a list holds up no write.
pub(crate) struct Store {
    reader: Session,
    writer: Session,
    signals: broadcast::Sender<Signal>,
}

impl Store {
    pub(crate) fn open(
        data: &Path,
        settings: Arc<Settings>,
        clock: Clock,
    ) -> Result<Self, OpenError> {
        let connect = || Sqlite::open(&data.join("hub.db")).map(Box::new);
        let mut driver = connect()?;
        schema::migrate(&mut *driver)?;

        let (signals, _) = broadcast::channel(SIGNAL_BACKLOG);
        let wake = signals.clone();
        let start = move |driver: Box<dyn Driver>, access| {
            let (settings, clock, signals) = (Arc::clone(&settings), clock.clone(), wake.clone());
            Session::start(Connection { driver, access, settings, clock, signals })
        };
        let writer = start(driver, Access::Write)?;
        Ok(Self { reader: start(connect()?, Access::Read)?, writer, signals })
    }

    /// Runs `rule`, and answers once what it did is durable.
    pub(crate) async fn write<T: Send + 'static>(
        &self,
        rule: impl FnOnce(&mut Tx) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.writer.call(rule).await
    }

    /// As [`write`](Self::write), for a rule whose inner refusal does not undo what it did.
    pub(crate) async fn write_regardless<T: Send + 'static>(
        &self,
        rule: impl FnOnce(&mut Tx) -> Result<Result<T, Refusal>, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.write(rule).await?
    }

    /// Runs `rule` on a snapshot of what is committed.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        rule: impl FnOnce(&mut Tx) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.reader.call(rule).await
    }

    /// Looks, and looks again after each `signal`, until something is found or `patience` runs out.
    pub(crate) async fn wait_for<T, F: Future<Output = Result<Look<T>, Refusal>>>(
        &self,
        signal: &Signal,
        patience: Duration,
        mut look: impl FnMut() -> F,
    ) -> Result<Option<T>, Refusal> {
        let deadline = Instant::now() + patience;
        loop {
            // Subscribing first means that no signal can fall between the look and the wait.
            let mut signals = self.signals.subscribe();
            let wake_at = match look().await? {
                Look::Found(found) => return Ok(Some(found)),
                Look::Nothing(_) if Instant::now() >= deadline => return Ok(None),
                Look::Nothing(wait) => {
                    wait.map_or(deadline, |wait| Instant::now() + wait.min(patience))
                }
            };
            let heard = async { while signals.recv().await.is_ok_and(|heard| heard != *signal) {} };
            let _ = timeout_at(wake_at.min(deadline), heard).await;
        }
    }
}
