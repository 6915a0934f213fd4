//! Both workers, started as the platform starts them, against a hub that is a plain Muster.

mod examples;
mod finding;
mod incidents;
mod peer;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use self::peer::{Peer, request};
use crate::harness::{Running, Site, eventually, spare_address, text};

/// A plain Muster, behind a relay that notes each call and can fail those to one path.
struct Platform {
    site: Site,
    relay: Peer,
    blocked: Arc<Mutex<&'static str>>,
    _hub: Running,
}

impl Platform {
    /// `settings` start with further keys of `[hub]`.
    fn start(settings: &str) -> Self {
        let site = Site::new(&format!(
            "extensions = false\ncallers = 'callers.json'\nownership_map = 'owners.json'\n\
             {settings}\n[portal]\npow_bits = 8\ndaily_cap = 100\n"
        ));
        let callers = json!({"trawl": "trawl", "rotated": "trawl", "bellbuoy": "bellbuoy",
            "sextant": "sextant", "front-door": "conn"});
        site.write("callers.json", json!({"callers": callers}).to_string());
        let element = |repo| json!({"repository": repo, "file": "note.txt", "kind": "DATA"});
        let elements = json!({"site.note": element("site"), "lost.note": element("lost")});
        let owners = json!({"elements": elements, "workers": {"sextant": "survey"}});
        site.write("owners.json", owners.to_string());
        for worker in ["trawl", "bellbuoy"] {
            site.write(&format!("{worker}.token"), worker);
        }
        let hub = site.serve("lugger hub");
        let blocked = Arc::new(Mutex::new(""));
        let (url, block) = (site.hub(), Arc::clone(&blocked));
        let relay = Peer::start(move |call| {
            if call.path == *block.lock().expect("the blocked path") {
                return (503, String::new());
            }
            request(&format!("{url}{}", call.path), &call.token, &call.body)
        });
        Self { site, relay, blocked, _hub: hub }
    }

    fn block(&self, path: &'static str) {
        *self.blocked.lock().expect("the blocked path") = path;
    }

    fn trawl(&self, flags: &str) -> String {
        let hub = &self.relay.url;
        format!("trawl work -muster-url {hub} -token-file=trawl.token -spool trawl {flags}")
    }

    fn bellbuoy(&self, flags: &str) -> String {
        let hub = &self.relay.url;
        format!(
            "bellbuoy serve -muster={hub} -token-file bellbuoy.token -owners owners.json {flags}"
        )
    }

    /// Runs a command that must succeed, and returns its log.
    fn log_of(&self, line: &str) -> String {
        let output = self.site.command(line).output().expect("the program starts");
        let log = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(output.status.success(), "{log}");
        log
    }

    /// Makes a v1 call that must succeed, round the relay.
    fn call(&self, token: &str, call: &str, mut body: Value) -> Value {
        body["contract"] = "v1".into();
        let url = format!("{}/v1/{call}", self.site.hub());
        let (status, answer) = request(&url, token, &body);
        assert!(status < 300, "{call}: {answer}");
        serde_json::from_str(&answer).unwrap_or_default()
    }

    fn file(&self, address: &str) {
        self.call("trawl", "items", json!({"source": "sam-gov", "title": "A", "address": address}));
    }

    /// Each item's state and address.
    fn items(&self) -> Vec<String> {
        let show = |item: &Value| format!("{} {}", text(&item["state"]), text(&item["address"]));
        self.site.json("lugger items").iter().map(show).collect()
    }

    /// Checks that each of so many `starts` asked for `/x1` once, and then made only v1 calls.
    fn assert_only_v1(&self, starts: usize) {
        let paths = self.relay.calls("").into_iter().map(|call| call.path);
        let others: Vec<_> = paths.filter(|path| !path.starts_with("/v1/")).collect();
        assert_eq!(others, vec!["/x1"; starts]);
    }
}

#[test]
fn another_contract_version_or_a_bad_flag_is_bad_usage() {
    let mut site = Site::new("");
    site.write("token", "t");
    site.write("sources.json", r#"{"sources": [{"source": "web-sweep"}]}"#);
    let hub = Peer::start(|_| (500, String::new()));
    site.set("MUSTER_URL", &hub.url);
    for (line, complaint) in [
        ("trawl work -sweep-every soon", "length of time"),
        ("trawl work -token-file token -sources sources.json", "missing field `format`"),
        ("bellbuoy serve -idle 0", "at least 1ms"),
        ("bellbuoy serve -token-file token -owners nowhere.json", "nowhere.json"),
        ("bellbuoy serve -token-file token -plainforge forge", "http://"),
    ] {
        site.run(line).failed(2, &[complaint]);
    }
    site.set("CONTRACT_VERSION", "v2");
    for line in ["trawl work -token-file token", "bellbuoy serve -token-file token"] {
        site.run(line).failed(2, &["CONTRACT_VERSION"]);
    }
    assert!(hub.calls("").is_empty());
}

#[test]
fn a_worker_set_up_by_variables_answers_probes_and_follows_a_rotated_token() {
    let mut platform = Platform::start("");
    let free = spare_address();
    for (variable, value) in [
        ("MUSTER_URL", platform.relay.url.as_str()),
        ("CONTRACT_VERSION", "v1"),
        ("TRAWL_TOKEN_FILE", "trawl.token"),
        ("TRAWL_SPOOL_DIR", "spool"),
        ("TRAWL_SOURCES", ""),
        ("TRAWL_SWEEP_EVERY", "6h0m0s"),
        ("TRAWL_LISTEN", &free.to_string()),
    ] {
        platform.site.set(variable, value);
    }
    let get = |path| request(&format!("http://{free}{path}"), "", &Value::Null);

    // An outage is no sign of a plain Muster.
    platform.block("/x1");
    let mut trawl = platform.site.start("trawl work -idle 20ms -drain=false");
    trawl.await_output("cannot connect to the hub");
    assert_eq!((get("/healthz").0, get("/readyz").0), (200, 503));
    assert!(platform.relay.calls("/v1").is_empty());
    platform.block("");
    eventually("it is ready", || get("/readyz").0 == 200);

    platform.site.write("trawl.token", "rotated\n");
    eventually("the new token is used", || {
        platform.relay.calls("/v1/lease").last().is_some_and(|call| call.token == "rotated")
    });
    platform.file("https://a.gov/x");
    eventually("the item is settled", || platform.items() == ["recorded https://a.gov/x"]);
    let metrics = get("/metrics").1;
    for line in ["steps_total 1", "spool_entries 0", "errors_total{code=\"E_PARSE\"} 0"] {
        assert!(metrics.contains(&format!("lugger_worker_{line}\n")), "{metrics}");
    }
    platform.block("/healthz");
    assert_eq!(get("/readyz").0, 503);
    trawl.terminate().succeeded();
}
