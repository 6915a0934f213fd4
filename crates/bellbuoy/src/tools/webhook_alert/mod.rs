//! The `webhook-alert` sub-tool: words an alert for its target, and sends it.

mod event;
mod forms;
mod notice;

use std::time::Duration;

use contract::Name;
use contract::x1::{End, Failure, Work};
use jiff::Timestamp;
use worker::SubTool;

use self::notice::Notice;
use super::Logic;
use crate::alert::{Alerts, Target};
use crate::config::Targets;

/// A pause this short is sat out, so that a run with `--once` still sends every alert.
const SHORT_REST: Duration = Duration::from_secs(2);

pub(super) const TOOL: SubTool<Logic> = SubTool {
    name: "webhook-alert",
    rules: include_str!("match.yaml"),
    logic: Logic::Step(|context, work| Box::pin(deliver(context.targets, work))),
};

async fn deliver(Targets { alerts, .. }: &Targets, work: Work) -> Result<End, Failure> {
    let Work::Alert { target: name, alert } = work else { return Err(super::mismatch(TOOL.name)) };
    let target = alerts.targets.get(&name).ok_or_else(|| super::mismatch(TOOL.name))?;
    let now = Timestamp::now();
    match target.resting_until(now) {
        Some(until) if until > now + SHORT_REST => return Ok(End::Postpone { until }),
        Some(until) => tokio::time::sleep(until.duration_since(now).unsigned_abs()).await,
        None => {}
    }
    let notice = Notice::of(&alert, &alerts.portal);
    let post = forms::post(target.kind, &notice, || event::of(&alert, &notice, &alerts.portal));
    target.post(&alert.id, post).await.map(|()| End::Sent).map_err(|failure| blame(&name, &failure))
}

/// Sends an alert that says only that alerts arrive.
pub(crate) async fn test(alerts: &Alerts, name: &Name, target: &Target) -> Result<(), Failure> {
    let notice = Notice::test(&alerts.portal);
    let post = forms::post(target.kind, &notice, || event::test(&notice, Timestamp::now()));
    let id = format!("msg_{}", worker::random_name());
    target.post(&id, post).await.map_err(|failure| blame(name, &failure))
}

fn blame(name: &Name, failure: &Failure) -> Failure {
    Failure { message: format!("the alert target {name} {failure}"), ..*failure }
}

#[cfg(test)]
mod tests {
    use contract::x1::Alert;
    use serde_json::{Value, json};

    use super::*;
    use crate::alert::Kind;

    #[test]
    fn each_topic_has_its_golden_form_for_each_kind_of_target() {
        let alerts: Vec<Alert> =
            serde_json::from_str(include_str!("fixtures/alerts.json")).unwrap();
        let portal = "https://tools.example.org";
        let forms = alerts.iter().map(|alert| {
            let notice = Notice::of(alert, portal);
            let form = |kind: Kind| {
                let post = forms::post(kind, &notice, || event::of(alert, &notice, portal));
                let body = post.body.parse().unwrap_or(Value::from(post.body));
                let headers = post.headers.iter().map(|(name, value)| format!("{name}: {value}"));
                (kind.to_string(), json!({"headers": headers.collect::<Vec<_>>(), "body": body}))
            };
            Value::from_iter([Kind::Webhook, Kind::Ntfy, Kind::Slack, Kind::Discord].map(form))
        });
        crate::tools::assert_golden(
            "webhook_alert/fixtures/alerts.posts.json",
            &format!("{:#}\n", forms.collect::<Value>()),
        );
    }
}
