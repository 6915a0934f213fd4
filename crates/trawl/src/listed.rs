//! The platform's list of sources: the JSON file that `-sources` names.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use contract::x1::SourceSchedule;
use contract::{Digest, Origin};
use serde::Deserialize;
use settings::Error;
use url::Url;

use crate::config::{Reach, Source};
use crate::filter::{Scope, Words};

const FORMATS: [(&str, Origin); 3] = [
    ("sam-gov.opportunities.v2", Origin::SamGov),
    ("github-issues.v1", Origin::GithubIssues),
    ("web-sweep.page.v1", Origin::WebSweep),
];

/// The parameter in which an address of SAM.gov carries its key.
const KEY: &str = "api_key";

#[derive(Deserialize)]
struct List {
    sources: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    source: String,
    format: String,
    fetch: String,
}

/// The entries of a list, each of them once.
#[derive(Debug, Default)]
pub(crate) struct Listed {
    pub sources: Vec<Source>,
    /// Those that no sub-tool reads. Each pauses when it is run, and stops no other.
    pub unmatched: Vec<SourceSchedule>,
}

pub(crate) fn read(path: &Path, every: Duration, rules: &address::Rules) -> Result<Listed, Error> {
    let mut listed = Listed::default();
    let mut seen = BTreeSet::new();
    for (number, entry) in (1..).zip(settings::read_json::<List>(path)?.sources) {
        // The address is never quoted, because it may hold a key.
        let refused = |why: &dyn std::fmt::Display| {
            Error::elsewhere(format!("{}: `fetch` of source {number}: {why}", path.display()))
        };
        let address = rules.normalize(&entry.fetch).map_err(|why| refused(&why))?;
        let url = Url::parse(address.link()).map_err(|why| refused(&why))?;
        let fits = |(format, origin): &(&str, Origin)| {
            *format == entry.format && origin.as_str() == entry.source
        };
        let matched = FORMATS.into_iter().find(fits).map(|(_, origin)| origin);
        let secret = (matched == Some(Origin::SamGov)).then(|| key_in(&entry.fetch));

        // Named by what it reads, so that a cursor stays with its source when the list is reordered.
        let settings = Digest::of(format!("{} {} {url}", entry.source, entry.format));
        let name = format!("{}-{}", matched.map_or("unknown", Origin::as_str), settings.short());
        let schedule = SourceSchedule {
            name: name.parse().map_err(|why| refused(&why))?,
            origin: matched.unwrap_or(Origin::WebSweep),
            every_ms: every.as_millis().try_into().unwrap_or(u64::MAX),
            settings,
        };
        if !seen.insert(name) {
            continue;
        }
        if matched.is_none() {
            listed.unmatched.push(schedule);
            continue;
        }
        listed.sources.push(Source {
            schedule,
            url: Some(url),
            file: None,
            base: None,
            // Whoever lists a single page has chosen it for its links.
            words: Words::every_link(),
            scope: Scope::default(),
            reach: Reach { max_pages: NonZeroU32::MIN, max_depth: 0, hosts: Vec::new() },
            secret: secret.flatten().map(|key| Ok(key.into())),
            daily_calls: None,
            attachments: true,
        });
    }
    Ok(listed)
}

/// The key in an address as it was `written`, before the URL rules took it out.
fn key_in(written: &str) -> Option<String> {
    let written = Url::parse(written).ok()?;
    written.query_pairs().find(|(name, _)| name == KEY).map(|(_, key)| key.into_owned())
}
