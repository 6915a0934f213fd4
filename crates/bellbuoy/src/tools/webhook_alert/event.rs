//! The JSON that a plain webhook gets, in the shape that Standard Webhooks advises.
//!
//! Each field is spelt out, so that what receivers get does not change when the hub's records do.

use contract::x1::{Alert, Task, Topic};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::notice::{Notice, link};
use crate::wording;

pub(super) fn of(alert: &Alert, Notice { title, link: url, .. }: &Notice, portal: &str) -> Value {
    let data = match &alert.topic {
        Topic::Task(task) => of_task(task, portal),
        Topic::Proposal { id, target } => {
            json!({"title": title, "url": url, "id": id, "target": target})
        }
        Topic::Summary { held, first } => {
            let first: Vec<_> = first.iter().map(|task| of_task(task, portal)).collect();
            json!({"title": title, "url": url, "held": held, "first": first})
        }
    };
    json!({"type": alert.reason, "timestamp": alert.at, "data": data})
}

pub(super) fn test(notice: &Notice, now: Timestamp) -> Value {
    let data = json!({"title": notice.title, "url": notice.link});
    json!({"type": "alerts.test", "timestamp": now, "data": data})
}

fn of_task(task: &Task, portal: &str) -> Value {
    json!({
        "title": wording::title(task),
        "url": link(task, portal),
        "repo": task.repo,
        "fingerprint": task.fingerprint,
        "worker": task.worker,
        "code": task.code,
        "kind": task.kind,
        "pattern": task.pattern,
        "occurrences": task.occurrences,
        "open": task.open,
        "first_seen": task.first_seen,
        "last_seen": task.last_seen,
        "affected": task.affected,
    })
}
