//! Uploading a spreadsheet, and getting it back with verdicts.
//!
//! The file is never written to disk, since it may hold text that must not be kept.

mod desk;
mod file;
mod import;
mod page;

use std::io::Write;

use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{Multipart, Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{BoxError, Extension};
use contract::Refusal;
use curate::Cleaner;
use maud::Markup;
use sheet::Choices;
use tokio::runtime::Handle;

pub(super) use self::desk::Desk;
use self::file::{Draft, File};
use super::record;
use crate::App;
use crate::failure::Failure;

/// The largest file, in MiB.
const MAX_FILE_MIB: usize = 8;
/// With room for the form's other fields.
pub(super) const MAX_BODY_BYTES: usize = (MAX_FILE_MIB << 20) + (16 << 10);
const MAX_NAME_BYTES: usize = 120;

const GONE: &str = "That file is no longer here. Upload it again: no link is ever recorded twice.";

/// The form, filled in.
#[derive(Clone, Default)]
struct Order {
    file: Option<File>,
    /// Names a file that was sent before, about which there was a question.
    ticket: Option<String>,
    keep: bool,
    choices: Choices,
}

impl Order {
    async fn read(mut form: Multipart) -> Result<Self, BoxError> {
        let mut order = Self::default();
        while let Some(field) = form.next_field().await? {
            let answer = match field.name().unwrap_or_default() {
                "file" => {
                    order.file = Some(read_file(field).await?).filter(|file| !file.is_empty());
                    continue;
                }
                "keep" => {
                    order.keep = true;
                    continue;
                }
                "ticket" => &mut order.ticket,
                "address_column" => &mut order.choices.address_column,
                "title_column" => &mut order.choices.title_column,
                "sheet" => &mut order.choices.sheet,
                _ => continue,
            };
            *answer = Some(field.text().await?).filter(|text| !text.trim().is_empty());
        }
        Ok(order)
    }
}

async fn read_file(mut field: Field<'_>) -> Result<File, BoxError> {
    let path = field.file_name().unwrap_or_default();
    let name =
        screen::one_line(path.rsplit(['/', '\\']).next().unwrap_or_default(), MAX_NAME_BYTES);
    let mut draft = Draft::new();
    while let Some(chunk) = field.chunk().await? {
        draft.writer().write_all(&chunk)?;
    }
    Ok(draft.finish(name)?)
}

pub(super) async fn show() -> Markup {
    page::form(&Order::default(), None)
}

fn refuse(status: StatusCode, order: &Order, problem: &str) -> Response {
    (status, page::form(order, Some(problem))).into_response()
}

pub(super) async fn receive(
    State(app): State<App>,
    Extension(cleaner): Extension<Cleaner>,
    Extension(desk): Extension<Desk>,
    form: Multipart,
) -> Result<Response, Failure> {
    let order = match Order::read(form).await {
        Ok(order) => order,
        Err(error) => {
            let status =
                error.downcast_ref().ok_or(Refusal::Unexpected).map(MultipartError::status)?;
            let problem = match status {
                StatusCode::PAYLOAD_TOO_LARGE => &page::too_large(),
                _ => "The file did not arrive whole. Please try again.",
            };
            return Ok(refuse(status, &Order::default(), problem));
        }
    };
    let Some(file) = order.file.clone().or_else(|| desk.find(order.ticket.as_ref()?)) else {
        let problem =
            if order.ticket.is_some() { GONE } else { "Choose a file that has something in it." };
        return Ok(refuse(StatusCode::BAD_REQUEST, &order, problem));
    };

    let turn = desk.turn().await;
    let (runtime, keep) = (Handle::current(), order.keep);
    let (input, choices) = (file.clone(), order.choices.clone());
    // It runs to its end even if the browser leaves, so that no list is left half recorded.
    let work = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        import::run(&input, &choices, &cleaner, |finds| runtime.block_on(record(&app, finds, keep)))
    });
    Ok(match work.await.map_err(|_| Refusal::Unexpected)? {
        Ok(mut report) => {
            let ticket = report.copy.take().map(|copy| desk.put(copy)).transpose()?;
            page::report(&file.name, &report, keep, ticket.as_ref()).into_response()
        }
        Err(error) => match page::Question::of(&error) {
            Some(question) => question.ask(&order, &desk.put(file)?).into_response(),
            None => {
                refuse(StatusCode::BAD_REQUEST, &order, &format!("{error}. Nothing was recorded."))
            }
        },
    })
}

pub(super) async fn fetch(
    Extension(desk): Extension<Desk>,
    Path(ticket): Path<String>,
) -> Response {
    match desk.find(&ticket) {
        Some(file) => file.download(),
        None => refuse(StatusCode::NOT_FOUND, &Order::default(), GONE),
    }
}
