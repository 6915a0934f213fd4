//! Checking 10,000 links on 200 hosts, beside lychee.

use anyhow::ensure;
use serde_json::json;

use crate::http::Client;
use crate::lab::{Lab, Usage, free_port};
use crate::{Figure, sweep};

const LINKS: usize = 10_000;
const HOSTS: usize = 200;

pub async fn run(lab: &Lab) -> anyhow::Result<Vec<Figure>> {
    let (ours, theirs) = check(lab, LINKS).await?;
    Ok(vec![
        Figure::alone("Check 10,000 links on 200 hosts", "CPU-seconds", ours.cpu_seconds)
            .beside("lychee", theirs.cpu_seconds),
        Figure::alone("The same: peak memory", "MiB", ours.peak_mib)
            .beside("lychee", theirs.peak_mib),
    ])
}

/// What Trawl uses to check so many links, and what lychee does.
pub async fn check(lab: &Lab, links: usize) -> anyhow::Result<(Usage, Usage)> {
    let site = free_port()?;
    // Each host has a loopback address of its own, by which lychee knows it.
    let socket = |host: usize| format!("127.0.0.{}:{}", host + 1, site.port());
    std::fs::create_dir(lab.path("site"))?;
    (0..links / HOSTS)
        .try_for_each(|n| lab.write(&format!("site/page-{n}.html"), sweep::page(n)))?;
    let listens =
        (0..HOSTS).map(|host| ["listen ", &socket(host), "; "].concat()).collect::<String>();
    let _nginx = lab.nginx(site, &format!("{listens} root site;")).await?;
    let list = |host: &dyn Fn(usize) -> String| {
        (0..links)
            .map(|n| format!("http://{}/page-{}.html", host(n % HOSTS), n / HOSTS))
            .collect::<Vec<_>>()
            .join("\n")
    };
    lab.write("theirs.txt", list(&socket))?;
    lab.write("ours.txt", list(&|host| format!("host-{host}.example.org")))?;
    let detours: Vec<_> = (0..HOSTS)
        .map(|host| format!("'host-{host}.example.org:80' = '{}'", socket(host)))
        .collect();
    lab.configure(&format!("[fetch]\ndelay = '0s'\n[fetch.connect_to]\n{}", detours.join("\n")))?;

    let theirs =
        lab.run("env NO_PROXY=* lychee --no-progress --host-request-interval 0s theirs.txt")?;
    lab.run("lugger add ours.txt --keep")?;
    let _hub = lab.serve("lugger hub", lab.hub).await?;
    let mut owner = Client::connect(lab.hub).await?;
    owner.post("owner", "/x1/owner/links/check", "{}").await?;
    let ours = lab.run(&lab.worker("trawl work --once"))?;
    let mut owner = Client::connect(lab.hub).await?;
    let alive =
        owner.post("owner", "/x1/owner/items/count", json!({"filter": {"health": "ok"}})).await?;
    ensure!(alive == links, "only {alive} links were found alive");
    Ok((ours, theirs))
}
