//! Gets each row its verdict: from the hub, or as the hub would give it.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash, RandomState};

use anyhow::Context;
use contract::x1::{Find, Finds, MarkItems, Novelty, TryFinds, Verdict};
use contract::{ItemId, Mark, Name, Origin};
use serde::Serialize;
use sheet::Row;

use super::Batch;
use crate::owner::Owner;

/// Stands for a source's name on what this command records.
const SOURCE: &str = "add";

const REFUSED: &str = "refused";

/// A row's verdict, as `--json` prints it. A refused row is not quoted, since it may hold a secret.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Line {
    Taken {
        row: u64,
        verdict: Novelty,
        /// In a dry run, only a link that is already on record has one.
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<ItemId>,
        address: String,
    },
    Refused {
        row: u64,
        verdict: &'static str,
        reason: String,
    },
}

impl Line {
    /// The id as a cell shows it.
    pub(super) fn id(&self) -> String {
        match self {
            Self::Taken { id: Some(id), .. } => id.to_string(),
            _ => String::new(),
        }
    }
}

pub(super) enum Judge {
    Record { keep: bool },
    Rehearse(Seen),
}

impl Judge {
    pub(super) fn rehearsal() -> Self {
        Self::Rehearse(Seen::default())
    }

    /// Has a batch's links judged, and puts their verdicts back among the other rows.
    pub(super) async fn rows(
        &mut self,
        owner: &mut Owner,
        batch: Batch,
    ) -> anyhow::Result<Vec<(Row, Option<Line>)>> {
        let finds = batch.iter().filter_map(|(_, find)| find.clone()?.ok()).collect();
        let first = batch.first().map_or(1, |(row, _)| row.number());
        let stopped = || format!("stopped at row {first}; adding the list again is safe");
        let mut verdicts = self.finds(owner, finds).await.with_context(stopped)?.into_iter();
        let mut line = |row, find| match find {
            Ok(Find { address, .. }) => {
                let (verdict, id) = verdicts.next().context("the hub left out a verdict")?;
                anyhow::Ok(Line::Taken { row, verdict, id, address })
            }
            Err(reason) => Ok(Line::Refused { row, verdict: REFUSED, reason }),
        };
        let judged = batch.into_iter().map(|(row, find)| {
            let line = find.map(|find| line(row.number(), find)).transpose()?;
            Ok((row, line))
        });
        judged.collect()
    }

    async fn finds(
        &mut self,
        owner: &mut Owner,
        finds: Vec<Find>,
    ) -> anyhow::Result<Vec<(Novelty, Option<ItemId>)>> {
        match self {
            _ if finds.is_empty() => Ok(Vec::new()),
            Self::Record { keep } => {
                let (id, source) = (worker::random_name(), Name::fixed(SOURCE));
                let (origin, rules) = (Origin::SiteForm, trawl::RULES_VERSION);
                let verdicts = owner.call(&Finds { id, source, origin, rules, finds }).await?;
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
