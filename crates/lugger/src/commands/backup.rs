//! `lugger backup` and `restore`: an installation, copied whole.
//!
//! A backup is a tar file of the database, the owner's token and the local repositories. Spools are left
//! out: the hub has acknowledged nothing in them, so their sources simply run again.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use bellbuoy::Bellbuoy;
use hub::DATABASE_FILE;
use jiff::Timestamp;
use serde_json::json;

use crate::draft::{Draft, unwritable};
use crate::folder::{Folder, TOKEN};
use crate::output::Output;
use crate::place::Place;

const REPOSITORIES: &str = "repos";

#[derive(Debug, clap::Args)]
pub(crate) struct BackupArgs {
    /// The tar file to write [default: lugger-<time>.tar]
    file: Option<PathBuf>,
    #[command(flatten)]
    place: Place,
}

pub(super) fn backup(
    BackupArgs { file, place }: BackupArgs,
    out: &mut Output,
) -> anyhow::Result<()> {
    let settings = place.settings()?;
    ensure!(
        hub::Settings::read(&settings)?.database.is_none(),
        "this installation is on PostgreSQL; back it up with pg_dump"
    );
    let repositories = Bellbuoy::repositories(&settings, &place.data)?;
    let data = Folder::existing(&place.data)?;
    let path = file.unwrap_or_else(|| {
        Timestamp::now().strftime("lugger-%Y%m%dT%H%M%SZ.tar").to_string().into()
    });

    // The database goes first. A repository that is ahead of it is harmless, since no count is lowered.
    let scratch = tempfile::tempdir_in(data.path()).with_context(|| unwritable(data.path()))?;
    let snapshot = scratch.path().join(DATABASE_FILE);
    hub::back_up(data.path(), &snapshot)?;
    let taken = repositories.as_deref().map_or(0, count_repositories);
    let (draft, writer) = Draft::create_private(&path)?;
    let pack = || {
        let mut archive = tar::Builder::new(writer);
        archive.append_path_with_name(snapshot, DATABASE_FILE)?;
        add_tree(&mut archive, &data.path().join(TOKEN), Path::new(TOKEN))?;
        if let Some(repositories) = &repositories {
            add_tree(&mut archive, repositories, Path::new(REPOSITORIES))?;
        }
        archive.into_inner()?.flush()
    };
    pack().with_context(|| unwritable(&path))?;
    draft.publish()?;
    let shown = path.display().to_string();
    let contents = match (&repositories, taken) {
        (None, _) => "It has no repositories: they are on the forge.".to_owned(),
        (Some(folder), 0) => format!(
            "It has no repositories: none were found in {}. If `forge.path` keeps them elsewhere, give --config.",
            folder.display()
        ),
        (Some(folder), 1) => format!("It has 1 repository, from {}.", folder.display()),
        (Some(folder), _) => format!("It has {taken} repositories, from {}.", folder.display()),
    };
    Ok(out.print([json!({"wrote": shown, "repositories": taken})], || {
        [format!("Wrote {shown}. It holds the owner's token: keep it private."), contents]
    })?)
}

fn count_repositories(folder: &Path) -> usize {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.path().join("HEAD").is_file()).count()
}

/// Adds a file or a folder that may be changing. Git writes an object before any ref that names it, so
/// with `objects` taken last, every ref that was taken is whole.
fn add_tree(archive: &mut tar::Builder<impl Write>, path: &Path, name: &Path) -> io::Result<()> {
    let added = archive.append_path_with_name(path, name);
    if added.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
        return Ok(());
    }
    added?;
    let Ok(entries) = fs::read_dir(path) else { return Ok(()) };
    let mut names = entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.retain(|entry| !is_unfinished(name, &entry.to_string_lossy()));
    names.sort_by_key(|entry| (entry == "objects", entry.clone()));
    names.iter().try_for_each(|entry| add_tree(archive, &path.join(entry), &name.join(entry)))
}

/// Whether git is still writing the file `name` of `folder`, which is a path in the archive.
fn is_unfinished(folder: &Path, name: &str) -> bool {
    // Outside `repos/<repository>/objects`, such a name is that of a repository or a branch.
    let among_objects = folder.iter().nth(2).is_some_and(|part| part == "objects");
    among_objects && name.starts_with("tmp_")
        || name.rsplit_once('.').is_some_and(|(_, extension)| extension == "lock")
}

#[derive(Debug, clap::Args)]
pub(crate) struct RestoreArgs {
    /// A file that `lugger backup` wrote
    file: PathBuf,
    #[command(flatten)]
    place: Place,
}

pub(super) async fn restore(
    RestoreArgs { file, place }: RestoreArgs,
    out: &mut Output,
) -> anyhow::Result<()> {
    let repositories = Bellbuoy::repositories(&place.settings()?, &place.data)?
        .unwrap_or_else(|| place.data.join(REPOSITORIES));
    let unreadable = || format!("{} is not a whole backup", file.display());
    let archive = File::open(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let lock = Folder::create(&place.data)?.claim_alone().await?;
    let data = lock.folder().path();
    for taken in [&data.join(DATABASE_FILE), &repositories] {
        let in_use =
            taken.is_file() || taken.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        ensure!(
            !in_use,
            "{} exists, and a restore overwrites nothing; move it away, or name another folder with --data",
            taken.display()
        );
    }

    let scratch = tempfile::tempdir_in(data).with_context(|| unwritable(data))?;
    tar::Archive::new(archive).unpack(scratch.path()).with_context(unreadable)?;
    ensure!(scratch.path().join(DATABASE_FILE).is_file(), unreadable());
    // The database goes last, so that a restore that is cut short does not pass for an installation.
    for (name, to) in [
        (REPOSITORIES, repositories),
        (TOKEN, data.join(TOKEN)),
        (DATABASE_FILE, data.join(DATABASE_FILE)),
    ] {
        settle(&scratch.path().join(name), &to).with_context(|| unwritable(&to))?;
    }
    let shown = data.display().to_string();
    Ok(out.print([json!({"restored": shown})], || {
        [format!("Restored {} into {shown}.", file.display())]
    })?)
}

/// Moves a tree durably, to another file system if need be.
fn settle(from: &Path, to: &Path) -> io::Result<()> {
    let Ok(entry) = from.symlink_metadata() else { return Ok(()) };
    if entry.is_dir() {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            settle(&from.join(&name), &to.join(name))?;
        }
    } else if entry.is_file() {
        fs::rename(from, to).or_else(|_| fs::copy(from, to).map(drop))?;
    } else {
        return Ok(());
    }
    File::open(to)?.sync_all()
}
