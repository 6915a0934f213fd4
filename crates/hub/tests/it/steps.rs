//! Lanes, leases, repeats, holding, pausing and replay.

use serde_json::json;

use crate::harness::TestHub;

#[tokio::test]
async fn an_item_walks_the_table_and_the_ledger_keeps_each_move() {
    let hub = TestHub::start().await;
    hub.record("https://example.org/a").await;
    let walk = "sextant observed,assay screened_out,countersign observed,assay scored,countersign approved,\
                waybill approved,moldloft building,shakedown building,chartroom live";
    let walk: Vec<_> = walk.split(',').map(|pair| pair.split_once(' ').unwrap()).collect();
    for (worker, state) in &walk {
        assert_eq!(hub.pass(worker, state).await["state"], *state);
    }
    hub.wait("167h");
    assert!(hub.lease("tidegauge").await.is_null());
    hub.wait("1h");
    hub.pass("tidegauge", "retired").await;
    assert_eq!(hub.lease("chartroom").await["lane"], "urgent");

    let events = hub.ok("owner", "/x1/owner/events", json!({"after": 2})).await;
    let moves = events
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (it["by"].as_str().unwrap(), it["state"].as_str().unwrap()));
    assert_eq!(moves.collect::<Vec<_>>(), [&walk[..], &[("tidegauge", "retired")]].concat());
}

#[tokio::test]
async fn lanes_drain_in_order_and_a_timeout_keeps_its_place() {
    let hub = TestHub::start().await;
    for (source, page) in [("web-sweep", "a"), ("sam-gov", "b"), ("sam-gov", "c")] {
        hub.file(source, &format!("https://example.org/{page}")).await;
    }
    let first = hub.lease("trawl").await;
    hub.ok("trawl", "/v1/fail", json!({"lease": first["lease"], "code": "E_TIMEOUT"})).await;
    for (id, attempt) in [("PA-0002", 2), ("PA-0003", 1), ("PA-0001", 1)] {
        let step = hub.lease("trawl").await;
        assert_eq!((&step["id"], &step["attempt"]), (&json!(id), &json!(attempt)));
    }
    assert_eq!(hub.post("trawl", "/v1/lease", json!({})).await.0, 204);
}

#[tokio::test]
async fn an_expired_lease_counts_until_another_worker_takes_the_step() {
    let hub = TestHub::start().await;
    hub.record("https://example.org/a").await;
    let late = json!({"lease": hub.lease("sextant").await["lease"]});
    hub.wait("61s");
    assert_eq!(
        hub.ok("sextant", "/v1/heartbeat", late.clone()).await["expires"],
        "2026-01-05T09:02:01Z"
    );
    assert!(hub.lease("sextant").await.is_null());
    assert_eq!(hub.refused("assay", "/v1/heartbeat", late.clone()).await, "409 lease_not_held");

    hub.wait("60s");
    assert_eq!(hub.lease("sextant").await["attempt"], 2);
    let complete = json!({"lease": late["lease"], "state": "observed"});
    assert_eq!(hub.refused("sextant", "/v1/complete", complete).await, "409 lease_not_held");
}

#[tokio::test]
async fn repeating_the_call_that_ended_a_lease_gives_the_same_answer_and_does_nothing() {
    let hub = TestHub::start().await;
    hub.record("https://example.org/a").await;
    let lease = hub.lease("sextant").await["lease"].clone();
    let call = json!({"lease": lease, "state": "observed", "result": {"pages": 3}});
    let answer = hub.ok("sextant", "/v1/complete", call.clone()).await;
    let next = hub.lease("assay").await;
    assert_eq!(next["results"], json!({"sextant": {"pages": 3}}));
    assert_eq!(
        next["found"],
        json!({"source": "sam-gov", "title": "A tool", "address": "https://example.org/a"})
    );

    assert_eq!(hub.ok("sextant", "/v1/complete", call).await, answer);
    assert!(hub.lease("assay").await.is_null());
    assert_eq!(
        hub.refused("sextant", "/v1/fail", json!({"lease": lease, "code": "E_PARSE"})).await,
        "409 lease_not_held"
    );
}

#[tokio::test]
async fn a_held_item_waits_for_its_release_and_then_comes_first() {
    let hub = TestHub::start().await;
    hub.record("https://example.org/a").await;
    hub.record("https://example.org/b").await;
    let release = json!({"id": "PA-0001"});
    assert_eq!(
        hub.refused("countersign", "/v1/release", release.clone()).await,
        "409 move_not_allowed"
    );
    let step = hub.lease("sextant").await;
    hub.ok("sextant", "/v1/fail", json!({"lease": step["lease"], "code": "E_PARSE"})).await;
    assert_eq!(hub.owner("status").await["stopped"][0]["id"], "PA-0001");

    hub.ok("countersign", "/v1/release", release).await;
    let again = hub.lease("sextant").await;
    assert_eq!((&again["id"], &again["lane"]), (&json!("PA-0001"), &json!("urgent")));
    assert!(hub.lease("countersign").await.is_null(), "the release step is moot");
    assert_eq!(
        hub.pass("bellbuoy", "recorded").await,
        json!({"id": "PA-0001", "state": "recorded"})
    );
}

