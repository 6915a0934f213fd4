//! The shared worker runtime, against a real hub.

use std::sync::mpsc;
use std::time::Duration;

use contract::x1::{End, Failure, Profile, Queue, Step, Work};
use contract::{Digest, State};
use serde_json::json;
use tokio::task::JoinHandle;
use worker::{Options, Outbox, Stop, Token, Worker};

use crate::harness::TestHub;

/// Does to each item what its address says.
struct Obedient {
    started: mpsc::Sender<()>,
}

impl Worker for Obedient {
    const NAME: &str = "sextant";
    const GRACE: Duration = Duration::ZERO;

    fn profile(&self) -> Profile {
        Profile::new(Digest::of("v1"), Vec::new(), vec![Queue::Main])
    }

    async fn work(&self, step: Step, _: &Outbox) -> Result<End, Failure> {
        let Work::Item { found, .. } = step.work else { return Err(Failure::parse("no item")) };
        let _ = self.started.send(());
        assert!(!found.address.ends_with("panic"), "cannot cope with 10.9.8.7");
        if found.address.ends_with("hang") {
            std::future::pending::<()>().await;
        }
        Ok(End::Complete { state: State::Observed, result: None })
    }
}

fn start(hub: &TestHub, once: bool, stop: Stop) -> (JoinHandle<()>, mpsc::Receiver<()>) {
    let options = Options {
        hub: hub.url.parse().expect("a URL"),
        token: Token::Fixed("sextant".into()),
        spool: hub.folder.path().join("spool"),
        once,
        masker: fingerprint::Masker::default(),
    };
    let (started, starts) = mpsc::channel();
    let run = move || worker::run(&Obedient { started }, options, &stop).expect("a clean run");
    (tokio::task::spawn_blocking(run), starts)
}

#[tokio::test]
async fn a_panic_fails_only_its_own_step() {
    let hub = TestHub::start().await;
    hub.record("https://example.org/panic").await;
    hub.record("https://example.org/fine").await;
    start(&hub, true, Stop::new()).0.await.unwrap();
    assert_eq!(hub.owner("items").await[1]["state"], "observed");
    let held = &hub.owner("status").await["stopped"][0];
    assert_eq!(
        [&held["id"], &held["message"]],
        ["PA-0001", "the step panicked: cannot cope with #"]
    );
}

#[tokio::test]
async fn a_long_step_keeps_its_lease_and_a_stop_hands_it_back() {
    let hub = TestHub::on(None, "{}", "lease = '1s'", 8).await;
    hub.record("https://example.org/hang").await;
    let stop = Stop::new();
    let (running, starts) = start(&hub, false, stop.clone());
    tokio::task::spawn_blocking(move || starts.recv()).await.unwrap().unwrap();

    hub.wait("1h");
    let database = rusqlite::Connection::open(hub.folder.path().join("hub.db")).unwrap();
    let an_hour_on = "2026-01-05T10:00:00Z".parse::<jiff::Timestamp>().unwrap().as_millisecond();
    let extended = "SELECT expires_at > ?1 FROM steps";
    while !database.query_row(extended, [an_hour_on], |row| row.get::<_, bool>(0)).unwrap() {
        hub.owner("status").await;
    }
    assert!(hub.lease("sextant").await.is_null());

    stop.cancel();
    running.await.unwrap();
    assert_eq!(hub.owner("status").await["stopped"], json!([]));
    assert_eq!(hub.lease("sextant").await["attempt"], 2);
}
