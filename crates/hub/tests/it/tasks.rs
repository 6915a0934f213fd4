//! Closing, reopening and muting, from either side.

use serde_json::{Value, json};

use crate::failures::target;
use crate::harness::TestHub;

/// A hub with one task, and a forge and a Bellbuoy played by the test.
struct World {
    hub: TestHub,
    closed_at: Value,
}

impl World {
    async fn new() -> Self {
        let mut world = Self { hub: TestHub::start().await, closed_at: Value::Null };
        world.hub.announce("bellbuoy", "v1", json!({"alerts": [target("phone", 0)]})).await;
        world.fail(json!({})).await;
        assert_eq!(world.settle().await, "open failure.new");
        world
    }

    async fn fail(&self, mut report: Value) {
        (report["worker"], report["code"], report["message"]) =
            (json!("cron"), json!("E_PARSE"), json!("it broke"));
        self.hub.ok("cron", "/x1/reports", json!({"reports": [report]})).await;
    }

    async fn task(&self) -> Value {
        self.hub.owner("tasks").await[0].take()
    }

    async fn owner(&self, action: &str) {
        let task =
            self.task().await["fingerprint"].as_str().expect("a fingerprint")[..12].to_owned();
        self.hub
            .ok("owner", "/x1/owner/tasks/update", json!({"task": task, "action": action}))
            .await;
    }

    async fn notice(&self) {
        let news = json!({"news": "task_changed", "fingerprint": self.task().await["fingerprint"]});
        self.hub.ok("bellbuoy", "/x1/publish", json!({"news": [news]})).await;
    }

    /// Works every step, and says whether the task is then open and which alerts went out.
    async fn settle(&mut self) -> String {
        loop {
            self.hub.wait("1m");
            let Some(step) = self.hub.take("bellbuoy", "tasks").await.pop() else { break };
            let task = &step["work"];
            if task["open"] != task["delivery"]["closed_at"].is_null() {
                self.closed_at =
                    if task["open"] == true { Value::Null } else { task["closed_at"].clone() };
            }
            let end = json!({"end": "delivered", "occurrences": task["occurrences"], "location": "", "closed_at": self.closed_at});
            self.hub.finish("bellbuoy", &step, end).await;
        }
        assert_eq!(self.task().await["open"], self.closed_at.is_null(), "hub and forge agree");
        let mut words = vec![if self.closed_at.is_null() { "open" } else { "closed" }.to_owned()];
        for alert in self.hub.take("bellbuoy", "alerts/phone").await {
            self.hub.finish("bellbuoy", &alert, json!({"end": "sent"})).await;
            words.extend(alert["work"]["alert"]["reason"].as_str().map(str::to_owned));
        }
        words.join(" ")
    }
}

#[tokio::test]
async fn only_a_failure_newer_than_the_owners_closing_reopens_a_task() {
    let mut world = World::new().await;
    world.owner("close").await;
    assert_eq!(world.settle().await, "closed");
    world.fail(json!({"at": "2026-01-05T09:00:30Z"})).await;
    assert_eq!(world.settle().await, "closed");
    world.fail(json!({})).await;
    assert_eq!(world.settle().await, "open failure.regressed");
    world.fail(json!({})).await;
    assert_eq!(world.settle().await, "open");
    assert_eq!(world.task().await["occurrences"], 4);
}

#[tokio::test]
async fn a_closing_in_the_forge_is_followed_whether_or_not_it_was_noticed_first() {
    let mut world = World::new().await;
    world.closed_at = json!("2026-01-05T09:01:30Z");
    world.fail(json!({})).await;
    assert_eq!(world.settle().await, "open failure.regressed");

    world.closed_at = json!("2026-01-05T09:04:30Z");
    world.notice().await;
    assert_eq!(world.settle().await, "closed");
    world.closed_at = Value::Null;
    world.notice().await;
    assert_eq!(world.settle().await, "open");
}

#[tokio::test]
async fn a_muted_task_counts_in_silence_and_stays_closed() {
    let mut world = World::new().await;
    world.owner("mute").await;
    world.owner("close").await;
    world.fail(json!({"kind": "crash"})).await;
    assert_eq!(world.settle().await, "closed");
    world.owner("unmute").await;
    world.fail(json!({})).await;
    assert_eq!(world.settle().await, "open failure.regressed");
}

#[tokio::test]
async fn a_known_failure_alerts_once_more_when_it_turns_graver() {
    let mut world = World::new().await;
    for expected in ["open failure.escalated", "open"] {
        world.fail(json!({"kind": "crash"})).await;
        assert_eq!(world.settle().await, expected);
    }
}

#[tokio::test]
async fn alertmanager_may_post_the_same_firing_again_and_again() {
    let hub = TestHub::start().await;
    let alert = |status, host: &str, starts_at| {
        json!({"status": status, "startsAt": starts_at, "labels": {"alertname": "DiskFull", "job": "node", "instance": host},
               "annotations": {"summary": format!("{host} has no space left")}})
    };
    let (early, late) = ("2026-01-05T08:00:00.123456789Z", "2026-01-05T08:30:00Z");
    let group = [
        alert("firing", "10.0.0.1:9100", early),
        alert("firing", "10.0.0.2:9100", early),
        alert("resolved", "10.0.0.3:9100", early),
    ];
    for (alerts, counted) in
        [(json!(group), 2), (json!(group), 0), (json!([alert("firing", "10.0.0.1:9100", late)]), 1)]
    {
        assert_eq!(
            hub.ok("cron", "/x1/alertmanager", json!({"version": "4", "alerts": alerts})).await["counted"],
            counted
        );
    }
    let task = &hub.owner("tasks").await[0];
    assert_eq!((&task["worker"], &task["occurrences"]), (&json!("node"), &json!(3)));
}

#[tokio::test]
async fn a_task_that_opens_or_closes_brings_its_mirror_forward_and_a_new_count_does_not() {
    let mut world = World::new().await;
    let mirrors = json!([{"repo": "cron", "every_ms": 86_400_000}]);
    world.hub.announce("bellbuoy", "v1", json!({"mirrors": mirrors})).await;
    let is_looked_at = async |world: &mut World| {
        world.settle().await;
        let Some(step) = world.hub.take("bellbuoy", "mirrors").await.pop() else { return false };
        world.hub.finish("bellbuoy", &step, json!({"end": "mirrored", "changed": false})).await;
        true
    };
    assert!(is_looked_at(&mut world).await);
    world.fail(json!({})).await;
    assert!(!is_looked_at(&mut world).await);
    world.owner("close").await;
    assert!(is_looked_at(&mut world).await);
}
