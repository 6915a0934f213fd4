//! Candidates and edits as contract v1 takes them, with the daily limit on visitors.

use contract::caller::{COUNTERSIGN, TRAWL};
use contract::v1::{self, EditTaken, Standing};
use contract::{Digest, Lane, LinkKind, Name, Origin, ProposalId, RecordId, Refusal, State};

use super::finds::{self, NewItem};
use super::{Result, alerts, records, require};
use crate::shield;
use crate::store::Tx;

/// Counts a submission against its visitor's day, then runs `rule`.
///
/// The count stands even if `rule` refuses, so that refusal is the inner one and is committed.
fn as_visitor<T>(
    tx: &mut Tx,
    address: &str,
    rule: impl FnOnce(&mut Tx) -> Result<T>,
) -> Result<Result<T>> {
    tx.run(
        "INSERT INTO secrets VALUES ('visitors', ?1) ON CONFLICT DO NOTHING",
        &[&super::random()?],
    )?;
    let secret = tx.one("SELECT value FROM secrets WHERE name = 'visitors'", &[])?;
    let now = tx.now;
    let submissions: u32 = tx.one(
        "INSERT INTO visitors VALUES (?1, 1, ?2)
         ON CONFLICT (key) DO UPDATE SET submissions = visitors.submissions + 1 RETURNING submissions",
        &[&shield::visitor_key(&secret, shield::day(now), address), &now],
    )?;
    require(submissions <= tx.settings.daily_cap, Refusal::RateLimited)?;
    tx.apart(rule)
}

/// Serves `/v1/items`.
pub(crate) fn candidate(tx: &mut Tx, by: &Name, item: &v1::NewItem) -> Result<Result<Standing>> {
    let origin = item.source.parse().map_err(|_| Refusal::UnknownSource)?;
    match (origin, &item.pow, &item.visitor) {
        (Origin::SiteForm, Some(pow), Some(visitor)) => {
            let fields = [&*item.source, &item.title, &item.address];
            shield::check_proof(pow, fields, tx.settings.pow_bits, tx.now)?;
            as_visitor(tx, visitor, |tx| file(tx, by, origin, item))
        }
        (Origin::SiteForm, ..) => Err(Refusal::MissingField),
        (_, None, None) => file(tx, by, origin, item).map(Ok),
        _ => Err(Refusal::BadField),
    }
}

fn file(tx: &mut Tx, by: &Name, origin: Origin, item: &v1::NewItem) -> Result<Standing> {
    let v1::NewItem { title, address, result, .. } = item;
    require(finds::is_title(title) && finds::is_address(address), Refusal::BadField)?;
    require(screen::marking_in_title(title).is_none(), Refusal::Marked)?;
    let told = |field| result.as_ref()?.get(field)?.as_str();
    let source = &Name::fixed(origin.as_str());
    let via = told("via").filter(|via| finds::is_place(via)).unwrap_or(origin.as_str());

    if let Some(id) = finds::item_at(tx, address)? {
        finds::sight(tx, id, source, via)?;
        let state = tx.one("SELECT state FROM items WHERE id = ?1", &[&id])?;
        return Ok(Standing { duplicate: true, ..Standing::at_rest(RecordId::Item(id), state) });
    }
    let kind = told("kind").and_then(|kind| kind.parse().ok()).unwrap_or(LinkKind::Link);
    let new =
        NewItem { address, link: address, twin: None, rules: 0, title, source, origin, kind, via };
    let id = new.insert(tx, State::Discovered)?;
    finds::sight(tx, id, source, via)?;
    if let Some(result) = result {
        records::keep_result(tx, RecordId::Item(id), by, result.clone())?;
    }
    records::begin(tx, RecordId::Item(id), State::Discovered, by, (TRAWL, origin.lane()))
}

/// Serves `/v1/edits`. A filled honeypot gives nothing, and keeps nothing.
pub(crate) fn edit(
    tx: &mut Tx,
    by: &Name,
    edit: &v1::NewEdit,
) -> Result<Result<Option<EditTaken>>> {
    let fields = [&*edit.target, &edit.change, &edit.reason];
    let proof = shield::check_proof(&edit.pow, fields, tx.settings.pow_bits, tx.now)?;
    if !edit.honeypot.is_empty() {
        return Ok(Ok(None));
    }
    let taken = |id| Some(EditTaken { id, status: State::PendingApproval });
    if let Some(id) = tx.maybe("SELECT id FROM proposals WHERE proof = ?1", &[&proof])? {
        return Ok(Ok(taken(id)));
    }
    as_visitor(tx, &edit.source, |tx| propose(tx, by, edit, proof).map(taken))
}

fn propose(tx: &mut Tx, by: &Name, edit: &v1::NewEdit, proof: Digest) -> Result<ProposalId> {
    let element = tx.settings.ownership.elements.get(&edit.target).ok_or(Refusal::UnknownTarget)?;
    let (change, reason) = (shield::plain_text(&edit.change)?, shield::plain_text(&edit.reason)?);
    let (id, state, now) = (records::mint(tx, "proposals")?, State::PendingApproval, tx.now);
    tx.run(
        "INSERT INTO proposals (id, state, target, repository, file, edit_kind, change, reason, proof,
                                proposed_at, pointer)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
        &[&id, &state, &edit.target, &element.repository, &element.file, &element.kind, &change, &reason, &proof, &now, &element.pointer],
    )?;
    records::begin(tx, RecordId::Proposal(id), state, by, (COUNTERSIGN, Lane::Normal))?;
    alerts::about_proposal(tx, id)?;
    Ok(id)
}
