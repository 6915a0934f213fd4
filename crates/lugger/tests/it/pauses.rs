//! An approved edit that no rule covers is paused in plain sight, and is not lost.

use serde_json::json;

use crate::harness::{Site, column, eventually};

/// An installation whose map has one element, of this `class`, and which takes Bellbuoy's token.
fn site(class: &str) -> Site {
    let site = Site::editable("");
    site.write("callers.json", r#"{"callers": {"front-door": "conn", "bell": "bellbuoy"}}"#);
    site.write("bellbuoy.token", "bell");
    map(&site, "ownership_map.json", "site.note", class);
    site
}

/// Writes an ownership map whose one element is of this `class`.
fn map(site: &Site, file: &str, target: &str, class: &str) {
    let element = json!({"repository": "site", "file": "note.txt", "kind": class});
    site.write(file, json!({"elements": {target: element}}).to_string());
}

fn approve(site: &Site, target: &str) {
    let id = site.propose(target, "New text", "Clearer");
    site.run(&format!("lugger approve {id}")).succeeded();
}

/// Runs a Bellbuoy that goes by the map in `owners`, and returns the edit's status.
fn deliver(site: &Site, owners: &str) -> serde_json::Value {
    let hub = site.hub();
    let flags = format!("--token-file bellbuoy.token --spool spool --owners {owners}");
    site.run(&format!("bellbuoy serve --once --muster-url {hub} {flags}")).succeeded();
    site.json("lugger proposals")[0]["status"].clone()
}

/// What the operations page lists under P1.
fn p1(portal: &str) -> String {
    let http = worker::http_client().tls_certs_only([]).build().expect("a client");
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let page = runtime.expect("a runtime").block_on(async {
        http.get(format!("{portal}/platform/operations/")).send().await?.text().await
    });
    let page = page.expect("the page");
    let tier = page.split_once("id=\"p1\"").and_then(|(_, rest)| rest.split_once("id=\"p2\""));
    tier.expect("the tiers").0.to_owned()
}

#[test]
fn an_unknown_class_pauses_shows_in_p1_and_opens_one_task() {
    let site = site("CODE");
    let hub = site.serve("lugger hub");
    approve(&site, "site.note");

    assert_eq!(deliver(&site, "ownership_map.json"), "failed");

    assert!(p1(&hub.portal()).contains("1 step paused"));
    let tasks = site.json("lugger tasks");
    assert_eq!(column(&tasks, "pattern"), ["unknown edit class"]);
    assert_eq!([&tasks[0]["repo"], &tasks[0]["code"]], ["bellbuoy", "E_NEEDS_SUBTOOL"]);
    assert!(!site.path(".lugger/repos/site.git").exists());
}

#[test]
fn correcting_the_class_in_the_map_frees_the_edit() {
    let site = site("CODE");
    let hub = site.serve("lugger hub");
    approve(&site, "site.note");
    assert_eq!(deliver(&site, "ownership_map.json"), "failed");
    drop(hub);

    map(&site, "ownership_map.json", "site.note", "DATA");
    let _hub = site.serve("lugger hub");
    assert_eq!(deliver(&site, "ownership_map.json"), "building");
}

#[test]
fn an_unknown_target_stays_in_p1_until_bellbuoy_starts_with_a_map_that_has_it() {
    let site = site("DATA");
    map(&site, "older.json", "site.other", "DATA");
    let hub = site.serve("lugger hub");
    approve(&site, "site.note");

    for _ in 0..2 {
        assert_eq!(deliver(&site, "older.json"), "failed");
        assert!(p1(&hub.portal()).contains("1 step paused"));
    }
    assert_eq!(deliver(&site, "ownership_map.json"), "building");

    eventually("the page follows", || !p1(&hub.portal()).contains("paused"));
    assert_eq!(column(&site.json("lugger tasks"), "occurrences"), [1]);
}
