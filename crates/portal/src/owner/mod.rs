//! The owner's pages, behind a sign-in.
//!
//! Every form works without a script. One that succeeds redirects, so that a reload repeats nothing.

mod download;
mod frame;
mod guard;
mod held;
mod inbox;
mod item;
mod paging;
mod proposals;
mod sources;
mod tasks;
mod upload;

use axum::extract::DefaultBodyLimit;
use axum::middleware::from_fn_with_state;
use axum::response::Redirect;
use axum::routing::{get, post};
use axum::{Extension, Router};
use contract::x1::{Find, MarkItems, Verdict};
use contract::{Digest, Mark, Name, Refusal, caller};
use curate::Cleaner;
use hub::Served;

use crate::App;

pub(crate) fn routes(app: &App, cleaner: Cleaner) -> Router<App> {
    let upload_limit = DefaultBodyLimit::max(upload::MAX_BODY_BYTES);
    Router::new()
        .route("/owner", get(Redirect::permanent(frame::INBOX)))
        .route("/owner/", get(inbox::show))
        .route("/owner/items.csv", get(inbox::csv))
        .route("/owner/mark", post(inbox::mark))
        .route("/owner/add", post(item::add))
        .route("/owner/items/{id}", get(item::show).post(item::rename))
        .route("/owner/proposals", get(proposals::show).post(proposals::decide))
        .route("/owner/proposals.csv", get(proposals::csv))
        .route("/owner/held", get(held::show).post(held::release))
        .route("/owner/held.csv", get(held::csv))
        .route("/owner/sources", get(sources::show).post(sources::run))
        .route("/owner/sources.csv", get(sources::csv))
        .route("/owner/tasks", get(tasks::show).post(tasks::update))
        .route("/owner/tasks.csv", get(tasks::csv))
        .route("/owner/upload", get(upload::show).post(upload::receive).layer(upload_limit))
        .route("/owner/upload/{ticket}", get(upload::fetch))
        .route("/owner/sign-out", post(guard::sign_out))
        .route_layer(from_fn_with_state(app.clone(), guard::signed_in))
        .route("/owner/sign-in", get(guard::show).post(guard::sign_in))
        .route_layer(from_fn_with_state(app.clone(), guard::same_origin))
        .layer(Extension(cleaner))
        .layer(Extension(upload::Desk::default()))
}

/// Makes a call as the owner.
async fn call<C: Served>(app: &App, call: C) -> Result<C::Answer, Refusal> {
    app.hub.call(caller::OWNER, call).await
}

/// Records links that the owner gave, and keeps them if that is wanted.
async fn record(app: &App, finds: Vec<Find>, keep: bool) -> Result<Vec<Verdict>, Refusal> {
    if finds.is_empty() {
        return Ok(Vec::new());
    }
    let verdicts = call(app, curate::filing(random_name()?, finds)).await?;
    if keep {
        let ids = verdicts.iter().map(|verdict| verdict.id).collect();
        call(app, MarkItems { ids, mark: Mark::Kept }).await?;
    }
    Ok(verdicts)
}

fn random_name() -> Result<Name, Refusal> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|_| Refusal::Unexpected)?;
    Digest(bytes).to_string().parse().map_err(|_| Refusal::Unexpected)
}
