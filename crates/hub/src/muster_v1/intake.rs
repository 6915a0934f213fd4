//! Candidates as contract v1 takes them: compared as sent, and cleaned by Trawl afterwards.

use contract::caller::TRAWL;
use contract::v1::{self, Standing};
use contract::x1::{Evidence, Novelty, Writer};
use contract::{LinkKind, Name, Origin, RecordId, Refusal, State};

use crate::catalogue::finds::{self, NewItem};
use crate::catalogue::{addresses, sightings};
use crate::checks::{Result, require};
use crate::store::Tx;
use crate::visitors::shield;
use crate::{records, totals};

/// Files a candidate, or says which item has its address. A visitor's must pass the shield.
pub(crate) fn candidate(tx: &mut Tx, by: &Name, item: &v1::NewItem) -> Result<Result<Standing>> {
    let origin = item.source.parse().map_err(|_| Refusal::UnknownSource)?;
    match (origin, &item.pow, &item.visitor) {
        (Origin::SiteForm, Some(pow), Some(visitor)) => {
            let fields = [&*item.source, &item.title, &item.address];
            shield::check_proof(pow, fields, tx.settings.pow_bits, tx.now)?;
            shield::within_limit(tx, visitor, |tx| file(tx, by, origin, item))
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

    let evidence = &Evidence::default();
    if let Some(id) = addresses::item_at(tx, address)? {
        sightings::add(tx, id, (source, via), evidence)?;
        let state = tx.one("SELECT state FROM items WHERE id = ?1", &[&id])?;
        return Ok(Standing { duplicate: true, ..Standing::at_rest(RecordId::Item(id), state) });
    }
    let kind = told("kind").and_then(|kind| kind.parse().ok()).unwrap_or(LinkKind::Link);
    let (link, title) = (address, (title.as_str(), Writer::Link));
    let new =
        NewItem { address, link, twin: None, rules: 0, title, source, origin, kind, via, evidence };
    let id = new.insert(tx, State::Discovered)?;
    sightings::add(tx, id, (source, via), evidence)?;
    totals::note_finds(tx, [Novelty::New])?;
    if let Some(result) = result {
        records::keep_result(tx, RecordId::Item(id), by, result.clone())?;
    }
    records::begin(tx, RecordId::Item(id), State::Discovered, by, (TRAWL, origin.lane()))
}
