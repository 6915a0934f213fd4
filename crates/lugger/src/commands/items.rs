//! `lugger items`: every record, in id order.

use contract::x1::{self, Item, ListItems};
use contract::{ItemId, Mark, Name, State};
use serde::Serialize;

use crate::output::Output;
use crate::owner::Target;
use crate::table::{Table, clip};

/// The widest title in a table. JSON has all of it.
pub(super) const TITLE_COLUMNS: usize = 44;

/// An item as `--json` prints it. It holds no time, so the same input gives the same bytes.
#[derive(Serialize)]
struct Line<'a> {
    id: ItemId,
    state: State,
    mark: Mark,
    address: &'a str,
    link: &'a str,
    title: &'a str,
    source: &'a Name,
    sightings: u64,
    mirrors: &'a [String],
}

impl<'a> From<&'a Item> for Line<'a> {
    fn from(item: &'a Item) -> Self {
        Self {
            id: item.id,
            state: item.state,
            mark: item.mark,
            address: &item.address,
            link: &item.link,
            title: &item.title,
            source: &item.source,
            sightings: item.sightings,
            mirrors: &item.mirrors,
        }
    }
}

pub(super) async fn run(target: Target, out: &mut Output) -> anyhow::Result<()> {
    let mut owner = target.connect().await?;
    let mut table = Table::headed(["ID", "STATE", "MARK", "SOURCE", "SEEN", "TITLE", "LINK"]);
    let mut after = None;
    loop {
        let page = owner.call(&ListItems { after, limit: Some(x1::MAX_BATCH) }).await?;
        let Some(last) = page.last() else { break };
        after = Some(last.id);
        out.print(page.iter().map(Line::from), || {
            for Item { id, state, mark, source, sightings, title, link, mirrors, .. } in &page {
                table.row([id, state, mark, source, sightings, &clip(title, TITLE_COLUMNS), link]);
                for mirror in mirrors {
                    table.row([&"", &"", &"", &"", &"", &"  also at", mirror]);
                }
            }
            table.lines()
        })?;
    }
    if after.is_none() {
        out.remark(["Nothing is recorded yet. `lugger add FILE` records a list of addresses."])?;
    }
    Ok(())
}
