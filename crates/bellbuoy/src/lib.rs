//! Turns failures and approved edits into work in the repository that owns the fix.
//!
//! The hub counts failures and remembers what is owed; Bellbuoy keeps nothing. Each step goes to
//! one sub-tool (`tools`), which decides what to say, and says it to the forge (`forge`) or to an
//! alert target (`alert`). Any step can be repeated.

mod alert;
mod config;
mod forge;
mod tools;
mod wording;

use std::path::Path;

use contract::Code;
use contract::v1::Incident;
use contract::x1::{AlertTarget, End, Failure, Profile, Queue, Step, Work};
use fingerprint::Pattern;
use worker::{Outbox, Worker};

use crate::config::Targets;
use crate::tools::Tools;

/// The worker. Give it to [`worker::run`].
#[derive(Debug)]
pub struct Bellbuoy {
    targets: Targets,
    tools: Tools,
}

impl Bellbuoy {
    /// Reads `[forge]`, `[[alert]]` and the variables that they name. Nothing is written or sent yet.
    ///
    /// Repositories lie in `repos` under `data` unless the settings say otherwise.
    pub fn new(file: &settings::File, data: &Path) -> Result<Self, settings::Error> {
        Ok(Self { targets: Targets::read(file, data)?, tools: Tools::built_in() })
    }
}

impl Worker for Bellbuoy {
    const NAME: &'static str = contract::caller::BELLBUOY;

    fn profile(&self) -> Profile {
        let alerts = self.targets.alerts.keys().cloned().map(Queue::Alerts);
        let queues = [Queue::Main, Queue::Tasks].into_iter().chain(alerts).collect();
        let target = |name| AlertTarget { name, per_hour: 0, proposals: false };
        Profile {
            alerts: self.targets.alerts.keys().cloned().map(target).collect(),
            ..Profile::new(self.tools.digest(&self.targets), self.tools.names(), queues)
        }
    }

    fn batch(&self, queue: &Queue) -> usize {
        match queue {
            Queue::Main => 64,
            Queue::Tasks => 8,
            // A crash repeats its whole batch, and only a repeated alert is noticed by anyone.
            _ => 1,
        }
    }

    async fn work(&self, step: Step, outbox: &Outbox) -> Result<End, Failure> {
        match step.work {
            Work::Incident { incident, message } => {
                let masked = message.map(|message| outbox.mask(&message));
                let pattern = masked.filter(|pattern| !pattern.is_empty());
                Ok(End::Count { pattern: pattern.unwrap_or_else(|| pattern_of(&incident)) })
            }
            work => self.tools.run(&self.targets, work).await,
        }
    }
}

/// The pattern of an incident that came with no message, as ClearedStack's own Bellbuoy words it.
fn pattern_of(incident: &Incident) -> String {
    let state = incident.state.as_str();
    match incident.code {
        Code::Parse => Pattern::held(state),
        Code::NeedsSubtool | Code::Timeout => Pattern::paused(state),
    }
    .into_string()
}
