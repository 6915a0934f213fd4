//! A pool of connections, each on its own thread. A thread runs the calls that are waiting in one transaction.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};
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

/// A call on its way through a pool, with its result's type hidden.
trait Job: Send {
    /// Only the last run counts: any before it has been rolled back.
    fn run(&mut self, tx: &mut Tx) -> Result<(), Refusal>;

    /// Replaces its result, as when an insert that the driver had put off fails.
    fn refuse(&mut self, refusal: Refusal);

    /// Answers the caller, now that the transaction has ended.
    fn answer(self: Box<Self>, committed: Result<(), Refusal>);
}

struct Call<F, T> {
    rule: F,
    result: Result<T, Refusal>,
    caller: oneshot::Sender<Result<T, Refusal>>,
}

impl<F: Fn(&mut Tx) -> Result<T, Refusal> + Send, T: Send> Job for Call<F, T> {
    fn run(&mut self, tx: &mut Tx) -> Result<(), Refusal> {
        // A caller that has gone would never hear of the lease it had been given.
        self.result = if self.caller.is_closed() {
            Err(Refusal::Busy)
        } else {
            catch_unwind(AssertUnwindSafe(|| (self.rule)(tx))).unwrap_or(Err(Refusal::Unexpected))
        };
        self.result.as_ref().map(drop).map_err(|refusal| *refusal)
    }

    fn refuse(&mut self, refusal: Refusal) {
        self.result = Err(refusal);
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
    pub(super) signals: broadcast::Sender<Signal>,
}

impl Connection {
    fn serve(mut self, queue: &Mutex<mpsc::Receiver<Box<dyn Job>>>) {
        let next = || queue.lock().ok()?.recv().ok();
        let waiting = || queue.lock().ok()?.try_recv().ok();
        // Reads have no commit to share, and a quick one should not wait for a slow one.
        let room = if self.access == Access::Read { 0 } else { MAX_GROUP - 1 };
        while let Some(first) = next() {
            let (mut group, mut signals) = (vec![first], Vec::new());
            let committed =
                self.transact(&mut group, std::iter::from_fn(waiting).take(room), &mut signals);
            if committed.is_err() {
                self.roll_back(&mut signals);
            }
            for job in group {
                job.answer(committed);
            }
            for signal in signals {
                let _ = self.signals.send(signal);
            }
        }
    }

    /// Runs the one call in `group`, and then adds `others` for as long as any is waiting.
    ///
    /// A savepoint copies each page that its call touches, and few calls are refused. So a group is
    /// first run with none, and run again with them if one call has to be undone.
    fn transact(
        &mut self,
        group: &mut Vec<Box<dyn Job>>,
        mut others: impl Iterator<Item = Box<dyn Job>>,
        signals: &mut Vec<Signal>,
    ) -> Result<(), Refusal> {
        let mut tx = self.begin(signals)?;
        let mut ran = group.iter_mut().try_for_each(|first| first.run(&mut tx));
        while ran.is_ok()
            && let Some(mut job) = others.next()
        {
            ran = job.run(&mut tx);
            group.push(job);
        }
        match ran.and_then(|()| Ok(tx.driver.flush()?)) {
            Err(_) if group.len() > 1 => {
                self.roll_back(signals);
                let mut tx = self.begin(signals)?;
                for job in group {
                    if let Err(refusal) = tx.apart(|tx| job.run(tx))? {
                        job.refuse(refusal);
                    }
                }
            }
            ran => ran?,
        }
        signals.iter().try_for_each(|signal| self.driver.tell_others(signal))?;
        Ok(self.driver.execute("COMMIT", &[]).map(drop)?)
    }

    fn begin<'a>(&'a mut self, signals: &'a mut Vec<Signal>) -> Result<Tx<'a>, Refusal> {
        self.driver.begin(self.access)?;
        let (now, settings) = (self.clock.now(), &*self.settings);
        Ok(Tx { now, settings, access: self.access, driver: &mut *self.driver, signals })
    }

    fn roll_back(&mut self, signals: &mut Vec<Signal>) {
        // This fails only if there is nothing left to roll back.
        let _ = self.driver.execute("ROLLBACK", &[]);
        signals.clear();
    }
}

/// The way to some [`Connection`]s. Dropping it closes them.
pub(super) struct Pool {
    jobs: Option<mpsc::SyncSender<Box<dyn Job>>>,
    threads: Vec<JoinHandle<()>>,
}

impl Pool {
    pub(super) fn start(connections: Vec<Connection>) -> std::io::Result<Self> {
        let (jobs, queue) = mpsc::sync_channel(MAX_WAITING);
        let queue = Arc::new(Mutex::new(queue));
        let start = |connection: Connection| {
            let queue = Arc::clone(&queue);
            std::thread::Builder::new().name("store".into()).spawn(move || connection.serve(&queue))
        };
        Ok(Self {
            jobs: Some(jobs),
            threads: connections.into_iter().map(start).collect::<Result<_, _>>()?,
        })
    }

    pub(super) async fn call<T: Send + 'static>(
        &self,
        rule: impl Fn(&mut Tx) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (caller, answer) = oneshot::channel();
        let call = Call { rule, result: Err(Refusal::Unexpected), caller };
        let jobs = self.jobs.as_ref().ok_or(Refusal::Busy)?;
        jobs.try_send(Box::new(call)).map_err(|_| Refusal::Busy)?;
        answer.await.unwrap_or(Err(Refusal::Unexpected))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.jobs = None;
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}
