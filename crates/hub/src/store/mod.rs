//! Durable transactions. The features are written once, against [`Tx`]; a driver below runs them.

mod dialect;
mod driver;
mod error;
mod pool;
mod postgres;
mod row;
mod schema;
mod sqlite;
mod transfer;
mod tx;
mod value;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use contract::Refusal;
use tokio::sync::broadcast;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::DropGuard;

pub(crate) use self::dialect::Dialect;
pub(crate) use self::driver::Signal;
use self::driver::{Access, Driver};
use self::error::DriverError;
pub use self::error::OpenError;
use self::pool::{Connection, Pool};
use self::postgres::{Link, Postgres, off_runtime};
pub(crate) use self::row::{FromRow, Row, from_row};
pub(crate) use self::schema::Schema;
pub use self::sqlite::DATABASE_FILE;
use self::sqlite::Sqlite;
pub use self::transfer::back_up;
pub(crate) use self::transfer::{amend, move_to_postgres};
pub(crate) use self::tx::{Rule, Tx};
pub(crate) use self::value::{Column, Json, Param, Value, numbers};
use crate::clock::Clock;
use crate::settings::Settings;

/// About what a batch of finds takes.
const PROBE_BYTES: usize = 1 << 20;

const READERS: usize = 2;
const PUBLIC_READERS: usize = 2;

/// A waiter that falls this far behind looks again, in case it missed its signal.
const SIGNAL_BACKLOG: usize = 256;

/// What one look at the database came to, for a call that is willing to wait.
pub(crate) enum Look<T> {
    Found(T),
    /// Nothing yet. With no signal, the answer could change by itself after this long.
    Nothing(Option<Duration>),
}

/// One writer, so that concurrent calls share a commit, and readers, so that a list holds up no write.
pub(crate) struct Store {
    /// Dropped first, so that no pool waits for a server that has stopped answering.
    _closing: Option<DropGuard>,
    readers: Pool,
    /// The public's readers are its own, so that a crowd can hold up nobody else.
    public_readers: Pool,
    /// Only where claims can run side by side.
    claimer: Option<Pool>,
    writer: Pool,
    /// The database refused a write, and has not been proved well since.
    ailing: AtomicBool,
    signals: broadcast::Sender<Signal>,
}

impl Store {
    pub(crate) fn open(
        data: &Path,
        settings: &Arc<Settings>,
        clock: Clock,
        schema: &Schema,
    ) -> Result<Self, OpenError> {
        let connect = |link: &Option<Arc<Link>>, access| -> Result<Box<dyn Driver>, DriverError> {
            Ok(match link {
                Some(link) => Box::new(Postgres::new(Arc::clone(link))),
                None => Box::new(Sqlite::open(&data.join(DATABASE_FILE), access)?),
            })
        };
        let link = settings.database.as_ref().map(Link::patient);
        off_runtime(|| schema.apply(&mut *connect(&link, Access::Write)?, settings, clock.now()))?;
        let link = &settings.database.clone().map(Link::new);

        let (signals, _) = broadcast::channel(SIGNAL_BACKLOG);
        let wake = signals.clone();
        let pool = move |access, size| -> Result<Pool, OpenError> {
            let connection = |_| {
                let (settings, clock, signals) =
                    (Arc::clone(settings), clock.clone(), wake.clone());
                connect(link, access).map(|driver| Connection {
                    driver,
                    access,
                    settings,
                    clock,
                    before_commit: schema.before_commit,
                    signals,
                })
            };
            Ok(Pool::start((0..size).map(connection).collect::<Result<_, _>>()?)?)
        };
        let mut claimer = None;
        if let Some(link) = link.clone() {
            claimer = Some(pool(Access::Claim, 1)?);
            let waiters = signals.downgrade();
            std::thread::Builder::new()
                .name("relay".into())
                .spawn(move || postgres::relay(&link, &waiters))?;
        }
        Ok(Self {
            _closing: link.as_ref().map(|link| link.closing.clone().drop_guard()),
            readers: pool(Access::Read, READERS)?,
            public_readers: pool(Access::Read, PUBLIC_READERS)?,
            claimer,
            writer: pool(Access::Write, 1)?,
            ailing: AtomicBool::new(false),
            signals,
        })
    }

