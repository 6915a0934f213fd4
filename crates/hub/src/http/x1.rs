//! Lugger's own calls. Most are one line: who may make it, and the rule that answers it.

use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use contract::caller::{BELLBUOY, OWNER, TRAWL};
use contract::x1::{About, Call, Lease, MAX_WAIT_MS, Reports, Watch};
use contract::{Name, Refusal};

use super::wire::{Incoming, Reply, Who, answer, ok};
use super::{App, alertmanager};
use crate::rules::{
    components, endings, failures, finds, items, leases, ledger, proposals, sources, status, stops,
    tasks,
};
use crate::store::{Look, Signal, Tx};

const OWNER_ONLY: Who = Who::Only(&[OWNER]);

type Rule<C> = fn(&mut Tx, &Name, C) -> Result<<C as Call>::Answer, Refusal>;

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/x1", get(about))
        .route(Lease::PATH, post(lease))
        .route(Reports::PATH, post(reports))
        .route("/x1/alertmanager", post(alertmanager::receive))
        .route(Watch::PATH, post(watch))
        .merge(writes(Who::Workers, components::announce))
        .merge(writes(Who::Workers, leases::heartbeat))
        .merge(writes(Who::Workers, endings::finish))
        .merge(writes(Who::Only(&[TRAWL, OWNER]), finds::file))
        .merge(writes(Who::Workers, sources::checkpoint))
        .merge(writes(OWNER_ONLY, sources::run_now))
        .merge(writes(OWNER_ONLY, stops::release))
        .merge(writes(OWNER_ONLY, items::mark))
        .merge(writes(OWNER_ONLY, items::rename))
        .merge(reads(OWNER_ONLY, finds::try_out))
        .merge(reads(OWNER_ONLY, items::show))
        .merge(reads(OWNER_ONLY, items::list))
        .merge(reads(OWNER_ONLY, sources::list))
        .merge(writes(Who::Only(&[BELLBUOY]), proposals::publish))
        .merge(writes(OWNER_ONLY, proposals::decide))
        .merge(writes(OWNER_ONLY, tasks::update))
        .merge(reads(Who::Only(&[OWNER, BELLBUOY]), proposals::list))
        .merge(reads(Who::Only(&[OWNER, BELLBUOY]), failures::list))
        .merge(reads(OWNER_ONLY, status::get))
}

fn writes<C: Call<Answer: Send> + Send + 'static>(who: Who, rule: Rule<C>) -> Router<App> {
    let handler = async move |State(app): State<App>, call: Incoming| -> Reply {
        let (caller, request) = call.from(who)?.x1().await?;
        Ok(ok(&app.hub.store.write(move |tx| rule(tx, &caller, request)).await?))
    };
    Router::new().route(C::PATH, post(handler))
}

fn reads<C: Call<Answer: Send> + Send + 'static>(who: Who, rule: Rule<C>) -> Router<App> {
    let handler = async move |State(app): State<App>, call: Incoming| -> Reply {
        let (caller, request) = call.from(who)?.x1().await?;
        Ok(ok(&app.hub.store.read(move |tx| rule(tx, &caller, request)).await?))
    };
    Router::new().route(C::PATH, post(handler))
}

async fn about(State(app): State<App>, _: Incoming) -> Reply {
    let lease_ms =
        app.hub.settings.lease.as_millis().try_into().map_err(|_| Refusal::Unexpected)?;
    Ok(ok(&About { version: env!("CARGO_PKG_VERSION").to_owned(), lease_ms }))
}

async fn reports(State(app): State<App>, call: Incoming) -> Reply {
    let (caller, batch) = call.from(Who::Anyone)?.x1().await?;
    let counted = app.hub.store.write(move |tx| failures::report(tx, &caller, batch)).await?;
    Ok(answer(StatusCode::ACCEPTED, &counted))
}

async fn lease(State(app): State<App>, call: Incoming) -> Reply {
    let (worker, request): (_, Lease) = call.from(Who::Workers)?.x1().await?;
    let signal = Signal::Work(worker.clone(), request.queue.clone());
    let look = || {
        let (worker, request) = (worker.clone(), request.clone());
        app.hub.store.write(move |tx| leases::lease(tx, &worker, &request))
    };
    wait_for(&app, &signal, request.wait_ms, look).await
}

async fn watch(State(app): State<App>, call: Incoming) -> Reply {
    let (_, Watch { after, wait_ms }) = call.from(OWNER_ONLY)?.x1().await?;
    let look = || {
        app.hub.store.read(move |tx| {
            let events = ledger::after(tx, after)?;
            Ok(if events.is_empty() { Look::Nothing(None) } else { Look::Found(events) })
        })
    };
    wait_for(&app, &Signal::Ledger, wait_ms, look).await
}

/// Answers with what `look` finds in time, or else with an empty list.
async fn wait_for<T: serde::Serialize, F: Future<Output = Result<Look<Vec<T>>, Refusal>>>(
    app: &App,
    signal: &Signal,
    wait_ms: u64,
    look: impl FnMut() -> F,
) -> Reply {
    let waiting =
        app.hub.store.wait_for(signal, Duration::from_millis(wait_ms.min(MAX_WAIT_MS)), look);
    // An empty list from a hub that is stopping would tell a draining worker that its work is done.
    let found = app.stop.run_until_cancelled(waiting).await.ok_or(Refusal::Busy)??;
    Ok(ok(&found.unwrap_or_default()))
}
