//! A thread that owns one connection, and runs the calls that are waiting in one transaction.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use contract::Refusal;
use tokio::sync::{broadcast, oneshot};

use super::driver::{Access, Driver};
use super::{Signal, Tx};
use crate::{Clock, Settings};

/// With more calls than this waiting, the next is told that the hub is busy.
const MAX_WAITING: usize = 1024;

/// The most calls that share one commit.
const MAX_GROUP: usize = 128;

/// A call on its way through a session, with its result's type hidden.
trait Job: Send {
    fn run(&mut self, tx: &mut Tx) -> Result<(), Refusal>;

    /// Answers the caller, now that the transaction has ended.
    fn answer(self: Box<Self>, committed: Result<(), Refusal>);
}

struct Call<F, T> {
    rule: Option<F>,
    result: Result<T, Refusal>,
    caller: oneshot::Sender<Result<T, Refusal>>,
}

impl<F: FnOnce(&mut Tx) -> Result<T, Refusal> + Send, T: Send> Job for Call<F, T> {
    fn run(&mut self, tx: &mut Tx) -> Result<(), Refusal> {
        // A caller that has gone would never hear of the lease it had been given.
        if let Some(rule) = self.rule.take().filter(|_| !self.caller.is_closed()) {
            self.result =
                catch_unwind(AssertUnwindSafe(|| rule(tx))).unwrap_or(Err(Refusal::Unexpected));
        }
        self.result.as_ref().map(drop).map_err(|refusal| *refusal)
    }

    fn answer(self: Box<Self>, committed: Result<(), Refusal>) {
        let _ = self.caller.send(committed.and(self.result));
    }
}

/// What a session's thread works with.
pub(super) struct Connection {
    pub(super) driver: Box<dyn Driver>,
    pub(super) access: Access,
    pub(super) settings: Arc<Settings>,
    pub(super) clock: Clock,
    pub(super) signals: broadcast::Sender<Signal>,
}

impl Connection {
    fn serve(mut self, jobs: &mpsc::Receiver<Box<dyn Job>>) {
        while let Ok(first) = jobs.recv() {
            let mut group: Vec<_> =
                [first].into_iter().chain(jobs.try_iter()).take(MAX_GROUP).collect();
            let mut signals = Vec::new();
            let committed = self.transact(&mut group, &mut signals);
            if committed.is_err() {
                // This fails only if there is nothing left to roll back.
                let _ = self.driver.execute("ROLLBACK", &[]);
                signals.clear();
            }
            for job in group {
                job.answer(committed);
            }
            for signal in signals {
                let _ = self.signals.send(signal);
            }
        }
    }

    fn transact(
        &mut self,
        group: &mut [Box<dyn Job>],
        signals: &mut Vec<Signal>,
    ) -> Result<(), Refusal> {
        self.driver.begin(self.access)?;
        let (now, settings) = (self.clock.now(), &*self.settings);
        let mut tx = Tx { now, settings, driver: &mut *self.driver, signals };
        if let [only] = group {
            // A savepoint copies every page that it touches, which a large batch would feel.
            only.run(&mut tx)?;
        } else {
            for job in group {
                let _kept_by_the_job = tx.apart(|tx| job.run(tx))?;
            }
        }
        tx.run("COMMIT", &[]).map(drop)
    }
}

/// The way to a [`Connection`] on its own thread. Dropping it closes the connection.
pub(super) struct Session(Option<(Jobs, JoinHandle<()>)>);

type Jobs = mpsc::SyncSender<Box<dyn Job>>;

impl Session {
    pub(super) fn start(connection: Connection) -> std::io::Result<Self> {
        let (jobs, queue) = mpsc::sync_channel(MAX_WAITING);
        let thread = std::thread::Builder::new().name("store".into());
        Ok(Self(Some((jobs, thread.spawn(move || connection.serve(&queue))?))))
    }

    pub(super) async fn call<T: Send + 'static>(
        &self,
        rule: impl FnOnce(&mut Tx) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (caller, answer) = oneshot::channel();
        let call = Call { rule: Some(rule), result: Err(Refusal::Unexpected), caller };
        let (jobs, _) = self.0.as_ref().ok_or(Refusal::Busy)?;
        jobs.try_send(Box::new(call)).map_err(|_| Refusal::Busy)?;
        answer.await.unwrap_or(Err(Refusal::Unexpected))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.0.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}
