//! Recording each link exactly once.

use contract::caller::SEXTANT;
use contract::x1::{Find, Finds, Novelty, TryFinds, Verdict};
use contract::{Digest, ItemId, LinkKind, MAX_ADDRESS_BYTES, MAX_TITLE_BYTES, Name, Origin};
use contract::{RecordId, Refusal, State};
use serde_json::json;

use super::known::{Keyed, Known};
use super::records::Counter;
use super::steps::Step;
use super::{Result, check_batch, overview, records, repeats, require, sources};
use crate::store::Tx;

/// Serves `/x1/finds`.
pub(crate) fn file(tx: &mut Tx, by: &Name, batch: &Finds) -> Result<Vec<Verdict>> {
    let Finds { id, source, origin, rules, finds } = batch;
    check_batch(finds)?;
    repeats::once(tx, &format!("finds/{id}"), &finds, Refusal::BadField, |tx| {
        let verdicts = record_all(tx, by, finds, (source, *origin), *rules)?;
        let tally = overview::note_finds(tx, verdicts.iter().map(|it| it.verdict))?;
        sources::add_to_tally(tx, source, *origin, tally)?;
        Ok(verdicts)
    })
}

/// Gives a clean link its id, unless it has one, and notes where it was seen.
pub(super) fn record(
    tx: &mut Tx,
    by: &Name,
    find: &Find,
    from: (&Name, Origin),
    rules: u32,
) -> Result<Verdict> {
    record_all(tx, by, std::slice::from_ref(find), from, rules)?.pop().ok_or(Refusal::Unexpected)
}

/// The loop only inserts, so that a database across a network gets a few statements for the whole batch.
fn record_all(
    tx: &mut Tx,
    by: &Name,
    finds: &[Find],
    (source, origin): (&Name, Origin),
    rules: u32,
) -> Result<Vec<Verdict>> {
    finds.iter().try_for_each(check)?;
    let finds: Vec<_> = finds.iter().map(Keyed::of).collect();
    let mut known = Known::read(tx, &finds)?;
    let (first, mut minted): (i64, i64) = (Counter::ITEMS.next(tx)?, 0);
    let mut verdicts = Vec::with_capacity(finds.len());
    for keyed in finds {
        let verdict = if let Some(earlier) = recognise(tx, &known, keyed, rules)? {
            earlier
        } else {
            let id = ItemId::new(first + minted).ok_or(Refusal::BadRecord)?;
            minted += 1;
            NewItem::clean(keyed, source, origin, rules).insert(tx, id, State::Recorded)?;
            records::begin(tx, RecordId::Item(id), State::Recorded, by, (SEXTANT, origin.lane()))?;
            Verdict { verdict: Novelty::New, id }
        };
        sight(tx, verdict.id, source, &keyed.find.via)?;
        known.learn(keyed, verdict);
        verdicts.push(verdict);
    }
    Counter::ITEMS.advance(tx, minted)?;
    Ok(verdicts)
}

/// Ends Trawl's step for an item that was filed as sent, now that its clean address is known.
pub(super) fn settle(tx: &mut Tx, step: &Step, find: &Find, rules: u32) -> Result<()> {
    check(find)?;
    let (RecordId::Item(id), State::Discovered) = step.record()? else {
        return Err(Refusal::MoveNotAllowed);
    };
    let keyed = Keyed::of(find);
    let known = Known::apart_from(tx, keyed, id)?;
    if let Some(first) = recognise(tx, &known, keyed, rules)? {
        let (source, via): (Name, String) =
            tx.one("SELECT source, via FROM items WHERE id = ?1", &[&id])?;
        sight(tx, first.id, &source, &via)?;
        let result = json!({"reason": "duplicate", "of": first.id}).as_object().cloned();
        return records::advance(tx, step, State::Rejected, result).map(drop);
    }
    tx.run(
        "UPDATE items SET address = ?2, link = ?3, twin = ?4 WHERE id = ?1",
        &[&id, &find.address, &find.link, &find.twin],
    )?;
    point(tx, keyed.key, id, rules)?;
    records::advance(tx, step, State::Recorded, None).map(drop)
}

