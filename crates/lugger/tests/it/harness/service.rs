//! One address for several hubs, as a Kubernetes Service gives.

use std::io;
use std::net::{Shutdown, TcpStream};
use std::thread;
use std::time::Duration;

use contract::x1::Call;

use super::peers::listen;
use super::{eventually, runtime};

/// Deals connections to its hubs in turn, passing over any that is gone.
pub struct Service {
    pub url: String,
}

impl Service {
    pub fn over(hubs: &[&str]) -> Self {
        let (listener, url) = listen();
        let mut hubs: Vec<_> = hubs.iter().map(|hub| hub.replace("http://", "")).collect();
        thread::spawn(move || {
            for caller in listener.incoming().flatten() {
                hubs.rotate_left(1);
                if let Some(hub) = hubs.iter().find_map(|hub| TcpStream::connect(hub).ok()) {
                    pipe(&caller, &hub).and_then(|()| pipe(&hub, &caller)).expect("two pipes");
                }
            }
        });
        Self { url }
    }

    /// Repeats a call until some hub answers it.
    pub fn call<C: Call>(&self, token: &str, request: &C) -> C::Answer {
        let mut answer = None;
        eventually(C::PATH, || {
            // Neither retries nor polls should take much of the machine from the hubs.
            thread::sleep(Duration::from_millis(100));
            answer = self.call_once(token, request);
            answer.is_some()
        });
        answer.expect("an answer")
    }

    pub fn call_once<C: Call>(&self, token: &str, request: &C) -> Option<C::Answer> {
        let token = worker::Token::Fixed(token.into());
        let client = worker::Client::new(&self.url.parse().expect("a URL"), token);
        runtime().block_on(client.expect("a client").call(request)).ok()
    }
}

fn pipe(from: &TcpStream, to: &TcpStream) -> io::Result<()> {
    let (mut from, mut to) = (from.try_clone()?, to.try_clone()?);
    to.set_nodelay(true)?;
    thread::spawn(move || {
        let _ = io::copy(&mut from, &mut to);
        to.shutdown(Shutdown::Both)
    });
    Ok(())
}
