//! Each kind of failure becomes one task.

use contract::x1::Reports;
use serde_json::{Value, json};

use crate::harness::{Receiver, Site, assert_recorded_once, column, eventually, page, sweep};

const NOTICES: &str = "[[source]]\nname = 'notices'\ntool = 'sam-gov'\nfile = 'notices.json'\n";

/// A search reply that breaks off in its second notice.
const TORN: &str = r#"{"totalRecords": 2, "opportunitiesData": [
    {"noticeId": "0a", "title": "Roof repair", "additionalInfoLink": "https://tools.example.com/roof"},
    {"noticeId": "0b", "title": "Pav"#;

fn only_task(site: &Site) -> Value {
    let [task] = <[Value; 1]>::try_from(site.json("lugger tasks")).expect("one task");
    task
}

#[test]
fn two_hundred_reports_make_one_task_that_says_200_and_one_webhook() {
    let receiver = Receiver::start();
    let mut site = Site::new("[[alert]]\nkind = 'webhook'\nurl_env = 'ALERT_URL'\n");
    site.set("ALERT_URL", &receiver.url);
    let mut up = site.serve("lugger up");
    let report = |n: usize| {
        let message = format!("cannot read row {n} of https://tools.example.com/{n}.csv");
        let report = json!({"id": n.to_string(), "worker": "sextant", "code": "E_PARSE", "message": message});
        site.call(&Reports { reports: vec![serde_json::from_value(report).unwrap()] }).counted
    };

    // The task opens first, so that the rest have to be counted into it.
    report(0);
    up.await_output("E_PARSE in sextant");
    assert_eq!((0..200).map(report).sum::<usize>(), 199);
    up.terminate().succeeded();
    site.run("lugger up --once").succeeded();

    let task = only_task(&site);
    assert_eq!((&task["occurrences"], &task["open"]), (&json!(200), &json!(true)));
    assert!(site.task_file(&task).contains("Occurrences: 200\n"));
    let [alert] = &receiver.received()[..] else { panic!("expected one webhook") };
    assert_eq!(alert["data"]["fingerprint"], task["fingerprint"]);
}

#[test]
fn a_corrupt_document_becomes_a_task_and_the_next_source_still_runs() {
    let site = Site::new(&format!("{NOTICES}{}", sweep("agency", "page.html")));
    site.write("notices.json", TORN);
    site.write("page.html", page(2));

    let summary = site.run("lugger up --once").succeeded();

    assert!(summary.contains("failed with E_PARSE") && summary.contains("git -C"), "{summary}");
    let task = only_task(&site);
    assert_eq!([&task["repo"], &task["worker"], &task["code"]], ["trawl", "trawl", "E_PARSE"]);
    assert!(site.task_file(&task).contains("`notices`"));
    assert_eq!(column(&site.json("lugger items"), "source"), ["notices", "agency", "agency"]);
}

#[test]
fn a_mended_document_is_read_when_its_source_is_released() {
    let site = Site::new(NOTICES);
    site.write("notices.json", TORN);
    let mut up = site.serve("lugger up");
    up.await_output("failed with E_PARSE");
    assert!(site.run("lugger status").succeeded().contains("notices"));

    site.write(
        "notices.json",
        format!("{TORN}ing\", \"additionalInfoLink\": \"https://example.net/a\"}}]}}"),
    );
    assert_eq!(site.json("lugger release notices"), [json!({"released": 1})]);

    up.await_output("1 new, 1 known");
    assert_eq!(site.json("lugger status")[0]["stopped_count"], 0);
    site.run("lugger release PA-0001").failed(1, &["nothing is held"]);
}

#[test]
fn an_unknown_format_pauses_opens_one_task_and_replays_when_the_settings_change() {
    let site = Site::new(&sweep("agency", "page.pdf"));
    site.write("page.pdf", b"%PDF-1.7\n%\xE2\xE3\xCF\xD3\n1 0 obj\n");
    site.write("page.html", page(3));
    let mut up = site.serve("lugger up");
    up.await_output("E_NEEDS_SUBTOOL in trawl");
    up.terminate().succeeded();
    assert_eq!(site.json("lugger sources")[0]["next_run"], Value::Null);

    site.configure(&sweep("agency", "page.html"));
    let _up = site.serve("lugger up");
    eventually("the source has run", || site.json("lugger sources")[0]["last_success"].is_string());

    assert_recorded_once(&site.json("lugger items"), 3);
    let task = only_task(&site);
    assert_eq!((&task["repo"], &task["occurrences"]), (&json!("trawl"), &json!(1)));
    assert_eq!(site.json("lugger status")[0]["stopped_count"], 0);
}
