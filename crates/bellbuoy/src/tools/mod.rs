//! Hands each step to the one sub-tool whose `match.yaml` covers its work and its target.

#[path = "internal-git/mod.rs"]
mod internal_git;
#[path = "webhook-alert/mod.rs"]
mod webhook_alert;

use contract::Digest;
use contract::x1::{End, Failure, Work};
use futures_util::future::LocalBoxFuture;
use serde::Deserialize;
use worker::Registry;

use crate::config::Targets;

/// A sub-tool's way of working a step.
type Logic = for<'a> fn(&'a Targets, Work) -> LocalBoxFuture<'a, Result<End, Failure>>;

/// A `match.yaml`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rules {
    /// The kinds of step that the sub-tool works.
    work: Vec<String>,
    /// The kinds of forge or alert target that it delivers to.
    targets: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Tools(Registry<Rules, Logic>);

impl Tools {
    pub fn built_in() -> Self {
        let tools = [internal_git::TOOL, webhook_alert::TOOL];
        let registry = Registry::new(include_str!("registry.yaml"), tools);
        Self(registry.expect("the rules that were compiled in are valid"))
    }

    pub fn names(&self) -> Vec<String> {
        self.0.names()
    }

    pub fn digest(&self, targets: &Targets) -> Digest {
        self.0.digest(&targets.summary())
    }

    pub async fn run(&self, targets: &Targets, work: Work) -> Result<End, Failure> {
        let (kind, target) = describe(&work, targets);
        let (_, logic) = self.0.select(&format!("this {kind} for a {target} target"), |rules| {
            rules.work.iter().any(|listed| listed == kind) && rules.targets.contains(&target)
        })?;
        logic(targets, work).await
    }
}

/// The kind of a step and of its target, in the words of `match.yaml`.
fn describe(work: &Work, targets: &Targets) -> (&'static str, String) {
    let forge = targets.forge.kind().to_string();
    match work {
        Work::Task(_) => ("task", forge),
        Work::Mirror { .. } => ("mirror", forge),
        Work::Proposal { .. } => ("proposal", forge),
        Work::Alert { target, .. } => {
            let kind = targets.alerts.get(target).map(|target| target.kind.to_string());
            ("alert", kind.unwrap_or_else(|| "missing".to_owned()))
        }
        _ => ("step", forge),
    }
}

/// The failure of a sub-tool whose `match.yaml` promises more than its logic does.
fn mismatch(tool: &str) -> Failure {
    Failure::needs_subtool(format!("the sub-tool {tool} cannot do work that its rules match"))
}
