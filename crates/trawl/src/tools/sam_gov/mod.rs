//! SAM.gov's contract notices, from the API or the daily extract.

mod calendar;
mod extract;
mod live;
mod notice;
mod reply;
mod walk;

use contract::x1::Failure;
use worker::SubTool;

pub(super) use self::live::fetch;
use super::Logic;
use crate::document::{Document, Format};
use crate::harvest::Harvest;

pub(super) const TOOL: SubTool<Logic> =
    SubTool { name: "sam-gov", rules: include_str!("match.yaml"), logic: Logic::Document(read) };

fn read(document: Document<'_>, harvest: &mut Harvest<'_>) -> Result<(), Failure> {
    if document.format == Format::Csv {
        extract::read(document.bytes, harvest)
    } else if document.fields.contains(reply::NOTICES) {
        reply::saved(document.bytes, harvest)
    } else {
        reply::description(document.bytes, None, harvest)
    }
}
