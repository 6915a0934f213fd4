//! Uploading a spreadsheet, and getting it back with verdicts.
//!
//! The file is never written to disk, since it may hold text that must not be kept.

mod desk;
mod import;
mod page;

use axum::Extension;
use axum::extract::multipart::MultipartError;
use axum::extract::{Multipart, Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use contract::Refusal;
use curate::Cleaner;
use maud::Markup;
use sheet::Choices;
use tokio::runtime::Handle;

pub(super) use self::desk::Desk;
use self::desk::File;
use super::{download, record};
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
    async fn read(mut form: Multipart) -> Result<Self, MultipartError> {
        let mut order = Self::default();
        while let Some(field) = form.next_field().await? {
            let answer = match field.name().unwrap_or_default() {
                "file" => {
                    let path = field.file_name().unwrap_or_default();
                    let name = screen::one_line(
                        path.rsplit(['/', '\\']).next().unwrap_or_default(),
                        MAX_NAME_BYTES,
                    );
                    order.file = Some(File { name, bytes: field.bytes().await? })
                        .filter(|file| !file.bytes.is_empty());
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
        Err(error) if error.status() == StatusCode::PAYLOAD_TOO_LARGE => {
            return Ok(refuse(error.status(), &Order::default(), &page::too_large()));
        }
        Err(error) => {
            return Ok(refuse(
                error.status(),
                &Order::default(),
                "The file did not arrive whole. Please try again.",
            ));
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
        Some(file) => download::attachment(&file.name, "application/octet-stream", file.bytes),
        None => refuse(StatusCode::NOT_FOUND, &Order::default(), GONE),
    }
}