#[tokio::test]
async fn a_changed_image_replays_paused_items_in_pause_order() {
    let hub = TestHub::start().await;
    hub.record("https://example.org/a").await;
    hub.record("https://example.org/b").await;
    let (a, b) = (hub.lease("sextant").await, hub.lease("sextant").await);
    for step in [b, a] {
        hub.ok("sextant", "/v1/needs_subtool", json!({"lease": step["lease"]})).await;
    }
    assert_eq!(hub.owner("items").await[0]["state"], "needs_subtool");
    let incident = hub.lease("bellbuoy").await;
    assert_eq!(
        hub.refused("bellbuoy", "/v1/needs_subtool", json!({"lease": incident["lease"]})).await,
        "409 move_not_allowed"
    );

    for (digit, replayed) in [("a", 0), ("a", 0), ("b", 2)] {
        let report = json!({"component": "sextant", "state": "healthy", "digest": format!("sha256:{}", digit.repeat(64))});
        assert_eq!(
            hub.ok("shipkeeper", "/v1/health", json!({"reports": [report]})).await["replayed"],
            replayed
        );
    }
    for id in ["PA-0002", "PA-0001"] {
        assert_eq!(hub.pass("sextant", "observed").await["id"], id);
    }
}

#[tokio::test]
async fn a_waiting_lease_is_answered_when_work_arrives() {
    let hub = TestHub::start().await;
    let waiting =
        hub.ok("trawl", "/x1/lease", json!({"queue": "main", "max": 5, "wait_ms": 30_000}));
    let filing = async {
        // The worker is listed once its first look has found nothing.
        while hub.owner("status").await["workers"] == json!([]) {}
        hub.file("sam-gov", "https://example.org/a").await
    };
    assert_eq!(tokio::join!(waiting, filing).0[0]["work"]["id"], "PA-0001");
}

#[tokio::test]
async fn ten_lapses_in_a_row_make_a_dead_letter() {
    let hub = TestHub::start().await;
    hub.record("https://example.org/a").await;
    for _ in 0..10 {
        assert_eq!(hub.take("sextant", "main").await.len(), 1);
        hub.wait("60s");
    }
    assert!(hub.take("sextant", "main").await.is_empty());
    let task = &hub.owner("tasks").await[0];
    assert_eq!((&task["kind"], &task["affected"]), (&json!("dead_letter"), &json!(["PA-0001"])));

    hub.ok("owner", "/x1/owner/release", json!({"id": "PA-0001"})).await;
    assert_eq!(hub.take("sextant", "main").await.len(), 1);
}

#[tokio::test]
async fn a_restarted_replica_gets_its_own_steps_back_at_once() {
    let hub = TestHub::start().await;
    hub.file("sam-gov", "https://example.org/a").await;
    hub.ok("trawl", "/x1/lease", json!({"queue": "main", "max": 1, "instance": "one"})).await;
    hub.announce("trawl", "v1", json!({"instance": "two"})).await;
    assert!(hub.take("trawl", "main").await.is_empty());
    hub.announce("trawl", "v1", json!({"instance": "one"})).await;
    assert_eq!(hub.take("trawl", "main").await.len(), 1);
}

#[tokio::test]
async fn one_bad_end_in_a_batch_spoils_no_other() {
    let hub = TestHub::start().await;
    hub.record("https://example.org/a").await;
    hub.record("https://example.org/b").await;
    assert_eq!(hub.owner("status").await["depths"]["normal"], 0, "no Sextant, so no backlog");
    let steps = hub.take("sextant", "main").await;
    let end = |index: usize, state| json!({"lease": steps[index]["lease"], "end": "complete", "state": state});
    let lost = hub
        .ok("sextant", "/x1/finish", json!({"outcomes": [end(0, "live"), end(1, "observed")]}))
        .await;
    assert_eq!(lost["refused"].as_object().unwrap().len(), 1);
    let items = hub.owner("items").await;
    assert_eq!((&items[0]["state"], &items[1]["state"]), (&json!("recorded"), &json!("observed")));
}

#[tokio::test]
async fn a_spell_of_crashes_is_not_blamed_on_one_step() {
    let hub = TestHub::start().await;
    for page in ["a", "b", "c"] {
        hub.record(&format!("https://example.org/{page}")).await;
    }
    for _ in 0..15 {
        hub.ok("sextant", "/x1/lease", json!({"queue": "main", "max": 1, "instance": "one"})).await;
        hub.wait("1s");
        hub.announce("sextant", "v1", json!({})).await;
    }
    assert_eq!(hub.take("sextant", "main").await.len(), 3);
}
