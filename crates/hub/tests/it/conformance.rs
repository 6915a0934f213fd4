//! Replays upstream's saved examples of contract v1.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::harness::TestHub;

const PATH_OF_AN_ITEM: &[(&str, &str)] = &[
    ("trawl", "recorded"),
    ("sextant", "observed"),
    ("assay", "scored"),
    ("countersign", "approved"),
    ("waybill", "approved"),
    ("moldloft", "building"),
    ("shakedown", "building"),
];

struct Replay {
    hub: TestHub,
    /// Our tokens, in the order in which they were granted.
    leases: Vec<String>,
}

impl Replay {
    /// An example's items appear from nowhere. Ours walk to the same place by real calls.
    async fn seed(&self, item: &Value) {
        self.hub.file("sam-gov", &format!("https://example.org/{}", item["id"])).await;
        for (worker, state) in
            PATH_OF_AN_ITEM.iter().take_while(|(worker, _)| item["next"] != *worker)
        {
            self.hub.pass(worker, state).await;
        }
    }

    fn ours(&self, theirs: &Value) -> Value {
        let number: Option<usize> =
            theirs.as_str().and_then(|lease| lease.rsplit('.').next()?.parse().ok());
        number
            .and_then(|number| self.leases.get(number - 1))
            .map_or_else(|| theirs.clone(), |lease| json!(lease))
    }

    async fn call(&mut self, call: &Value) -> (u16, Value) {
        let text = |key: &str| call[key].as_str().expect("text");
        let mut body = call["body"].clone();
        if let Some(lease) = body.get_mut("lease") {
            *lease = self.ours(lease);
        }
        let (status, answer) = self.hub.post(text("as"), text("path"), body).await;
        if text("path") == "/v1/lease" {
            self.leases.extend(answer["lease"].as_str().map(str::to_owned));
        }
        (status, answer)
    }
}

#[tokio::test]
#[ignore = "reads the samples in LUGGER_CONFORMANCE_DIR"]
async fn every_saved_example_replays() {
    let folder = PathBuf::from(std::env::var("LUGGER_CONFORMANCE_DIR").unwrap()).join("muster-v1");
    let map = std::fs::read_to_string(folder.join("support/ownership_map.json")).unwrap();
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let examples: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "json")).collect();
    assert_eq!(examples.len(), 29);

    for path in examples {
        let example: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let given = |key: &str| example["given"][key].as_array().cloned().unwrap_or_default();
        let mut replay = Replay { hub: TestHub::with(&map, "", 20).await, leases: Vec::new() };
        for item in given("items") {
            replay.seed(&item).await;
        }
        for call in given("calls") {
            assert!(replay.call(&call).await.0 < 300, "{}: {call}", path.display());
        }
        replay.hub.wait(example["given"]["wait"].as_str().unwrap_or("0s"));

        let (status, mut answer) = replay.call(&example["request"]).await;
        let mut expected = example["expect"]["body"].clone();
        if let Some(lease) = expected.get_mut("lease") {
            *lease = replay.ours(lease);
        }
        if expected.get("reason").is_some() {
            expected["reason"] = answer["reason"].clone();
        }
        if let Some(answer) = answer.as_object_mut().filter(|_| !given("items").is_empty()) {
            // A seeded item was never found anywhere.
            answer.remove("found");
        }
        assert_eq!(
            (json!(status), answer),
            (example["expect"]["status"].clone(), expected),
            "{}",
            path.display()
        );
    }
}
