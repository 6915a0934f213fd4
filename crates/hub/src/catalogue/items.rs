//! Items, as the owner sees them.

use std::collections::HashMap;

use contract::x1::{
    CountItems, Evidence, Field, Item, ItemFilter, ItemStory, ListItems, MAX_BATCH, MarkItems,
    Matches, Results, SearchItems, ShowItem, UpdateItem, Work, Writer, tidy_tags,
};
use contract::{ItemId, LinkKind, Mark, Name, Origin, RecordId, Refusal, State, caller, v1};
use jiff::Timestamp;
use serde_json::json;

use super::entry::{self, Written};
use super::selection::Selection;
use super::tags::TagChange;
use super::{addresses, finds, sightings};
use crate::checks::{Result, check_batch, require};
use crate::ledger;
use crate::store::{Row, Tx, from_row, numbers};

from_row!(Item, |row| {
    id, state, mark, address, link, title, title_by, description, note, source, kind, via, found_at, sightings, health,
    checkup: row.json("checkup")?,
    tags: row.json("tags")?,
    tool: row.get("origin")?,
    kept_at: row.get::<Option<Timestamp>>("kept_since")?,
    score: row.get::<u32>("priority")?.try_into().unwrap_or(u8::MAX).min(Evidence::MAX_SCORE),
    mirrors: sorted_words(row, "mirrors", |address| Some(address.to_owned()))?,
    merged: sorted_words(row, "merged", |number| ItemId::new(number.parse().ok()?))?,
});

fn sorted_words<T: Ord>(
    row: &mut Row,
    column: &str,
    read: fn(&str) -> Option<T>,
) -> Result<Vec<T>> {
    let joined: Option<String> = row.get(column)?;
    let mut all: Vec<_> = joined.unwrap_or_default().split_whitespace().filter_map(read).collect();
    all.sort();
    Ok(all)
}

/// The items with these ids, in their order.
pub(crate) fn get_all(tx: &mut Tx, ids: &[ItemId]) -> Result<Vec<Item>> {
    let sql = format!(
        "SELECT *, CASE WHEN mark = 'kept' THEN kept_at END AS kept_since,
                (SELECT COUNT(*) FROM sightings WHERE item = id) AS sightings,
                (SELECT string_agg(mirrors.address, ' ') FROM mirrors WHERE item = id) AS mirrors,
                (SELECT string_agg('' || other.id, ' ') FROM items AS other WHERE other.merged_into = items.id) AS merged
         FROM items WHERE id IN ({})",
        tx.dialect().integers("?1")
    );
    let mut items: Vec<Item> = tx.all(&sql, &[&numbers(ids)])?;
    let places: HashMap<_, usize> = ids.iter().copied().zip(0..).collect();
    items.sort_by_cached_key(|item| places.get(&item.id).copied());
    Ok(items)
}

pub(crate) fn get(tx: &mut Tx, id: ItemId) -> Result<Item> {
    get_all(tx, &[id])?.pop().ok_or(Refusal::NoSuchRecord)
}

fn page_size(limit: Option<usize>) -> usize {
    limit.unwrap_or(MAX_BATCH).min(MAX_BATCH)
}

/// Lists a page of the items that match a filter, by id.
pub(crate) fn list(tx: &mut Tx, _: &Name, request: &ListItems) -> Result<Vec<Item>> {
    let ListItems { filter, after, limit, newest_first } = request;
    let ids =
        Selection::of(tx, filter)?.ids_beyond(tx, *after, *newest_first, page_size(*limit))?;
    get_all(tx, &ids)
}

/// Gives a page of the items that match a filter, in some order. If no item has the words, close spellings will do.
pub(crate) fn search(tx: &mut Tx, _: &Name, request: &SearchItems) -> Result<Matches> {
    let SearchItems { filter, order, skip, limit } = request;
    let (mut selection, mut approximate) = (Selection::of(tx, filter)?, filter.approximate);
    let mut total = selection.count(tx)?;
    if total == 0 && selection.is_by_words() && !approximate {
        approximate = true;
        selection = Selection::of(tx, &ItemFilter { approximate, ..filter.clone() })?;
        total = selection.count(tx)?;
    }
    if total == 0 {
        return Ok(Matches::default());
    }
    let ids = selection.page(tx, *order, *skip, page_size(*limit))?;
    Ok(Matches { items: get_all(tx, &ids)?, total, approximate })
}

