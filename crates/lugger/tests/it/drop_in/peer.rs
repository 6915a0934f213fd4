//! A server on loopback that notes each call and answers as a test says.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use serde_json::Value;

use crate::harness::{peer, runtime};

#[derive(Clone, Debug)]
pub struct Call {
    /// With the query, if there is one.
    pub path: String,
    pub token: String,
    /// Null for a `GET`.
    pub body: Value,
}

pub struct Peer {
    pub url: String,
    calls: Arc<Mutex<Vec<Call>>>,
}

impl Peer {
    /// `answer` gives a status and a body, and may block.
    pub fn start(answer: impl Fn(&Call) -> (u16, String) + Send + Sync + 'static) -> Self {
        let calls = Arc::<Mutex<Vec<Call>>>::default();
        let (noted, answer) = (Arc::clone(&calls), Arc::new(answer));
        let serve = async move |uri: Uri, headers: HeaderMap, body: String| {
            let bearer = headers.get("authorization").and_then(|value| value.to_str().ok());
            let token = bearer.unwrap_or_default().trim_start_matches("Bearer ").to_owned();
            let body = serde_json::from_str(&body).unwrap_or_default();
            let call = Call { path: uri.to_string(), token, body };
            noted.lock().expect("the calls").push(call.clone());
            let answered = tokio::task::spawn_blocking(move || answer(&call)).await;
            let (status, body) = answered.unwrap_or((502, String::new()));
            let kind = if body.starts_with('<') { "text/html" } else { "application/json" };
            (StatusCode::from_u16(status).expect("a status"), [("content-type", kind)], body)
        };
        Self { url: peer(Router::new().fallback(serve)), calls }
    }

    /// The calls so far whose path starts with `prefix`.
    pub fn calls(&self, prefix: &str) -> Vec<Call> {
        let calls = self.calls.lock().expect("the calls");
        calls.iter().filter(|call| call.path.starts_with(prefix)).cloned().collect()
    }
}

/// Posts `body`, or gets if it is null. Returns the status and the answer.
pub fn request(url: &str, token: &str, body: &Value) -> (u16, String) {
    let http = worker::http_client().tls_certs_only([]).build().expect("a client");
    let request = if body.is_null() { http.get(url) } else { http.post(url).json(body) };
    runtime().block_on(async {
        let Ok(response) = request.bearer_auth(token).send().await else {
            return (502, String::new());
        };
        (response.status().as_u16(), response.text().await.unwrap_or_default())
    })
}
