//! `lugger tasks`: every kind of failure, with its count and where to read it; closing and muting.

use std::path::{Path, PathBuf};

use anyhow::Context;
use contract::x1::{Delivery, Task, TaskAction, UpdateTask};
use contract::{Code, Digest, Name};
use serde::Serialize;

use crate::output::{Output, count, list, shell_word};
use crate::owner::Target;
use crate::table::Table;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// What to do to a task; left out, all tasks are listed
    #[arg(requires = "task")]
    action: Option<Action>,
    /// The task's id: the first 12 digits of its fingerprint, or more
    task: Option<String>,
    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Action {
    /// Close it; a newer failure reopens it
    Close,
    /// Keep counting, but alert nobody and never reopen it
    Mute,
    /// Undo that
    Unmute,
}

/// A task as `--json` prints it.
#[derive(Serialize)]
struct Line<'a> {
    repo: &'a Name,
    fingerprint: Digest,
    worker: &'a Name,
    code: Code,
    pattern: &'a str,
    occurrences: u64,
    open: bool,
}

impl<'a> From<&'a Task> for Line<'a> {
    fn from(task: &'a Task) -> Self {
        Self {
            repo: &task.repo,
            fingerprint: task.fingerprint,
            worker: &task.worker,
            code: task.code,
            pattern: &task.pattern,
            occurrences: task.occurrences,
            open: task.open,
        }
    }
}

pub(super) async fn run(args: Args, out: &mut Output) -> anyhow::Result<()> {
    let Args { action, task, target } = args;
    let mut owner = target.connect().await?;
    let tasks = match action.zip(task) {
        None => owner.tasks().await?,
        Some((action, task)) => {
            let action = match action {
                Action::Close => TaskAction::Close,
                Action::Mute => TaskAction::Mute,
                Action::Unmute => TaskAction::Unmute,
            };
            let updated = owner.call_if_known(&UpdateTask { task: task.clone(), action }).await;
            let updated = updated.with_context(|| format!("cannot {action} the task {task}"))?;
            let unknown = || format!("there is no task {task}; `lugger tasks` lists their ids");
            vec![updated.with_context(unknown)?]
        }
    };
    if tasks.is_empty() {
        out.remark(["There are no tasks: nothing has failed."])?;
    }
    Ok(out.print(tasks.iter().map(Line::from), || {
        let repositories = target.repositories();
        let paragraphs: Vec<_> =
            tasks.iter().map(|task| describe(task, repositories.as_deref())).collect();
        paragraphs.join(&String::new())
    })?)
}

/// A task in a few lines.
pub(super) fn describe(task: &Task, repositories: Option<&Path>) -> Vec<String> {
    let Task { repo, worker, code, pattern, .. } = task;
    let state = match (task.open, task.muted) {
        (true, false) => "open",
        (true, true) => "open and muted",
        (false, false) => "closed",
        (false, true) => "closed and muted",
    };
    let heading = format!("Task {}, {state} in the repository {repo}", task.fingerprint.short());
    let times = count(task.occurrences, "time");

    let mut table = Table::bare();
    table.row([&"  Failure", &format!("{code} in {worker}: {pattern}")]);
    table.row([&"  Seen", &format!("{times}, last at {:.0}", task.last_seen)]);
    if !task.affected.is_empty() {
        table.row([&"  Affects", &list(&task.affected)]);
    }
    table.row([&"  Read it", &whereabouts(task, repositories)]);
    [vec![heading], table.lines()].concat()
}

/// Where a task is: as a command to paste, if its repository is on this machine.
fn whereabouts(task: &Task, repositories: Option<&Path>) -> String {
    let Some(Delivery { location, memo, .. }) = &task.delivery else {
        return "once Bellbuoy has written it to the forge".into();
    };
    let Some((repo, file)) = location.split_once(' ') else { return location.clone() };
    // Where it was written comes second, since a restore or a move may have left a stale copy there.
    let written = memo.get("git_dir").and_then(|path| path.as_str()).map(PathBuf::from);
    let mut places = repositories.map(|folder| folder.join(repo)).into_iter().chain(written);
    match places.find(|place| place.is_dir()) {
        Some(repo) => format!("git -C {} show {file}", shell_word(&repo.to_string_lossy())),
        None => location.clone(),
    }
}
