//! Starts a missing repository from a folder of files.

use std::fs;
use std::path::Path;

use git2::{FileMode, Oid, Repository, Signature, Time};

use super::{Error, create};

/// Makes the repository at `path` with one commit of `files`, if that is a folder and `path` is free.
pub(super) fn sow(path: &Path, files: &Path) -> Result<(), Error> {
    if !files.is_dir() {
        return Ok(());
    }
    create::with(path, |draft| {
        let repo = Repository::open_bare(draft)?;
        let tree = repo.find_tree(tree_of(&repo, files)?)?;
        // With no clock in it, the same files give the same commit.
        let author = Signature::new("Bellbuoy", "bellbuoy@lugger.invalid", &Time::new(0, 0))?;
        repo.commit(Some("HEAD"), &author, &author, "Start the repository\n", &tree, &[])?;
        Ok(())
    })
}

/// Links are left out, since one could lead anywhere.
fn tree_of(repo: &Repository, folder: &Path) -> Result<Oid, Error> {
    let mut tree = repo.treebuilder(None)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        if kind.is_file() {
            tree.insert(name, repo.blob_path(&entry.path())?, FileMode::Blob.into())?;
        } else if kind.is_dir() && name != ".git" {
            tree.insert(name, tree_of(repo, &entry.path())?, FileMode::Tree.into())?;
        }
    }
    Ok(tree.write()?)
}
