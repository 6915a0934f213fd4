//! The lease loop.

use std::cell::{Cell, RefCell};
use std::net::SocketAddr;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use contract::x1::{
    self, Announce, Delivery, End, Failure, Heartbeat, Lease, Outcome, Profile, Queue, Step, Task,
};
use contract::{Name, OwnershipMap};
use fingerprint::Masker;
use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::sync::{Mutex, Notify};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken as Stop;
use url::Url;

use crate::backend::{self, LookUp};
use crate::client::{Client, Token};
use crate::metrics::Metrics;
use crate::outbox::Outbox;
use crate::probes;
use crate::spool::Spool;

/// After a stop, how long the spool has to empty.
const FLUSH_TIME: Duration = Duration::from_secs(2);

/// What one worker adds to the shared runtime.
///
/// Its queues are worked side by side on one thread. A step must move blocking work to another
/// thread, and may be dropped at any `await` when its lease is lost or the worker stops.
pub trait Worker {
    /// The name by which the hub knows it.
    const NAME: &'static str;

    /// After a stop, how long a step has to end by itself.
    const GRACE: Duration = Duration::from_secs(2);

    /// How long a step has its queue to itself. Quick steps thus keep their order, and a slow one holds up
    /// the next for no longer than this.
    const HEAD_START: Duration = Duration::from_secs(3);

    /// What it announces.
    fn profile(&self) -> Profile;

    /// How many steps to lease at once from `queue`. Their ends are spooled together.
    fn batch(&self, _queue: &Queue) -> usize {
        1
    }

    /// How many batches of `queue` may be under way together, if they are slow.
    fn at_once(&self, _queue: &Queue) -> usize {
        1
    }

    /// Works one step.
    fn work(&self, step: Step, outbox: &Outbox) -> impl Future<Output = Result<End, Failure>>;

    /// Looks round for what no step would tell it, and says when to do so again, if ever.
    ///
    /// With [`Options::once`] there is one round, after the queues have first been drained. A plain
    /// Muster takes no news, so with one there is none.
    fn round(&self, _outbox: &Outbox) -> impl Future<Output = Option<Duration>> {
        async { None }
    }

    /// Whose repository gets the task for an incident, where a plain Muster leaves that to the worker.
    fn owners(&self) -> OwnershipMap {
        OwnershipMap::default()
    }

    /// What the forge already holds of a task of which there is no record. It writes nothing.
    fn look_up(&self, _task: &Task) -> impl Future<Output = Result<Option<Delivery>, Failure>> {
        async { Ok(None) }
    }
}

/// Where a worker finds its hub and keeps its spool.
#[derive(Clone, Debug)]
pub struct Options {
    /// The hub's address.
    pub hub: Url,
    /// Proves who the worker is.
    pub token: Token,
    /// The spool's folder.
    pub spool: PathBuf,
    /// Return when nothing is left to lease and the spool is empty.
    pub once: bool,
    /// Masks failure messages before they are spooled or logged.
    pub masker: Masker,
}

/// What only a worker with a process of its own is told.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Service {
    pub listen: Option<SocketAddr>,
    pub idle: Option<Duration>,
    pub heartbeat: Option<Duration>,
}

/// Runs a worker on this thread until `stop` is cancelled or, with [`Options::once`], its work is done.
pub fn run<W: Worker>(worker: &W, options: Options, stop: &Stop) -> anyhow::Result<()> {
    run_as(Service::default(), worker, options, stop)
}

pub(crate) fn run_as<W: Worker>(
    service: Service,
    worker: &W,
    options: Options,
    stop: &Stop,
) -> anyhow::Result<()> {
    let spool = Spool::open(&options.spool)?;
    let instance = spool.instance().context("cannot write to the spool")?;
    let client = Client::new(&options.hub, options.token)?;
    let metrics = Metrics::default();
    metrics.measure(&spool);

    let _span = tracing::info_span!("worker", program = W::NAME).entered();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    if let Some(address) = service.listen {
        runtime.block_on(probes::start(address, client.clone(), metrics.clone()))?;
    }
    let Options { spool: folder, once, masker, .. } = options;
    let connecting =
        backend::connect(client.clone(), metrics.clone(), &folder, worker.owners(), service.idle);
    if let Some(backend) = runtime.block_on(stop.run_until_cancelled(connecting)) {
        let (name, spool, changed) = (Name::fixed(W::NAME), spool.into(), Notify::new());
        let leases = RefCell::default();
        let outbox =
            &Outbox { worker: name, backend, client, masker, spool, changed, leases, metrics };
        let runner = Runner { worker, outbox, instance, once, service, stop };
        runtime.block_on(async {
            tokio::select! {
                never = outbox.flush() => match never {},
                () = runner.run() => {}
            }
        });
    }
    // A dropped step's blocking work has no one left to report to.
    runtime.shutdown_background();
    Ok(())
}

struct Runner<'a, W> {
    worker: &'a W,
    outbox: &'a Outbox,
    instance: Name,
    once: bool,
    service: Service,
    stop: &'a Stop,
}

