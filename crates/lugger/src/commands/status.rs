//! `lugger status`: totals, waiting work, and the steps that have stopped.

use contract::v1::Depths;
use contract::x1::{GetStatus, Status, Stopped};
use contract::{Code, Digest};

use crate::output::{Output, list, time_or};
use crate::owner::Target;
use crate::table::Table;

pub(super) async fn run(target: Target, out: &mut Output) -> anyhow::Result<()> {
    let mut owner = target.connect().await?;
    let status = owner.call(&GetStatus {}).await?;
    Ok(out.print([&status], || [totals(&status, owner.running_at()), stopped(&status)].concat())?)
}

fn totals(status: &Status, hub: Option<String>) -> Vec<String> {
    let Depths { urgent, normal, backfill, .. } = status.depths;
    let workers = list(status.workers.iter().map(|worker| &worker.name));
    let mut table = Table::bare();
    table.row([&"Hub", &hub.unwrap_or_else(|| "not running".into())]);
    table.row([&"Workers seen", &if workers.is_empty() { "none" } else { &workers }]);
    table.row([&"Items", &status.items]);
    table.row([&"Open tasks", &status.open_tasks]);
    table.row([&"Steps due", &format!("{urgent} urgent, {normal} normal, {backfill} backfill")]);
    table.row([&"Steps stopped", &status.stopped_count]);
    table.lines()
}

fn stopped(status: &Status) -> Vec<String> {
    if status.stopped.is_empty() {
        return Vec::new();
    }
    let mut table = Table::headed(["STOPPED", "WORKER", "CODE", "RUNS AGAIN", "WHY"]);
    for Stopped { id, worker, code, message, retry_at, .. } in &status.stopped {
        let id = id.parse::<Digest>().map_or_else(|_| id.clone(), |digest| digest.short());
        let awaits = if *code == Code::NeedsSubtool { "on new rules" } else { "on release" };
        let why = message.as_deref().unwrap_or_default();
        table.row([&id, worker, code, &time_or(*retry_at, awaits), &why]);
    }
    let advice = "`lugger release ID` runs one again now, and `lugger release --all` every one.";
    [vec![String::new()], table.lines(), vec![String::new(), advice.into()]].concat()
}
