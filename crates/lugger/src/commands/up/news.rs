//! What `lugger up` tells its operator: how things stand, and then what happens.

use std::collections::HashSet;
use std::convert::Infallible;
use std::io;
use std::path::PathBuf;

use contract::x1::{self, Change, GetStatus, Item, ListItems, ListSources, Source, Status, Task};
use contract::{Digest, ItemId, Name};
use serde::Serialize;

use crate::commands::{items, sources, tasks};
use crate::output::{Output, count};
use crate::owner::Owner;
use crate::place::Place;
use crate::server::Server;
use crate::table::{Table, clip};

/// The most new items of one run, or open tasks in a summary, that are shown one by one.
const FEW: u8 = 20;

const NO_SOURCES: [&str; 5] = [
    "",
    "No sources are set, so Trawl has nothing to read. Next:",
    "  lugger add FILE                          records a list of addresses, one a line",
    "  lugger up --config examples/lugger.toml  runs the example, which needs no network",
    "  lugger init                              writes lugger.toml, with public sources to start from",
];

/// A line of `--json`.
#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Line<'a> {
    Source(&'a Source),
    Task(&'a Task),
    Totals { items: u64, open_tasks: u64 },
}

/// Reports on the hub of this process.
pub(super) struct News {
    owner: Owner,
    repositories: Option<PathBuf>,
    source_count: usize,
    /// The last event that has been dealt with.
    after: u64,
    /// The highest id up to that event.
    newest: Option<ItemId>,
    /// The tasks that the forge had by then.
    opened: HashSet<Digest>,
}

impl News {
    pub(super) fn new(server: &Server, place: &Place, source_count: usize) -> anyhow::Result<Self> {
        let (owner, repositories) = (Owner::of(server)?, place.repositories());
        Ok(Self {
            owner,
            repositories,
            source_count,
            after: 0,
            newest: None,
            opened: HashSet::new(),
        })
    }

    /// Prints the outcome of `--once`.
    pub(super) async fn summarize(mut self, out: &mut Output) -> anyhow::Result<()> {
        let sources = self.owner.call(&ListSources {}).await?;
        let mut open = self.owner.tasks().await?;
        open.retain(|task| task.open);
        out.print(sources.iter().map(Line::Source), || paragraph(sources::describe(&sources)))?;
        let latest = &open[open.len().saturating_sub(FEW.into())..];
        out.print(open.iter().map(Line::Task), || {
            latest
                .iter()
                .flat_map(|task| paragraph(tasks::describe(task, self.repositories.as_deref())))
        })?;
        totals(&self.owner.call(&GetStatus {}).await?, out)?;
        Ok(self.advise(out)?)
    }

    /// Prints what earlier runs left, and takes note of it so that only later events are news.
    pub(super) async fn catch_up(mut self, out: &mut Output) -> anyhow::Result<Self> {
        let status = self.owner.call(&GetStatus {}).await?;
        let sources = self.owner.call(&ListSources {}).await?;
        let tasks = self.owner.tasks().await?;
        self.after = status.last_event;
        self.newest = status.items.try_into().ok().and_then(ItemId::new);
        self.opened.extend(tasks.iter().filter(|t| t.delivery.is_some()).map(|t| t.fingerprint));
        if status.last_event > 0 {
            out.remark([vec![String::new()], paragraph(sources::describe(&sources))].concat())?;
            totals(&status, out)?;
        }
        self.advise(out)?;
        Ok(self)
    }

    /// Prints each source's run as it ends, and each task as it opens.
    pub(super) async fn follow(mut self, out: &mut Output) -> anyhow::Result<Infallible> {
        loop {
            let watch = x1::Watch { after: self.after, wait_ms: x1::MAX_WAIT_MS };
            let mut fresh = HashSet::new();
            for event in self.owner.call(&watch).await? {
                self.after = event.number;
                match event.change {
                    Change::Item { id, .. } => self.newest = self.newest.max(Some(id)),
                    Change::Source { name, .. } => self.tell_of_run(&name, out).await?,
                    Change::Task { fingerprint, .. } if self.opened.insert(fingerprint) => {
                        fresh.insert(fingerprint);
                    }
                    _ => {}
                }
            }
            if !fresh.is_empty() {
                let tasks = self.owner.tasks().await?;
                for task in tasks.iter().filter(|task| fresh.contains(&task.fingerprint)) {
                    out.remark([""])?;
                    out.print([Line::Task(task)], || {
                        tasks::describe(task, self.repositories.as_deref())
                    })?;
                }
            }
        }
    }

    async fn tell_of_run(&mut self, name: &Name, out: &mut Output) -> anyhow::Result<()> {
        let sources = self.owner.call(&ListSources {}).await?;
        let Some(source) = sources.iter().find(|source| source.name == *name) else {
            return Ok(());
        };
        let verdicts = sources::verdicts(source.tally, sources::refused(source));
        let mut lines = vec![String::new(), format!("{name} ({}): {verdicts}", source.tool)];
        let mut table = Table::bare();
        for Item { id, title, link, .. } in self.new_items(source).await? {
            table.row([&format!("  {id}"), &clip(&title, items::TITLE_COLUMNS), &link]);
        }
        lines.extend(table.lines());
        lines.extend(sources::troubles(source).iter().map(|trouble| format!("  {trouble}")));
        Ok(out.print([Line::Source(source)], || lines)?)
    }

    /// What a run that has just ended recorded, if that is little. Ids have no gaps, so it is the latest.
    async fn new_items(&mut self, source: &Source) -> anyhow::Result<Vec<Item>> {
        let (Some(newest), Ok(new @ 1..=FEW)) = (self.newest, u8::try_from(source.tally.new))
        else {
            return Ok(Vec::new());
        };
        let after = ItemId::new(i64::from(newest.number()) - i64::from(new));
        let latest = ListItems { after, limit: Some(new.into()), ..ListItems::default() };
        let mut items = self.owner.call(&latest).await?;
        items.retain(|item| item.source == source.name);
        Ok(items)
    }

    fn advise(&self, out: &mut Output) -> io::Result<()> {
        if self.source_count == 0 { out.remark(NO_SOURCES) } else { Ok(()) }
    }
}

fn totals(
    &Status { items, open_tasks, stopped_count, .. }: &Status,
    out: &mut Output,
) -> io::Result<()> {
    out.print([Line::Totals { items, open_tasks }], || {
        [format!(
            "{}, {} and {}: see `lugger items`, `lugger tasks` and `lugger status`.",
            count(items, "item"),
            count(open_tasks, "open task"),
            count(stopped_count, "stopped step"),
        )]
    })
}

/// Ends lines, if there are any, with a blank one.
fn paragraph(mut lines: Vec<String>) -> Vec<String> {
    if !lines.is_empty() {
        lines.push(String::new());
    }
    lines
}
