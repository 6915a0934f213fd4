//! The local forge: each task is one Markdown file on its own branch of a bare repository.
//!
//! A task's branch starts from the default one, so the fix can be made on it and merged. With a
//! branch for each task, a write costs the same however many tasks there are, and a person's push
//! to one task never conflicts with the counting of another.

mod create;
mod repo;

use std::io;
use std::path::Path;

use contract::x1::{Delivery, Failure, Task};

use self::repo::{Change, Repo};
use super::section::{self, Revision};
use crate::wording;

/// How often a write starts over because someone else moved the branch.
const MAX_ATTEMPTS: usize = 8;

/// The longest task file, notes included, in bytes.
const MAX_FILE_BYTES: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("{}", .0.message())]
    Git(#[from] git2::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("another writer is keeping the repository busy")]
    Busy,
    #[error("its branch is the default branch, which is never written to")]
    DefaultBranch,
    #[error("its place is taken by something else")]
    Occupied,
    #[error("its file is longer than the limit of one mebibyte")]
    TooLong,
    #[error("its file is in the format of a later release; upgrade Bellbuoy")]
    TooNew,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let message = format!("cannot write a task to git: {error}");
        match error {
            Error::TooNew => Self::needs_subtool(message),
            // The task is sound and the repository is not. Once that is mended, a retry succeeds.
            _ => Self::timeout(message),
        }
    }
}

/// Makes the task's file in its repository under `folder` hold `text`. Durable on return. Blocks.
pub(super) fn put_task(folder: &Path, task: &Task, text: &str) -> Result<Delivery, Error> {
    let name = format!("{}.git", task.repo);
    let path = folder.join(&name);
    create::if_missing(&path, task.first_seen)?;
    let repo = Repo::open(&path)?;
    let text = format!("# {}\n\n{text}", wording::title(task));
    // Two fingerprints can start alike. The later one then goes by all of its digits.
    for key in [task.fingerprint.short(), task.fingerprint.to_string()] {
        let (branch, file) = (format!("task/{key}"), format!("tasks/{key}.md"));
        if let Some(occurrences) = put_file(&repo, &branch, &file, task, &text)? {
            repo.sync_branch(&branch)?;
            return Ok(Delivery {
                occurrences,
                location: format!("{name} {branch}:{file}"),
                ..Delivery::default()
            });
        }
    }
    Err(Error::Occupied)
}

/// Returns the count that the file shows afterwards, or nothing if the file is another task's.
fn put_file(
    repo: &Repo,
    branch: &str,
    file: &str,
    task: &Task,
    text: &str,
) -> Result<Option<u64>, Error> {
    if repo.is_default(branch)? {
        return Err(Error::DefaultBranch);
    }
    let times = if task.occurrences == 1 { "time" } else { "times" };
    // The pattern stays out of the message, where a forge would act on "fixes #1" or "@name".
    let message = format!("{} seen {} {times}\n", wording::title(task), task.occurrences);
    for _ in 0..MAX_ATTEMPTS {
        let tip = repo.tip(branch)?;
        let parent = if tip.is_some() { tip } else { repo.default_tip()? };
        let (next, shown) = match section::revise(&repo.read(parent, file)?, task, text) {
            Revision::Foreign => return Ok(None),
            Revision::TooNew => return Err(Error::TooNew),
            // If the branch was merged and deleted, this brings it back.
            Revision::Keep(shown) => (parent, shown),
            Revision::Write(contents) => {
                let change =
                    Change { file, contents: &contents, message: &message, at: task.last_seen };
                (Some(repo.commit(parent, &change)?), task.occurrences)
            }
        };
        match next {
            Some(next) if Some(next) != tip && !repo.swap(branch, tip, next)? => {}
            _ => return Ok(Some(shown)),
        }
    }
    Err(Error::Busy)
}
