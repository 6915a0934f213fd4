//! An approved edit on its way to a forge, and the receipt by which it is found again.

use contract::{Name, Object, ProposalId};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The longest file that is read or changed, in bytes.
pub(crate) const MAX_FILE_BYTES: usize = 1 << 20;

/// What is said about an edit. A visitor's words in it must have been through `inert` or `quote`.
#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub id: ProposalId,
    pub repo: Name,
    /// `DATA`, `CONFIG` or `ISSUE`.
    pub class: String,
    /// One line: the title of the task or pull request, and the subject of the commit.
    pub title: String,
    /// Markdown, for the task or pull request.
    pub body: String,
}

impl Edit {
    pub(super) fn branch(&self) -> String {
        format!("edit/{}", self.id)
    }
}

/// New contents for one file.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub path: String,
    pub contents: String,
    /// The commit message after its subject. Nothing is Markdown there, so `quote` is no defence.
    pub message: String,
    pub at: Timestamp,
}

impl Change {
    pub(super) fn full_message(&self, edit: &Edit) -> String {
        format!("{}\n\n{}", edit.title, self.message).trim_end().to_owned()
    }
}

/// What the default branch has at a path.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    Found(Vec<u8>),
    Missing,
    /// A folder, a link, or a file over [`MAX_FILE_BYTES`].
    Unfit,
    /// This forge cannot read files.
    Unsupported,
}

/// What has become of an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    /// It waits for someone, or the forge cannot say.
    Open,
    /// Its branch was merged, or its task closed.
    Live,
    /// Its pull request was closed, or its branch deleted, without a merge.
    Abandoned,
}

/// What a forge holds of a change.
pub(super) struct Proposed {
    pub created: bool,
    pub location: String,
    pub memo: Object,
}

/// A proposal's result: ClearedStack's shape, and beside it what we need to find the edit again.
#[derive(Serialize, Deserialize)]
pub(super) struct Receipt {
    #[serde(flatten)]
    pub work: Work,
    #[serde(default)]
    pub location: String,
    #[serde(default)]
    pub memo: Object,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Work {
    Change { repo: Name, branch: String, edit: String, created: bool },
    Task { repo: Name, id: String, created: bool, occurrences: u64, edit: String },
}
