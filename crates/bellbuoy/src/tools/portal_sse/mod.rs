//! The `portal-sse` sub-tool: looks at the forge between steps, and tells the hub what has changed.
//!
//! The hub turns that into typed events. A round that finds nothing new writes nothing anywhere.

mod pace;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use contract::x1::{Failure, ListProposals, MAX_BATCH, News, Publish};
use contract::{Digest, Element};
use jiff::Timestamp;
use tokio::sync::Mutex;
use worker::SubTool;

use self::pace::Pace;
use super::{Context, Logic};
use crate::edit::Place;
use crate::forge::{Fate, Reading};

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
        let mut seen = Seen::default();
        let outcome = look_at_edits(context, &mut seen).await;
        let expecting = state.expecting_until.is_some_and(|until| until > Instant::now());
        state.edits.done(context, outcome, pace.edits(seen.building.max(expecting.into())));
        if seen.went_live {
            state.elements.next = None;
        }
    }
    if state.elements.is_due() {
        let outcome = look_at_elements(context, &mut state.published).await;
        state.elements.done(context, outcome, pace.elements);
    }
    if state.tasks.is_due() {
        state.tasks.done(context, look_at_tasks(context).await, pace.tasks);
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

#[derive(Default)]
struct Seen {
    building: u32,
    went_live: bool,
}

/// An edit that cannot be looked at hides no other.
async fn look_at_edits(context: Context<'_>, seen: &mut Seen) -> Result<(), Failure> {
    let (mut after, mut outcome) = (None, Ok(()));
    loop {
        let page = context.ask(&ListProposals { after, watched: true }).await?;
        let mut news = Vec::new();
        for (id, result) in page.iter().filter_map(|it| Some((it.id, it.delivery.as_ref()?))) {
            seen.building += 1;
            match context.targets.forge.fate(id, result).await {
                Ok(Fate::Open) => {}
                Ok(Fate::Live) => news.push(News::EditLive { id }),
                Ok(Fate::Abandoned) => news.push(News::EditAbandoned { id }),
                Err(failure) => outcome = Err(failure),
            }
        }
        seen.went_live |= news.iter().any(|news| matches!(news, News::EditLive { .. }));
        publish(context, news).await?;
        after = page.get(MAX_BATCH - 1).map(|last| last.id);
        if after.is_none() {
            return outcome;
        }
    }
}

async fn look_at_tasks(context: Context<'_>) -> Result<(), Failure> {
    let (mut pages, mut outcome) = (context.tasks(), Ok(()));
    while let Some(page) = pages.next().await? {
        match context.targets.forge.changed_tasks(&page).await {
            Ok(changed) => {
                let news = changed.into_iter().map(|fingerprint| News::TaskChanged { fingerprint });
                publish(context, news.collect()).await?;
            }
            Err(failure) => outcome = Err(failure),
        }
    }
    outcome
}

async fn look_at_elements(
    context: Context<'_>,
    published: &mut BTreeMap<String, Digest>,
) -> Result<(), Failure> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for (target, element) in context.targets.ownership.iter().flat_map(|map| &map.elements) {
        if Place::new(&element.file, None).is_ok() {
            by_file
                .entry((&element.repository, &element.file))
                .or_default()
                .push((target, element));
        }
    }
    let mut outcome = Ok(());
    for ((repo, file), elements) in by_file {
        match context.targets.forge.read_file(repo, file).await {
            Ok(reading) => {
                let mut known = published.clone();
                let news = elements
                    .iter()
                    .filter_map(|(target, it)| element_news(target, it, &reading, &mut known));
                publish(context, news.collect()).await?;
                *published = known;
            }
            Err(failure) => outcome = Err(failure),
        }
    }
    outcome
}

/// An element's text, unless the hub is `known` to have it. One that has gone becomes empty.
fn element_news(
    target: &str,
    element: &Element,
    reading: &Reading,
    known: &mut BTreeMap<String, Digest>,
) -> Option<News> {
    let place = Place::new(&element.file, element.pointer.as_deref()).ok()?;
    let text = match reading {
        Reading::Found(bytes) => str::from_utf8(bytes).ok().and_then(|it| place.text(it)),
        Reading::Missing | Reading::Unfit | Reading::Unsupported => None,
    };
    let text = text.filter(|text| text.len() <= News::MAX_TEXT_BYTES && !text.contains('\0'));
    let text = text.or_else(|| known.contains_key(target).then(String::new))?;
    let hash = Digest::of(&text);
    (known.insert(target.to_owned(), hash) != Some(hash))
        .then(|| News::Element { target: target.to_owned(), text })
}

async fn publish(context: Context<'_>, news: Vec<News>) -> Result<(), Failure> {
    for batch in news.chunks(MAX_BATCH) {
        context.ask(&Publish { news: batch.to_vec() }).await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Deserialize)]
    struct Story {
        element: Element,
        /// What the file held in each round, and the news of that.
        rounds: Vec<(String, Option<News>)>,
    }

    #[test]
    fn an_element_is_news_only_when_its_text_changes() {
        let Story { element, rounds } =
            serde_json::from_str(include_str!("fixtures/element.json")).unwrap();
        let mut known = BTreeMap::new();
        for (file, news) in rounds {
            assert_eq!(
                element_news("title", &element, &Reading::Found(file.into()), &mut known),
                news
            );
        }
    }
}
