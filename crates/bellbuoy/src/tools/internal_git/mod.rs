//! The `internal-git` sub-tool: makes the forge agree with the hub's account of a failure or an edit.

mod proposal;
pub(super) mod text;

use contract::State;
use contract::x1::{End, Failure, Work};
use worker::SubTool;

use super::Logic;
use crate::config::Targets;

pub(super) const TOOL: SubTool<Logic> = SubTool {
    name: "internal-git",
    rules: include_str!("match.yaml"),
    logic: Logic::Step(|context, work| Box::pin(deliver(context.targets, work))),
};

async fn deliver(targets: &Targets, work: Work) -> Result<End, Failure> {
    match work {
        Work::Task(task) => {
            targets.forge.put_task(&task, text::describe(&task)).await.map(End::Delivered)
        }
        Work::Proposal { id, state: State::Approved, proposal, pointer, .. } => {
            let result = proposal::deliver(targets, id, &proposal, pointer.as_deref()).await?;
            Ok(End::Complete { state: State::Building, result: Some(result) })
        }
        Work::Proposal { .. } => Err(Failure::parse("an edit came without the owner's approval")),
        _ => Err(super::mismatch(TOOL.name)),
    }
}
