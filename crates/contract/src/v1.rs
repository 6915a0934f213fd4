//! Muster contract v1, field for field and in its order.
//!
//! Each request also carries `"contract": "v1"`, which the two ends add and check around these types.
//! Requests refuse a field they do not define; answers pass over one, because upstream still revises them.
//! A word with a refusal of its own (a source, a health state) is a plain string here.
#![expect(missing_docs, reason = "the fields are the contract's, described in docs/api.md")]

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::vocabulary::words;
use crate::{Code, ItemId, Lane, Name, Object, Origin, ProposalId, RecordId, State};

/// The value of every request's `contract` field.
pub const VERSION: &str = "v1";

/// `POST /v1/lease`: asks for the caller's next step.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "V1Lease")]
pub struct Lease {}

/// A step, as `/v1/lease` hands it out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Leased {
    pub lease: String,
    pub kind: Kind,
    pub id: RecordId,
    pub state: State,
    pub lane: Lane,
    pub attempt: u32,
    #[schemars(with = "crate::Time")]
    pub expires: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<Found>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub results: BTreeMap<String, Object>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Proposal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incident: Option<Incident>,
}

words! {
    /// What a v1 step asks for.
    Kind {
        /// Move an item on.
        Item = "item",
        /// Decide or deliver an edit.
        Proposal = "proposal",
        /// Tell people that an item has stopped.
        Incident = "incident",
        /// Decide whether a held item runs again.
        Release = "release",
    }
}

/// What was filed when an item was new.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Found {
    pub source: Origin,
    pub title: String,
    pub address: String,
}

/// An edit, with the place that the ownership map gave for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "V1Proposal")]
pub struct Proposal {
    pub target: String,
    pub repository: String,
    #[serde(default)]
    pub file: String,
    pub edit_kind: String,
    pub change: String,
    pub reason: String,
}

/// A record that a worker held or paused, and the state it was in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Incident {
    pub id: RecordId,
    pub worker: Name,
    pub code: Code,
    pub state: State,
}

/// `POST /v1/heartbeat` and `POST /v1/needs_subtool`, which name a lease and nothing else.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Holding {
    pub lease: String,
}

/// The answer to a heartbeat.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Extended {
    pub lease: String,
    #[schemars(with = "crate::Time")]
    pub expires: Timestamp,
}

/// `POST /v1/complete`: ends a step by moving its record.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Complete {
    pub lease: String,
    pub state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Object>,
}

/// `POST /v1/fail`: ends a step without moving its record.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fail {
    pub lease: String,
    pub code: Code,
}

/// Where a record stands after a call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Standing {
    pub id: RecordId,
    pub state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<Name>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub held: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub duplicate: bool,
}

impl Standing {
    /// A record that no step waits on.
    pub fn at_rest(id: RecordId, state: State) -> Self {
        Self { id, state, next: None, held: false, duplicate: false }
    }
}

/// `POST /v1/items`: files a candidate.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewItem {
    pub source: String,
    pub title: String,
    pub address: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Object>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pow: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visitor: Option<String>,
}

/// `POST /v1/release`: lets a held item run again.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "V1Release")]
pub struct Release {
    pub id: ItemId,
}

/// `POST /v1/health`: Shipkeeper's view of the components.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HealthBatch {
    pub reports: Vec<HealthReport>,
}

/// One component's health, and the image that it runs.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HealthReport {
    pub component: Name,
    pub state: String,
    pub code: Option<Code>,
    pub digest: Option<String>,
}

words! {
    /// How a component is doing.
    Health {
        Healthy = "healthy",
        Idle = "idle",
        Degraded = "degraded",
        Paused = "paused",
    }
}

/// The answer to a health batch.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct HealthTaken {
    pub received: usize,
    pub replayed: usize,
    pub live: usize,
}

/// `POST /v1/edits`: a visitor's proposal. `source` is the visitor's network address.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEdit {
    pub target: String,
    pub change: String,
    pub reason: String,
    pub pow: String,
    pub honeypot: String,
    pub source: String,
}

/// The answer to an accepted edit.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct EditTaken {
    pub id: ProposalId,
    pub status: State,
}

/// How many steps wait in each lane, and how many are paused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Depths {
    pub urgent: u64,
    pub normal: u64,
    pub backfill: u64,
    pub needs_subtool: u64,
}
