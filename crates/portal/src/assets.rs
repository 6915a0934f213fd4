//! The styles, scripts and images that are built into the program.

use std::sync::LazyLock;

use axum::Router;
use axum::extract::{Path, RawQuery};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use contract::{Digest, Refusal};

use crate::App;
use crate::failure::Failure;

macro_rules! assets {
    ($($name:literal,)+) => { &[$(($name, include_str!(concat!("../assets/", $name)))),+] };
}

/// Each file of `assets/` that is served, with its contents.
const ASSETS: &[(&str, &str)] = assets![
    "edit.css",
    "edit.js",
    "follow.js",
    "icon.svg",
    "live.css",
    "live.js",
    "owner.css",
    "owner.js",
    "portal.css",
    "pow-worker.js",
    "pow.js",
    "receipt.js",
    "shield.js",
    "sign-in.js",
    "suggest.js",
    "visitor.css",
];

/// Changes when any asset does, so that a browser can keep an address that bears it for good.
static VERSION: LazyLock<String> = LazyLock::new(|| {
    let all: String = ASSETS.iter().map(|(_, contents)| Digest::of(contents).to_string()).collect();
    format!("{:.12}", Digest::of(all).to_string())
});

/// The address of an asset.
pub(crate) fn url(name: &str) -> String {
    debug_assert!(ASSETS.iter().any(|&(known, _)| known == name), "{name} is not in the table");
    format!("/assets/{name}?{}", *VERSION)
}

pub(crate) fn routes() -> Router<App> {
    Router::new().route("/assets/{name}", get(asset))
}

async fn asset(
    Path(name): Path<String>,
    RawQuery(version): RawQuery,
    request: HeaderMap,
) -> Result<Response, Failure> {
    let &(_, contents) =
        ASSETS.iter().find(|(known, _)| *known == name).ok_or(Refusal::NoSuchCall)?;
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "image/svg+xml",
    };
    let lasting = version.is_some_and(|version| version == *VERSION);
    let caching = if lasting { "public, max-age=31536000, immutable" } else { "no-cache" };
    let tag = format!("\"{}\"", *VERSION);
    let headers = (
        [(CONTENT_TYPE, media_type), (CACHE_CONTROL, caching), (ETAG, &tag)],
        // The widget loads these from other sites, and none holds a secret.
        [("cross-origin-resource-policy", "cross-origin"), ("access-control-allow-origin", "*")],
    );
    Ok(if request.get(IF_NONE_MATCH).is_some_and(|held| *held == tag) {
        (StatusCode::NOT_MODIFIED, headers, ()).into_response()
    } else {
        (headers, contents).into_response()
    })
}
