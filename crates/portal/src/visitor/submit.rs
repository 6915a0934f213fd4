//! Taking a visitor's JSON to the hub, whose shield judges it.

use std::net::SocketAddr;

use axum::Json;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::StatusCode;
use axum::http::header::{ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_MAX_AGE, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use contract::caller::CONN;
use contract::x1::{Accepted, Call, Edit, FromVisitor, MAX_SUBMISSION_BYTES, Suggestion};
use contract::{Object, Refusal, RefusalBody};
use hub::Served;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{peer, receipt};
use crate::headers::Cors;
use crate::{App, failure};

/// A refusal for a program, in the form of contract v1.
pub(super) struct Refused(pub(super) Refusal);

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (failure::status(self.0), Json(RefusalBody::from(self.0))).into_response()
    }
}

/// What a proof of work must meet. The day is told because a phone's clock may be wrong.
pub(super) async fn challenge(State(app): State<App>, cors: Cors) -> impl IntoResponse {
    let day = Timestamp::now().strftime("%F").to_string();
    let bits = app.hub.settings().pow_bits;
    (cors, Json(json!({"day": day, "bits": bits, "max_bytes": MAX_SUBMISSION_BYTES})))
}

pub(super) async fn preflight(cors: Cors) -> impl IntoResponse {
    let terms = [(ACCESS_CONTROL_ALLOW_HEADERS, "content-type"), (ACCESS_CONTROL_MAX_AGE, "600")];
    (StatusCode::NO_CONTENT, cors, terms, ())
}

pub(super) async fn suggestion(
    State(app): State<App>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    cors: Cors,
    request: Request,
) -> impl IntoResponse {
    (cors, take::<Suggestion>(&app, peer, request).await.map_err(Refused))
}

pub(super) async fn edit(
    State(app): State<App>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    cors: Cors,
    request: Request,
) -> impl IntoResponse {
    (cors, take::<Edit>(&app, peer, request).await.map_err(Refused))
}

async fn take<F>(app: &App, peer: SocketAddr, request: Request) -> Result<Response, Refusal>
where
    F: DeserializeOwned,
    FromVisitor<F>: Served + Call<Answer = Accepted>,
{
    let proxies = &app.hub.settings().portal.trusted_proxies;
    let visitor = peer::visitor(peer.ip(), request.headers(), proxies).to_string();
    let form = read::<F>(request).await?;
    let Accepted { receipt, id } = app.hub.call(CONN, FromVisitor { form, visitor }).await?;
    let mut answer = json!({"receipt": receipt::path(&receipt)});
    if let Some(id) = id {
        answer["id"] = json!(id);
    }
    Ok((StatusCode::ACCEPTED, Json(answer)).into_response())
}

async fn read<F: DeserializeOwned>(request: Request) -> Result<F, Refusal> {
    // A browser asks before it sends this type from another site. With any other type, any page
    // could spend its readers' daily limits.
    let media_type = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let essence = media_type.and_then(|value| value.split(';').next()).unwrap_or_default();
    if !essence.trim().eq_ignore_ascii_case("application/json") {
        return Err(Refusal::WrongType);
    }
    let body = axum::body::to_bytes(request.into_body(), MAX_SUBMISSION_BYTES).await;
    let body = body.map_err(|_| Refusal::TooLarge)?;
    // Serde would also take a struct's fields from an array.
    let fields: Object = serde_json::from_slice(&body).map_err(|_| Refusal::NotJson)?;
    Ok(serde_json::from_value(fields.into())?)
}
