//! Suggestions that people file through a repository's two issue forms.

mod answers;
mod live;

use contract::x1::Failure;
use contract::{LinkKind, Origin};
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use worker::SubTool;

use self::answers::{field, plain, without_tag};
pub(super) use self::live::fetch;
use super::Logic;
use crate::document::Document;
use crate::harvest::{Event, Harvest};
use crate::json::{self, Entry};
use crate::{Refusal, prose};

pub(super) const TOOL: SubTool<Logic> = SubTool {
    name: "github-issues",
    rules: include_str!("match.yaml"),
    logic: Logic::Document(read),
};

/// An issue form, which reaches us as a label, and as Markdown with a heading for each field.
struct Form {
    label: &'static str,
    kind: LinkKind,
    address: &'static str,
    name: &'static str,
}

const FORMS: [Form; 2] = [
    Form {
        label: "tool-suggestion",
        kind: LinkKind::Tool,
        address: "Tool address",
        name: "Tool name",
    },
    Form {
        label: "paperwork-suggestion",
        kind: LinkKind::Paperwork,
        address: "Document address",
        name: "Document name",
    },
];

const UNLABELLED: &str =
    "a suggestion is left out: it lacks the label `tool-suggestion` or `paperwork-suggestion`";

#[derive(Deserialize)]
#[serde(untagged)]
enum Label {
    Described { name: String },
    Named(String),
}

fn read(document: Document<'_>, harvest: &mut Harvest<'_>) -> Result<(), Failure> {
    page(document, harvest).map(drop)
}

/// Reads a page of issues, and returns the time of the latest change among them.
fn page(document: Document<'_>, harvest: &mut Harvest<'_>) -> Result<Option<Timestamp>, Failure> {
    let mut latest = None;
    json::entries(document.bytes, None, |raw| {
        harvest.entry(|harvest| {
            let entry = Entry::new(raw, "an issue")?;
            latest = latest.max(entry.optional("updated_at").unwrap_or_default());
            issue(&entry, harvest)
        });
    })?;
    Ok(latest)
}

fn issue(issue: &Entry<'_>, harvest: &mut Harvest<'_>) -> Result<(), Failure> {
    // Ids are permanent, so what the repository's keepers have turned down gets none.
    let reason: Option<String> = issue.optional("state_reason").unwrap_or_default();
    let is_declined = matches!(reason.as_deref(), Some("not_planned" | "duplicate"));
    if is_declined || issue.optional::<IgnoredAny>("pull_request")?.is_some() {
        return Ok(());
    }
    let number: u64 = issue.required("number")?;
    let labels: Vec<Label> = issue.optional("labels")?.unwrap_or_default();
    let is_labelled = |form: &&Form| {
        labels.iter().any(|(Label::Described { name } | Label::Named(name))| {
            name.eq_ignore_ascii_case(form.label)
        })
    };
    let forms: Vec<_> = FORMS.iter().filter(is_labelled).collect();
    if forms.is_empty() {
        // GitHub applies a form's label only if the repository has one of that name.
        let body: String = issue.optional("body").unwrap_or_default().unwrap_or_default();
        if FORMS.iter().any(|form| field(&body, form.address).is_some()) {
            (harvest.emit)(Event::Noted(UNLABELLED.into()));
        }
        return Ok(());
    }

    let title: String = issue.optional("title")?.unwrap_or_default();
    let body: String = issue.optional("body")?.unwrap_or_default();
    if let Some(marking) = screen::marking_in_title(&title).or_else(|| screen::marking(&body)) {
        harvest.refuse(Refusal::Marked(marking));
        return Ok(());
    }
    let filled = forms.into_iter().find_map(|form| Some((form, field(&body, form.address)?)));
    let (form, typed) = filled.ok_or_else(|| Failure::parse("a suggestion form has no address"))?;
    let name = field(&body, form.name).unwrap_or_else(|| without_tag(&title).to_owned());
    match prose::answer(&typed, harvest.rules) {
        Ok(address) => {
            let via = format!("{}#{number}", Origin::GithubIssues);
            harvest.offer(&address, &plain(&name), form.kind, &via);
        }
        Err(refusal) => harvest.refuse(refusal),
    }
    Ok(())
}
