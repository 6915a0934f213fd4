//! A year of the same work every day, which must not make the database grow.

use std::collections::BTreeMap;

use contract::Digest;
use serde_json::json;

use crate::caps::{deliver_all, fail, send_all};
use crate::failures::deliver;
use crate::harness::{TestHub, find, finds};
use crate::visits::round;

/// A sweep finds what it found before, a job fails again, a link is gone or back, and the owner is told.
async fn live_a_day(hub: &TestHub, day: u32) {
    let links = [1, 2].map(|n| find(&format!("https://a.gov/{n}"), "a page"));
    for step in hub.take("trawl", "sources").await {
        hub.ok("trawl", "/x1/finds", finds(&format!("run-{day}"), &links)).await;
        hub.finish("trawl", &step, json!({"end": "ran"})).await;
    }
    hub.ok("owner", "/x1/owner/items/mark", json!({"ids": ["PA-0001"], "mark": "kept"})).await;
    let report = json!({"id": day.to_string(), "worker": "cron", "code": "E_PARSE", "message": "it broke", "detail": {}});
    hub.ok("cron", "/x1/reports", json!({"reports": [report]})).await;
    deliver_all(hub).await;
    send_all(hub, "phone").await;
    round(hub, "24h", if day % 14 < 7 { "gone" } else { "ok" }).await;
}

fn rows(hub: &TestHub) -> rusqlite::Result<BTreeMap<String, i64>> {
    let database = rusqlite::Connection::open(hub.folder.path().join("hub.db"))?;
    let mut tables = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")?;
    let count = |name: String| {
        let rows = database.query_row(&format!("SELECT COUNT(*) FROM {name}"), [], |it| it.get(0));
        Ok((name, rows?))
    };
    tables.query_map([], |row| count(row.get(0)?))?.collect()
}

#[tokio::test]
async fn no_table_is_longer_after_a_year_than_after_half_of_one() {
    let hub = TestHub::on(None, "{}", "", 8).await;
    let source = json!({"name": "agency", "origin": "web-sweep", "every_ms": 3_600_000, "settings": Digest::of("a")});
    hub.announce("trawl", "v1", json!({"sources": [source], "check_every_ms": 86_400_000})).await;
    let target = json!({"name": "phone", "per_hour": 20, "proposals": false, "digest": true});
    hub.announce("bellbuoy", "v1", json!({"alerts": [target]})).await;

    let mut halves = Vec::new();
    for half in [0..182, 182..364] {
        for day in half {
            live_a_day(&hub, day).await;
        }
        halves.push(rows(&hub).unwrap());
    }
    let grown: Vec<_> = halves[1].iter().filter(|&(name, rows)| *rows > halves[0][name]).collect();
    assert_eq!(grown, [], "after half a year: {:?}", halves[0]);
    assert_eq!(hub.owner("tasks").await[0]["occurrences"], 364);
}

#[tokio::test]
async fn a_task_that_never_stops_failing_is_written_twice_an_hour_unless_there_is_news() {
    let hub = TestHub::start().await;
    hub.announce("bellbuoy", "v1", json!({})).await;
    let writes_after = async |wait| {
        hub.wait(wait);
        fail(&hub, 0..1).await;
        deliver_all(&hub).await.len()
    };
    assert_eq!([writes_after("0s").await, writes_after("1m").await], [1, 1]);
    for _ in 0..60 {
        assert_eq!(writes_after("55m").await, 1);
    }
    assert_eq!([writes_after("29m").await, writes_after("2m").await], [0, 1]);

    assert_eq!(writes_after("1m").await, 0);
    let last_call = json!({"queue": "tasks", "max": 9, "draining": true});
    let steps = hub.ok("bellbuoy", "/x1/lease", last_call).await;
    assert_eq!(steps[0]["work"]["occurrences"], 65);
    deliver(&hub, &steps[0]).await;

    assert_eq!(writes_after("1m").await, 0);
    let close = json!({"task": steps[0]["work"]["fingerprint"], "action": "close"});
    hub.ok("owner", "/x1/owner/tasks/update", close).await;
    assert_eq!(deliver_all(&hub).await.len(), 1);
    assert_eq!([writes_after("2h").await, writes_after("1m").await], [1, 1]);
}
