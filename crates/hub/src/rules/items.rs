//! Items, as the owner sees them.

use contract::x1::{Item, ListItems, MAX_BATCH};
use contract::{ItemId, Name};

use super::Result;
use crate::store::{FromRow, Row, Tx};

/// Serves the owner's list of items.
pub(crate) fn list(
    tx: &mut Tx,
    _: &Name,
    ListItems { after, limit }: ListItems,
) -> Result<Vec<Item>> {
    let mut items: Vec<Item> = tx.all(
        "SELECT id, state, mark, address, link, title, source, origin, kind, via, found_at,
                (SELECT COUNT(*) FROM sightings WHERE item = id)
         FROM items WHERE id > ?1 ORDER BY id LIMIT ?2",
        &[&after.map_or(0, ItemId::number), &limit.unwrap_or(MAX_BATCH).min(MAX_BATCH)],
    )?;
    for item in &mut items {
        item.mirrors =
            tx.all("SELECT address FROM mirrors WHERE item = ?1 ORDER BY address", &[&item.id])?;
    }
    Ok(items)
}

impl FromRow for Item {
    fn from_row(row: &mut Row) -> Result<Self> {
        Ok(Self {
            id: row.take()?,
            state: row.take()?,
            mark: row.take()?,
            address: row.take()?,
            link: row.take()?,
            title: row.take()?,
            source: row.take()?,
            tool: row.take()?,
            kind: row.take()?,
            via: row.take()?,
            found_at: row.take()?,
            sightings: row.take()?,
            mirrors: Vec::new(),
        })
    }
}
