//! Reports from scripts, proof that alerts arrive, and what must never be kept.

use contract::x1::{Report, Reports, Watch};
use contract::{Code, Name};

use crate::harness::{Receiver, Site, column, eventually};

const ALERT: &str = "[[alert]]\nkind = 'webhook'\nurl_env = 'ALERT_URL'\n";

#[test]
fn a_script_reports_with_no_hub_running_and_an_id_counts_once() {
    let site = Site::new("");
    for id in ["a", "b", "a"] {
        let mut report =
            site.start(&format!("lugger report --worker backup --kind crash --id {id}"));
        report.feed(b"\xff disk is 97% full\n");
        report.wait().succeeded();
    }
    site.run("lugger report --worker backup").failed(2, &["no message"]);
    site.run("lugger report --worker backup --code OOPS x").failed(2, &["E_PARSE"]);
    assert_eq!(column(&site.json("lugger tasks"), "occurrences"), [2]);
}

#[test]
fn a_report_that_makes_the_data_folder_says_where_and_what_will_deliver_it() {
    let site = Site::new("");
    let report = || site.run("lugger report --worker cron boom").succeeded_with_log();
    let ((first, warning), (second, silence)) = (report(), report());
    let folder = site.path(".lugger").canonicalize().unwrap();
    assert!(warning.contains(&format!("`lugger up --data {}`", folder.display())), "{warning}");
    assert_eq!((first, silence.as_str()), (second, ""));
}

#[test]
fn a_live_check_names_a_database_that_is_away() {
    let mut site = Site::new("database_env = 'DATABASE_URL'");
    site.set(
        "DATABASE_URL",
        format!("postgres:///b?user=a&password=hunter2&host={}", site.path("").display()),
    );
    site.run("lugger check").succeeded();
    let mut check = site.start("lugger check --live");
    check.await_output("PostgreSQL: cannot open the database");
    assert!(!check.printed().contains("hunter2"));
    check.wait().failed(1, &["PostgreSQL"]);
}

#[test]
fn a_live_check_sends_a_test_alert_and_names_a_target_that_refuses() {
    let receiver = Receiver::start();
    let mut site = Site::new(ALERT);
    site.set("ALERT_URL", &receiver.url);
    site.run("lugger check").succeeded();
    assert!(receiver.received().is_empty());
    site.run("lugger check --live").succeeded();
    assert_eq!(column(&receiver.received(), "type"), ["alerts.test"]);

    site.set("ALERT_URL", format!("{}/elsewhere", receiver.url));
    site.run("lugger check --live").failed(1, &["webhook-1"]);
}

#[test]
fn the_heartbeat_is_pinged_only_while_alerts_get_through() {
    let receiver = Receiver::start();
    let mut site = Site::new(&format!("[heartbeat]\nurl_env = 'PING_URL'\n{ALERT}"));
    site.set("PING_URL", format!("{}/ping", receiver.url));
    site.set("ALERT_URL", format!("{}/elsewhere", receiver.url));
    site.run("lugger up --once").succeeded();
    assert_eq!(receiver.received(), ["ping"]);

    site.run("lugger report --worker backup broken").succeeded();
    site.run("lugger up --once").succeeded();
    assert!(receiver.received().is_empty());
}

#[test]
fn a_planted_host_address_path_and_token_are_kept_nowhere() {
    let token = format!("ghp_{}", "Zq81".repeat(9));
    let planted = ["ledger-db.corp.example.net", "198.51.100.77", "/srv/quillon/keys.pem", &token];
    let [host, address, path, token] = planted;
    let message = format!("cannot reach {host} ({address}) with token {token}: cannot open {path}");
    let receiver = Receiver::start();
    let mut site = Site::new(ALERT);
    site.set("ALERT_URL", &receiver.url);
    let up = site.serve("lugger up");

    // Once masked by the command, and once sent raw.
    let mut report = site.start("lugger report --worker cron");
    report.feed(&message);
    let mut kept = format!("{:?}", report.wait());
    let raw = Report::new(Name::fixed("raw"), Code::Parse, &message, None);
    site.call(&Reports { reports: vec![raw] });
    let mut alerts = Vec::new();
    eventually("both alerts come", || {
        alerts.extend(receiver.received());
        alerts.len() == 2
    });
    let events = site.call(&Watch::default());
    let while_running = site.stored(".lugger");
    let log = up.terminate();
    let objects = site.shell(
        "for repo in .lugger/repos/*.git; do git -C $repo cat-file --batch-all-objects --batch; done",
    );
    assert!(objects.contains("cannot reach") && while_running.contains("cannot reach"));
    kept.extend([
        format!("{alerts:?}{events:?}{log:?}"),
        objects,
        while_running,
        site.stored(".lugger"),
    ]);
    for secret in planted.into_iter().chain(["ledger-db", "quillon", &receiver.url]) {
        assert!(!kept.contains(secret), "{secret} was kept");
    }
}
