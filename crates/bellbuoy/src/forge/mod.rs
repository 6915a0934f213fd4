//! Where tasks are kept. Each kind of forge offers the same operations, and each can be repeated.

mod git;
mod section;

use std::fmt;
use std::path::PathBuf;

use contract::x1::{Delivery, Failure, Task};
use serde::Deserialize;

/// The value of `forge.kind`.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    #[default]
    Git,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Git => "git",
        })
    }
}

#[derive(Debug)]
pub(crate) enum Forge {
    /// Bare repositories in this folder.
    Git(PathBuf),
}

impl Forge {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Git(_) => Kind::Git,
        }
    }

    /// Makes the forge's one task for this fingerprint say `text`, unless it shows a higher count.
    pub async fn put_task(&self, task: Task, text: String) -> Result<Delivery, Failure> {
        match self {
            Self::Git(folder) => {
                let folder = folder.clone();
                let put = tokio::task::spawn_blocking(move || git::put_task(&folder, &task, &text));
                Ok(put.await.map_err(|_| Failure::parse("writing a task to git panicked"))??)
            }
        }
    }
}

impl fmt::Display for Forge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Git(folder) => write!(f, "git repositories in {}", folder.display()),
        }
    }
}
