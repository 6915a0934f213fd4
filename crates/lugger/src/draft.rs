//! A file that takes its name only once it is whole, so that a failure destroys nothing.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::NamedTempFile;

use crate::folder::PRIVATE_FILE;

/// The mode of any new file, before the umask.
const ORDINARY_FILE: u32 = 0o666;

/// Dropping it leaves what was there before.
pub(crate) struct Draft {
    path: PathBuf,
    /// A device or a pipe cannot be replaced, so it has none and is written directly.
    temporary: Option<NamedTempFile>,
}

impl Draft {
    /// Starts the file for `path`. Flush the writer before [`Draft::publish`].
    pub(crate) fn create(path: &Path) -> anyhow::Result<(Self, BufWriter<File>)> {
        Self::with_mode(path, ORDINARY_FILE)
    }

    /// As [`Draft::create`], for a file that only its owner may read.
    pub(crate) fn create_private(path: &Path) -> anyhow::Result<(Self, BufWriter<File>)> {
        Self::with_mode(path, PRIVATE_FILE)
    }

    fn with_mode(path: &Path, mode: u32) -> anyhow::Result<(Self, BufWriter<File>)> {
        let (draft, file) = Self::open(path, mode).with_context(|| unwritable(path))?;
        Ok((draft, BufWriter::new(file)))
    }

    fn open(path: &Path, mode: u32) -> io::Result<(Self, File)> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Ok((Self { path: path.to_owned(), temporary: None }, File::create(path)?));
        }
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let temporary = tempfile::Builder::new()
            .prefix(".lugger-")
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(path.parent().unwrap_or(&path))
            // The temporary name would only puzzle.
            .map_err(|error| error.kind())?;
        let file = temporary.as_file().try_clone()?;
        // A private file must not become as open as the one that it replaces.
        if let Some(existing) = existing.filter(|_| mode != PRIVATE_FILE) {
            file.set_permissions(existing.permissions())?;
        }
        Ok((Self { path, temporary: Some(temporary) }, file))
    }

    /// Whether it would take the place of the file at `other`.
    pub(crate) fn replaces(&self, other: &Path) -> bool {
        other.canonicalize().is_ok_and(|other| other == self.path)
    }

    pub(crate) fn publish(self) -> anyhow::Result<()> {
        let Some(temporary) = self.temporary else { return Ok(()) };
        let publish = || {
            temporary.as_file().sync_all()?;
            temporary.persist(&self.path).map(drop).map_err(|failure| failure.error)
        };
        publish().with_context(|| unwritable(&self.path))
    }
}

pub(crate) fn unwritable(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The end of a file's name, in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
