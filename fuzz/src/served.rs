//! What a hub on loopback makes of the input. It may refuse it, and may never blame itself.

use std::sync::LazyLock;
use std::{env, fs, process};

use contract::caller::OWNER;
use contract::x1::{IssueReportingKey, ItemFilter, SearchItems};
use contract::{Digest, Name};
use hub::{Clock, Hub, Settings};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};
use tokio_util::sync::CancellationToken;

struct Served {
    runtime: Runtime,
    hub: Hub,
    url: String,
    sentry_key: String,
    http: reqwest::Client,
}

static SERVED: LazyLock<Served> = LazyLock::new(|| {
    let folder = env::temp_dir().join(format!("hub-{}", process::id()));
    fs::create_dir_all(&folder).expect("a folder");
    let settings = Settings::read(&settings::File::default()).expect("the defaults");
    let hub = Hub::open(&folder, settings, Clock::system()).expect("a hub");
    hub.admit(OWNER, Name::fixed(OWNER));

    let runtime = Builder::new_current_thread().enable_all().build().expect("a runtime");
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).expect("a port");
    let (url, server) = (format!("http://{}", listener.local_addr().expect("a port")), hub.clone());
    runtime.spawn(async move { server.serve(listener, CancellationToken::new()).await });
    let key = hub.call(OWNER, IssueReportingKey { worker: Name::fixed("shop") });
    let sentry_key = runtime.block_on(key).expect("a key").token.to_string();
    let http = worker::http_client().tls_certs_only([]).build().expect("a client");
    Served { runtime, hub, url, sentry_key, http }
});

fn post(path: &str, encoding: &str, body: &[u8]) {
    let Served { runtime, url, http, .. } = &*SERVED;
    let request = http.post(format!("{url}{path}")).bearer_auth(OWNER).body(body.to_vec());
    let request =
        request.header("content-type", "application/json").header("content-encoding", encoding);
    let status = runtime.block_on(async { request.send().await }).expect("an answer").status();
    assert!(matches!(status.as_u16(), 200 | 202 | 400 | 413 | 422), "{status}");
}

/// An envelope of events and check-ins, in the compression that its first byte chooses.
pub fn envelope(bytes: &[u8]) {
    let (encoding, body) = match bytes {
        [first @ 0..4, body @ ..] => (["gzip", "deflate", "br", "zstd"][usize::from(*first)], body),
        _ => ("identity", bytes),
    };
    post(&format!("/api/1/envelope/?sentry_key={}", SERVED.sentry_key), encoding, body);
}

/// A notification from Alertmanager.
pub fn alerts(bytes: &[u8]) {
    post("/x1/alertmanager", "identity", bytes);
}

/// The input is the words that are looked for, and then the title of a new item.
pub fn search(text: &str) {
    let filter = ItemFilter { text: Some(text.to_owned()), notes: true, ..ItemFilter::default() };
    let search = SearchItems { filter, limit: Some(1), ..SearchItems::default() };
    if let Err(refusal) = SERVED.runtime.block_on(SERVED.hub.call(OWNER, search)) {
        assert!(refusal.status() < 500, "{refusal}");
    }
    let id = Digest::of(text);
    let link = format!("https://a.gov/{id}");
    let find = json!({"address": link, "link": link, "twin": id, "title": text, "kind": "link", "via": ""});
    let batch =
        json!({"id": id, "source": "add", "origin": "site-form", "rules": 1, "finds": [find]});
    post("/x1/finds", "identity", batch.to_string().as_bytes());
}
