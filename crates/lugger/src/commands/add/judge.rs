//! Gets each row its verdict: from the hub, or as the hub would give it.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash, RandomState};

use anyhow::Context;
use contract::x1::{Find, MarkItems, Novelty, TryFinds, Verdict};
use contract::{ItemId, Mark};
use curate::{Batch, Judged};

use crate::owner::Owner;

pub(super) enum Judge {
    Record { keep: bool },
    Rehearse(Seen),
}

impl Judge {
    pub(super) fn rehearsal() -> Self {
        Self::Rehearse(Seen::default())
    }

    /// Has a batch's links judged, and puts their verdicts back among the other rows.
    pub(super) async fn rows(&mut self, owner: &mut Owner, batch: Batch) -> anyhow::Result<Judged> {
        let first = batch.first_row();
        let stopped = || format!("stopped at row {first}; adding the list again is safe");
        let verdicts = self.finds(owner, batch.finds()).await.with_context(stopped)?;
        batch.judged(verdicts).context("the hub left out a verdict")
    }

    async fn finds(
        &mut self,
        owner: &mut Owner,
        finds: Vec<Find>,
    ) -> anyhow::Result<Vec<(Novelty, Option<ItemId>)>> {
        match self {
            _ if finds.is_empty() => Ok(Vec::new()),
            Self::Record { keep } => {
                let filing = curate::filing(worker::random_name(), finds);
                let verdicts = owner.call(&filing).await?;
                if *keep {
                    let ids = verdicts.iter().map(|verdict| verdict.id).collect();
                    owner.call(&MarkItems { ids, mark: Mark::Kept }).await?;
                }
                Ok(verdicts.iter().map(|verdict| (verdict.verdict, Some(verdict.id))).collect())
            }
            Self::Rehearse(seen) => {
                let asked = TryFinds { finds };
                let recorded = owner.call(&asked).await?;
                let judge = |(find, on_record): (_, Option<Verdict>)| {
                    (seen.judge(find, on_record), on_record.map(|verdict| verdict.id))
                };
                Ok(asked.finds.iter().zip(recorded).map(judge).collect())
            }
        }
    }
}

/// The addresses and twins that a real run would have recorded by now, as 128-bit hashes.
#[derive(Default)]
pub(super) struct Seen {
    hashers: [RandomState; 2],
    hashes: HashSet<[u64; 2]>,
}

impl Seen {
    fn judge(&mut self, find: &Find, on_record: Option<Verdict>) -> Novelty {
        let on_record = on_record.map(|verdict| verdict.verdict);
        if on_record == Some(Novelty::Known) || !self.is_first(&find.address) {
            Novelty::Known
        } else if on_record.is_some() || !self.is_first(&find.twin.0) {
            Novelty::Mirror
        } else {
            Novelty::New
        }
    }

    fn is_first(&mut self, value: &impl Hash) -> bool {
        self.hashes.insert(self.hashers.each_ref().map(|hasher| hasher.hash_one(value)))
    }
}
