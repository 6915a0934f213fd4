//! `/healthz`, `/readyz` and `/metrics`: what an orchestrator and Prometheus ask, with no token.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use contract::{Lane, Refusal};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use serde_json::json;

use super::App;
use super::wire::{Reply, ok};
use crate::rules::figures::{self, Figures};

const READY_WITHIN: Duration = Duration::from_secs(3);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels = [(&'static str, &'static str); 1];

/// The calls that this process has refused, by cause.
pub(super) type Refusals = Family<Labels, Counter>;

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/healthz", get(async || ok(&json!({"status": "ok"}))))
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics))
}

/// Ready means that a write would be taken now.
async fn ready(State(app): State<App>) -> Reply {
    if app.stop.is_cancelled() {
        return Err(Refusal::Busy.into());
    }
    tokio::time::timeout(READY_WITHIN, app.hub.store.prove_writable())
        .await
        .map_err(|_| Refusal::StoreSlow)??;
    Ok(ok(&json!({"status": "ready"})))
}

/// Counts an answer that is a refusal.
pub(super) async fn count_refusal(State(app): State<App>, response: Response) -> Response {
    if let Some(refusal) = response.extensions().get::<Refusal>() {
        app.refusals.get_or_create(&[("cause", refusal.cause())]).inc();
    }
    response
}

async fn metrics(State(app): State<App>) -> Reply {
    let mut registry = describe(&app.hub.store.read(figures::get).await?);
    registry.register("refusals", "Calls that this process has refused", app.refusals.clone());
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry)
        .map_err(|_| Refusal::Unexpected)?;
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], text).into_response())
}

/// These come from the database, so every hub of an installation gives the same.
fn describe(figures: &Figures) -> Registry {
    let gauge = |value| {
        let gauge = Gauge::<u64, AtomicU64>::default();
        gauge.set(value);
        gauge
    };
    let gauges = |label, values: &[(&'static str, u64)]| {
        let family = Family::<Labels, Gauge<u64, AtomicU64>>::default();
        for (name, value) in values {
            family.get_or_create(&[(label, name)]).set(*value);
        }
        family
    };
    let counters = |label, values: &[(&'static str, u64)]| {
        let family = Family::<Labels, Counter>::default();
        for (name, value) in values {
            family.get_or_create(&[(label, name)]).inc_by(*value);
        }
        family
    };
    let depths = &figures.depths;
    let lanes = [
        (Lane::Urgent, depths.urgent),
        (Lane::Normal, depths.normal),
        (Lane::Backfill, depths.backfill),
    ];

    let mut registry = Registry::with_prefix("lugger");
    registry.register(
        "lane_depth",
        "Steps due to connected workers",
        gauges("lane", &lanes.map(|(lane, depth)| (lane.as_str(), depth))),
    );
    registry.register(
        "oldest_step_seconds",
        "How long the oldest of them has been due",
        gauge(figures.oldest_step_seconds),
    );
    registry.register(
        "stopped_steps",
        "Steps retried, held or paused",
        gauges("code", &figures.stopped),
    );
    registry.register("open_tasks", "Tasks that are open", gauge(figures.open_tasks));
    registry.register("finds", "Links filed", counters("verdict", &figures.finds));
    registry.register(
        "deliveries",
        "Tasks written and alerts sent",
        counters("kind", &figures.deliveries),
    );
    registry.register("errors", "Failures counted", counters("code", &figures.errors));
    registry
}
