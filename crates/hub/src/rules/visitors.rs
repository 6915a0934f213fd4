//! Visitors' submissions: the checks in their order, the daily limit, and receipts.

use std::collections::BTreeMap;

use contract::caller::{COUNTERSIGN, TRAWL};
use contract::x1::{Accepted, Edit, Fate, Find, FromVisitor, GetReceipt, MAX_SUBMISSION_BYTES};
use contract::x1::{GetElements, Novelty, Receipt, Suggestion, Work};
use contract::{Digest, ItemId, Lane, Name, Origin, ProposalId, RecordId, Refusal, State};

use super::records::Counter;
use super::steps::{Kind, Step};
use super::{Result, alerts, finds, overview, proposals, records, require};
use crate::shield;
use crate::store::Tx;

/// Counts a submission against its visitor's day, then runs `rule`.
///
/// The count stands even if `rule` refuses, so that refusal is the inner one and is committed.
pub(super) fn within_limit<T>(
    tx: &mut Tx,
    visitor: &str,
    rule: impl FnOnce(&mut Tx) -> Result<T>,
) -> Result<Result<T>> {
    let (secret, now) = (secret(tx)?, tx.now);
    let submissions: u32 = tx.one(
        "INSERT INTO visitors VALUES (?1, 1, ?2)
         ON CONFLICT (key) DO UPDATE SET submissions = visitors.submissions + 1 RETURNING submissions",
        &[&shield::visitor_key(&secret, shield::day(now), visitor), &now],
    )?;
    require(submissions <= tx.settings.daily_cap, Refusal::RateLimited)?;
    tx.apart(rule)
}

fn secret(tx: &mut Tx) -> Result<Digest> {
    tx.one("SELECT value FROM secrets WHERE name = 'visitors'", &[])
}

/// What the two kinds of submission have in common.
struct Form<'a> {
    fields: [&'a str; 3],
    pow: &'a str,
    honeypot: &'a str,
    visitor: &'a str,
}

/// Checks proof, honeypot and limit, in that order, and then has `keep` check the shape and store it.
///
/// The receipt is made from the proof, so a double tap or a replay gets the first answer and costs nothing.
fn take(
    tx: &mut Tx,
    form: &Form,
    keep: impl FnOnce(&mut Tx, &Name) -> Result<Option<ProposalId>>,
) -> Result<Result<Accepted>> {
    require(
        form.fields.iter().map(|field| field.len()).sum::<usize>() <= MAX_SUBMISSION_BYTES,
        Refusal::TooLarge,
    )?;
    let proof = shield::check_proof(form.pow, form.fields, tx.settings.pow_bits, tx.now)?;
    let secret = secret(tx)?;
    if !form.honeypot.is_empty() {
        return Ok(Ok(Accepted { receipt: shield::decoy_receipt(&secret, &proof), id: None }));
    }
    let receipt = shield::receipt(&secret, &proof);
    if let Some(id) = tx.maybe("SELECT proposal FROM receipts WHERE receipt = ?1", &[&receipt])? {
        return Ok(Ok(Accepted { receipt, id }));
    }
    within_limit(tx, form.visitor, |tx| Ok(Accepted { id: keep(tx, &receipt)?, receipt }))
}

/// Takes a suggested link, and queues it for Trawl.
pub(crate) fn suggest(
    tx: &mut Tx,
    _: &Name,
    FromVisitor { form, visitor }: &FromVisitor<Suggestion>,
) -> Result<Result<Accepted>> {
    let Suggestion { address, title, pow, honeypot } = &form;
    let fields = [Origin::SiteForm.as_str(), title, address];
    take(tx, &Form { fields, pow, honeypot, visitor }, |tx, receipt| {
        require(!address.trim().is_empty() && !address.contains('\0'), Refusal::BadField)?;
        let title = screen::strip_markup(title);
        require(
            screen::marking_in_title(&title).or(screen::marking(address)).is_none(),
            Refusal::Marked,
        )?;
        tx.run(
            "INSERT INTO receipts (receipt, fate, address, title) VALUES (?1, ?2, ?3, ?4)",
            &[receipt, &Fate::Pending, address, &title],
        )?;
        Step::new(tx, Kind::Submission, receipt, TRAWL, Lane::Urgent).add(tx)?;
        Ok(None)
    })
}

