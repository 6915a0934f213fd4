//! The public listener: server-rendered pages for visitors and the owner.
//!
//! The portal runs in the hub's process and stores nothing. Every rule, the shield included, is the hub's.

mod assets;
mod failure;
mod headers;
mod listener;
mod live;
mod owner;
mod page;
mod visitor;
mod words;

use axum::extract::DefaultBodyLimit;
use axum::{Router, middleware};
use contract::Refusal;
use curate::Cleaner;
use hub::Hub;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::failure::Failure;

/// The longest body of a route that sets no limit of its own.
const MAX_BODY_BYTES: usize = 64 << 10;

/// What every handler has.
#[derive(Clone)]
struct App {
    hub: Hub,
    /// Ends the answers that would otherwise go on for ever.
    stop: CancellationToken,
}

/// Answers the public until `stop` is cancelled. `cleaner` cleans the links that the owner gives.
pub async fn serve(hub: Hub, cleaner: Cleaner, listener: TcpListener, stop: CancellationToken) {
    let app = App { hub, stop };
    let routes = Router::new()
        .merge(assets::routes())
        .merge(visitor::routes())
        .merge(owner::routes(&app, cleaner))
        .merge(live::routes())
        .method_not_allowed_fallback(async || Failure(Refusal::WrongMethod))
        .fallback(async || Failure(Refusal::NoSuchCall))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::map_response(headers::secure))
        .with_state(app.clone());
    listener::serve(listener, routes, app.stop).await;
}
