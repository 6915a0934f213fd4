//! The sub-tools, and the choice of one for a document.

mod github_issues;
mod sam_gov;
mod web_sweep;

use std::collections::BTreeSet;
use std::io::Read;
use std::sync::LazyLock;

use contract::Origin;
use contract::x1::Failure;
use serde::Deserialize;
use url::Url;
use worker::Registry;

use crate::document::{Document, Format};
use crate::harvest::Harvest;
use crate::live::{Ending, Run};

/// A sub-tool's logic: it streams a document's links into the harvest, and does no other I/O.
type Extract = fn(Document<'_>, &mut Harvest<'_>) -> Result<(), Failure>;

pub(crate) static REGISTRY: LazyLock<Registry<Match, Extract>> = LazyLock::new(|| {
    let tools = [sam_gov::TOOL, github_issues::TOOL, web_sweep::TOOL];
    Registry::new(include_str!("registry.yaml"), tools).expect("the built-in rules are valid")
});

/// A `match.yaml`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Match {
    /// The `tool` of the sources that it serves.
    tool: Origin,
    documents: Vec<Shape>,
}

/// One kind of document that a sub-tool reads.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Shape {
    format: Format,
    /// Keys or columns that it must have.
    #[serde(default)]
    fields: BTreeSet<String>,
    /// Whether it may have no others.
    #[serde(default)]
    only: bool,
}

impl Shape {
    fn fits(&self, document: &Document<'_>) -> bool {
        let has_fields = self.fields.is_subset(&document.fields)
            && (!self.only || self.fields == document.fields);
        self.format == document.format && (has_fields || document.empty)
    }
}

/// Has the source's own sub-tool read it from the web.
pub(crate) async fn fetch(run: &Run<'_>, url: &Url) -> Result<Ending, Failure> {
    match run.source.schedule.origin {
        Origin::SamGov | Origin::GithubIssues => {
            let request = crate::fetch::Request::new(url.clone(), 1 << 30);
            let body = run.fetcher.get(request).await?.ok()?.body;
            run.read_body(body, |input, harvest| extract(input, harvest)).await?;
            Ok(Ending::WHOLE)
        }
        _ => Err(Failure::needs_subtool("no sub-tool fetches this kind of source")),
    }
}

/// Recognises `input` and runs the one sub-tool that matches it.
pub(crate) fn extract(input: impl Read, harvest: &mut Harvest<'_>) -> Result<(), Failure> {
    let document = Document::open(input)?;
    let tool = harvest.source.schedule.origin;
    let what = format!("{} in a {tool} source", document.format.noun());
    let fits = |rules: &Match| {
        rules.tool == tool && rules.documents.iter().any(|shape| shape.fits(&document))
    };
    match REGISTRY.select(&what, fits) {
        Ok((_, extract)) => extract(document, harvest),
        Err(unmatched) => document.check().and(Err(unmatched)),
    }
}