/// Takes a proposed edit, and queues it for the owner.
pub(crate) fn edit(
    tx: &mut Tx,
    by: &Name,
    FromVisitor { form, visitor }: &FromVisitor<Edit>,
) -> Result<Result<Accepted>> {
    let Edit { target, change, reason, pow, honeypot } = &form;
    let taken = take(
        tx,
        &Form { fields: [target, change, reason], pow, honeypot, visitor },
        |tx, receipt| {
            let id = propose(tx, by, form)?;
            tx.run("INSERT INTO receipts (receipt, proposal) VALUES (?1, ?2)", &[receipt, &id])?;
            Ok(Some(id))
        },
    )?;
    let next = Counter::PROPOSALS.next(tx)?;
    Ok(taken.map(|taken| Accepted { id: taken.id.or(Some(next)), ..taken }))
}

fn propose(tx: &mut Tx, by: &Name, edit: &Edit) -> Result<ProposalId> {
    let element = tx.settings.ownership.elements.get(&edit.target).ok_or(Refusal::UnknownTarget)?;
    let (change, reason) = (shield::plain_text(&edit.change)?, shield::plain_text(&edit.reason)?);
    require(!change.is_empty(), Refusal::BadField)?;
    let (id, state, now) = (Counter::PROPOSALS.mint(tx)?, State::PendingApproval, tx.now);
    tx.run(
        "INSERT INTO proposals (id, state, target, repository, file, edit_kind, pointer, change, reason, proposed_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
        &[&id, &state, &edit.target, &element.repository, &element.file, &element.kind, &element.pointer, &change, &reason, &now],
    )?;
    records::begin(tx, RecordId::Proposal(id), state, by, (COUNTERSIGN, Lane::Normal))?;
    alerts::about_proposal(tx, id)?;
    Ok(id)
}

/// A suggestion, as Trawl's step has it.
pub(super) fn work(tx: &mut Tx, receipt: &str) -> Result<Work> {
    let (address, title) =
        tx.one("SELECT address, title FROM receipts WHERE receipt = ?1", &[&receipt])?;
    Ok(Work::Submission { address, title })
}

/// Ends Trawl's step with a clean link.
pub(super) fn record(tx: &mut Tx, step: &Step, find: &Find, rules: u32) -> Result<()> {
    let source = Name::fixed(Origin::SiteForm.as_str());
    let verdict = finds::record(tx, &step.worker, find, (&source, Origin::SiteForm), rules)?;
    let fate = if verdict.verdict == Novelty::New { Fate::Recorded } else { Fate::Known };
    overview::note_finds(tx, [verdict.verdict])?;
    conclude(tx, step, fate, Some(verdict.id), None)
}

/// Ends Trawl's step with a refusal.
pub(super) fn refuse(tx: &mut Tx, step: &Step, reason: &str) -> Result<()> {
    require(finds::is_title(reason), Refusal::BadField)?;
    conclude(tx, step, Fate::Refused, None, Some(reason))
}

/// What was typed is forgotten here: it may hold a password or a key that the URL rules took out.
fn conclude(
    tx: &mut Tx,
    step: &Step,
    fate: Fate,
    item: Option<ItemId>,
    reason: Option<&str>,
) -> Result<()> {
    tx.run(
        "UPDATE receipts SET fate = ?2, item = ?3, reason = ?4, address = NULL, title = NULL WHERE receipt = ?1",
        &[&step.subject, &fate, &item, &reason],
    )?;
    step.remove(tx)
}

/// Says what became of a submission.
pub(crate) fn receipt(
    tx: &mut Tx,
    _: &Name,
    GetReceipt { receipt }: &GetReceipt,
) -> Result<Receipt> {
    let sql = "SELECT proposal, fate, item, reason FROM receipts WHERE receipt = ?1";
    match tx.maybe::<(Option<ProposalId>, Option<Fate>, _, _)>(sql, &[receipt])? {
        Some((Some(id), ..)) => {
            let proposal = proposals::get(tx, id)?;
            Ok(Receipt::Edit { status: proposal.status, id, target: proposal.edit.target })
        }
        Some((None, Some(status), id, reason)) => Ok(Receipt::Link { status, id, reason }),
        _ if shield::is_decoy(&secret(tx)?, receipt) => {
            Ok(Receipt::Link { status: Fate::Pending, id: None, reason: None })
        }
        _ => Err(Refusal::NoSuchRecord),
    }
}

/// Says what each element reads today.
pub(crate) fn elements(tx: &mut Tx, _: &Name, _: &GetElements) -> Result<BTreeMap<String, String>> {
    let mut texts = BTreeMap::from_iter(tx.all("SELECT target, text FROM elements", &[])?);
    // An element that has left the map is no longer for the public.
    texts.retain(|target, _| tx.settings.ownership.elements.contains_key(target));
    Ok(texts)
}
