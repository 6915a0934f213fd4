//! `lugger keep`, `dismiss` and `rename`: the owner's say about items.

use contract::x1::{MAX_BATCH, MarkItems, RenameItem};
use contract::{ItemId, MAX_TITLE_BYTES, Mark};

use super::items::{Line, parse_id};
use crate::output::Output;
use crate::owner::Target;

#[derive(Debug, clap::Args)]
pub(crate) struct MarkArgs {
    /// The items, such as PA-0042
    #[arg(required = true, value_name = "ID", value_parser = parse_id)]
    ids: Vec<ItemId>,
    #[command(flatten)]
    target: Target,
}

pub(super) async fn mark(args: MarkArgs, mark: Mark, out: &mut Output) -> anyhow::Result<()> {
    let mut owner = args.target.connect().await?;
    for ids in args.ids.chunks(MAX_BATCH) {
        let items = owner.call(&MarkItems { ids: ids.to_vec(), mark }).await?;
        out.print(items.iter().map(Line::from), || {
            items.iter().map(|item| format!("{} is {mark}: {}", item.id, item.title))
        })?;
    }
    Ok(())
}

#[derive(Debug, clap::Args)]
pub(crate) struct RenameArgs {
    /// The item, such as PA-0042
    #[arg(value_parser = parse_id)]
    id: ItemId,
    /// Its new title
    #[arg(value_parser = parse_title)]
    title: String,
    #[command(flatten)]
    target: Target,
}

fn parse_title(text: &str) -> Result<String, String> {
    let title = screen::one_line(text, usize::MAX);
    let fits = (1..=MAX_TITLE_BYTES).contains(&title.len());
    fits.then_some(title).ok_or_else(|| format!("a title has from 1 to {MAX_TITLE_BYTES} bytes"))
}

pub(super) async fn rename(args: RenameArgs, out: &mut Output) -> anyhow::Result<()> {
    let RenameArgs { id, title, target } = args;
    let item = target.connect().await?.call(&RenameItem { id, title }).await?;
    Ok(out.print([Line::from(&item)], || [format!("{id} is now called: {}", item.title)])?)
}
