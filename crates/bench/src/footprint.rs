//! What the workers take over 2,000 items, and what an idle installation takes.

use std::time::Duration;

use serde_json::json;

use crate::Figure;
use crate::http::{Client, Webhook};
use crate::lab::{Lab, WEBHOOK_VARIABLE};

const ITEMS: usize = 2000;
const SETTLING: Duration = Duration::from_secs(5);
const IDLING: Duration = Duration::from_mins(1);

/// Trawl settles 2,000 filed items. Each then fails in the next stage, and Bellbuoy takes the incidents.
pub async fn workers(lab: &Lab) -> anyhow::Result<Vec<Figure>> {
    lab.configure(&format!("[[alert]]\nkind = 'webhook'\nurl_env = '{WEBHOOK_VARIABLE}'"))?;
    let (_hub, webhook) =
        (lab.serve("lugger hub", lab.hub).await?, Webhook::listen(lab.webhook).await?);
    let mut hub = Client::connect(lab.hub).await?;
    for n in 0..ITEMS {
        let address = format!("https://tools.example.org/calculator-{n}/?utm_source=mail");
        hub.post(
            "trawl",
            "/v1/items",
            json!({"contract": "v1", "source": "sam-gov", "title": "A tool", "address": address}),
        )
        .await?;
    }
    let trawl = lab.run(&lab.worker("trawl work --once"))?;
    for _ in 0..ITEMS {
        let step = hub.post("sextant", "/v1/lease", json!({"contract": "v1"})).await?;
        hub.post(
            "sextant",
            "/v1/fail",
            json!({"contract": "v1", "lease": step["lease"], "code": "E_PARSE"}),
        )
        .await?;
    }
    let bellbuoy = lab.start(&lab.worker("bellbuoy serve"))?;
    while webhook.count() == 0
        || hub.post("owner", "/x1/owner/tasks", "{}").await?[0]["delivery"]["occurrences"] != ITEMS
    {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    Ok(vec![
        Figure::alone("Trawl's peak memory over 2,000 items", "MiB", trawl.peak_mib),
        Figure::alone(
            "Bellbuoy's peak memory over 2,000 incidents",
            "MiB",
            bellbuoy.usage()?.peak_mib,
        ),
    ])
}

pub async fn idle(lab: &Lab) -> anyhow::Result<Vec<Figure>> {
    lab.run("lugger report --worker cron broke")?;
    let up = lab.serve("lugger up", lab.hub).await?;
    tokio::time::sleep(SETTLING).await;
    let (cpu, written) = (up.usage()?.cpu_seconds, up.bytes_written()?);
    tokio::time::sleep(IDLING).await;
    Ok(vec![
        Figure::alone(
            "Idle `lugger up` with one open task",
            "CPU-milliseconds a minute",
            (up.usage()?.cpu_seconds - cpu) * 1e3,
        ),
        Figure::alone(
            "The same: written",
            "KiB a minute",
            (up.bytes_written()? - written) / 1024.0,
        ),
    ])
}
