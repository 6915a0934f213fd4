//! A hub of its own for each test: on SQLite or, if `LUGGER_TEST_STORE` is `postgres`, on a new database there.

use std::sync::{Arc, Mutex};

use contract::{Digest, Name};
use hub::{Clock, Hub, Settings};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

pub const DAY: &str = "2026-01-05";
pub const TARGET: &str = "catalog.rates.summary";

pub const MAP: &str = r#"{
  "elements": {"catalog.rates.summary": {"repository": "site", "file": "rates.json", "kind": "DATA"}},
  "workers": {"trawl": "intake"}
}"#;

const CALLERS: &str = "trawl sextant assay countersign waybill moldloft shakedown chartroom tidegauge \
                       bellbuoy conn shipkeeper owner cron";

pub struct TestHub {
    pub hub: Hub,
    pub folder: TempDir,
    pub url: String,
    pub http: reqwest::Client,
    now: Arc<Mutex<Timestamp>>,
}

impl TestHub {
    pub async fn start() -> Self {
        Self::with(MAP, "", 8).await
    }

    /// Each caller's token is its name.
    pub async fn with(map: &str, hub_settings: &str, pow_bits: u32) -> Self {
        let on_postgres = std::env::var("LUGGER_TEST_STORE").is_ok_and(|store| store == "postgres");
        Self::on(
            on_postgres.then(crate::postgres::new_database).as_deref(),
            map,
            hub_settings,
            pow_bits,
        )
        .await
    }

    pub async fn on(database: Option<&str>, map: &str, hub_settings: &str, pow_bits: u32) -> Self {
        let folder = tempfile::tempdir().expect("a folder");
        std::fs::write(folder.path().join("map.json"), map).expect("a map");
        std::fs::write(folder.path().join("callers.json"), r#"{"callers": {}}"#).expect("callers");
        let text = format!(
            "[hub]\nownership_map = 'map.json'\ncallers = 'callers.json'\n{hub_settings}\n[portal]\npow_bits = {pow_bits}"
        );
        let file = settings::File::new(folder.path().join("lugger.toml"), text).expect("settings");

        let now = Arc::new(Mutex::new(format!("{DAY}T09:00:00Z").parse().expect("a time")));
        let shared = Arc::clone(&now);
        let clock = Clock::new(move || *shared.lock().expect("the clock"));
        let mut settings = Settings::read(&file).expect("settings");
        settings.database = database.map(|url| url.parse().expect("a URL"));
        let hub = Hub::open(folder.path(), settings, clock).expect("a hub");
        for caller in CALLERS.split_whitespace() {
            hub.admit(caller, Name::fixed(caller));
        }
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a port");
        let url = format!("http://{}", listener.local_addr().expect("an address"));
        let served = hub.clone();
        tokio::spawn(async move { served.serve(listener, CancellationToken::new()).await });
        let http = worker::http_client().tls_certs_only([]).build().expect("a client");
        Self { hub, folder, url, http, now }
    }

    pub fn wait(&self, length: &str) {
        *self.now.lock().expect("the clock") += length.parse::<SignedDuration>().expect("a length");
    }

    pub fn request(&self, caller: &str, path: &str) -> reqwest::RequestBuilder {
        self.http.post(format!("{}{path}", self.url)).bearer_auth(caller)
    }

    /// Posts `body`, adding `contract` for a v1 call. An empty answer is `null`.
    pub async fn post(&self, caller: &str, path: &str, mut body: Value) -> (u16, Value) {
        if path.starts_with("/v1") {
            body["contract"] = json!("v1");
        }
        read(self.request(caller, path).json(&body)).await
    }

    pub async fn ok(&self, caller: &str, path: &str, body: Value) -> Value {
        let (status, answer) = self.post(caller, path, body).await;
        assert!(status < 300, "{path}: {status} {answer}");
        answer
    }

    /// The status and cause of a refusal.
    pub async fn refused(&self, caller: &str, path: &str, body: Value) -> String {
        let (status, answer) = self.post(caller, path, body).await;
        format!("{status} {}", answer["cause"].as_str().unwrap_or("accepted"))
    }

    pub async fn owner(&self, call: &str) -> Value {
        self.ok("owner", &format!("/x1/owner/{call}"), json!({})).await
    }

    pub async fn file(&self, source: &str, address: &str) -> Value {
        self.ok(
            "trawl",
            "/v1/items",
            json!({"source": source, "title": "A tool", "address": address}),
        )
        .await
    }

    pub async fn lease(&self, worker: &str) -> Value {
        self.ok(worker, "/v1/lease", json!({})).await
    }

    /// Leases `worker`'s next step and completes it.
    pub async fn pass(&self, worker: &str, state: &str) -> Value {
        let lease = self.lease(worker).await;
        self.ok(worker, "/v1/complete", json!({"lease": lease["lease"], "state": state})).await
    }

    /// Files an item and brings it to Sextant.
    pub async fn record(&self, address: &str) {
        self.file("sam-gov", address).await;
        self.pass("trawl", "recorded").await;
    }

    pub async fn take(&self, worker: &str, queue: &str) -> Vec<Value> {
        let steps = self.ok(worker, "/x1/lease", json!({"queue": queue, "max": 100})).await;
        serde_json::from_value(steps).expect("a list")
    }

    pub async fn finish(&self, worker: &str, step: &Value, mut end: Value) {
        end["lease"] = step["lease"].clone();
        let lost = self.ok(worker, "/x1/finish", json!({"outcomes": [end]})).await;
        assert_eq!(lost, json!({"refused": {}}));
    }

    /// Announces `worker`, with `more` laid over an empty profile.
    pub async fn announce(&self, worker: &str, rules: &str, more: Value) -> Value {
        let mut body =
            json!({"instance": "one", "rules": Digest::of(rules), "subtools": [], "queues": []});
        for (key, value) in more.as_object().expect("an object") {
            body[key] = value.clone();
        }
        self.ok(worker, "/x1/announce", body).await
    }
}

pub async fn read(request: reqwest::RequestBuilder) -> (u16, Value) {
    let response = request.send().await.expect("an answer");
    let status = response.status().as_u16();
    (status, serde_json::from_slice(&response.bytes().await.expect("a body")).unwrap_or_default())
}

/// A find whose twin key ignores the scheme, as the URL rules' does.
pub fn find(address: &str, via: &str) -> Value {
    let twin = Digest::of(address.split_once("://").expect("a scheme").1);
    json!({"address": address, "link": format!("{address}/"), "twin": twin, "title": "A tool", "kind": "link", "via": via})
}

pub fn finds(id: &str, finds: &[Value]) -> Value {
    json!({"id": id, "source": "agency", "origin": "web-sweep", "rules": address::RULES_VERSION, "finds": finds})
}

/// Solves an 8-bit proof of work.
pub fn solve(day: &str, [first, second, third]: [&str; 3]) -> String {
    let solves = |nonce: &String| {
        Digest::of(["muster-pow-v1", day, first, second, third, nonce].join("\0")).0[0] == 0
    };
    format!(
        "{day}.{}",
        (0..u32::MAX).map(|nonce| format!("{nonce:x}")).find(solves).expect("a nonce")
    )
}

pub fn edit(target: &str, change: &str, visitor: &str) -> Value {
    let reason = "It is out of date.";
    let pow = solve(DAY, [target, change, reason]);
    json!({"target": target, "change": change, "reason": reason, "pow": pow, "honeypot": "", "source": visitor})
}
