//! Bellbuoy on a plain Muster.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::Platform;
use super::peer::{Call, Peer};
use crate::harness::{Receiver, column, eventually};

/// The tasks of a Plainforge that has every repository but `lost`.
type Tasks = Arc<Mutex<Vec<Value>>>;

fn plainforge(tasks: &mut Vec<Value>, Call { path, body, .. }: &Call) -> (u16, Value) {
    let id = tasks.len().to_string();
    let mut open = tasks.iter_mut().filter(|task| task["open"] == true);
    if path.starts_with("/v1/repos/lost/") {
        (404, json!({"code": "E_NEEDS_SUBTOOL"}))
    } else if path.ends_with("/changes") {
        (201, json!({"created": true, "branch": body["branch"], "commit": "0"}))
    } else if path.ends_with("/occurrence") {
        let task = open.find(|task| task["id"] == body["id"]).expect("an open task");
        task["occurrences"] = task["occurrences"].as_u64().map(|count| count + 1).into();
        (200, task.clone())
    } else if body.is_null() {
        let task = open.find(|task| path.contains(task["key"].as_str().unwrap_or_default()));
        (200, json!({"found": task.is_some(), "task": task}))
    } else {
        let task = json!({"id": id, "key": body["key"], "body": body["body"], "occurrences": 1, "open": true});
        tasks.push(task.clone());
        (201, task)
    }
}

struct Bench {
    platform: Platform,
    forge: Peer,
    tasks: Tasks,
    phone: Receiver,
}

impl Bench {
    fn start(settings: &str) -> Self {
        let (mut platform, tasks, phone) =
            (Platform::start(settings), Tasks::default(), Receiver::start());
        let held = Arc::clone(&tasks);
        let forge = Peer::start(move |call| {
            let (status, answer) = plainforge(&mut held.lock().expect("the tasks"), call);
            (status, answer.to_string())
        });
        platform.site.set("BELLBUOY_WEBHOOK_URL", &phone.url);
        platform.site.write("forge.token", "first");
        Self { platform, forge, tasks, phone }
    }

    fn bellbuoy(&self, flags: &str) -> String {
        let forge = format!("-plainforge {} -plainforge-token-file forge.token", self.forge.url);
        self.platform.bellbuoy(&format!("{forge} {flags}"))
    }

    /// Has Sextant hold a new item, which gives Bellbuoy an incident.
    fn incident(&self, name: &str) {
        let platform = &self.platform;
        platform.file(&format!("https://a.gov/{name}"));
        let lease = |worker| platform.call(worker, "lease", json!({}))["lease"].clone();
        platform.call("trawl", "complete", json!({"lease": lease("trawl"), "state": "recorded"}));
        platform.call("sextant", "fail", json!({"lease": lease("sextant"), "code": "E_PARSE"}));
    }

    fn counts(&self) -> Value {
        json!(column(&self.tasks.lock().expect("the tasks"), "occurrences"))
    }

    fn alerts(&self) -> Value {
        json!(column(&self.phone.received(), "type"))
    }

    fn approve(&self, target: &str) {
        let id = self.platform.site.propose(target, "New text", "Clearer");
        self.platform.site.run(&format!("lugger approve {id}")).succeeded();
    }
}

#[test]
fn incidents_are_one_task_that_a_new_pod_counts_on_and_a_regression_replaces() {
    let bench = Bench::start("");
    let after = |names: &[&str], pod: &str| {
        for name in names {
            bench.incident(name);
        }
        bench.platform.log_of(&bench.bellbuoy(&format!("-spool {pod} --once")));
        (bench.counts(), bench.alerts())
    };
    assert_eq!(after(&["a", "b"], "first"), (json!([2]), json!(["failure.new"])));
    assert_eq!(after(&["c"], "second"), (json!([3]), json!([])));
    bench.tasks.lock().unwrap()[0]["open"] = false.into();
    assert_eq!(after(&["d"], "second"), (json!([3, 1]), json!(["failure.regressed"])));

    let key = fingerprint::digest("sextant", "E_PARSE", "held in recorded");
    assert_eq!(bench.tasks.lock().unwrap()[0]["key"], contract::Digest(key).to_string());
    assert_eq!(bench.forge.calls("/v1/repos/survey/").len(), bench.forge.calls("").len());
    assert!(bench.platform.call("bellbuoy", "lease", json!({})).is_null());
    bench.platform.assert_only_v1(3);
}

