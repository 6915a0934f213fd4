//! Edit proposals, and what Bellbuoy learns by watching the forge.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Digest, Object, ProposalId, State, v1};

/// An edit proposal, and how far it has come.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Proposal {
    /// Its permanent name.
    pub id: ProposalId,
    /// Its state, or [`State::Failed`] while its step is held or paused.
    pub status: State,
    /// What was proposed, and where.
    #[serde(flatten)]
    pub edit: v1::Proposal,
    /// The one value of the file that it changes, if the ownership map names one.
    pub pointer: Option<String>,
    /// The text that it would replace, if Bellbuoy has been able to read it.
    pub before: Option<String>,
    /// When it was made.
    #[schemars(with = "crate::Time")]
    pub proposed_at: Timestamp,
    /// Bellbuoy's result, once it has delivered the edit.
    pub delivery: Option<Object>,
}

/// Asks for a page of proposals, in id order.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListProposals {
    /// The last id of the page before.
    pub after: Option<ProposalId>,
    /// Only those that Bellbuoy should watch: `building`, with no Shipkeeper to say when they are live.
    pub watched: bool,
}

/// Asks for a page of proposals, newest first.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RecentProposals {
    /// Only those in one of these states. A failed one counts as `approved`.
    pub states: Vec<State>,
    /// How many to pass over.
    pub skip: u32,
    /// The most wanted, up to [`MAX_BATCH`](super::MAX_BATCH).
    pub limit: usize,
}

/// The owner's decision on a proposal. The answer is the proposal, and a repeat changes nothing.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Decide {
    /// Which.
    pub id: ProposalId,
    /// Approve it, or else decline it.
    pub approve: bool,
}

/// What Bellbuoy has seen in the forge between steps. A repeat changes nothing.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Publish {
    /// The observations.
    pub news: Vec<News>,
}

/// One observation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "news", rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum News {
    /// Someone closed or reopened the task for `fingerprint`, so it needs a delivery step.
    TaskChanged { fingerprint: Digest },
    /// The branch of proposal `id` was merged, or its task closed.
    EditLive { id: ProposalId },
    /// The pull request of proposal `id` was closed without a merge.
    EditAbandoned { id: ProposalId },
    /// The default branch has this `text` for `target`. It is shown as an edit's "before", and is in no event.
    Element { target: String, text: String },
}

impl News {
    /// The longest text of an element, in bytes.
    pub const MAX_TEXT_BYTES: usize = 4096;
}
