//! What is on record of a batch's addresses. It is read at once, and then kept up to date in memory.

use std::collections::HashMap;

use contract::x1::{Find, Novelty, Verdict};
use contract::{Digest, ItemId};

use super::Result;
use crate::store::{Param, Tx};

const KEYS_PER_QUERY: usize = 128;

const BY_ADDRESS: &str = "SELECT key, item FROM address_keys WHERE key";
const BY_TWIN: &str = "SELECT twin, id FROM items WHERE twin";

/// A find, with its address's key worked out once.
#[derive(Clone, Copy)]
pub(super) struct Keyed<'a> {
    pub(super) find: &'a Find,
    pub(super) key: Digest,
}

impl<'a> Keyed<'a> {
    pub(super) fn of(find: &'a Find) -> Self {
        Self { find, key: Digest::of(&find.address) }
    }
}

pub(super) struct Known {
    addresses: HashMap<Digest, ItemId>,
    twins: HashMap<Digest, ItemId>,
}

impl Known {
    pub(super) fn read(tx: &mut Tx, finds: &[Keyed]) -> Result<Self> {
        let keys: Vec<_> = finds.iter().map(|it| it.key).collect();
        let addresses = select(tx, BY_ADDRESS, &keys)?;
        let unknown = finds.iter().filter(|it| !addresses.contains_key(&it.key));
        let twins: Vec<_> = unknown.map(|it| it.find.twin).collect();
        Ok(Self { twins: select(tx, BY_TWIN, &twins)?, addresses })
    }

    /// As [`Known::read`] for the find of item `id`, whose own address does not count.
    pub(super) fn apart_from(tx: &mut Tx, Keyed { find, key }: Keyed, id: ItemId) -> Result<Self> {
        let mut addresses = select(tx, BY_ADDRESS, &[key])?;
        addresses.retain(|_, item| *item != id);
        Ok(Self { addresses, twins: select(tx, BY_TWIN, &[find.twin])? })
    }

    /// The item that has this address or its twin.
    pub(super) fn look_up(&self, Keyed { find, key }: Keyed) -> Option<Verdict> {
        match self.addresses.get(&key) {
            Some(&id) => Some(Verdict { verdict: Novelty::Known, id }),
            None => self.twins.get(&find.twin).map(|&id| Verdict { verdict: Novelty::Mirror, id }),
        }
    }

    /// Notes what has just been stored.
    pub(super) fn learn(&mut self, Keyed { find, key }: Keyed, Verdict { verdict, id }: Verdict) {
        self.addresses.insert(key, id);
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
