//! The private listener: routes, and who may call them.

mod alertmanager;
mod feed;
pub(crate) mod openapi;
mod probes;
mod v1;
mod wire;
pub(crate) mod x1;

use std::io;
use std::time::Duration;

use axum::middleware::map_response_with_state;
use axum::serve::ListenerExt;
use contract::Refusal;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use self::wire::Refused;
use crate::Hub;

/// How long calls in progress have to finish after a stop.
const GRACE: Duration = Duration::from_secs(3);

/// What every handler has.
#[derive(Clone)]
pub(crate) struct App {
    hub: Hub,
    /// Ends the calls that would otherwise wait.
    stop: CancellationToken,
    refusals: probes::Refusals,
}

pub(crate) async fn serve(
    hub: Hub,
    listener: TcpListener,
    stop: CancellationToken,
) -> io::Result<()> {
    let app = App { hub, stop: stop.clone(), refusals: probes::Refusals::default() };
    let routes = probes::routes()
        .route("/openapi.json", axum::routing::get(openapi::get))
        .merge(v1::routes())
        .merge(x1::routes())
        .method_not_allowed_fallback(async || Refused(Refusal::WrongMethod))
        .fallback(async || Refused(Refusal::NoSuchCall))
        .layer(map_response_with_state(app.clone(), probes::count_refusal))
        .with_state(app);
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let serving =
        axum::serve(listener, routes).with_graceful_shutdown(stop.clone().cancelled_owned());
    let overdue = async {
        stop.cancelled().await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        served = serving.into_future() => served,
        () = overdue => Ok(()),
    }
}
