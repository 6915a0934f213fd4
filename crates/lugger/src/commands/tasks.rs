//! `lugger tasks`: every kind of failure, with its count and where to read it.

use std::path::Path;

use contract::x1::{Delivery, Task};
use contract::{Code, Digest, Name};
use serde::Serialize;

use crate::output::{Output, count, list};
use crate::owner::Target;
use crate::table::Table;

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

pub(super) async fn run(target: Target, out: &mut Output) -> anyhow::Result<()> {
    let tasks = target.connect().await?.tasks().await?;
    if tasks.is_empty() {
        out.remark(["There are no tasks: nothing has failed."])?;
    }
    Ok(out.print(tasks.iter().map(Line::from), || {
        let paragraphs: Vec<_> =
            tasks.iter().map(|task| describe(task, &target.place.data)).collect();
        paragraphs.join(&String::new())
    })?)
}

/// A task in a few lines.
pub(super) fn describe(task: &Task, data: &Path) -> Vec<String> {
    let Task { repo, worker, code, pattern, .. } = task;
    let state = if task.open { "open" } else { "closed" };
    let heading = format!("Task {}, {state} in the repository {repo}", task.fingerprint.short());
    let times = count(task.occurrences, "time");

    let mut table = Table::bare();
    table.row([&"  Failure", &format!("{code} in {worker}: {pattern}")]);
    table.row([&"  Seen", &format!("{times}, last at {:.0}", task.last_seen)]);
    if !task.affected.is_empty() {
        table.row([&"  Affects", &list(&task.affected)]);
    }
    table.row([&"  Read it", &whereabouts(task, data)]);
    [vec![heading], table.lines()].concat()
}

/// Where a task is: as a command to paste, if its repository is in the data folder.
fn whereabouts(task: &Task, data: &Path) -> String {
    let Some(Delivery { location, .. }) = &task.delivery else {
        return "once Bellbuoy has written it to the forge".into();
    };
    let parts = location.split_once(' ').map(|(repo, file)| (data.join("repos").join(repo), file));
    match parts {
        Some((repo, file)) if repo.is_dir() => {
            format!("git -C {} show {file}", shell_word(&repo.to_string_lossy()))
        }
        _ => location.clone(),
    }
}

fn shell_word(text: &str) -> String {
    if text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
