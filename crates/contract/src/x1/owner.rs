//! What the owner may ask of the hub.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Queue;
use crate::v1::Depths;
use crate::{Code, Digest, ItemId, LinkKind, Mark, Name, Origin, State};

/// Asks for a page of items, in id order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ListItems {
    /// The last id of the page before.
    pub after: Option<ItemId>,
    /// The most items wanted. Left out, [`MAX_BATCH`](super::MAX_BATCH).
    pub limit: Option<usize>,
}

/// A recorded link.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    /// Its permanent name.
    pub id: ItemId,
    /// Where it stands.
    pub state: State,
    /// The owner's opinion.
    pub mark: Mark,
    /// Its canonical address.
    pub address: String,
    /// Its address for people.
    pub link: String,
    /// Its title.
    pub title: String,
    /// The name of the source that found it first.
    pub source: Name,
    /// That source's kind.
    pub tool: Origin,
    /// What it seems to lead to.
    pub kind: LinkKind,
    /// Where it was found first.
    pub via: String,
    /// When it was found first.
    pub found_at: Timestamp,
    /// In how many places it has been found.
    pub sightings: u64,
    /// Its other spellings.
    pub mirrors: Vec<String>,
}

/// Asks for a page of tasks, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ListTasks {
    /// The last fingerprint of the page before.
    pub after: Option<Digest>,
}

/// Asks for every source, in the order of Trawl's settings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ListSources {}

/// Asks how things stand.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GetStatus {}

/// How things stand.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Status {
    /// How many items there are.
    pub items: u64,
    /// How many tasks are open.
    pub open_tasks: u64,
    /// The steps that are due, leaving out those of workers that have never connected.
    pub depths: Depths,
    /// How many steps are held, paused or waiting for a retry.
    pub stopped_count: u64,
    /// The oldest [`MAX_BATCH`](super::MAX_BATCH) of them.
    pub stopped: Vec<Stopped>,
    /// The workers that have connected.
    pub workers: Vec<Component>,
    /// The number of the latest [`Event`](super::Event).
    pub last_event: u64,
}

/// A step that failed: retried if its code is `E_TIMEOUT`, and otherwise held or paused.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stopped {
    /// What [`Release`] knows it by: a record's id, a source's name, a fingerprint or an alert's id.
    pub id: String,
    /// Whose step it is.
    pub worker: Name,
    /// Its queue.
    pub queue: Queue,
    /// The kind of failure.
    pub code: Code,
    /// The masked message, if the worker gave one.
    pub message: Option<String>,
    /// When it failed.
    pub since: Timestamp,
    /// When it will be tried again, if that happens by itself.
    pub retry_at: Option<Timestamp>,
}

/// A worker that has connected.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Component {
    /// Its name.
    pub name: Name,
    /// The sub-tools that it announced.
    pub subtools: Vec<String>,
    /// When it last announced itself or, if it never does, first asked for work.
    pub since: Timestamp,
}

/// Lets stopped steps run again, at once and in the urgent lane.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Release {
    /// See [`Stopped::id`]; a fingerprint may be cut to twelve digits. Left out, every stopped step.
    pub id: Option<String>,
}

/// The answer to a release.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Released {
    /// How many steps will run again.
    pub released: usize,
}
