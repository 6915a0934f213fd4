//! Lugger's own calls, over HTTP. `calls` has the table of them.

use axum::Router;
use axum::extract::State;
use axum::routing::{get, post};
use contract::Refusal;
use contract::x1::About;

use super::wire::{Incoming, Reply, answer, ok};
use super::{App, alertmanager};
use crate::calls::Terms;
use crate::{Served, calls};

pub(super) fn routes() -> Router<App> {
    calls::routes().route("/x1", get(about)).route("/x1/alertmanager", post(alertmanager::receive))
}

pub(crate) fn route<C: Served>(terms: Terms) -> Router<App> {
    let handler = async move |State(app): State<App>, call: Incoming| -> Reply {
        let (caller, request): (_, C) =
            call.from(terms.who)?.x1().await.map_err(|refusal| match refusal {
                Refusal::BadField => terms.bad_field,
                refusal => refusal,
            })?;
        let serving = request.serve(&app.hub, caller);
        let served = if terms.waits {
            // An empty list from a hub that is stopping would tell a draining worker that its work is done.
            app.stop.run_until_cancelled(serving).await.ok_or(Refusal::Busy)?
        } else {
            serving.await
        };
        Ok(answer(terms.status, &served?))
    };
    Router::new().route(C::PATH, post(handler))
}

async fn about(State(app): State<App>, _: Incoming) -> Reply {
    let lease_ms =
        app.hub.settings.lease.as_millis().try_into().map_err(|_| Refusal::Unexpected)?;
    Ok(ok(&About { version: env!("CARGO_PKG_VERSION").to_owned(), lease_ms }))
}
