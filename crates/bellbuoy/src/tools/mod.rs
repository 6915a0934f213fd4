//! Hands each step to the one sub-tool whose `match.yaml` covers its work and its target.

mod context;
mod github_mirror;
mod internal_git;
mod portal_sse;
mod webhook_alert;

use std::time::Duration;

use contract::x1::{End, Failure, Work};
use contract::{Digest, State};
use futures_util::future::LocalBoxFuture;
use serde::Deserialize;
use worker::{Outbox, Registry};

use self::context::{Context, Memory};
pub(crate) use self::webhook_alert::test as send_test_alert;
use crate::config::Targets;

/// What a sub-tool does.
#[derive(Clone, Copy, Debug)]
enum Logic {
    /// Works a step.
    Step(fn(Context<'_>, Work) -> LocalBoxFuture<'_, Result<End, Failure>>),
    /// Looks round between steps, and says when to do so again.
    Round(fn(Context<'_>) -> LocalBoxFuture<'_, Duration>),
}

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
pub(crate) struct Tools {
    registry: Registry<Rules, Logic>,
    memory: Memory,
}

impl Tools {
    pub fn built_in() -> Self {
        let tools =
            [github_mirror::TOOL, internal_git::TOOL, portal_sse::TOOL, webhook_alert::TOOL];
        let registry = Registry::new(include_str!("registry.yaml"), tools);
        let registry = registry.expect("the rules that were compiled in are valid");
        Self { registry, memory: Memory::default() }
    }

    pub fn names(&self) -> Vec<String> {
        self.registry.names()
    }

    pub fn digest(&self, targets: &Targets) -> Digest {
        self.registry.digest(&targets.summary())
    }

    pub async fn run(
        &self,
        targets: &Targets,
        outbox: &Outbox,
        work: Work,
    ) -> Result<End, Failure> {
        let (kind, target) = describe(&work, targets);
        let Logic::Step(logic) = self.select(kind, &target)? else { return Err(mismatch(kind)) };
        let end = logic(Context { targets, outbox, memory: &self.memory }, work).await;
        if let Ok(End::Complete { state: State::Building, .. }) = end {
            self.memory.lookout.expect_edit();
        }
        end
    }

    /// Makes one round, if a sub-tool does that for this forge, and says when to make the next.
    pub async fn round(&self, targets: &Targets, outbox: &Outbox) -> Option<Duration> {
        let chosen = self.select("round", &targets.forge.kind().to_string());
        let Ok(Logic::Round(logic)) = chosen else { return None };
        Some(logic(Context { targets, outbox, memory: &self.memory }).await)
    }

    fn select(&self, kind: &str, target: &str) -> Result<&Logic, Failure> {
        let lists = |list: &[String], word: &str| list.iter().any(|listed| listed == word);
        let fits = |rules: &Rules| lists(&rules.work, kind) && lists(&rules.targets, target);
        Ok(self.registry.select(&format!("this {kind} for a {target} target"), fits)?.1)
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
            let kind = targets.alerts.targets.get(target).map(|target| target.kind.to_string());
            ("alert", kind.unwrap_or_else(|| "missing".to_owned()))
        }
        _ => ("step", forge),
    }
}

/// The failure of a sub-tool whose `match.yaml` promises more than its logic does.
fn mismatch(tool: &str) -> Failure {
    Failure::needs_subtool(format!("the sub-tool {tool} cannot do work that its rules match"))
}

/// Compares `actual` with a sub-tool's fixture, which `LUGGER_BLESS=1` first rewrites.
#[cfg(test)]
#[track_caller]
fn assert_golden(fixture: &str, actual: &str) {
    let path = format!("{}/src/tools/{fixture}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("LUGGER_BLESS").is_some() {
        std::fs::write(&path, actual).unwrap();
    }
    assert_eq!(actual, std::fs::read_to_string(path).unwrap());
}
