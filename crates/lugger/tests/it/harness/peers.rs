//! Small servers on loopback for the programs to talk to.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use axum::http::{HeaderMap, HeaderValue};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::Value;

use super::{eventually, runtime};

pub(super) fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
    let url = format!("http://{}", listener.local_addr().expect("its address"));
    (listener, url)
}

/// Serves `routes` for as long as the tests run, and returns their address.
pub fn peer(routes: Router) -> String {
    let (listener, url) = listen();
    thread::spawn(move || {
        runtime().block_on(async {
            listener.set_nonblocking(true)?;
            axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await
        })
    });
    url
}

/// Takes webhooks, and pings at `/ping`.
pub struct Receiver {
    pub url: String,
    bodies: mpsc::Receiver<Value>,
    ids: mpsc::Receiver<HeaderValue>,
}

impl Receiver {
    pub fn start() -> Self {
        let (sender, bodies) = mpsc::channel();
        let pings = sender.clone();
        let ping = move || async move { drop(pings.send(Value::from("ping"))) };
        let (id_sender, ids) = mpsc::channel();
        let take = move |mut headers: HeaderMap, Json(body): Json<Value>| async move {
            drop(headers.remove("webhook-id").map(|id| id_sender.send(id)));
            drop(sender.send(body));
        };
        let url = peer(Router::new().route("/", post(take)).route("/ping", get(ping)));
        Self { url, bodies, ids }
    }

    /// The ids that have come since it was last asked.
    pub fn ids(&self) -> impl Iterator<Item = HeaderValue> {
        self.ids.try_iter()
    }

    /// The bodies that have come since it was last asked.
    pub fn received(&self) -> Vec<Value> {
        self.bodies.try_iter().collect()
    }
}

/// Stands between a worker and its hub, and goes silent after so many bytes of answers.
///
/// That holds a run at its worst moment: the hub has stored a batch, and the worker does not know.
pub struct Relay {
    pub url: String,
    state: Arc<Mutex<Route>>,
}

#[derive(Default)]
struct Route {
    hub: String,
    allowance: usize,
}

impl Relay {
    pub fn start() -> Self {
        let (listener, url) = listen();
        let state = Arc::<Mutex<Route>>::default();
        let route = Arc::clone(&state);
        thread::spawn(move || {
            for worker in listener.incoming().flatten() {
                let route = Arc::clone(&route);
                thread::spawn(move || {
                    let _ = relay(&worker, &route);
                    worker.shutdown(Shutdown::Both)
                });
            }
        });
        Self { url, state }
    }

    /// Sends new connections to `hub`, and lets `allowance` bytes of answers through.
    pub fn open(&self, hub: &str, allowance: usize) {
        let hub = hub.trim_start_matches("http://").to_owned();
        *self.state.lock().expect("the route") = Route { hub, allowance };
    }

    pub fn await_silence(&self) {
        eventually("an answer is held back", || {
            self.state.lock().expect("the route").allowance == 0
        });
    }
}

fn relay(mut worker: &TcpStream, route: &Mutex<Route>) -> io::Result<()> {
    let mut hub = match &*route.lock().expect("the route") {
        Route { allowance: 0, .. } => return Ok(()),
        Route { hub, .. } => TcpStream::connect(hub)?,
    };
    let (mut calls, mut to_hub) = (worker.try_clone()?, hub.try_clone()?);
    thread::spawn(move || {
        let _ = io::copy(&mut calls, &mut to_hub);
        to_hub.shutdown(Shutdown::Both)
    });
    let mut buffer = [0; 4096];
    while let read @ 1.. = hub.read(&mut buffer)? {
        let mut route = route.lock().expect("the route");
        let allowed = read.min(route.allowance);
        route.allowance -= allowed;
        worker.write_all(&buffer[..allowed])?;
    }
    Ok(())
}

/// An address for a program that binds it later. Its port is below those that the system hands out, so
/// no connection can take it meanwhile, and below those of `.ci/services`.
pub fn spare_address() -> SocketAddr {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next = || {
        let turn = TAKEN.fetch_add(1, Ordering::Relaxed);
        format!("127.0.0.1:{}", 10_000 + (std::process::id() * 50 + turn) % 10_000)
    };
    let mut free = std::iter::repeat_with(next).take(10_000).flat_map(TcpListener::bind);
    free.next().and_then(|listener| listener.local_addr().ok()).expect("a free port")
}
