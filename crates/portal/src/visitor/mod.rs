//! What anyone may read and send. These routes use no cookie.

mod catalogue;
mod forms;
mod peer;
mod receipt;
mod submit;

use axum::Router;
use axum::routing::{get, post};

use crate::App;

pub(crate) fn routes() -> Router<App> {
    Router::new()
        .route("/", get(catalogue::page))
        .route("/suggest", get(forms::suggest))
        .route("/challenge", get(submit::challenge))
        .route("/submit", post(submit::suggestion).options(submit::preflight))
        .route("/edit", get(forms::edit).post(submit::edit).options(submit::preflight))
        .route("/receipt/{name}", get(receipt::show))
}
