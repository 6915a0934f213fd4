//! Visits, occurrences and the static site, at ten times their usual size beside the usual.

use serde_json::json;

use crate::http::Client;
use crate::lab::{Lab, Usage};
use crate::{Figure, links, portal};

const USUAL: usize = 5000;

/// How many occurrences each task has, and how many reports are sent together.
const OCCURRENCES: usize = 10;
const BATCH: usize = 100;

pub async fn run() -> anyhow::Result<Vec<Figure>> {
    let visits = async |lab: &Lab, size| Ok(links::check(lab, size).await?.0);
    let figures = [
        compare("Visits to 50,000 links", visits).await?,
        compare("50,000 occurrences of 5,000 tasks", occurrences).await?,
        compare("A static site of 50,000 tools", static_site).await?,
    ];
    Ok(figures.into_iter().flatten().collect())
}

async fn compare(
    what: &'static str,
    work: impl AsyncFn(&Lab, usize) -> anyhow::Result<Usage>,
) -> anyhow::Result<[Figure; 2]> {
    let labs = [Lab::new()?, Lab::new()?];
    let (usual, large) = (work(&labs[0], USUAL).await?, work(&labs[1], 10 * USUAL).await?);
    Ok([
        Figure::alone(what, "CPU-seconds", large.cpu_seconds).beside("a tenth", usual.cpu_seconds),
        Figure::alone("The same: peak memory", "MiB", large.peak_mib)
            .beside("a tenth", usual.peak_mib),
    ])
}

/// The hub counts reports that each have 2 KB of output to keep.
async fn occurrences(lab: &Lab, reports: usize) -> anyhow::Result<Usage> {
    let hub = lab.serve("lugger hub", lab.hub).await?;
    let mut client = Client::connect(lab.hub).await?;
    let detail = json!({"host": "web-1", "output": "reading the ledger for March\n".repeat(70)});
    let report = |n: usize| {
        let worker = format!("job{}", n % (reports / OCCURRENCES));
        json!({"worker": worker, "code": "E_PARSE", "message": "it broke", "detail": detail})
    };
    for first in (0..reports).step_by(BATCH) {
        let batch: Vec<_> = (first..first + BATCH).map(report).collect();
        client.post("owner", "/x1/reports", json!({"reports": batch})).await?;
    }
    hub.usage()
}

async fn static_site(lab: &Lab, tools: usize) -> anyhow::Result<Usage> {
    portal::keep(lab, 0..tools)?;
    let _hub = lab.serve("lugger hub", lab.hub).await?;
    lab.run("lugger export --site site")
}