/// Counts the items that match a filter.
pub(crate) fn count(tx: &mut Tx, _: &Name, CountItems { filter }: &CountItems) -> Result<u64> {
    Selection::of(tx, filter)?.count(tx)
}

/// Gives one item with its sightings and its history.
pub(crate) fn show(tx: &mut Tx, _: &Name, &ShowItem { id }: &ShowItem) -> Result<ItemStory> {
    let id = addresses::resolve(tx, id)?;
    let history = ledger::history(tx, RecordId::Item(id))?;
    Ok(ItemStory { item: get(tx, id)?, places: sightings::of(tx, id)?, history })
}

/// Gives each item the mark. One unknown id refuses them all.
pub(crate) fn mark(
    tx: &mut Tx,
    _: &Name,
    MarkItems { ids, mark }: &MarkItems,
) -> Result<Vec<Item>> {
    check_batch(ids)?;
    let mark_one = |&id| {
        let id = addresses::resolve(tx, id)?;
        set_mark(tx, id, *mark)?;
        get(tx, id)
    };
    ids.iter().map(mark_one).collect()
}

/// Even if the mark is the same, this is a later decision than any review, and no undo may take it back.
fn set_mark(tx: &mut Tx, id: ItemId, mark: Mark) -> Result<()> {
    let now = tx.now;
    entry::rewrite(tx, id, |item| item.set_mark(mark, now))?;
    tx.run("UPDATE items SET review = NULL WHERE id = ?1 AND review IS NOT NULL", &[&id]).map(drop)
}

/// Changes the fields that the owner has set, and writes one event that names those which differed.
pub(crate) fn update(tx: &mut Tx, _: &Name, update: &UpdateItem) -> Result<Item> {
    let id = addresses::resolve(tx, update.id)?;
    let tidy = |field: Field, text: &Option<String>| {
        text.as_deref().map(|text| field.tidy(text)).transpose()
    };
    let (title, note) = (tidy(Field::Title, &update.title)?, tidy(Field::Note, &update.note)?);
    let description = tidy(Field::Description, &update.description)?;
    let tags = update.tags.as_deref().map(tidy_tags).transpose()?;
    let tag_change = TagChange::new(&update.remove_tags, &update.add_tags)?;
    let mut fields = entry::change(tx, id, |item| {
        for (written, text) in [(&mut item.title, title), (&mut item.description, description)] {
            if let Some(text) = text {
                *written = Written { text, by: Writer::Owner };
            }
        }
        if let Some(note) = note {
            item.note = note;
        }
        if let Some(tags) = tags {
            item.tags = tags;
        }
        tag_change.apply(&mut item.tags);
    })?;
    if let Some(new) = &update.link {
        require(
            finds::is_address(&new.address) && finds::is_address(&new.link),
            Refusal::BadField,
        )?;
        fields.extend(addresses::relink(tx, id, new)?.then(|| "link".to_owned()));
    }
    entry::note_update(tx, id, fields)?;
    update.mark.map_or(Ok(()), |mark| set_mark(tx, id, mark))?;
    get(tx, id)
}

/// What the step table's workers are told of an item.
struct Filed {
    origin: Origin,
    title: String,
    link: String,
    address: String,
    kind: LinkKind,
    via: String,
    twin: Option<contract::Digest>,
    results: Results,
}

from_row!(Filed, |row| { origin, title, link, address, kind, via, twin, results: row.json("results")? });

/// An item, as the step that moves it on from `state` has it.
pub(crate) fn work(tx: &mut Tx, id: ItemId, state: State) -> Result<Work> {
    let Filed { origin, title, link, address, kind, via, twin, mut results } = tx.one(
        "SELECT origin, title, link, address, kind, via, twin, results FROM items WHERE id = ?1",
        &[&id],
    )?;
    // Later stages expect Trawl's result. For a clean find it is the item's own row, so it is not stored.
    let result =
        json!({"source": origin, "address": address, "title": title, "kind": kind, "via": via});
    if let (Some(_), serde_json::Value::Object(result)) = (twin, result) {
        results.entry(caller::TRAWL.into()).or_insert(result);
    }
    Ok(Work::Item { id, state, found: v1::Found { source: origin, title, address: link }, results })
}
