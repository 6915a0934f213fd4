//! Trawl on a plain Muster.

use serde_json::{Value, json};

use super::Platform;
use super::peer::Peer;
use crate::harness::{eventually, link, page, proof, sweep};

const PAGE: &str = r#"<!doctype html><body><p><a href="/next">Next page</a></p>
    <p><a href="https://tools.example.com/rates/?utm_source=mail">Rate calculator</a></p>"#;

const NOTICES: &str = r#"{"totalRecords": 0, "limit": 1000, "offset": 0, "opportunitiesData": []}"#;

/// A platform whose `sources.json` lists these `(source, format, path)` on one agency's site.
fn listing(entries: &[(&str, &str, &str)]) -> (Platform, Peer) {
    let agency = Peer::start(|call| match call.path.split('?').next() {
        Some("/") => (200, PAGE.into()),
        Some("/issues") => (200, "[]".into()),
        Some("/opportunities/v2/search") => (200, NOTICES.into()),
        _ => (404, String::new()),
    });
    let platform = Platform::start(&format!(
        "[fetch]\ndelay = '0s'\nconnect_to = {{ 'www.agency.gov:80' = '{}' }}",
        agency.url.trim_start_matches("http://")
    ));
    let entries = entries.iter().map(|(source, format, path)| {
        json!({"source": source, "format": format, "fetch": format!("http://www.agency.gov{path}")})
    });
    platform.site.write("sources.json", json!({"sources": entries.collect::<Value>()}).to_string());
    (platform, agency)
}

#[test]
fn listed_sources_are_swept_and_their_finds_recorded_before_a_drain_ends() {
    let (platform, agency) = listing(&[
        ("web-sweep", "web-sweep.page.v9", "/unknown"),
        ("web-sweep", "web-sweep.page.v1", "/"),
        ("github-issues", "github-issues.v1", "/issues"),
        ("sam-gov", "sam-gov.opportunities.v2", "/opportunities/v2/search?api_key=K3Y"),
    ]);
    let log = platform.log_of(&platform.trawl("-sources sources.json -drain"));
    assert!(log.contains("E_NEEDS_SUBTOOL") && !log.contains("K3Y"), "{log}");
    assert!(agency.calls("/unknown").is_empty() && agency.calls("/next").is_empty());
    assert_eq!(agency.calls("/issues").len(), 1);
    assert!(agency.calls("/opportunities")[0].path.contains("api_key=K3Y"));

    let address = "https://tools.example.com/rates";
    assert!(platform.items().contains(&format!("recorded {address}")));
    let mut steps = std::iter::repeat_with(|| platform.call("sextant", "lease", json!({})));
    let step = steps.find(|step| step.is_null() || step["found"]["address"] == address).unwrap();
    assert_eq!(
        step["results"]["trawl"],
        json!({"source": "web-sweep", "address": address, "title": "Rate calculator",
            "kind": "calculator", "via": "http://www.agency.gov/", "link": format!("{address}/")})
    );
    platform.assert_only_v1(1);
}

#[test]
fn the_schedule_outlasts_a_restart_and_a_corrupt_one_is_set_aside() {
    let (platform, agency) = listing(&[("github-issues", "github-issues.v1", "/issues")]);
    let runs_after = |flags: &str| {
        platform.log_of(&platform.trawl(&format!("-sources sources.json {flags}")));
        agency.calls("/issues").len()
    };
    let flags = ["--once", "--once", "-drain=true", "-sweep-every 0 --once"];
    assert_eq!(flags.map(runs_after), [1, 1, 2, 3]);
    platform.site.write("trawl/state", "torn");
    assert_eq!(runs_after("--once"), 4);
    assert_eq!(platform.site.read("trawl/aside/state"), "torn");
}

#[test]
fn discovered_items_are_settled_on_their_clean_addresses() {
    let platform = Platform::start("");
    for address in ["https://A.gov/x/", "https://a.gov/x#top", "http://10.0.0.1/"] {
        platform.file(address);
    }
    let typed = "https://B.gov/y/";
    let suggestion = json!({"source": "site-form", "title": "B", "address": typed,
        "pow": proof(["site-form", "B", typed]), "visitor": "192.0.2.1"});
    platform.call("front-door", "items", suggestion);

    platform.log_of(&platform.trawl("-drain"));
    let ends = platform.relay.calls("/v1/complete");
    let told =
        |n: usize, field| (ends[n].body["state"].clone(), ends[n].body["result"][field].clone());
    assert_eq!(told(0, "reason"), (json!("rejected"), json!("superseded")));
    assert_eq!(told(1, "reason"), (json!("rejected"), json!("duplicate")));
    assert_eq!(told(2, "address"), (json!("rejected"), Value::Null));
    assert_eq!(told(3, "address"), (json!("recorded"), json!("https://b.gov/y")));
    assert_eq!(platform.items()[4..], ["recorded https://a.gov/x"]);
}

#[test]
fn a_batch_outlasts_a_kill_and_is_settled_while_it_is_filed() {
    const LINKS: usize = 60;
    let platform = Platform::start(&sweep("saved", "saved.html"));
    platform.site.write("saved.html", page(LINKS));
    platform.file(&link(1));
    platform.block("/v1/items");
    let trawl = platform.site.start(&platform.trawl("-idle 20ms"));
    eventually("the batch is stuck", || !platform.relay.calls("/v1/items").is_empty());
    platform.file(&link(2));
    let recorded = |count| (1..=count).map(|n| format!("recorded {}", link(n))).collect::<Vec<_>>();
    eventually("items are settled all the same", || platform.items() == recorded(2));
    trawl.kill();

    platform.site.write("saved.html", page(0));
    platform.block("");
    platform.log_of(&platform.trawl("--once"));
    assert_eq!(platform.items(), recorded(LINKS));
    platform.assert_only_v1(2);
}

#[test]
fn a_refused_find_spoils_no_other_and_a_refused_pause_holds_the_item() {
    let platform = Platform::start(&sweep("saved", "saved.html"));
    platform.site.write("saved.html", page(3));
    let refusal = |cause| json!({"error": "E_PARSE", "cause": cause, "reason": "no"}).to_string();
    // Trawl has no rule for an item in this state.
    let strange = |n| {
        json!({"lease": format!("lease {n}"), "kind": "item", "id": format!("PA-000{n}"), "state": "live",
            "lane": "normal", "attempt": 1, "expires": "2026-01-05T09:01:00Z",
            "found": {"source": "sam-gov", "title": "A", "address": link(n)}})
    };
    let steps = std::sync::Mutex::new(vec![strange(2), strange(1)]);
    let muster = Peer::start(move |call| match call.path.as_str() {
        "/x1" => (404, String::new()),
        "/v1/lease" => {
            steps.lock().unwrap().pop().map_or((204, String::new()), |it| (200, it.to_string()))
        }
        "/v1/needs_subtool" => (409, refusal("move_not_allowed")),
        "/v1/items" if call.body["address"] == link(2) => (400, refusal("bad_field")),
        _ => (200, json!({"id": "PA-0001", "state": "discovered"}).to_string()),
    });
    let log = platform.log_of(&platform.trawl(&format!("-drain -muster-url {}", muster.url)));
    let sent = |path, field| {
        muster.calls(path).iter().map(|it| it.body[field].clone()).collect::<Vec<_>>()
    };
    assert_eq!(sent("/v1/items", "address"), [1, 2, 3].map(link));
    assert_eq!(sent("/v1/fail", "code"), ["E_PARSE"; 2]);
    assert_eq!(log.matches("refuses to pause").count(), 1, "{log}");
}
