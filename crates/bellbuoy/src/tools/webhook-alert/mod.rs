//! The `webhook-alert` sub-tool: words an alert for its target, and sends it.

use contract::x1::{Alert, AlertReason, End, Failure, Severity, Task, Topic, Work};
use contract::{Code, Digest, Name};
use jiff::Timestamp;
use serde::Serialize;
use worker::SubTool;

use super::Logic;
use crate::config::Targets;
use crate::{alert, wording};

pub(super) const TOOL: SubTool<Logic> = SubTool {
    name: "webhook-alert",
    rules: include_str!("match.yaml"),
    logic: |targets, work| Box::pin(deliver(targets, work)),
};

async fn deliver(targets: &Targets, work: Work) -> Result<End, Failure> {
    let Work::Alert { target: name, alert } = work else { return Err(super::mismatch(TOOL.name)) };
    let target = targets.alerts.get(&name).ok_or_else(|| super::mismatch(TOOL.name))?;
    if let Some(until) = target.resting_until(Timestamp::now()) {
        return Ok(End::Postpone { until });
    }
    let Topic::Task(task) = &alert.topic else { return Err(super::mismatch(TOOL.name)) };
    let body = match target.kind {
        alert::Kind::Webhook => serde_json::to_vec(&Event::new(&alert, task)),
    };
    match target.post(&alert.id, body.map_err(Failure::parse)?).await {
        Ok(()) => Ok(End::Sent),
        Err(failure) => {
            Err(Failure { message: format!("the alert target {name} {failure}"), ..failure })
        }
    }
}

/// The body that Standard Webhooks advises.
#[derive(Serialize)]
struct Event<'a> {
    r#type: AlertReason,
    timestamp: Timestamp,
    data: Data<'a>,
}

/// Spelt out, so that what receivers get does not change when the hub's own record does.
#[derive(Serialize)]
struct Data<'a> {
    title: String,
    repo: &'a Name,
    fingerprint: Digest,
    worker: &'a Name,
    code: Code,
    kind: Severity,
    pattern: &'a str,
    occurrences: u64,
    open: bool,
    first_seen: Timestamp,
    last_seen: Timestamp,
    affected: &'a [Name],
}

impl<'a> Event<'a> {
    fn new(Alert { reason, at, .. }: &Alert, task: &'a Task) -> Self {
        let data = Data {
            title: wording::title(task),
            repo: &task.repo,
            fingerprint: task.fingerprint,
            worker: &task.worker,
            code: task.code,
            kind: task.kind,
            pattern: &task.pattern,
            occurrences: task.occurrences,
            open: task.open,
            first_seen: task.first_seen,
            last_seen: task.last_seen,
            affected: &task.affected,
        };
        Self { r#type: *reason, timestamp: *at, data }
    }
}