#[test]
fn a_new_pod_counts_on_in_git_too() {
    let bench = Bench::start("");
    for (pod, alerts) in [("a", json!(["failure.new"])), ("b", json!([]))] {
        bench.incident(pod);
        bench.platform.log_of(&bench.platform.bellbuoy(&format!("-spool {pod} --once")));
        assert_eq!(bench.alerts(), alerts);
    }
    let key = contract::Digest(fingerprint::digest("sextant", "E_PARSE", "held in recorded"));
    let task = bench.platform.site.task_file(&json!({"repo": "survey", "fingerprint": key}));
    assert!(task.contains("Occurrences: 2\n"), "{task}");
}

#[test]
fn a_kill_between_the_count_and_the_completion_counts_once() {
    // Without its ending, as after a kill just before that was written, the incident is leased again.
    for loses_ending in [false, true] {
        let bench = Bench::start("lease = '1s'");
        let Bench { platform, .. } = &bench;
        bench.incident("a");
        platform.block("/v1/complete");
        let line = bench.bellbuoy("-spool spool -idle 20ms");
        let bellbuoy = platform.site.start(&line);
        eventually("it is counted", || !platform.relay.calls("/v1/complete").is_empty());
        bellbuoy.kill();
        if loses_ending {
            std::fs::remove_file(platform.site.path("spool/ending")).unwrap();
        }

        let tries = platform.relay.calls("/v1/complete").len();
        platform.block("");
        let bellbuoy = platform.site.start(&line);
        eventually("it is completed", || platform.relay.calls("/v1/complete").len() > tries);
        bellbuoy.terminate().succeeded();
        let once = bench.bellbuoy("-spool spool --once");
        platform.log_of(&once);
        assert_eq!(bench.counts(), json!([1]));

        // The same item, stopped in the same way, is a new incident.
        platform.site.run("lugger release PA-0001").succeeded();
        let lease = platform.call("sextant", "lease", json!({}))["lease"].clone();
        platform.call("sextant", "fail", json!({"lease": lease, "code": "E_PARSE"}));
        platform.log_of(&once);
        assert_eq!(bench.counts(), json!([2]));
        assert_eq!(bench.phone.ids().collect::<std::collections::BTreeSet<_>>().len(), 1);
    }
}

#[test]
fn a_proposal_that_cannot_be_paused_lapses_and_holds_up_no_other() {
    let bench = Bench::start("lease = '1s'");
    let Bench { platform, forge, .. } = &bench;
    bench.approve("lost.note");
    bench.approve("site.note");
    let bellbuoy = platform.site.start(&bench.bellbuoy("-spool spool -idle 20ms"));
    let statuses = || json!(column(&platform.site.json("lugger proposals"), "status"));
    eventually("the second is delivered", || statuses() == json!(["approved", "building"]));
    let change = &platform.relay.calls("/v1/complete")[0].body["result"]["change"];
    assert_eq!(
        *change,
        json!({"repo": "site", "branch": "edit/EP-0002", "edit": "DATA", "created": true})
    );

    platform.site.write("forge.token", "second");
    eventually("the first is tried again, with the new token", || {
        forge.calls("/v1/repos/lost/").last().is_some_and(|call| call.token == "second")
    });
    bellbuoy.terminate().failed(0, &["their leases will lapse"]);
    assert_eq!(statuses()[0], "approved");
}

#[test]
fn an_alert_that_its_webhook_missed_waits_in_the_spool_and_is_sent_after_a_restart() {
    let mut bench = Bench::start("");
    let down = Peer::start(|_| (503, String::new()));
    bench.platform.site.set("BELLBUOY_WEBHOOK_URL", &down.url);
    bench.incident("a");
    bench.platform.log_of(&bench.bellbuoy("-spool spool --once"));
    let missed = down.calls("").pop().expect("a try").body;

    bench.platform.site.set("BELLBUOY_WEBHOOK_URL", &bench.phone.url);
    let _bellbuoy = bench.platform.site.start(&bench.bellbuoy("-spool spool"));
    let mut sent = Vec::new();
    eventually("the alert is sent", || {
        sent = bench.phone.received();
        !sent.is_empty()
    });
    assert_eq!(sent, [missed]);
    assert_eq!(bench.counts(), json!([1]));
}

#[test]
fn a_forge_that_is_down_stops_no_incident_from_being_counted() {
    let bench = Bench::start("");
    let Bench { platform, .. } = &bench;
    bench.approve("site.note");
    bench.incident("a");
    let down = Peer::start(|_| (503, String::new()));
    platform.log_of(&bench.bellbuoy(&format!("-spool spool --once -plainforge {}", down.url)));
    let [timeout] = &platform.relay.calls("/v1/fail")[..] else { panic!("not one try") };
    assert_eq!(timeout.body["code"], "E_TIMEOUT");

    platform.log_of(&bench.bellbuoy("-spool spool --once"));
    assert_eq!((bench.counts(), bench.alerts()), (json!([1]), json!(["failure.new"])));
}
