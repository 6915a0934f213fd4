//! Which item an id or an address leads to.
//!
//! An item's own address is found by its twin key, and needs no second one. Any other has a row in `address_keys`.

use contract::x1::{Find, NewLink, Novelty, Verdict, Writer};
use contract::{Digest, ItemId, Mark, Refusal};

use super::search::index;
use crate::checks::Result;
use crate::store::Tx;

/// The item that an address leads to.
#[derive(Clone, Copy)]
pub(crate) struct Holder {
    pub(crate) verdict: Verdict,
    pub(crate) title_by: Writer,
}

/// The item that `id` stands for, which is another one if it has been merged.
pub(crate) fn resolve(tx: &mut Tx, id: ItemId) -> Result<ItemId> {
    tx.maybe("SELECT COALESCE(merged_into, id) FROM items WHERE id = ?1", &[&id])?
        .ok_or(Refusal::NoSuchRecord)
}

/// The item that exactly this address leads to.
pub(crate) fn item_at(tx: &mut Tx, address: &str) -> Result<Option<ItemId>> {
    let found = holder(tx, address, Digest(address::twin_of(address)), None)?;
    Ok(found.map(|it| it.verdict).filter(|it| it.verdict == Novelty::Known).map(|it| it.id))
}

/// The row whose own address differs from those with this `twin` key at most in scheme or `www.`.
pub(crate) fn item_with_twin(tx: &mut Tx, twin: Digest) -> Result<Option<ItemId>> {
    tx.maybe("SELECT id FROM items WHERE twin = ?1", &[&twin])
}

/// The item, other than `except`, that has an address or its twin.
pub(crate) fn holder(
    tx: &mut Tx,
    address: &str,
    twin: Digest,
    except: Option<ItemId>,
) -> Result<Option<Holder>> {
    let sql = "SELECT held.id, held.mark, held.title_by, way FROM (
                   SELECT item, 'known' AS way FROM address_keys WHERE key = ?1
                   UNION ALL SELECT id, CASE WHEN address = ?3 THEN 'known' ELSE 'mirror' END FROM items WHERE twin = ?2
                   UNION ALL SELECT item, 'mirror' FROM alias_twins WHERE twin = ?2
               ) AS leads CROSS JOIN items AS named CROSS JOIN items AS held
               WHERE named.id = leads.item AND held.id = COALESCE(named.merged_into, named.id)";
    let leads: Vec<(ItemId, Mark, Writer, Novelty)> =
        tx.all(sql, &[&Digest::of(address), &twin, &address])?;
    let others = leads.into_iter().filter(|(id, ..)| Some(*id) != except);
    let best = others.min_by_key(|&(id, .., verdict)| (verdict, id));
    Ok(best.map(|(id, mark, title_by, verdict)| Holder {
        verdict: Verdict { verdict, id, mark },
        title_by,
    }))
}

/// How a find stands against what is recorded, unless it is new.
pub(crate) fn look_up(tx: &mut Tx, find: &Find) -> Result<Option<Verdict>> {
    Ok(holder(tx, &find.address, find.twin, None)?.map(|holder| holder.verdict))
}

/// Makes `address`, as version `rules` of the URL rules wrote it, lead to item `id`.
pub(crate) fn point(tx: &mut Tx, address: &str, id: ItemId, rules: u32) -> Result<()> {
    tx.run(
        "INSERT INTO address_keys VALUES (?1, ?2, ?3) ON CONFLICT (key) DO UPDATE SET item = ?2, rules = ?3",
        &[&Digest::of(address), &id, &rules],
    )
    .map(drop)
}

/// Gives the own address of item `id` a key, unless it has one, so that it outlasts a change of the item's.
pub(super) fn keep_key(tx: &mut Tx, address: &str, id: ItemId, rules: u32) -> Result<()> {
    let sql = "INSERT INTO address_keys VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
    tx.run(sql, &[&Digest::of(address), &id, &rules]).map(drop)
}

/// Lists `address` among the other addresses of item `id`, and says whether it was not there yet.
pub(crate) fn add_mirror(tx: &mut Tx, id: ItemId, address: &str) -> Result<bool> {
    let sql = "INSERT INTO mirrors SELECT id, ?2 FROM items WHERE id = ?1 AND address <> ?2 ON CONFLICT DO NOTHING";
    Ok(tx.run(sql, &[&id, &address])? > 0)
}

/// Makes another address and its twins lead to item `id`. If they lead to another item, says which.
pub(crate) fn add_alias(tx: &mut Tx, id: ItemId, alias: &NewLink) -> Result<Option<ItemId>> {
    let NewLink { address, twin, rules, .. } = alias;
    match holder(tx, address, *twin, None)?.map(|holder| holder.verdict) {
        Some(other) if other.id != id => return Ok(Some(other.id)),
        Some(Verdict { verdict: Novelty::Known, .. }) => return Ok(None),
        Some(_) => {}
        None => add_twin(tx, *twin, id)?,
    }
    point(tx, address, id, *rules)?;
    add_mirror(tx, id, address)?;
    index::refresh(tx, &[id]).map(|()| None)
}

fn add_twin(tx: &mut Tx, twin: Digest, id: ItemId) -> Result<()> {
    tx.run("INSERT INTO alias_twins VALUES (?1, ?2) ON CONFLICT DO NOTHING", &[&twin, &id])
        .map(drop)
}

/// Gives item `id` a new link, and says whether it differs. The old address goes on leading to the item.
pub(crate) fn relink(tx: &mut Tx, id: ItemId, new: &NewLink) -> Result<bool> {
    let (address, link, twin): (String, String, Option<Digest>) =
        tx.one("SELECT address, link, twin FROM items WHERE id = ?1", &[&id])?;
    if (&address, &link) == (&new.address, &new.link) {
        return Ok(false);
    }
    if add_alias(tx, id, new)?.is_some() {
        return Err(Refusal::LinkTaken);
    }
    keep_key(tx, &address, id, address::RULES_VERSION)?;
    // A row that was merged into this one may have the twin key, and it leads here all the same.
    if item_with_twin(tx, new.twin)?.is_none() {
        twin.map_or(Ok(()), |twin| add_twin(tx, twin, id))?;
        tx.run("UPDATE items SET twin = ?2 WHERE id = ?1", &[&id, &new.twin])?;
    }
    tx.run(
        "UPDATE items SET address = ?2, link = ?3,
                          checkup = NULL, health = 'unchecked', dead = 0, ailing = 0, ends_at = NULL, visit_due = 0
         WHERE id = ?1",
        &[&id, &new.address, &new.link],
    )?;
    tx.run("DELETE FROM mirrors WHERE item = ?1 AND address = ?2", &[&id, &new.address])?;
    add_mirror(tx, id, &address)?;
    index::refresh(tx, &[id]).map(|()| true)
}

/// Notes that two items seem to be one, for the owner to merge.
pub(crate) fn suggest_merge(tx: &mut Tx, one: ItemId, other: ItemId) -> Result<()> {
    let (one, other) = (resolve(tx, one)?, resolve(tx, other)?);
    if one != other {
        let sql = "INSERT INTO duplicates (item, other) VALUES (?1, ?2) ON CONFLICT DO NOTHING";
        tx.run(sql, &[&one.min(other), &one.max(other)])?;
    }
    Ok(())
}
