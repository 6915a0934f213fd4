//! What the public may hear of the ledger, as Server-Sent Events.

use std::collections::BTreeMap;

use axum::body::Bytes;
use contract::x1::{Change, Event};
use contract::{RecordId, State};
use serde_json::{Value, json};

/// The most events of one name in one burst. Edits are exempt, since a visitor may be waiting for any of them.
const MAX_ALIKE: u64 = 20;

const EDIT: &str = "edit";

/// One event, ready for the wire.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    /// Its place in the ledger, if it is one of the ledger's.
    pub(super) number: Option<u64>,
    pub(super) bytes: Bytes,
}

impl Frame {
    /// An event about how things stand, which is never replayed.
    pub(super) fn passing(name: &str, data: &Value) -> Self {
        Self { number: None, bytes: format!("event: {name}\ndata: {data}\n\n").into() }
    }

    /// An event after which a subscriber has heard all there is up to `number`.
    pub(super) fn at(number: u64, name: &str, data: &Value) -> Self {
        let bytes = format!("id: {number}\nevent: {name}\ndata: {data}\n\n").into();
        Self { number: Some(number), bytes }
    }
}

/// An event's public name and data. The owner's marks and the names of sources and repositories are not public.
fn public(change: &Change) -> Option<(&'static str, Value)> {
    let edit = |id, status: State| (EDIT, json!({"id": id, "status": status}));
    Some(match change {
        Change::Edit { id, status, .. } => edit(id, *status),
        Change::Held { id: RecordId::Proposal(id), .. } => edit(id, State::Failed),
        Change::Released { id: RecordId::Proposal(id), .. } => edit(id, State::Approved),
        Change::Item { id, state, .. } => ("item", json!({"id": id, "state": state})),
        Change::Task { fingerprint, occurrences, open } => {
            ("task", json!({"fingerprint": fingerprint, "occurrences": occurrences, "open": open}))
        }
        Change::Mirror { .. } => ("mirror", json!({})),
        Change::Health { component, state, code } => {
            ("health", json!({"component": component, "state": state, "code": code}))
        }
        _ => return None,
    })
}

/// A stretch of the ledger, cut down to what a browser can be asked to read.
pub(super) struct Burst {
    /// The number of the last event taken in.
    pub(super) position: u64,
    frames: Vec<Frame>,
    counts: BTreeMap<&'static str, u64>,
}

impl Burst {
    pub(super) fn after(position: u64) -> Self {
        Self { position, frames: Vec::new(), counts: BTreeMap::new() }
    }

    pub(super) fn add(&mut self, event: &Event) {
        self.position = event.number;
        let Some((name, data)) = public(&event.change) else { return };
        let count = self.counts.entry(name).or_default();
        *count += 1;
        if *count <= MAX_ALIKE || name == EDIT {
            self.frames.push(Frame::at(event.number, name, &data));
        }
    }

    /// The frames, and then a `more` that counts what was left out.
    pub(super) fn finish(mut self) -> Vec<Frame> {
        self.counts.retain(|&name, count| name != EDIT && *count > MAX_ALIKE);
        self.counts.values_mut().for_each(|count| *count -= MAX_ALIKE);
        if !self.counts.is_empty() {
            self.frames.push(Frame::at(self.position, "more", &json!(self.counts)));
        }
        self.frames
    }
}

#[cfg(test)]
mod tests {
    use contract::{ItemId, Mark, Name, ProposalId};
    use jiff::Timestamp;

    use super::*;

    fn wire(changes: impl IntoIterator<Item = Change>) -> Vec<String> {
        let mut burst = Burst::after(0);
        for (number, change) in (1..).zip(changes) {
            burst.add(&Event { number, at: Timestamp::UNIX_EPOCH, change });
        }
        burst.finish().iter().map(|frame| String::from_utf8_lossy(&frame.bytes).into()).collect()
    }

    #[test]
    fn a_flood_of_items_is_counted_and_the_edits_within_it_are_all_told() {
        let (item, edit) = (ItemId::new(1).unwrap(), ProposalId::new(7).unwrap());
        let by = || Name::fixed("trawl");
        let items = (0..5000).map(|_| Change::Item { id: item, state: State::Recorded, by: by() });
        let edits = (0..30).map(|_| Change::Held { id: RecordId::Proposal(edit), by: by() });
        let wire = wire(items.chain(edits));
        assert_eq!(wire.len(), 20 + 30 + 1);
        assert_eq!(
            wire[49..],
            [
                "id: 5030\nevent: edit\ndata: {\"id\":\"EP-0007\",\"status\":\"failed\"}\n\n",
                "id: 5030\nevent: more\ndata: {\"item\":4980}\n\n"
            ]
        );
    }

    #[test]
    fn marks_and_the_names_of_sources_and_repositories_stay_private() {
        let wire = wire([
            Change::Marked { id: ItemId::new(1).unwrap(), mark: Mark::Dismissed },
            Change::Source { name: Name::fixed("private"), code: None },
            Change::Mirror { repo: Name::fixed("private") },
        ]);
        assert_eq!(wire, ["id: 3\nevent: mirror\ndata: {}\n\n"]);
    }
}
