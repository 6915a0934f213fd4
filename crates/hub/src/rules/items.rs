//! Items, as the owner sees them.

use std::cmp::Reverse;

use contract::x1::{
    Change, CountItems, Item, ItemFilter, ItemStory, ListItems, MAX_BATCH, MarkItems, RenameItem,
    ShowItem, Sighting,
};
use contract::{ItemId, Name, Origin, RecordId, Refusal};

use super::{Result, check_batch, finds, ledger, require};
use crate::store::{FromRow, Param, Row, Tx};

/// A `WHERE` clause under construction.
#[derive(Default)]
struct Conditions {
    clauses: Vec<String>,
    params: Vec<Box<dyn Param>>,
}

impl Conditions {
    /// Adds `clause`, in which `?` stands for `value`, unless there is no value.
    fn add(&mut self, clause: &str, value: Option<impl Param + 'static>) {
        if let Some(value) = value {
            self.params.push(Box::new(value));
            self.clauses.push(clause.replace('?', &format!("?{}", self.params.len())));
        }
    }

    /// Wants `word` in the title or the link. `ESCAPE` slows a search, so it is there only if needed.
    fn contains(&mut self, word: &str) {
        if word.contains(['%', '_', '\\']) {
            let literal = word.replace('!', "!!").replace('%', "!%").replace('_', "!_");
            let clause = "(title LIKE ? ESCAPE '!' OR link LIKE ? ESCAPE '!')";
            self.add(clause, Some(format!("%{literal}%")));
        } else {
            self.add("(title LIKE ? OR link LIKE ?)", Some(format!("%{word}%")));
        }
    }

    fn of(filter: &ItemFilter) -> Result<Self> {
        let text = filter.text.as_deref().unwrap_or_default();
        require(
            text.len() <= ItemFilter::MAX_TEXT_BYTES && !text.contains('\0'),
            Refusal::BadField,
        )?;
        let mut all = Self::default();
        if let Ok(id) = text.trim().to_uppercase().parse::<ItemId>() {
            all.add("id = ?", Some(id));
        } else {
            let mut words: Vec<_> = text.split_whitespace().take(ItemFilter::MAX_WORDS).collect();
            // The longest word is likeliest to rule a row out, which spares trying the others.
            words.sort_by_key(|word| Reverse(word.len()));
            for word in words {
                all.contains(word);
            }
        }
        // Only a tool's name can be an origin, and any other spares reading the items.
        let seen_by = match filter.source.as_ref().map(|name| name.as_str().parse::<Origin>()) {
            Some(Ok(_)) => "(origin = ? OR id IN (SELECT item FROM sightings WHERE source = ?))",
            _ => "id IN (SELECT item FROM sightings WHERE source = ?)",
        };
        all.add(seen_by, filter.source.clone());
        // Those clauses may read every row, and do so twice as fast if the marks' index is not used.
        all.add(if all.clauses.is_empty() { "mark = ?" } else { "mark || '' = ?" }, filter.mark);
        all.add("kind = ?", filter.kind);
        all.add("kind <> ?", filter.except_kind);
        all.add("found_at >= ?", filter.since);
        Ok(all)
    }

    fn sql(&self) -> String {
        if self.clauses.is_empty() { "TRUE".to_owned() } else { self.clauses.join(" AND ") }
    }

    fn params(&self) -> Vec<&dyn Param> {
        self.params.iter().map(AsRef::as_ref).collect()
    }
}

fn select(tx: &mut Tx, clause: &str, params: &[&dyn Param]) -> Result<Vec<Item>> {
    let sql = format!(
        "SELECT id, state, mark, address, link, title, source, origin, kind, via, found_at,
                (SELECT COUNT(*) FROM sightings WHERE item = id), (SELECT COUNT(*) FROM mirrors WHERE item = id)
         FROM items WHERE {clause}"
    );
    let rows: Vec<(Item, u64)> = tx.all(&sql, params)?;
    // Few items have mirrors, and a query for each of the others would be a round trip wasted.
    let with_mirrors = |(mut item, mirrors): (Item, u64)| {
        if mirrors > 0 {
            let sql = "SELECT address FROM mirrors WHERE item = ?1 ORDER BY address";
            item.mirrors = tx.all(sql, &[&item.id])?;
        }
        Ok(item)
    };
    rows.into_iter().map(with_mirrors).collect()
}

fn get(tx: &mut Tx, id: ItemId) -> Result<Item> {
    select(tx, "id = ?1", &[&id])?.pop().ok_or(Refusal::NoSuchRecord)
}

/// Serves the owner's list of items.
pub(crate) fn list(tx: &mut Tx, _: &Name, request: &ListItems) -> Result<Vec<Item>> {
    let mut conditions = Conditions::of(&request.filter)?;
    let (beyond, order) = if request.newest_first { ("id < ?", "DESC") } else { ("id > ?", "") };
    conditions.add(beyond, request.after);
    let limit = request.limit.unwrap_or(MAX_BATCH).min(MAX_BATCH);
    select(
        tx,
        &format!("{} ORDER BY id {order} LIMIT {limit}", conditions.sql()),
        &conditions.params(),
    )
}

/// Serves the owner's count of items.
pub(crate) fn count(tx: &mut Tx, _: &Name, CountItems { filter }: &CountItems) -> Result<u64> {
    let conditions = Conditions::of(filter)?;
    tx.one(&format!("SELECT COUNT(*) FROM items WHERE {}", conditions.sql()), &conditions.params())
}

/// Serves the owner's view of one item.
pub(crate) fn show(tx: &mut Tx, _: &Name, &ShowItem { id }: &ShowItem) -> Result<ItemStory> {
    Ok(ItemStory {
        item: get(tx, id)?,
        places: tx.all(
            "SELECT source, via, first_seen, last_seen, times FROM sightings
             WHERE item = ?1 ORDER BY first_seen, source, via LIMIT ?2",
            &[&id, &MAX_BATCH],
        )?,
        history: ledger::history(tx, RecordId::Item(id))?,
    })
}

/// Serves the owner's keep and dismiss.
pub(crate) fn mark(
    tx: &mut Tx,
    _: &Name,
    MarkItems { ids, mark }: &MarkItems,
) -> Result<Vec<Item>> {
    check_batch(ids)?;
    let mark_one = |&id| {
        if tx.run("UPDATE items SET mark = ?2 WHERE id = ?1 AND mark <> ?2", &[&id, mark])? > 0 {
            ledger::write(tx, &Change::Marked { id, mark: *mark })?;
        }
        get(tx, id)
    };
    ids.iter().map(mark_one).collect()
}

/// Serves the owner's correction of a title.
pub(crate) fn rename(
    tx: &mut Tx,
    _: &Name,
    &RenameItem { id, ref title }: &RenameItem,
) -> Result<Item> {
    require(finds::is_title(title), Refusal::BadField)?;
    require(screen::marking_in_title(title).is_none(), Refusal::Marked)?;
    if tx.run("UPDATE items SET title = ?2 WHERE id = ?1 AND title <> ?2", &[&id, title])? > 0 {
        ledger::write(tx, &Change::Renamed { id })?;
    }
    get(tx, id)
}

impl FromRow for Sighting {
    fn from_row(row: &mut Row) -> Result<Self> {
        Ok(Self {
            source: row.take()?,
            via: row.take()?,
            first_seen: row.take()?,
            last_seen: row.take()?,
            times: row.take()?,
        })
    }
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
