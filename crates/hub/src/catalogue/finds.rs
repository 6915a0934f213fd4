//! Recording each link exactly once.

use std::collections::{BTreeMap, BTreeSet};

use contract::caller::OWNER;
use contract::x1::{Entry, Evidence, Find, Finds, NewLink, Novelty, TryFinds, Verdict, Writer};
use contract::{Digest, ItemId, LinkKind, MAX_ADDRESS_BYTES, MAX_TITLE_BYTES, Mark, Name, Origin};
use contract::{RecordId, Refusal, State};
use serde_json::json;

use super::addresses::{self, Holder};
use super::entry::{self, Written, add_note, add_tags};
use super::review::BlockedHosts;
use super::search::{index, sort_key};
use super::{sextant, sightings};
use crate::checks::{Result, check_batch, require};
use crate::queue::{Step, repeats};
use crate::records::{self, Counter};
use crate::store::Tx;
use crate::{sources, totals};

/// Records a batch of links, and says of each whether it is new. A repeated batch gets its first answer.
pub(crate) fn file(tx: &mut Tx, by: &Name, batch: &Finds) -> Result<Vec<Verdict>> {
    let Finds { id, source, origin, rules, finds } = batch;
    check_batch(finds)?;
    repeats::once(tx, &format!("finds/{id}"), &finds, Refusal::BadField, |tx| {
        let verdicts = record_all(tx, by, finds, (source, *origin), *rules)?;
        let tally = totals::note_finds(tx, verdicts.iter().map(|it| it.verdict))?;
        sources::runs::add_to_tally(tx, source, *origin, tally)?;
        Ok(verdicts)
    })
}

/// Gives a clean link its id, unless it has one, and notes where it was seen.
pub(crate) fn record(
    tx: &mut Tx,
    by: &Name,
    find: &Find,
    from: (&Name, Origin),
    rules: u32,
) -> Result<Verdict> {
    record_all(tx, by, std::slice::from_ref(find), from, rules)?.pop().ok_or(Refusal::Unexpected)
}

fn record_all(
    tx: &mut Tx,
    by: &Name,
    finds: &[Find],
    (source, origin): (&Name, Origin),
    rules: u32,
) -> Result<Vec<Verdict>> {
    let is_owner = *by == *OWNER;
    let (blocked, has_sextant) = (BlockedHosts::read(tx)?, sextant::has_come(tx)?);
    let mut verdicts = Vec::with_capacity(finds.len());
    let (mut minted, mut reseen, mut said) =
        (Vec::new(), BTreeSet::new(), BTreeMap::<_, Said>::new());
    for find in finds {
        check(find)?;
        let has_entry = find.entry != Entry::default();
        require(is_owner || !(has_entry || find.title_by == Writer::Owner), Refusal::NotYourCall)?;
        let earlier = recognise(tx, find, None, rules)?;
        let verdict = if let Some(Holder { verdict, .. }) = earlier {
            reseen.extend((find.evidence != Evidence::default()).then_some(verdict.id));
            verdict
        } else {
            let review = blocked.review_against(&find.address).filter(|_| !is_owner);
            let id = NewItem::clean(find, source, origin, rules).insert(tx, State::Recorded)?;
            let sql = "UPDATE items SET earlier_mark = mark, mark = 'dismissed', review = ?2 WHERE id = ?1";
            review.map(|review| tx.run(sql, &[&id, &review])).transpose()?;
            records::note(tx, RecordId::Item(id), State::Recorded, by)?;
            if has_sextant {
                sextant::queue(tx, id, origin, tx.now)?;
            }
            minted.push(id);
            Verdict {
                verdict: Novelty::New,
                id,
                mark: review.map_or(Mark::New, |_| Mark::Dismissed),
            }
        };
        sightings::add(tx, verdict.id, (source, &find.via), &find.evidence)?;
        // Of two titles from the owner for a link that is new in this batch, the first stands.
        let is_fresh = minted.binary_search(&verdict.id).is_ok();
        let retitles = earlier.is_some_and(|it| {
            find.title_by.replaces(it.title_by, verdict.mark)
                && !(is_fresh && find.title_by == it.title_by)
        });
        if has_entry || retitles {
            said.entry(verdict.id).or_default().add(find, retitles)?;
        }
        verdicts.push(verdict);
    }
    reseen.into_iter().try_for_each(|id| sightings::reprioritise(tx, id))?;

    let (mut changed, mut marks) = (Vec::new(), BTreeMap::new());
    for (id, said) in said {
        let (fields, mark) = said.apply(tx, id)?;
        marks.insert(id, mark);
        if minted.binary_search(&id).is_err() && !fields.is_empty() {
            changed.push(id);
            if is_owner {
                entry::note_update(tx, id, fields)?;
            }
        }
    }
    index::refresh(tx, &changed)?;
    for verdict in &mut verdicts {
        verdict.mark = marks.get(&verdict.id).copied().unwrap_or(verdict.mark);
    }
    Ok(verdicts)
}

/// All that a batch says of one item. Its first title and description stand, and its tags and notes add up.
#[derive(Default)]
struct Said {
    title: Option<Written>,
    entry: Entry,
}

impl Said {
    fn add(&mut self, find: &Find, with_title: bool) -> Result<()> {
        if with_title && self.title.as_ref().is_none_or(|title| find.title_by > title.by) {
            self.title = Some(Written { text: find.title.clone(), by: find.title_by });
        }
        let (all, more) = (&mut self.entry, find.entry.tidy()?);
        if all.description.is_empty() {
            all.description = more.description;
        }
        add_tags(&mut all.tags, &more.tags);
        add_note(&mut all.note, &more.note);
        all.mark = all.mark.filter(|&mark| mark != Mark::New).or(more.mark);
        all.revive |= more.revive;
        all.kept_at = all.kept_at.or(more.kept_at);
        all.mirrors.extend(more.mirrors);
        Ok(())
    }

