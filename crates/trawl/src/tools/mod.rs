//! The sub-tools, and the choice of one for a document.

mod github_issues;
mod sam_gov;
mod site_form;
mod web_sweep;

use std::collections::BTreeSet;
use std::io::Read;
use std::sync::LazyLock;

use address::Rules;
use contract::Origin;
use contract::x1::{End, Failure, Find};
use serde::Deserialize;
use url::Url;
use worker::Registry;

pub(crate) use self::web_sweep::PAGE_READ;
use crate::config::Source;
use crate::document::{Document, Format, unreadable};
use crate::fetch::Wall;
use crate::harvest::Harvest;
use crate::live::{Ending, Run};
use crate::{RULES_VERSION, Refusal};

/// What gives away a page that stands in front of data, and how much of the page is searched.
const WALLS: [(&str, Wall); 2] = [("captcha", Wall::Captcha), ("type=password", Wall::Login)];
const WALL_BYTES: u64 = 64 << 10;

/// What a sub-tool reads, and how.
#[derive(Debug)]
pub(crate) enum Logic {
    Document(Extract),
    /// Makes a record of the address and the title that a visitor typed.
    Form(fn(&str, &str, &Rules) -> Result<Find, Refusal>),
}

/// Streams a document's links into the harvest, and does no other I/O.
type Extract = fn(Document<'_>, &mut Harvest<'_>) -> Result<(), Failure>;

pub(crate) static REGISTRY: LazyLock<Registry<Match, Logic>> = LazyLock::new(|| {
    let tools = [sam_gov::TOOL, github_issues::TOOL, web_sweep::TOOL, site_form::TOOL];
    Registry::new(include_str!("registry.yaml"), tools).expect("the built-in rules are valid")
});

/// A `match.yaml`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Match {
    /// The `tool` of the sources that it serves.
    tool: Origin,
    #[serde(default)]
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
        Origin::SamGov => sam_gov::fetch(run, url).await,
        Origin::GithubIssues => github_issues::fetch(run, url).await,
        _ => web_sweep::sweep(run, url).await,
    }
}

/// Has the form's sub-tool accept or refuse a visitor's suggestion.
pub(crate) fn judge(address: &str, title: &str, rules: &Rules) -> Result<End, Failure> {
    let chosen = REGISTRY.select("a suggestion", |matching| matching.tool == Origin::SiteForm)?;
    let (_, Logic::Form(read)) = chosen else {
        return Err(Failure::needs_subtool("no sub-tool reads a suggestion"));
    };
    Ok(match read(address, title, rules) {
        Ok(find) => End::Settle { find, rules: RULES_VERSION },
        Err(refusal) => End::Refuse { reason: refusal.to_string() },
    })
}

/// Recognises `input` and runs the one sub-tool that matches it.
pub(crate) fn extract(input: impl Read, harvest: &mut Harvest<'_>) -> Result<(), Failure> {
    let (document, extract) = choose(Document::open(input)?, harvest.source)?;
    extract(document, harvest)
}

/// Recognises what a service sent where data was asked for.
fn recognise_download<'a>(
    input: impl Read + 'a,
    source: &Source,
) -> Result<(Document<'a>, Extract), Failure> {
    let document = Document::open(input)?;
    if !matches!(document.format, Format::Html | Format::Text | Format::Xml) {
        return choose(document, source);
    }
    // This is a wall or a notice of an outage. Pausing for a new sub-tool would outlast either.
    let mut start = Vec::new();
    document.bytes.take(WALL_BYTES).read_to_end(&mut start).map_err(unreadable)?;
    let start = String::from_utf8_lossy(&start).to_lowercase().replace(['"', '\''], "");
    Err(match WALLS.iter().find(|(sign, _)| start.contains(sign)) {
        Some(&(_, wall)) => crate::fetch::Error::Blocked(wall).into(),
        None => {
            Failure::parse(format!("the url gives {} in place of data", document.format.noun()))
        }
    })
}

fn choose<'a>(document: Document<'a>, source: &Source) -> Result<(Document<'a>, Extract), Failure> {
    let tool = source.schedule.origin;
    let what = format!("{} in a {tool} source", document.format.noun());
    let fits = |rules: &Match| {
        rules.tool == tool && rules.documents.iter().any(|shape| shape.fits(&document))
    };
    match REGISTRY.select(&what, fits) {
        Ok((_, Logic::Document(extract))) => Ok((document, *extract)),
        Ok((_, Logic::Form(_))) => Err(Failure::needs_subtool(format!("no sub-tool reads {what}"))),
        Err(unmatched) => document.check().and(Err(unmatched)),
    }
}
