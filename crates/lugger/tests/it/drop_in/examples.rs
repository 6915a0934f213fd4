//! The workers' requests, and their reading of answers, against Muster's own examples.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::peer::Peer;
use crate::harness::{Site, eventually, page, sweep, text};

fn example(name: &str) -> Value {
    let data = std::env::var("LUGGER_CONFORMANCE_DIR").expect("LUGGER_CONFORMANCE_DIR");
    let file = std::fs::read(Path::new(&data).join(format!("muster-v1/{name}.json")));
    serde_json::from_slice(&file.expect(name)).expect(name)
}

/// Answers each path as its example does, with one field more, and gives out one lease at most.
fn muster(names: &[&str], has_beaten: Arc<AtomicBool>) -> Peer {
    let examples = Mutex::new(names.iter().map(|name| example(name)).collect::<Vec<_>>());
    Peer::start(move |call| {
        has_beaten.fetch_or(call.path == "/v1/heartbeat", Ordering::Relaxed);
        let mut examples = examples.lock().expect("the examples");
        let Some(at) = examples.iter().position(|it| it["request"]["path"] == call.path) else {
            return (if call.path == "/v1/lease" { 204 } else { 404 }, String::new());
        };
        let mut expect = examples[at]["expect"].clone();
        if call.path == "/v1/lease" {
            examples.remove(at);
        }
        expect["body"]["added_later"] = true.into();
        (
            serde_json::from_value(expect["status"].clone()).expect("a status"),
            expect["body"].to_string(),
        )
    })
}

/// Runs a worker until it has nothing left, which it never has if it misreads an answer.
fn run(site: &Site, worker: &str, muster: &Peer) {
    site.write("token", "t");
    let flags = format!("-muster-url {} -token-file token -spool spool --once", muster.url);
    site.run(&format!("{worker} {flags}")).succeeded();
}

/// Checks the first call to an example's path against its request, but for `own` fields.
fn assert_sent(muster: &Peer, name: &str, own: &Value) {
    let request = &example(name)["request"];
    let mut wanted = request["body"].as_object().expect(name).clone();
    wanted.extend(own.as_object().expect("fields").clone());
    wanted.retain(|_, value| !value.is_null());
    assert_eq!(muster.calls(text(&request["path"]))[0].body, Value::from(wanted), "{name}");
}

#[test]
#[ignore = "reads the samples in LUGGER_CONFORMANCE_DIR"]
fn an_incident_is_leased_and_completed_as_in_the_examples() {
    for answer in ["complete", "refused-409-move_not_allowed"] {
        let muster = muster(&["lease-incident", answer, "heartbeat"], Arc::default());
        run(&Site::new(""), "bellbuoy serve", &muster);
        assert_sent(&muster, "lease-incident", &json!({}));
        let own = json!({"lease": "incident:PA-0001.2", "state": "recorded", "result": null});
        assert_sent(&muster, "complete", &own);
    }
}

#[test]
#[ignore = "reads the samples in LUGGER_CONFORMANCE_DIR"]
fn a_proposal_beats_and_fails_or_pauses_as_in_the_examples() {
    for (status, ending) in [
        (503, "fail-timeout"),
        (400, "fail-parse"),
        (404, "needs_subtool"),
        (404, "later-revision/needs_subtool-building"),
    ] {
        let has_beaten = Arc::<AtomicBool>::default();
        let muster = muster(&["lease-proposal-results", "heartbeat", ending], has_beaten.clone());
        let forge = Peer::start(move |_| {
            eventually("there is a heartbeat", || has_beaten.load(Ordering::Relaxed));
            (status, String::new())
        });
        let bellbuoy = format!("bellbuoy serve -heartbeat 50ms -plainforge {}", forge.url);
        run(&Site::new(""), &bellbuoy, &muster);
        for name in ["heartbeat", ending] {
            assert_sent(&muster, name, &json!({"lease": "EP-0001.2"}));
        }
    }
}

#[test]
#[ignore = "reads the samples in LUGGER_CONFORMANCE_DIR"]
fn a_find_is_filed_as_in_the_examples() {
    let (site, muster) =
        (Site::new(&sweep("saved", "saved.html")), muster(&["items-known"], Arc::default()));
    site.write("saved.html", page(1));
    run(&site, "trawl work", &muster);
    let result = &muster.calls("/v1/items")[0].body["result"];
    let own = json!({"source": "web-sweep", "title": "Calculator 1", "address": result["address"], "result": result});
    assert_sent(&muster, "items-known", &own);
}
