//! The table `search`, which has a row of terms for each item, and keeping it true.

use std::collections::BTreeSet;

use contract::ItemId;

use super::document::{Document, Stems, Texts};
use super::fold::sort_key;
use crate::checks::Result;
use crate::records::Counter;
use crate::store::{Dialect, Json, Tx, from_row, numbers};

/// Raise it when any text would give other terms. The next start then makes the index again.
const VERSION: u32 = 2;

/// How many items are read at a time.
const BATCH: usize = 2000;

/// A query must spell the indexed expression exactly as the index does.
const POSTGRES_TERMS: &str = "array_to_tsvector(string_to_array(terms, ' '))";

from_row!(Texts, |row| { id, title, description, note, links, tags: row.json("tags")? });

/// The migration that makes the empty index.
pub(crate) fn create(tx: &mut Tx) -> Result<()> {
    tx.script(&match tx.dialect() {
        Dialect::Sqlite => "CREATE VIRTUAL TABLE search USING fts5(
                terms, title_terms UNINDEXED, tag_terms UNINDEXED,
                detail = none, columnsize = 0, tokenize = \"ascii tokenchars '_'\")"
            .to_owned(),
        // Every search reads the whole pending list, so it is kept short.
        Dialect::Postgres => format!(
            "CREATE TABLE search (rowid BIGINT PRIMARY KEY, terms TEXT, title_terms TEXT, tag_terms TEXT);
             CREATE INDEX search_by_term ON search USING gin ({POSTGRES_TERMS}) WITH (gin_pending_list_limit = 512)"
        ),
    })
}

/// The rows of the index that match the expression in `param`: a table called `search`, and a condition on it.
pub(crate) fn matches(dialect: Dialect, param: &str) -> (String, Option<String>) {
    match dialect {
        Dialect::Sqlite => ("search".to_owned(), Some(format!("search MATCH {param}"))),
        // `OFFSET` keeps the planner from scanning the table in the hope of filling a page early.
        Dialect::Postgres => {
            let matching = format!("{POSTGRES_TERMS} @@ {param}::text::tsquery");
            (format!("(SELECT * FROM search WHERE {matching} OFFSET 0) AS search"), None)
        }
    }
}

pub(super) fn has_match(tx: &mut Tx, expression: &str) -> Result<bool> {
    let (table, condition) = matches(tx.dialect(), "?1");
    let sql = format!(
        "SELECT rowid FROM {table} WHERE {} LIMIT 1",
        condition.as_deref().unwrap_or("TRUE")
    );
    Ok(tx.maybe::<ItemId>(&sql, &[&expression])?.is_some())
}

/// Makes the index say what these items now say. SQLite writes a segment for each call, so give it a whole batch.
pub(crate) fn refresh(tx: &mut Tx, ids: &[ItemId]) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    let (ids, listed) = (numbers(ids), tx.dialect().integers("?1"));
    let sql = format!(
        "SELECT id, CASE WHEN title_by = 'nobody' THEN '' ELSE title END AS title, description, note, tags,
                link || ' ' || COALESCE((SELECT string_agg(mirrors.address, ' ') FROM mirrors WHERE item = id), '') AS links
         FROM items WHERE id IN ({listed}) AND merged_into IS NULL ORDER BY id"
    );
    let items: Vec<Texts> = tx.all(&sql, &[&ids])?;
    tx.run(&format!("DELETE FROM search WHERE rowid IN ({listed})"), &[&ids])?;
    let mut stems = Stems::default();
    for item in &items {
        let Document { terms, title, tags } = Document::of(item, &mut stems);
        let sql =
            "INSERT INTO search (rowid, terms, title_terms, tag_terms) VALUES (?1, ?2, ?3, ?4)";
        tx.run(sql, &[&item.id, &terms, &title, &tags])?;
    }
    let stems_listed = tx.dialect().strings("?1");
    let sql = format!("INSERT INTO vocabulary {stems_listed} WHERE TRUE ON CONFLICT DO NOTHING");
    tx.run(&sql, &[&Json(stems.vocabulary())]).map(drop)
}

/// Those of `stems` that some item has, or once had.
pub(super) fn known_stems(tx: &mut Tx, stems: &BTreeSet<String>) -> Result<BTreeSet<String>> {
    let sql = format!("SELECT stem FROM vocabulary WHERE stem IN ({})", tx.dialect().strings("?1"));
    Ok(tx.all(&sql, &[&Json(stems)])?.into_iter().collect())
}

/// Indexes the items that have been stored since this was last called.
pub(crate) fn take_in_new_items(tx: &mut Tx) -> Result<()> {
    let sql = "SELECT id FROM items WHERE id > (SELECT last FROM counters WHERE name = 'indexed') ORDER BY id LIMIT ?1";
    while let ids @ [.., last] = &tx.all::<ItemId>(sql, &[&BATCH])?[..] {
        refresh(tx, ids)?;
        Counter::INDEXED.set(tx, last)?;
    }
    Ok(())
}

/// Has every item indexed again, unless the index was made by today's rules.
pub(crate) fn ensure_current(tx: &mut Tx) -> Result<()> {
    if tx.run("UPDATE counters SET last = ?1 WHERE name = 'search' AND last <> ?1", &[&VERSION])?
        == 0
    {
        return Ok(());
    }
    let (sql, mut after) = ("SELECT id, title FROM items WHERE id > ?1 ORDER BY id LIMIT ?2", 0);
    loop {
        let items: Vec<(ItemId, String)> = tx.all(sql, &[&after, &BATCH])?;
        let Some((last, _)) = items.last() else { return Counter::INDEXED.set(tx, &0_u32) };
        after = last.number();
        for (id, title) in &items {
            tx.run("UPDATE items SET sort_key = ?2 WHERE id = ?1", &[id, &sort_key(title)])?;
        }
    }
}
