//! The local forge: a folder of bare repositories, in which each task and each edit is a branch.

mod change;
mod create;
mod repo;
mod seed;
mod task;

use std::path::{Path, PathBuf};
use std::{fmt, io};

use contract::x1::Failure;
use contract::{Name, Object};

use self::repo::Repo;
use super::edit::{Change, Edit, Fate, Proposed, Reading};
use super::section::TooNew;
use super::ticket::{Filed, Handle, Ticket};
use super::{Kind, Remote};

/// How often a write starts over because someone else moved the branch.
const MAX_ATTEMPTS: usize = 8;

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("{}", .0.message())]
    Git(#[from] git2::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("another writer is keeping the repository busy")]
    Busy,
    #[error("the branch is the default branch, which is never written to")]
    DefaultBranch,
    #[error("the place is taken by something else")]
    Occupied,
    #[error("the file is longer than the limit of one mebibyte")]
    TooLong,
    #[error(transparent)]
    TooNew(#[from] TooNew),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::TooNew(error) => error.into(),
            // The work is sound and the repository is not. Once that is mended, a retry succeeds.
            _ => Self::timeout(format!("cannot use a git repository: {error}")),
        }
    }
}

/// Holds `<repo>.git` for each repository. Whatever is written there is durable on return.
#[derive(Debug)]
pub(super) struct Folder {
    pub path: PathBuf,
    /// Holds a folder of files for each repository that should start with some.
    pub seed: Option<PathBuf>,
}

/// Where `repo` lies in a `folder` of repositories.
pub(crate) fn local_path(folder: &Path, repo: &Name) -> PathBuf {
    let path = folder.join(format!("{repo}.git"));
    std::path::absolute(&path).unwrap_or(path)
}

impl Folder {
    #[expect(clippy::unused_self, reason = "every backend is asked alike")]
    pub fn kind(&self) -> Kind {
        Kind::Git
    }

    pub async fn put(&self, ticket: Ticket) -> Result<Filed, Failure> {
        self.sow(&ticket.handle.repo).await?;
        self.at(&ticket.handle.repo.clone(), move |path| {
            create::if_missing(path, ticket.at)?;
            task::put(&Repo::open(path)?, path, &ticket)
        })
        .await
    }

    pub async fn look_up(&self, handle: Handle) -> Result<Option<Filed>, Failure> {
        self.sow(&handle.repo).await?;
        self.at(&handle.repo.clone(), move |path| {
            if path.exists() { task::look_up(&Repo::open(path)?, path, &handle) } else { Ok(None) }
        })
        .await
    }

    pub async fn is_open(&self, handle: Handle) -> Result<Option<bool>, Failure> {
        Ok(self.are_open(&handle.repo.clone(), vec![handle]).await?.pop().flatten())
    }

    pub async fn are_open(
        &self,
        repo: &Name,
        handles: Vec<Handle>,
    ) -> Result<Vec<Option<bool>>, Failure> {
        self.at(repo, move |path| {
            let mut states = Vec::with_capacity(handles.len());
            // Short turns let a writer in, and keep libgit2's caches small.
            for handles in handles.chunks(64) {
                let repo = Repo::open(path)?;
                // A file that cannot be read fails its own next delivery, and hides no other.
                states.extend(handles.iter().map(|it| task::is_open(&repo, it).ok().flatten()));
            }
            Ok(states)
        })
        .await
    }

    pub async fn read_file(&self, repo: &Name, file: &str) -> Result<Reading, Failure> {
        self.sow(repo).await?;
        let file = file.to_owned();
        self.at(repo, move |path| {
            if !create::exists(path)? {
                return Ok(Reading::Missing);
            }
            let repo = Repo::open(path)?;
            match repo.read(repo.default_tip()?, &file) {
                Err(Error::TooLong | Error::Occupied) => Ok(Reading::Unfit),
                contents => Ok(contents?.map_or(Reading::Missing, Reading::Found)),
            }
        })
        .await
    }

    pub async fn put_change(&self, edit: &Edit, change: &Change) -> Result<Proposed, Failure> {
        let (owned, change) = (edit.clone(), change.clone());
        self.at(&edit.repo, move |path| {
            create::if_missing(path, change.at)?;
            change::put(&Repo::open(path)?, path, &owned, &change)
        })
        .await
    }

    pub async fn fate(&self, repo: &Name, branch: String, memo: Object) -> Result<Fate, Failure> {
        self.at(repo, move |path| change::fate(&Repo::open(path)?, &branch, &memo)).await
    }

    pub async fn check(&self, repo: &Name) -> Result<(), Failure> {
        self.at(repo, |path| {
            if create::exists(path)? {
                git2::Repository::open_bare(path)?;
            }
            let nearest = path.ancestors().find(|folder| folder.exists()).unwrap_or(path);
            Ok(tempfile::tempfile_in(nearest).map(drop)?)
        })
        .await
    }

    pub async fn remote(&self, repo: &Name) -> Result<Remote, Failure> {
        self.sow(repo).await?;
        Ok(Remote { address: self.path(repo).display().to_string(), header: None })
    }

    async fn sow(&self, repo: &Name) -> Result<(), Failure> {
        let Some(files) = self.seed.as_ref().map(|seed| seed.join(repo.as_str())) else {
            return Ok(());
        };
        self.at(repo, move |path| seed::sow(path, &files)).await
    }

    fn path(&self, repo: &Name) -> PathBuf {
        local_path(&self.path, repo)
    }

    /// Does blocking `work` on the path of `repo`, in another thread.
    async fn at<T: Send + 'static>(
        &self,
        repo: &Name,
        work: impl FnOnce(&Path) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Failure> {
        let path = self.path(repo);
        let done = tokio::task::spawn_blocking(move || work(&path)).await;
        Ok(done.map_err(|_| Failure::parse("working on a git repository panicked"))??)
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "git repositories in {}", self.path.display())
    }
}
