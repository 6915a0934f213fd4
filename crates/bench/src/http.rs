//! A lean client, because it shares the machine with what it measures, and a webhook that counts.

use std::collections::HashSet;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use anyhow::ensure;
use axum::body::{Body, Bytes};
use hyper::client::conn::http1::{SendRequest, handshake};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::net::{TcpListener, TcpStream};

/// One connection.
pub struct Client(SendRequest<String>);

impl Client {
    pub async fn connect(address: SocketAddr) -> anyhow::Result<Self> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        let (sender, connection) = handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        Ok(Self(sender))
    }

    /// Posts as `caller`. An empty answer is `null`.
    pub async fn post(
        &mut self,
        caller: &str,
        path: &str,
        body: impl ToString,
    ) -> anyhow::Result<Value> {
        let request = hyper::Request::post(path)
            .header("host", "localhost")
            .header("content-type", "application/json")
            .header("authorization", format!("Bearer {caller}"));
        self.0.ready().await?;
        let response = self.0.send_request(request.body(body.to_string())?).await?;
        let status = response.status();
        let answer = axum::body::to_bytes(Body::new(response.into_body()), usize::MAX).await?;
        ensure!(status.is_success(), "{path}: {status} {}", String::from_utf8_lossy(&answer));
        Ok(serde_json::from_slice(&answer).unwrap_or_default())
    }
}

/// Counts the distinct failures that it has been told of, by Bellbuoy or by Alertmanager.
#[derive(Clone, Default)]
pub struct Webhook(Arc<Mutex<HashSet<String>>>);

impl Webhook {
    pub async fn listen(address: SocketAddr) -> anyhow::Result<Self> {
        let webhook = Self::default();
        let seen = Arc::clone(&webhook.0);
        let take = async move |body: Bytes| {
            let body: Value = serde_json::from_slice(&body).unwrap_or_default();
            if let Ok(mut seen) = seen.lock() {
                seen.insert(format!("{}{}", body["data"]["fingerprint"], body["groupKey"]));
            }
        };
        let routes = axum::Router::new().fallback(take);
        tokio::spawn(axum::serve(TcpListener::bind(address).await?, routes).into_future());
        Ok(webhook)
    }

    pub fn count(&self) -> usize {
        self.0.lock().map_or(0, |seen| seen.len())
    }

    pub fn forget(&self) {
        if let Ok(mut seen) = self.0.lock() {
            seen.clear();
        }
    }
}
