//! A part of the program, such as the hub or a worker, on a thread of its own.

use std::io;
use std::thread::{self, JoinHandle};

use anyhow::{Context, anyhow};
use tokio::runtime::{Builder, Runtime};
use worker::Stop;

/// A runtime for the calling thread alone.
pub(crate) fn runtime() -> io::Result<Runtime> {
    Builder::new_current_thread().enable_all().build()
}

/// A running part. Dropping it stops it and waits for it.
#[derive(Debug)]
pub(crate) struct Part {
    name: &'static str,
    stop: Stop,
    ended: Stop,
    thread: Option<JoinHandle<anyhow::Result<()>>>,
}

impl Part {
    /// Starts `work`, which must return soon after its [`Stop`] is cancelled.
    pub(crate) fn start(
        name: &'static str,
        work: impl FnOnce(Stop) -> anyhow::Result<()> + Send + 'static,
    ) -> anyhow::Result<Self> {
        let (stop, ended) = (Stop::new(), Stop::new());
        let (its_stop, end) = (stop.clone(), ended.clone().drop_guard());
        let thread = thread::Builder::new().name(name.into()).spawn(move || {
            // Held here so that a panic signals the end too.
            let _end = end;
            work(its_stop)
        });
        let thread = thread.with_context(|| format!("cannot start {name}"))?;
        Ok(Self { name, stop, ended, thread: Some(thread) })
    }

    /// Waits until it has returned or panicked, and gives its name.
    pub(crate) async fn ended(&self) -> &'static str {
        self.ended.cancelled().await;
        self.name
    }

    /// Stops it, if it is still running, and says how it ended.
    pub(crate) async fn stop(mut self) -> anyhow::Result<()> {
        self.stop.cancel();
        self.ended().await;
        self.join().with_context(|| format!("{} stopped", self.name))
    }

    fn join(&mut self) -> anyhow::Result<()> {
        let Some(thread) = self.thread.take() else { return Ok(()) };
        thread.join().unwrap_or_else(|_| Err(anyhow!("it panicked")))
    }
}

impl Drop for Part {
    fn drop(&mut self) {
        self.stop.cancel();
        if let Err(error) = self.join() {
            tracing::error!("{} stopped: {error:#}", self.name);
        }
    }
}