/// Serves the owner's dry run.
pub(crate) fn try_out(
    tx: &mut Tx,
    _: &Name,
    TryFinds { finds }: &TryFinds,
) -> Result<Vec<Option<Verdict>>> {
    check_batch(finds)?;
    let finds: Vec<_> = finds.iter().map(Keyed::of).collect();
    let known = Known::read(tx, &finds)?;
    Ok(finds.into_iter().map(|find| known.look_up(find)).collect())
}

/// Looks a find up, and keeps a twin's address as a mirror link.
fn recognise(tx: &mut Tx, known: &Known, keyed: Keyed, rules: u32) -> Result<Option<Verdict>> {
    let found = known.look_up(keyed);
    if let Some(Verdict { verdict: Novelty::Mirror, id }) = found {
        point(tx, keyed.key, id, rules)?;
        tx.insert("INSERT INTO mirrors VALUES (?1, ?2)", &[&id, &keyed.find.address])?;
    }
    Ok(found)
}

pub(super) fn item_at(tx: &mut Tx, key: Digest) -> Result<Option<ItemId>> {
    tx.maybe("SELECT item FROM address_keys WHERE key = ?1", &[&key])
}

/// Makes the address with this `key` lead to item `id`.
fn point(tx: &mut Tx, key: Digest, id: ItemId, rules: u32) -> Result<()> {
    tx.insert(
        "INSERT INTO address_keys VALUES (?1, ?2, ?3)
         ON CONFLICT (key) DO UPDATE SET item = excluded.item, rules = excluded.rules",
        &[&key, &id, &rules],
    )
}

pub(super) fn sight(tx: &mut Tx, id: ItemId, source: &Name, via: &str) -> Result<()> {
    let now = tx.now;
    tx.insert(
        "INSERT INTO sightings VALUES (?1, ?2, ?3, ?4, ?4, 1) ON CONFLICT (item, source, via)
         DO UPDATE SET last_seen = excluded.last_seen, times = sightings.times + 1",
        &[&id, source, &via, &now],
    )
}

/// An item that is about to be stored.
pub(super) struct NewItem<'a> {
    pub(super) key: Digest,
    pub(super) address: &'a str,
    pub(super) link: &'a str,
    pub(super) twin: Option<Digest>,
    pub(super) rules: u32,
    pub(super) title: &'a str,
    pub(super) source: &'a Name,
    pub(super) origin: Origin,
    pub(super) kind: LinkKind,
    pub(super) via: &'a str,
}

impl<'a> NewItem<'a> {
    fn clean(Keyed { find, key }: Keyed<'a>, source: &'a Name, origin: Origin, rules: u32) -> Self {
        let Find { address, link, twin, title, kind, via } = find;
        Self {
            key,
            address,
            link,
            twin: Some(*twin),
            rules,
            title,
            source,
            origin,
            kind: *kind,
            via,
        }
    }

    pub(super) fn insert(&self, tx: &mut Tx, id: ItemId, state: State) -> Result<()> {
        let Self { key, address, link, twin, rules, title, source, origin, kind, via } = self;
        let now = tx.now;
        tx.insert(
            "INSERT INTO items (id, state, address, link, twin, title, source, origin, kind, via, found_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
            &[&id, &state, address, link, twin, title, *source, origin, kind, via, &now],
        )?;
        point(tx, *key, id, *rules)
    }
}

fn check(find: &Find) -> Result<()> {
    let whole = is_address(&find.address) && is_address(&find.link) && is_title(&find.title);
    require(whole && is_place(&find.via), Refusal::BadField)
}

pub(super) fn is_address(text: &str) -> bool {
    !text.is_empty() && is_place(text) && !text.contains(char::is_whitespace)
}

pub(super) fn is_place(text: &str) -> bool {
    text.len() <= MAX_ADDRESS_BYTES && !text.contains(char::is_control)
}

pub(super) fn is_title(text: &str) -> bool {
    text.len() <= MAX_TITLE_BYTES && !text.trim().is_empty() && !text.contains(char::is_control)
}
