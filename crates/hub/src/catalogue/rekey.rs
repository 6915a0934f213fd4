//! Giving stored links their new keys, when the URL rules have changed.
//!
//! An old key goes on leading to its item. Two items that now share a key both stay, and are offered to
//! the owner to merge.

use contract::{Digest, ItemId};

use super::addresses;
use super::search::index;
use crate::checks::Result;
use crate::records::Counter;
use crate::store::Tx;

/// Re-keys each item that has a key from before `version` of the URL rules. Keys kept as sent are left alone.
pub(crate) fn stored_links(tx: &mut Tx, version: u32) -> Result<()> {
    keep_own_keys(tx, version)?;
    let sql = "SELECT DISTINCT item FROM address_keys WHERE rules > 0 AND rules < ?1 ORDER BY item";
    let stale: Vec<ItemId> = tx.all(sql, &[&version])?;
    if !stale.is_empty() {
        stale.into_iter().try_for_each(|id| rekey(tx, id, version))?;
        tx.run("UPDATE address_keys SET rules = ?1 WHERE rules > 0 AND rules < ?1", &[&version])?;
    }
    Ok(())
}

/// Writes out the keys of the items' own addresses, if earlier rules made those.
fn keep_own_keys(tx: &mut Tx, version: u32) -> Result<()> {
    let earlier: u32 = Counter::URL_RULES.last(tx)?;
    if earlier >= version {
        return Ok(());
    }
    let (sql, mut after) =
        ("SELECT id, address FROM items WHERE id > ?1 ORDER BY id LIMIT 10000", 0);
    while let page @ [.., (last, _)] = &tx.all::<(ItemId, String)>(sql, &[&after])?[..] {
        page.iter().try_for_each(|(id, address)| addresses::keep_key(tx, address, *id, earlier))?;
        after = last.number();
    }
    Counter::URL_RULES.set(tx, &version)
}

/// A link that today's rules refuse stays as it was, since only the owner takes a record away.
fn rekey(tx: &mut Tx, id: ItemId, version: u32) -> Result<()> {
    let rules = &tx.settings.url_rules;
    let (address, link, twin): (String, String, Option<Digest>) =
        tx.one("SELECT address, link, twin FROM items WHERE id = ?1", &[&id])?;
    addresses::keep_key(tx, &address, id, version)?;
    if let Ok(new) = rules.normalize(&link) {
        add_key(tx, id, new.canonical(), version)?;
        let holder =
            addresses::item_with_twin(tx, Digest(new.twin()))?.filter(|other| *other != id);
        holder.map_or(Ok(()), |other| addresses::suggest_merge(tx, id, other))?;
        let twin = if holder.is_some() { twin } else { Some(Digest(new.twin())) };
        let sql = "UPDATE items SET address = ?2, link = ?3, twin = ?4
                   WHERE id = ?1 AND NOT (address = ?2 AND link = ?3 AND twin = ?4)";
        if tx.run(sql, &[&id, &new.canonical(), &new.link(), &twin])? > 0 {
            index::refresh(tx, &[id])?;
        }
    }
    let mirrors: Vec<String> = tx.all("SELECT address FROM mirrors WHERE item = ?1", &[&id])?;
    for old in mirrors {
        let Some(new) = rules.normalize(&old).ok().filter(|new| new.canonical() != old) else {
            continue;
        };
        add_key(tx, id, new.canonical(), version)?;
        tx.run("DELETE FROM mirrors WHERE item = ?1 AND address = ?2", &[&id, &old])?;
        addresses::add_mirror(tx, id, new.canonical())?;
    }
    Ok(())
}

fn add_key(tx: &mut Tx, id: ItemId, address: &str, version: u32) -> Result<()> {
    match addresses::item_at(tx, address)? {
        None => addresses::point(tx, address, id, version),
        Some(other) if other != id => addresses::suggest_merge(tx, id, other),
        Some(_) => Ok(()),
    }
}