    /// Runs a rule that leases steps: beside other hubs' claims if it can, and otherwise as a write.
    pub(crate) async fn claim<T: Send + 'static>(
        &self,
        rule: impl FnOnce(&mut Tx) -> Result<T, Refusal> + Clone + Send + 'static,
    ) -> Result<T, Refusal> {
        if let Some(claimer) = &self.claimer {
            match claimer.call(rule.clone()).await {
                Err(Refusal::Busy) => {}
                claimed => return claimed,
            }
        }
        self.write(rule).await
    }

    /// Runs `rule`, and answers once what it did is durable.
    pub(crate) async fn write<T: Send + 'static>(
        &self,
        rule: impl FnOnce(&mut Tx) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let written = self.writer.call(rule).await;
        if matches!(written, Err(Refusal::DiskFull | Refusal::StoreSlow)) {
            self.ailing.store(true, Ordering::Relaxed);
        }
        written
    }

    /// Goes through a commit. Only after a refused write does it write anything, so an idle disk stays idle.
    pub(crate) async fn prove_writable(&self) -> Result<(), Refusal> {
        let ailing = self.ailing.load(Ordering::Relaxed);
        if !ailing && self.claimer.is_some() {
            // Hubs share the write lock. To wait for it would make all of them unready in one burst of work.
            return self.read(|_| Ok(())).await;
        }
        self.write(move |tx| {
            if ailing {
                let sql = "INSERT INTO secrets VALUES ('probe', ?1) ON CONFLICT (name) DO UPDATE SET value = ?1";
                tx.run(sql, &[&Value::Bytes(vec![1; PROBE_BYTES].into())])?;
                tx.run("DELETE FROM secrets WHERE name = 'probe'", &[])?;
            }
            Ok(())
        })
        .await?;
        // Only now, or a probe that overlaps this one or follows its timeout would pass unproved.
        self.ailing.fetch_and(!ailing, Ordering::Relaxed);
        Ok(())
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
        self.readers.call(rule).await
    }

    /// As [`read`](Self::read), for a visitor.
    pub(crate) async fn read_for_public<T: Send + 'static>(
        &self,
        rule: impl FnOnce(&mut Tx) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.public_readers.call(rule).await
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
            let heard = async {
                while signals
                    .recv()
                    .await
                    .is_ok_and(|heard| heard != *signal && heard != Signal::Anything)
                {
                }
            };
            let _ = timeout_at(wake_at.min(deadline), heard).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCHEMA: Schema = Schema {
        migrations: &[|tx| tx.script("CREATE TABLE totals (label TEXT, total BIGINT)")],
        at_every_start: &[],
        before_commit: |_| Ok(()),
    };

    #[tokio::test]
    async fn a_refused_call_is_undone_alone_among_those_that_share_its_commit() {
        let folder = tempfile::tempdir().unwrap();
        let settings = Arc::new(Settings::read(&settings::File::default()).unwrap());
        let store = Store::open(folder.path(), &settings, Clock::system(), &SCHEMA).unwrap();
        let add = |tx: &mut Tx, label: &str| tx.run("INSERT INTO totals VALUES (?1, 1)", &[&label]);
        // The first call holds the writer until the others are waiting behind it.
        let (gate, opened) = std::sync::mpsc::channel::<()>();
        let answers = tokio::join!(
            biased;
            store.write(move |tx| opened.recv().map_or_else(|_| add(tx, "first"), |()| Ok(0))),
            store.write(move |tx| add(tx, "refused").and(Err::<u64, _>(Refusal::BadField))),
            store.write(move |tx| add(tx, "last")),
            async { drop(gate) },
        );
        assert_eq!(answers, (Ok(1), Err(Refusal::BadField), Ok(1), ()));
        let kept =
            store.read(|tx| tx.all::<String>("SELECT label FROM totals ORDER BY label", &[]));
        assert_eq!(kept.await.unwrap(), ["first", "last"]);
    }
}
