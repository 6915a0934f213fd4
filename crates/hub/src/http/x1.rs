//! Lugger's own calls, over HTTP. `calls` has the table of them.

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::{MethodRouter, get, post};
use contract::x1::{About, MAX_BODY_BYTES};
use contract::{Name, Refusal};
use futures_util::future::BoxFuture;

use super::wire::{self, App, Incoming, Reply, answer, ok};
use crate::auth::Who;
use crate::calls::{self, CallList, Served, Terms};
use crate::failures::alertmanager;
use crate::handle::Hub;

pub(super) fn routes() -> Router<App> {
    let mut routes = Router::new();
    calls::add_all(&mut routes);
    routes.route("/x1", get(about)).route("/x1/alertmanager", post(receive_alerts))
}

impl CallList for Router<App> {
    fn add<C: Served>(&mut self, terms: Terms) {
        let serve: Serve = |hub, caller, body, status| {
            Box::pin(async move {
                let request: C = serde_json::from_slice(body)?;
                Ok(answer(status, &request.serve(hub, caller).await?))
            })
        };
        *self = std::mem::take(self).route(C::PATH, route(terms, serve));
    }
}

/// Reads one kind of call from a body, and answers it. This is the only code that each kind has a copy of.
type Serve =
    for<'a> fn(&'a Hub, Name, &'a [u8], StatusCode) -> BoxFuture<'a, Result<Response, Refusal>>;

fn route(terms: Terms, serve: Serve) -> MethodRouter<App> {
    post(async move |State(app): State<App>, call: Incoming| -> Reply {
        let (caller, body) = call.from(terms.who)?.bytes(MAX_BODY_BYTES).await?;
        let serving = serve(&app.hub, caller, &body, terms.status);
        let served = if terms.waits {
            // An empty list from a hub that is stopping would tell a draining worker that its work is done.
            app.stop.run_until_cancelled(serving).await.ok_or(Refusal::Busy)?
        } else {
            serving.await
        };
        Ok(served.unwrap_or_else(|refusal| wire::explained(refusal, || (terms.mistake)(&body))))
    })
}

async fn about(State(app): State<App>, _: Incoming) -> Reply {
    let lease_ms =
        app.hub.settings.lease.as_millis().try_into().map_err(|_| Refusal::Unexpected)?;
    Ok(ok(&About { version: env!("CARGO_PKG_VERSION").to_owned(), lease_ms }))
}

async fn receive_alerts(State(app): State<App>, call: Incoming) -> Reply {
    let (_, notification) = call.from(Who::Anyone)?.x1().await?;
    let counted = app.hub.store.write(move |tx| alertmanager::receive(tx, &notification)).await?;
    Ok(answer(StatusCode::ACCEPTED, &counted))
}
