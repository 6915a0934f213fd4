//! What is on record of a batch's addresses. It is read at once, and then kept up to date in memory.

use std::collections::HashMap;

use contract::x1::{Find, Novelty, Verdict};
use contract::{Digest, ItemId};

use super::Result;
use crate::store::{Param, Tx};

const KEYS_PER_QUERY: usize = 128;

pub(super) struct Known {
    addresses: HashMap<Digest, ItemId>,
    twins: HashMap<Digest, ItemId>,
}

impl Known {
    pub(super) fn read(tx: &mut Tx, finds: &[Find]) -> Result<Self> {
        let keys: Vec<_> = finds.iter().map(|find| Digest::of(&find.address)).collect();
        let addresses = select(tx, "SELECT key, item FROM address_keys WHERE key", &keys)?;
        let unknown = finds.iter().zip(keys).filter(|(_, key)| !addresses.contains_key(key));
        let twins: Vec<_> = unknown.map(|(find, _)| find.twin).collect();
        Ok(Self { twins: select(tx, "SELECT twin, id FROM items WHERE twin", &twins)?, addresses })
    }

    /// As [`Known::read`] for the find of item `id`, whose own address does not count.
    pub(super) fn apart_from(tx: &mut Tx, find: &Find, id: ItemId) -> Result<Self> {
        let mut known = Self::read(tx, std::slice::from_ref(find))?;
        known.addresses.retain(|_, item| *item != id);
        known.twins = select(tx, "SELECT twin, id FROM items WHERE twin", &[find.twin])?;
        Ok(known)
    }

    /// The item that has this address or its twin.
    pub(super) fn look_up(&self, find: &Find) -> Option<Verdict> {
        match self.addresses.get(&Digest::of(&find.address)) {
            Some(&id) => Some(Verdict { verdict: Novelty::Known, id }),
            None => self.twins.get(&find.twin).map(|&id| Verdict { verdict: Novelty::Mirror, id }),
        }
    }

    /// Notes what has just been stored.
    pub(super) fn learn(&mut self, find: &Find, Verdict { verdict, id }: Verdict) {
        self.addresses.insert(Digest::of(&find.address), id);
        if verdict == Novelty::New {
            self.twins.insert(find.twin, id);
        }
    }
}

/// The rows of `query`, which ends in a column, where that column is one of `keys`.
fn select(tx: &mut Tx, query: &str, keys: &[Digest]) -> Result<HashMap<Digest, ItemId>> {
    let mut found = HashMap::new();
    for keys in keys.chunks(KEYS_PER_QUERY) {
        // Repeating keys up to a power of two leaves few statements to prepare.
        let padded = keys.iter().cycle().take(keys.len().next_power_of_two());
        let params: Vec<&dyn Param> = padded.map(|key| key as _).collect();
        let marks: Vec<_> = (1..=params.len()).map(|n| format!("?{n}")).collect();
        let sql = format!("{query} IN ({})", marks.join(", "));
        found.extend(tx.all::<(Digest, ItemId)>(&sql, &params)?);
    }
    Ok(found)
}
