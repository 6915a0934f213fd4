//! A storm of failure reports, to the last webhook, beside Alertmanager.

use std::net::SocketAddr;
use std::time::Duration;

use serde_json::{Value, json};

use crate::Figure;
use crate::http::{Client, Webhook};
use crate::lab::{Lab, Usage, WEBHOOK_VARIABLE, free_port, until};

const REPORTS: usize = 10_000;
const KINDS: usize = 100;
const BATCH: usize = 100;

/// Long enough for a restarted program to deliver whatever it still has.
const AFTER_RESTART: Duration = Duration::from_secs(5);

const DOINGS: [&str; 10] =
    ["read", "write", "open", "close", "lock", "index", "export", "import", "sign", "verify"];
const THINGS: [&str; 10] = [
    "ledger", "catalog", "invoice", "notice", "roster", "archive", "schedule", "receipt", "award",
    "bid",
];

/// A report's kind, and its message.
fn message(n: usize) -> (String, String) {
    let kind = format!("cannot {} the {}", DOINGS[n % 10], THINGS[n % KINDS / 10]);
    let text = format!(
        "{kind}: dial tcp 10.0.{}.{}:5432: i/o timeout after {}s on node-{}",
        n % 200,
        n % 251,
        n % 60,
        n % 9
    );
    (kind, text)
}

async fn post(
    to: SocketAddr,
    path: &str,
    batch: impl Fn(Vec<(String, String)>) -> Value,
) -> anyhow::Result<()> {
    let mut client = Client::connect(to).await?;
    for first in (0..REPORTS).step_by(BATCH) {
        client.post("owner", path, batch((first..first + BATCH).map(message).collect())).await?;
    }
    Ok(())
}

pub async fn run(lab: &Lab) -> anyhow::Result<Vec<Figure>> {
    let webhook = Webhook::listen(lab.webhook).await?;
    let (theirs, their_survivors) = alertmanager(lab, &webhook).await?;
    let (ours, our_survivors) = lugger(lab, &webhook).await?;
    Ok(vec![
        Figure::alone("10,000 reports to the last webhook", "CPU-seconds", ours.cpu_seconds)
            .beside("Alertmanager", theirs.cpu_seconds),
        Figure::alone("The same: peak memory", "MiB", ours.peak_mib)
            .beside("Alertmanager", theirs.peak_mib),
        Figure::alone(
            "The same: alerts lost to `kill -9`, Lugger",
            "of 100",
            (KINDS - our_survivors) as f64,
        ),
        Figure::alone(
            "The same: alerts lost to `kill -9`, Alertmanager",
            "of 100",
            (KINDS - their_survivors) as f64,
        ),
    ])
}

/// Measures a storm through the server that `line` starts. Then kills a fresh one as soon as it has
/// accepted another, and counts the alerts that arrive all the same.
async fn storm(
    lab: &Lab,
    webhook: &Webhook,
    (line, address): (&str, SocketAddr),
    send: impl AsyncFn() -> anyhow::Result<()>,
) -> anyhow::Result<(Usage, usize)> {
    let start = async |folder| lab.serve(&format!("{line}{folder}"), address).await;
    webhook.forget();
    let server = start("-whole").await?;
    send().await?;
    until("every alert has arrived", || webhook.count() == KINDS).await?;
    let usage = server.usage()?;
    drop(server);

    webhook.forget();
    let server = start("-killed").await?;
    send().await?;
    server.kill()?;
    let _server = start("-killed").await?;
    tokio::time::sleep(AFTER_RESTART).await;
    Ok((usage, webhook.count()))
}

/// All of `lugger up`: the hub, the portal and both workers, which also write 100 tasks to git.
async fn lugger(lab: &Lab, webhook: &Webhook) -> anyhow::Result<(Usage, usize)> {
    lab.configure(&format!(
        "[[alert]]\nkind = 'webhook'\nurl_env = '{WEBHOOK_VARIABLE}'\nper_hour = 0"
    ))?;
    let report =
        |(_, message)| json!({"worker": "billing", "code": "E_TIMEOUT", "message": message});
    let batch =
        |messages: Vec<_>| json!({"reports": messages.into_iter().map(report).collect::<Value>()});
    storm(lab, webhook, ("lugger up --data lugger", lab.hub), || {
        post(lab.hub, "/x1/reports", batch)
    })
    .await
}

async fn alertmanager(lab: &Lab, webhook: &Webhook) -> anyhow::Result<(Usage, usize)> {
    let address = free_port()?;
    let route = json!({"receiver": "hook", "group_by": ["alertname"], "group_wait": "1s"});
    let receiver =
        json!({"name": "hook", "webhook_configs": [{"url": format!("http://{}/", lab.webhook)}]});
    lab.write("am.yml", json!({"route": route, "receivers": [receiver]}).to_string())?;
    let line = format!(
        "prometheus-alertmanager --config.file=am.yml --web.listen-address={address} --cluster.listen-address= --storage.path=am"
    );
    let alert = |(name, summary)| json!({"labels": {"alertname": name}, "annotations": {"summary": summary}});
    let batch = |messages: Vec<_>| messages.into_iter().map(alert).collect();
    storm(lab, webhook, (&line, address), || post(address, "/api/v2/alerts", batch)).await
}