    /// Stores it, and gives the names of the texts that changed and the item's mark.
    fn apply(self, tx: &mut Tx, id: ItemId) -> Result<(Vec<String>, Mark)> {
        let (now, mut mark) = (tx.now, Mark::New);
        let fields = entry::rewrite(tx, id, |item| {
            if let Some(title) = &self.title {
                item.title.offer(&title.text, title.by, item.mark);
            }
            item.take(&self.entry, now);
            mark = item.mark;
        })?;
        for mirror in &self.entry.mirrors {
            let Ok(clean) = tx.settings.url_rules.normalize(mirror) else { continue };
            let (address, link) = (clean.canonical().to_owned(), clean.link().to_owned());
            let alias = NewLink {
                address,
                link,
                twin: Digest(clean.twin()),
                rules: address::RULES_VERSION,
            };
            addresses::add_alias(tx, id, &alias)?;
        }
        Ok((fields, mark))
    }
}

/// Ends Trawl's step for an item that was filed as sent, now that its clean address is known.
///
/// It is recorded under that address, or rejected if another item has it.
pub(crate) fn resolve_duplicate(tx: &mut Tx, step: &Step, find: &Find, rules: u32) -> Result<()> {
    check(find)?;
    let (RecordId::Item(id), State::Discovered) = step.record()? else {
        return Err(Refusal::MoveNotAllowed);
    };
    if let Some(Holder { verdict: first, .. }) = recognise(tx, find, Some(id), rules)? {
        let (source, via): (Name, String) =
            tx.one("SELECT source, via FROM items WHERE id = ?1", &[&id])?;
        sightings::add(tx, first.id, (&source, &via), &Evidence::default())?;
        let result = json!({"reason": "duplicate", "of": first.id}).as_object().cloned();
        return records::advance(tx, step, State::Rejected, result).map(drop);
    }
    tx.run(
        "UPDATE items SET address = ?2, link = ?3, twin = ?4 WHERE id = ?1",
        &[&id, &find.address, &find.link, &find.twin],
    )?;
    addresses::point(tx, &find.address, id, rules)?;
    index::refresh(tx, &[id])?;
    records::advance(tx, step, State::Recorded, None).map(drop)
}

/// Says how each find stands against what is recorded, and stores nothing.
pub(crate) fn try_out(
    tx: &mut Tx,
    _: &Name,
    TryFinds { finds }: &TryFinds,
) -> Result<Vec<Option<Verdict>>> {
    check_batch(finds)?;
    finds.iter().map(|find| addresses::look_up(tx, find)).collect()
}

/// Looks a find up, and keeps a twin's address as a mirror link.
fn recognise(
    tx: &mut Tx,
    find: &Find,
    except: Option<ItemId>,
    rules: u32,
) -> Result<Option<Holder>> {
    let found = addresses::holder(tx, &find.address, find.twin, except)?;
    if let Some(Verdict { verdict: Novelty::Mirror, id, .. }) = found.map(|holder| holder.verdict) {
        addresses::point(tx, &find.address, id, rules)?;
        addresses::add_mirror(tx, id, &find.address)?;
    }
    Ok(found)
}

/// An item that is about to be stored.
pub(crate) struct NewItem<'a> {
    pub(crate) address: &'a str,
    pub(crate) link: &'a str,
    pub(crate) twin: Option<Digest>,
    pub(crate) rules: u32,
    pub(crate) title: (&'a str, Writer),
    pub(crate) source: &'a Name,
    pub(crate) origin: Origin,
    pub(crate) kind: LinkKind,
    pub(crate) via: &'a str,
    pub(crate) evidence: &'a Evidence,
}

impl<'a> NewItem<'a> {
    fn clean(find: &'a Find, source: &'a Name, origin: Origin, rules: u32) -> Self {
        let Find { address, link, via, evidence, .. } = find;
        let (twin, title, kind) =
            (Some(find.twin), (find.title.as_str(), find.title_by), find.kind);
        Self { address, link, twin, rules, title, source, origin, kind, via, evidence }
    }

    /// Stores it under the next id. The caller adds its sighting.
    pub(crate) fn insert(&self, tx: &mut Tx, state: State) -> Result<ItemId> {
        let Self {
            address,
            link,
            twin,
            rules,
            title: (title, by),
            source,
            origin,
            kind,
            via,
            evidence,
        } = self;
        let (id, now, priority) =
            (Counter::ITEMS.mint(tx)?, tx.now, sightings::first_priority(evidence));
        tx.run(
            "INSERT INTO items (id, state, address, link, twin, title, title_by, sort_key, source, origin, kind, via,
                                found_at, priority)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)",
            &[&id, &state, address, link, twin, title, by, &sort_key(title), *source, origin, kind, via, &now, &priority],
        )?;
        if *rules != address::RULES_VERSION || *twin != Some(Digest(address::twin_of(address))) {
            addresses::point(tx, address, id, *rules)?;
        }
        Ok(id)
    }
}

fn check(find: &Find) -> Result<()> {
    let whole = is_address(&find.address) && is_address(&find.link) && is_title(&find.title);
    require(whole && is_place(&find.via), Refusal::BadField)
}

pub(crate) fn is_address(text: &str) -> bool {
    !text.is_empty() && is_place(text) && !text.contains(char::is_whitespace)
}

pub(crate) fn is_place(text: &str) -> bool {
    text.len() <= MAX_ADDRESS_BYTES && !text.contains(char::is_control)
}

pub(crate) fn is_title(text: &str) -> bool {
    text.len() <= MAX_TITLE_BYTES && !text.trim().is_empty() && !text.contains(char::is_control)
}