impl<W: Worker> Runner<'_, W> {
    async fn run(&self) {
        let profile = self.worker.profile();
        let queues = profile.queues.clone();
        let Some(()) = self.stop.run_until_cancelled(self.announce(profile)).await else { return };
        let drain_all = async || {
            // A step in one queue can make work in another, so only a pass that did nothing is the last.
            while join_all(queues.iter().map(|queue| self.drain(queue))).await.contains(&true) {}
        };
        let round = || {
            let round = self.worker.round(self.outbox).boxed_local();
            self.stop.run_until_cancelled(self.outbox.backend.round(round))
        };
        if self.once {
            drain_all().await;
            round().await;
            drain_all().await;
        } else {
            let rounds = async {
                while let Some(Some(rest)) = round().await {
                    self.stop.run_until_cancelled(sleep(rest)).await;
                }
            };
            tokio::join!(drain_all(), rounds);
        }
        if timeout(FLUSH_TIME, self.outbox.flushed()).await.is_err() {
            tracing::warn!("stopping with results in the spool; the next start delivers them");
        }
    }

    async fn announce(&self, profile: Profile) {
        // What an earlier run finished must land before the hub takes that run's leases back.
        self.outbox.flushed().await;
        self.outbox.backend.announce(&Announce { instance: self.instance.clone(), profile }).await;
    }

    /// Works a queue until told to stop or, with `once`, until it is empty. Says whether it had work.
    async fn drain(&self, queue: &Queue) -> bool {
        let request = Lease {
            queue: queue.clone(),
            max: self.worker.batch(queue),
            wait_ms: if self.once { 0 } else { x1::MAX_WAIT_MS },
            instance: Some(self.instance.clone()),
            draining: self.once,
        };
        // Whoever has the lead asks for the next steps, so there is one such call at a time.
        let (lead, worked, is_empty) = (Mutex::new(()), Cell::new(false), Cell::new(false));
        let take_turns = async || loop {
            let lead = lead.lock().await;
            if is_empty.get() {
                return;
            }
            let lease = self.outbox.backend.lease(&request);
            let Some(steps) = self.stop.run_until_cancelled(lease).await else { return };
            is_empty.set(steps.is_empty() && self.once);
            if !steps.is_empty() {
                worked.set(true);
                let mut work = self.work_leased(queue, steps).boxed_local();
                if timeout(W::HEAD_START, &mut work).await.is_err() {
                    drop(lead);
                    work.await;
                }
            }
        };
        join_all((0..self.worker.at_once(queue)).map(|_| take_turns())).await;
        worked.get()
    }

    /// Works steps for as long as their leases hold.
    async fn work_leased(&self, queue: &Queue, steps: Vec<Step>) {
        let heartbeat = Heartbeat { leases: steps.iter().map(|step| step.lease.clone()).collect() };
        self.outbox.begin(&heartbeat.leases);
        tokio::select! {
            biased;
            () = self.work_through(queue, steps) => {}
            () = self.beat(&heartbeat) => {}
        }
        self.outbox.let_go(&heartbeat.leases);
    }

    async fn work_through(&self, queue: &Queue, steps: Vec<Step>) {
        let mut outcomes = Vec::with_capacity(steps.len());
        for step in steps {
            let lease = step.lease.clone();
            let end = if self.stop.is_cancelled() {
                None
            } else {
                self.until_after_stop(W::GRACE, self.work(step)).await
            };
            let end = end.inspect(|end| self.outbox.metrics.count_step(end));
            let end = end.unwrap_or(End::HAND_BACK);
            outcomes.push(Outcome { lease, end });
        }
        let to_spool = self
            .until_after_stop(FLUSH_TIME, self.outbox.backend.end_directly(queue, outcomes))
            .await;
        let Some(outcomes) = to_spool.filter(|outcomes| !outcomes.is_empty()) else { return };
        self.until_after_stop(FLUSH_TIME, self.outbox.finish(outcomes)).await;
        // Leasing again before the hub has these ends could bring the same steps back.
        self.stop.run_until_cancelled(self.outbox.flushed()).await;
    }

    async fn work(&self, mut step: Step) -> End {
        let work = AssertUnwindSafe(async {
            let look_up: &LookUp<'_> =
                &|task| async move { self.worker.look_up(&task).await }.boxed_local();
            self.outbox.backend.prepare(&mut step.work, look_up).await?;
            self.worker.work(step, self.outbox).await
        });
        let ended = work.catch_unwind().await.unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
            Err(Failure::parse(format!("the step panicked: {}", text.unwrap_or_default())))
        });
        ended.unwrap_or_else(|failure| {
            let message = self.outbox.mask(&failure.message);
            tracing::warn!(code = %failure.code, "{message}");
            End::Fail(Failure { message, ..failure })
        })
    }

    /// Keeps leases alive, and returns if all of them are lost.
    async fn beat(&self, heartbeat: &Heartbeat) {
        let every = self.service.heartbeat.unwrap_or(self.outbox.backend.heartbeat_interval());
        loop {
            sleep(every).await;
            // A missed beat is no loss: an expired lease counts until another worker takes the step.
            if timeout(every, self.outbox.backend.are_lost(heartbeat)).await == Ok(true) {
                return;
            }
        }
    }

    /// Runs `future` to its end, unless it is still going `grace` after a stop.
    async fn until_after_stop<T>(
        &self,
        grace: Duration,
        future: impl Future<Output = T>,
    ) -> Option<T> {
        tokio::select! {
            biased;
            value = future => Some(value),
            () = self.stop.cancelled().then(|()| sleep(grace)) => None,
        }
    }
}
