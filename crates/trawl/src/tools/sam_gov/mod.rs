//! SAM.gov's contract notices, from an API reply or the daily extract.

mod extract;
mod notice;

use contract::x1::Failure;
use serde_json::value::RawValue;
use worker::SubTool;

use self::notice::Notice;
use super::Extract;
use crate::document::{Document, Format};
use crate::harvest::Harvest;
use crate::json::{self, Entry};

pub(super) const TOOL: SubTool<Extract> =
    SubTool { name: "sam-gov", rules: include_str!("match.yaml"), logic: read };

/// The key under which a search reply lists its notices.
const NOTICES: &str = "opportunitiesData";

fn read(document: Document<'_>, harvest: &mut Harvest<'_>) -> Result<(), Failure> {
    if document.format == Format::Csv {
        extract::read(document.bytes, harvest)
    } else if document.fields.contains(NOTICES) {
        json::entries(document.bytes, Some(NOTICES), |raw| {
            harvest.entry(|harvest| from_reply(raw)?.harvest(harvest));
        })
    } else {
        let reply = json::whole(document.bytes)?;
        let description = Entry::new(&reply, "a description reply")?.optional("description")?;
        Notice { description: description.unwrap_or_default(), ..Notice::default() }
            .harvest(harvest)
    }
}

fn from_reply(raw: &RawValue) -> Result<Notice, Failure> {
    let entry = Entry::new(raw, "a notice")?;
    let text = |key| entry.optional::<String>(key).map(Option::unwrap_or_default);
    let attachments = entry.optional::<Vec<Option<String>>>("resourceLinks")?;
    let description = text("description")?;
    Ok(Notice {
        id: Some(entry.required("noticeId")?),
        title: text("title")?,
        // It only decorates a title, so a number in its place is not worth losing the notice for.
        solicitation: text("solicitationNumber").unwrap_or_default(),
        attachments: attachments.into_iter().flatten().flatten().collect(),
        more_information: text("additionalInfoLink")?,
        // A search reply has the API call that fetches the description, in place of its text.
        description: if is_api_call(&description) { String::new() } else { description },
    })
}

fn is_api_call(description: &str) -> bool {
    description.contains("/noticedesc?") && !description.trim().contains(' ')
}
