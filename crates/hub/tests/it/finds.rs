//! Each link gets exactly one id.

use futures_util::future::join_all;
use serde_json::json;

use crate::harness::{TestHub, find, finds};

#[tokio::test]
async fn duplicates_and_mirrors_spend_no_id_and_a_repeated_batch_gets_its_first_answer() {
    let hub = TestHub::start().await;
    let batch = finds(
        "first",
        &[
            find("https://example.org/a", "home"),
            find("https://example.org/a", "home"),
            find("http://example.org/a", "news"),
            find("http://example.org/a", "news"),
            find("https://example.org/b", "home"),
        ],
    );
    let expected = [("new", 1), ("known", 1), ("mirror", 1), ("known", 1), ("new", 2)]
        .map(|(verdict, id)| json!({"verdict": verdict, "id": format!("PA-000{id}")}));
    for _ in 0..2 {
        assert_eq!(hub.ok("trawl", "/x1/finds", batch.clone()).await, json!(expected));
    }
    let item = &hub.owner("items").await[0];
    assert_eq!(
        (&item["sightings"], &item["mirrors"]),
        (&json!(2), &json!(["http://example.org/a"]))
    );

    let next_stage = hub.lease("sextant").await;
    assert_eq!(next_stage["found"]["address"], "https://example.org/a/");
    assert_eq!(next_stage["results"]["trawl"]["via"], "home");
}

#[tokio::test]
async fn concurrent_batches_leave_no_gap_even_when_some_are_refused() {
    let hub = TestHub::start().await;
    let batches = (0..40).map(|n| {
        let mut links: Vec<_> =
            (n..n + 10).map(|page| find(&format!("https://example.org/{page}"), "")).collect();
        if n % 4 == 1 {
            links[9]["title"] = json!("two\nlines");
        }
        hub.post("trawl", "/x1/finds", finds(&format!("batch-{n}"), &links))
    });
    assert_eq!(join_all(batches).await.iter().filter(|(status, _)| *status == 400).count(), 10);
    let items = hub.owner("items").await;
    let ids: Vec<_> =
        items.as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap()).collect();
    assert_eq!(ids, (1..=49).map(|n| format!("PA-{n:04}")).collect::<Vec<_>>());
}

#[tokio::test]
async fn items_filed_as_sent_are_settled_by_their_clean_address() {
    let hub = TestHub::start().await;
    let filed = [
        ("https://example.org/a?utm_id=1", "https://example.org/a"),
        ("https://EXAMPLE.org/a", "https://example.org/a"),
        ("http://example.org/a", "http://example.org/a"),
    ];
    for (sent, clean) in filed {
        hub.file("sam-gov", sent).await;
        let step = &hub.take("trawl", "main").await[0];
        hub.finish("trawl", step, json!({"end": "settle", "find": find(clean, ""), "rules": 1}))
            .await;
    }
    let items = hub.owner("items").await;
    assert_eq!(
        [0, 1, 2].map(|n| items[n]["state"].as_str().unwrap()),
        ["recorded", "rejected", "rejected"]
    );
    assert_eq!(
        (&items[0]["address"], &items[0]["mirrors"]),
        (&json!("https://example.org/a"), &json!(["http://example.org/a"]))
    );
    let again =
        hub.ok("trawl", "/x1/finds", finds("later", &[find("http://example.org/a", "")])).await;
    assert_eq!(again, json!([{"verdict": "known", "id": "PA-0001"}]));
}
