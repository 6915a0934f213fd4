//! The `github-mirror` sub-tool: publishes a repository's source, and copies its tasks one way.

use std::collections::BTreeMap;

use contract::x1::{Delivery, End, Failure, Task, Work};
use contract::{Digest, Name};
use tokio::sync::Mutex;
use worker::SubTool;

use super::{Context, Logic, internal_git};
use crate::forge::Forge;

pub(super) const TOOL: SubTool<Logic> = SubTool {
    name: "github-mirror",
    rules: include_str!("match.yaml"),
    logic: Logic::Step(|context, work| Box::pin(mirror(context, work))),
};

/// The count and state of each task that this run has copied. A restart only reads them again.
pub(super) type Copies = Mutex<BTreeMap<Digest, (u64, bool)>>;

async fn mirror(context: Context<'_>, work: Work) -> Result<End, Failure> {
    let (Work::Mirror { repo }, Some(mirror)) = (work, &context.targets.mirror) else {
        return Err(super::mismatch(TOOL.name));
    };
    let forge = &context.targets.forge;
    let Some(source) = forge.remote(&repo).await? else {
        // Plainforge does not say whether that changed anything.
        return forge.ask_to_mirror(&repo).await.map(|()| End::Mirrored { changed: false });
    };
    let mut changed = mirror.push(&repo, source).await?;
    if let Some(tracker) = &mirror.tracker {
        changed |= copy_tasks(context, &repo, tracker).await?;
    }
    Ok(End::Mirrored { changed })
}

async fn copy_tasks(context: Context<'_>, repo: &Name, tracker: &Forge) -> Result<bool, Failure> {
    let mut copies = context.memory.copies.lock().await;
    let mut changed = false;
    let mut pages = context.tasks();
    while let Some(page) = pages.next().await? {
        for task in page.into_iter().filter(|task| task.repo == *repo && task.delivery.is_some()) {
            let shown = (task.occurrences, task.open);
            if copies.get(&task.fingerprint) == Some(&shown) {
                continue;
            }
            // Told that the copy was last in the other state, the tracker takes on this one.
            let other =
                Delivery { closed_at: task.open.then_some(task.last_seen), ..Delivery::default() };
            let task = Task { delivery: Some(other), ..task };
            tracker.put_task(&task, internal_git::text::describe(&task)).await?;
            copies.insert(task.fingerprint, shown);
            changed = true;
        }
    }
    Ok(changed)
}
