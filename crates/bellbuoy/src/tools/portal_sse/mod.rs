//! The `portal-sse` sub-tool: looks at the forge between steps, and tells the hub what has changed.
//!
//! The hub turns that into typed events. A round that finds nothing new writes nothing anywhere.

mod look;
mod pace;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use contract::Digest;
use contract::x1::Failure;
use jiff::Timestamp;
use tokio::sync::Mutex;
use worker::SubTool;

use self::pace::Pace;
use super::{Context, Logic};

/// The time between two rounds. Most find that nothing is due, and make no call.
const TICK: Duration = Duration::from_secs(1);

/// How long after an edit's delivery the hub may take to list it as building.
const EXPECTING: Duration = Duration::from_secs(10);

pub(super) const TOOL: SubTool<Logic> = SubTool {
    name: "portal-sse",
    rules: include_str!("match.yaml"),
    logic: Logic::Round(|context| Box::pin(round(context))),
};

/// What one round leaves for the next. Losing it costs one repeated look.
#[derive(Debug, Default)]
pub(super) struct Lookout {
    delivered: AtomicBool,
    state: Mutex<State>,
}

impl Lookout {
    /// Has the next rounds look for an edit that was just delivered.
    pub fn expect_edit(&self) {
        self.delivered.store(true, Ordering::Relaxed);
    }
}

#[derive(Debug, Default)]
struct State {
    edits: Duty,
    tasks: Duty,
    elements: Duty,
    ping: Duty,
    expecting_until: Option<Instant>,
    /// The hash of each element's text as the hub has it.
    published: BTreeMap<String, Digest>,
}

/// Something that is done now and then.
#[derive(Debug, Default)]
struct Duty {
    next: Option<Instant>,
    /// The masked cause, if it last failed.
    trouble: Option<String>,
}

impl Duty {
    fn is_due(&self) -> bool {
        self.next.is_none_or(|next| next <= Instant::now())
    }

    /// A failure is logged when it begins, and makes no task: writing that could fail in turn.
    fn done(&mut self, context: Context, outcome: Result<(), Failure>, rest: Duration) {
        let trouble = outcome.err().map(|failure| context.outbox.mask(&failure.message));
        if let Some(message) = trouble.as_ref().filter(|_| trouble != self.trouble) {
            tracing::warn!("a round failed: {message}");
        }
        *self = Self { next: Some(Instant::now() + rest), trouble };
    }
}

async fn round(context: Context<'_>) -> Duration {
    let (lookout, targets) = (&context.memory.lookout, context.targets);
    let (state, pace) = (&mut *lookout.state.lock().await, Pace::of(targets.forge.kind()));
    if lookout.delivered.swap(false, Ordering::Relaxed) {
        (state.edits.next, state.expecting_until) = (None, Some(Instant::now() + EXPECTING));
    }
    if state.edits.is_due() {
        let mut seen = look::Seen::default();
        let outcome = look::at_edits(context, &mut seen).await;
        let expecting = state.expecting_until.is_some_and(|until| until > Instant::now());
        state.edits.done(context, outcome, pace.edits(seen.building.max(expecting.into())));
        if seen.went_live {
            state.elements.next = None;
        }
    }
    if state.elements.is_due() {
        let outcome = look::at_elements(context, &mut state.published).await;
        state.elements.done(context, outcome, pace.elements);
    }
    if state.tasks.is_due() {
        state.tasks.done(context, look::at_tasks(context).await, pace.tasks);
    }
    if let Some(heartbeat) = &targets.alerts.heartbeat
        && state.ping.is_due()
        && [&state.edits, &state.elements, &state.tasks].iter().all(|it| it.trouble.is_none())
        && !targets.alerts.are_failing(Timestamp::now())
    {
        state.ping.done(context, heartbeat.ping().await, heartbeat.every);
    }
    TICK
}
