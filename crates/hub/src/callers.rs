//! Who is calling: bearer tokens, and the names that they stand for.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use contract::{Digest, Name};
use serde::Deserialize;

/// Who may make a call.
#[derive(Clone, Copy)]
pub(crate) enum Who {
    Anyone,
    Workers,
    Only(&'static [&'static str]),
}

impl Who {
    pub(crate) fn includes(self, caller: &Name) -> bool {
        match self {
            Self::Anyone => true,
            Self::Workers => contract::table::is_worker(caller.as_str()),
            Self::Only(names) => names.contains(&caller.as_str()),
        }
    }
}

/// The contents of the file that `hub.callers` names.
#[derive(Deserialize)]
pub(crate) struct CallersFile {
    callers: HashMap<String, Name>,
}

/// The known callers. Tokens are looked up by their hash, so the time taken says nothing about them.
pub(crate) struct Callers {
    path: Option<PathBuf>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    admitted: HashMap<Digest, Name>,
    listed: HashMap<Digest, Name>,
    /// When the file that gave `listed` was written, and its length.
    stamp: Option<(SystemTime, u64)>,
}

impl Callers {
    pub(crate) fn new(path: Option<PathBuf>) -> Self {
        Self { path, known: Mutex::default() }
    }

    pub(crate) fn admit(&self, token: &str, name: Name) {
        self.known().admitted.insert(Digest::of(token), name);
    }

    /// Names the bearer of `token`. A change to the file takes effect with the next call.
    pub(crate) fn identify(&self, token: &str) -> Option<Name> {
        let key = Digest::of(token);
        let mut known = self.known();
        if let Some(name) = known.admitted.get(&key) {
            return Some(name.clone());
        }
        let path = self.path.as_ref()?;
        let stamp = path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
        if stamp != known.stamp {
            known.stamp = stamp;
            // The error is left out of the log, because it may quote a token.
            if let Ok(CallersFile { callers }) = settings::read_json(path) {
                let hashed = callers.into_iter().map(|(token, name)| (Digest::of(token), name));
                known.listed = hashed.collect();
            } else {
                tracing::warn!("cannot read {}; its last good contents stand", path.display());
            }
        }
        known.listed.get(&key).cloned()
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
