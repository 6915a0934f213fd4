//! A pool of connections, each on its own thread. A thread runs the calls that are waiting in one transaction.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::JoinHandle;

use contract::Refusal;
use tokio::sync::{broadcast, oneshot};

use super::driver::{Access, Driver, Signal};
use super::tx::{Rule, Tx};
use crate::clock::Clock;
use crate::settings::Settings;

/// With more calls than this waiting, the next is told that the hub is busy.
const MAX_WAITING: usize = 1024;

/// The most calls that share one commit.
const MAX_GROUP: usize = 128;

/// A call on its way through a pool, with its result's type hidden.
trait Pending: Send {
    fn run(&mut self, tx: &mut Tx) -> Result<(), Refusal>;

    /// Whether its caller has gone, and so would never hear of the lease that it had been given.
    fn is_abandoned(&self) -> bool;

    /// Answers the caller, now that the transaction has ended.
    fn answer(self: Box<Self>, committed: Result<(), Refusal>);
}

struct Call<F, T> {
    rule: Option<F>,
    result: Result<T, Refusal>,
    caller: oneshot::Sender<Result<T, Refusal>>,
}

impl<F: FnOnce(&mut Tx) -> Result<T, Refusal> + Send, T: Send> Pending for Call<F, T> {
    fn run(&mut self, tx: &mut Tx) -> Result<(), Refusal> {
        self.result = match self.rule.take().filter(|_| !self.is_abandoned()) {
            Some(rule) => {
                catch_unwind(AssertUnwindSafe(|| rule(tx))).unwrap_or(Err(Refusal::Unexpected))
            }
            None => Err(Refusal::Busy),
        };
        self.result.as_ref().map(drop).map_err(|refusal| *refusal)
    }

    fn is_abandoned(&self) -> bool {
        self.caller.is_closed()
    }

    fn answer(self: Box<Self>, committed: Result<(), Refusal>) {
        let _ = self.caller.send(committed.and(self.result));
    }
}

/// What a pool's thread works with.
pub(super) struct Connection {
    pub(super) driver: Box<dyn Driver>,
    pub(super) access: Access,
    pub(super) settings: Arc<Settings>,
    pub(super) clock: Clock,
    pub(super) before_commit: Rule,
    pub(super) signals: broadcast::Sender<Signal>,
}

impl Connection {
    fn serve(mut self, queue: &Mutex<mpsc::Receiver<Box<dyn Pending>>>) {
        let next = || queue.lock().ok()?.iter().find(|call| !call.is_abandoned());
        let waiting = || queue.lock().ok()?.try_recv().ok();
        // Reads have no commit to share, and a quick one should not wait for a slow one.
        let room = if self.access == Access::Read { 0 } else { MAX_GROUP - 1 };
        while let Some(first) = next() {
            let (mut group, mut signals) = (vec![first], Vec::new());
            let committed =
                self.transact(&mut group, std::iter::from_fn(waiting).take(room), &mut signals);
            if committed.is_err() {
                // This fails only if there is nothing left to roll back.
                let _ = self.driver.execute("ROLLBACK", &[]);
                signals.clear();
            }
            for call in group {
                call.answer(committed);
            }
            for signal in signals {
                let _ = self.signals.send(signal);
            }
        }
    }

    /// Runs the one call in `group`, and then adds `others` for as long as any is waiting.
    ///
    /// The first needs no savepoint, because if it is refused there is nothing else to keep.
    fn transact(
        &mut self,
        group: &mut Vec<Box<dyn Pending>>,
        others: impl Iterator<Item = Box<dyn Pending>>,
        signals: &mut Vec<Signal>,
    ) -> Result<(), Refusal> {
        if let Err(error) = self.driver.begin(self.access) {
            // Each of them would wait as long for the same answer.
            group.extend(others);
            return Err(error.into());
        }
        let (now, settings) = (self.clock.now(), &*self.settings);
        let mut tx = Tx { now, settings, access: self.access, driver: &mut *self.driver, signals };
        group.iter_mut().try_for_each(|first| first.run(&mut tx))?;
        for mut call in others {
            let intact = tx.savepoint(|tx| call.run(tx)).map(drop);
            group.push(call);
            intact?;
        }
        if self.access == Access::Write {
            let end = AssertUnwindSafe(|| (self.before_commit)(&mut tx));
            catch_unwind(end).unwrap_or(Err(Refusal::Unexpected))?;
        }
        signals.iter().try_for_each(|signal| self.driver.tell_others(signal))?;
        Ok(self.driver.execute("COMMIT", &[]).map(drop)?)
    }
}

/// The way to some [`Connection`]s. Dropping it closes them.
pub(super) struct Pool {
    calls: Option<mpsc::SyncSender<Box<dyn Pending>>>,
    threads: Vec<JoinHandle<()>>,
}

impl Pool {
    pub(super) fn start(connections: Vec<Connection>) -> std::io::Result<Self> {
        let (calls, queue) = mpsc::sync_channel(MAX_WAITING);
        let queue = Arc::new(Mutex::new(queue));
        let start = |connection: Connection| {
            let queue = Arc::clone(&queue);
            std::thread::Builder::new().name("store".into()).spawn(move || connection.serve(&queue))
        };
        Ok(Self {
            calls: Some(calls),
            threads: connections.into_iter().map(start).collect::<Result<_, _>>()?,
        })
    }

    pub(super) async fn call<T: Send + 'static>(
        &self,
        rule: impl FnOnce(&mut Tx) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (caller, answer) = oneshot::channel();
        let call = Call { rule: Some(rule), result: Err(Refusal::Unexpected), caller };
        let calls = self.calls.as_ref().ok_or(Refusal::Busy)?;
        calls.try_send(Box::new(call)).map_err(|_| Refusal::Busy)?;
        answer.await.unwrap_or(Err(Refusal::Unexpected))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.calls = None;
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}
