//! The `internal-git` sub-tool: makes the forge agree with the hub's account of a failure.

mod text;

use contract::x1::{End, Failure, Work};
use worker::SubTool;

use super::Logic;
use crate::config::Targets;

pub(super) const TOOL: SubTool<Logic> = SubTool {
    name: "internal-git",
    rules: include_str!("match.yaml"),
    logic: |targets, work| Box::pin(deliver(targets, work)),
};

async fn deliver(targets: &Targets, work: Work) -> Result<End, Failure> {
    let Work::Task(task) = work else { return Err(super::mismatch(TOOL.name)) };
    let text = text::describe(&task);
    targets.forge.put_task(*task, text).await.map(End::Delivered)
}
