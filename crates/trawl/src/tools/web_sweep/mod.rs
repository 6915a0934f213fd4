//! The links on a web site that look like tools.
//!
//! [`crawl`] asks the [`frontier`] what to fetch and the [`visitor`] to fetch it. [`reading`] takes
//! each answer apart, and the [`sieve`] judges its links. A saved document needs only the last two.

mod crawl;
mod frontier;
mod href;
mod listing;
mod memory;
mod queue;
mod reading;
mod sieve;
mod site;
mod traps;
mod visitor;

use contract::x1::Failure;
use worker::SubTool;

pub(super) use self::crawl::sweep;
use self::reading::{Context, Outcome, Reading};
use self::sieve::Sieve;
use super::Logic;
use crate::document::Document;
use crate::harvest::Harvest;

pub(super) const TOOL: SubTool<Logic> = SubTool {
    name: "web-sweep",
    rules: include_str!("match.yaml"),
    logic: Logic::Document(read_saved),
};

/// The note by which a sweep counts its pages.
pub(crate) const PAGE_READ: &str = "page read";

fn read_saved(document: Document<'_>, harvest: &mut Harvest<'_>) -> Result<(), Failure> {
    let context = &Context { url: harvest.source.base.clone(), ..Context::default() };
    let (sieve, outcome) = (&mut Sieve::new(None), &mut Outcome::default());
    Reading { context, sieve, outcome, harvest }.read(document)
}
