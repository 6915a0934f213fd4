//! Reports and incidents become one task step and one alert for each fingerprint.

use serde_json::{Value, json};

use crate::harness::TestHub;

async fn report(hub: &TestHub, ids: std::ops::Range<u32>) -> Value {
    let report = |n| json!({"id": format!("r{n}"), "worker": "cron", "code": "E_TIMEOUT", "message": format!("no answer from db-{n}.corp.internal")});
    let (status, answer) = hub
        .post("cron", "/x1/reports", json!({"reports": ids.map(report).collect::<Vec<_>>()}))
        .await;
    assert_eq!(status, 202);
    answer
}

pub fn target(name: &str, per_hour: u32) -> Value {
    json!({"name": name, "per_hour": per_hour, "proposals": false})
}

pub async fn deliver(hub: &TestHub, step: &Value) {
    let end = json!({"end": "delivered", "occurrences": step["work"]["occurrences"], "location": "somewhere"});
    hub.finish("bellbuoy", step, end).await;
}

#[tokio::test]
async fn a_storm_is_one_step_and_a_repeated_id_counts_once() {
    let hub = TestHub::start().await;
    report(&hub, 0..150).await;
    assert_eq!(report(&hub, 100..200).await["counted"], 50);
    let steps = hub.take("bellbuoy", "tasks").await;
    assert_eq!((steps.len(), &steps[0]["work"]["occurrences"]), (1, &json!(200)));

    report(&hub, 200..201).await;
    deliver(&hub, &steps[0]).await;
    assert!(hub.take("bellbuoy", "tasks").await.is_empty(), "the next write lingers");
    let steps = hub
        .ok("bellbuoy", "/x1/lease", json!({"queue": "tasks", "max": 9, "draining": true}))
        .await;
    assert_eq!(steps[0]["work"]["occurrences"], 201);
    deliver(&hub, &steps[0]).await;
    hub.wait("1h");
    assert!(hub.take("bellbuoy", "tasks").await.is_empty());
}

#[tokio::test]
async fn no_raw_message_reaches_the_disk() {
    let hub = TestHub::start().await;
    report(&hub, 0..3).await;
    assert_eq!(hub.owner("tasks").await[0]["occurrences"], 3);
    for file in std::fs::read_dir(hub.folder.path()).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("corp.internal"));
    }
}

#[tokio::test]
async fn each_target_gets_one_alert_after_the_task_even_if_bellbuoy_comes_late() {
    let hub = TestHub::start().await;
    report(&hub, 0..2).await;
    hub.wait("1h");
    hub.announce("bellbuoy", "v1", json!({"alerts": [target("phone", 0), target("chat", 0)]}))
        .await;
    assert!(hub.take("bellbuoy", "alerts/phone").await.is_empty());
    deliver(&hub, &hub.take("bellbuoy", "tasks").await[0]).await;
    report(&hub, 2..4).await;

    let (phone, chat) =
        (hub.take("bellbuoy", "alerts/phone").await, hub.take("bellbuoy", "alerts/chat").await);
    assert_eq!((phone.len(), chat.len()), (1, 1));
    assert_eq!(phone[0]["work"]["alert"], chat[0]["work"]["alert"]);
    assert_eq!(phone[0]["work"]["alert"]["task"]["delivery"]["location"], "somewhere");
}

#[tokio::test]
async fn a_hanging_forge_does_not_hold_an_alert_for_long() {
    let hub = TestHub::start().await;
    hub.announce("bellbuoy", "v1", json!({"alerts": [target("phone", 0)]})).await;
    report(&hub, 0..1).await;
    hub.take("bellbuoy", "tasks").await;
    hub.wait("10s");
    assert_eq!(hub.take("bellbuoy", "alerts/phone").await.len(), 1);
}

#[tokio::test]
async fn an_incident_is_counted_when_bellbuoy_ends_it() {
    let hub = TestHub::start().await;
    hub.record("https://example.org/a").await;
    let step = &hub.take("sextant", "main").await[0];
    hub.finish(
        "sextant",
        step,
        json!({"end": "fail", "code": "E_PARSE", "message": "bad table on page 12"}),
    )
    .await;
    let incident = &hub.take("bellbuoy", "main").await[0];
    assert_eq!(incident["work"]["message"], "bad table on page #");
    for _ in 0..2 {
        hub.finish("bellbuoy", incident, json!({"end": "count", "pattern": "bad table on page #"}))
            .await;
    }
    let task = &hub.owner("tasks").await[0];
    assert_eq!((&task["repo"], &task["occurrences"]), (&json!("sextant"), &json!(1)));
}

#[tokio::test]
async fn bellbuoys_own_failures_settle_into_one_task() {
    let hub = TestHub::start().await;
    report(&hub, 0..1).await;
    let mut tries = 0;
    while let Some(step) = hub.take("bellbuoy", "tasks").await.pop() {
        hub.finish(
            "bellbuoy",
            &step,
            json!({"end": "fail", "code": "E_PARSE", "message": "the forge is odd"}),
        )
        .await;
        hub.wait("1h");
        tries += 1;
    }
    assert_eq!((tries, &hub.owner("status").await["open_tasks"]), (2, &json!(2)));
    assert_eq!(hub.owner("release").await["released"], 2);
}
