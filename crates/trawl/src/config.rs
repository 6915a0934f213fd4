//! Trawl's sections of the settings file: `[address]` and each `[[source]]`.

use std::num::NonZeroU32;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use contract::x1::{MAX_BATCH, SourceSchedule};
use contract::{Digest, Name, Origin};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use settings::{Error, File, SecretVar, Span, Spanned};
use url::Url;

use crate::filter::{Pattern, Scope, Words};

/// The time between runs of a source that does not say.
const DEFAULT_EVERY: Duration = Duration::from_hours(24);

/// How far a sweep goes if it does not say. At the default delay it takes a few minutes.
const DEFAULT_MAX_PAGES: NonZeroU32 = NonZeroU32::new(200).expect("not zero");
const DEFAULT_MAX_DEPTH: u32 = 3;

/// How far a sweep goes.
#[derive(Clone, Debug)]
pub(crate) struct Reach {
    pub max_pages: NonZeroU32,
    pub max_depth: u32,
    /// Those that belong to the site besides the start page's.
    pub hosts: Vec<String>,
}

/// One place to look for links.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub schedule: SourceSchedule,
    /// Where it is on the web.
    pub url: Option<Url>,
    /// The saved document. A source without one has a `url`.
    pub file: Option<PathBuf>,
    /// The address that a saved page had.
    pub base: Option<Url>,
    pub words: Words,
    pub scope: Scope,
    pub reach: Reach,
    /// Its key or token. That the variable is unset is a mistake only once the source is to run.
    pub secret: Option<Result<SecretString, Error>>,
    pub daily_calls: Option<NonZeroU32>,
    /// Whether a notice's attachments are wanted.
    pub attachments: bool,
}

impl Source {
    pub fn secret(&self) -> Option<&SecretString> {
        self.secret.as_ref()?.as_ref().ok()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sections {
    address: address::Rules,
    source: Vec<Table>,
}

/// A `[[source]]` as written. The keys that are serialized identify what it reads, and how.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Table {
    name: Spanned<Name>,
    tool: Spanned<String>,
    url: Option<Spanned<String>>,
    file: Option<Spanned<String>>,
    base: Option<Spanned<String>>,
    #[serde(skip_serializing)]
    every: Option<Spanned<Span>>,
    max_pages: Option<Spanned<NonZeroU32>>,
    max_depth: Option<Spanned<u32>>,
    hosts: Option<Spanned<Vec<Spanned<String>>>>,
    words: Option<Spanned<Words>>,
    #[serde(default)]
    include: Vec<Pattern>,
    #[serde(default)]
    exclude: Vec<Pattern>,
    #[serde(skip_serializing)]
    key_env: Option<Spanned<SecretVar>>,
    #[serde(skip_serializing)]
    daily_calls: Option<Spanned<NonZeroU32>>,
    attachments: Option<Spanned<bool>>,
    #[serde(skip_serializing)]
    token_env: Option<Spanned<SecretVar>>,
}

/// Reads the URL rules, and the sources in the file's order.
pub(crate) fn read(file: &File) -> Result<(address::Rules, Vec<Source>), Error> {
    let Sections { address, source: tables } = file.read()?;
    let mut sources: Vec<Source> = Vec::new();
    for table in tables {
        let name = table.name.get_ref();
        if sources.iter().any(|source| source.schedule.name == *name) {
            let message = format!("two sources are named `{name}`");
            return Err(file.error_at(table.name.span(), message));
        }
        if sources.len() == MAX_BATCH {
            let message = format!("there can be at most {MAX_BATCH} sources");
            return Err(file.error_at(table.name.span(), message));
        }
        sources.push(table.into_source(file, &address)?);
    }
    Ok((address, sources))
}

fn span<T>(value: Option<&Spanned<T>>) -> Option<Range<usize>> {
    value.map(Spanned::span)
}

impl Table {
    fn into_source(self, file: &File, rules: &address::Rules) -> Result<Source, Error> {
        let origin = self.origin(file)?;
        self.check_place(file)?;
        let public = |key: &str, text: &Spanned<String>| {
            let refused =
                |why: &dyn std::fmt::Display| file.error_at(text.span(), format!("`{key}`: {why}"));
            let address = rules.normalize_typed(text.get_ref()).map_err(|why| refused(&why))?;
            Url::parse(address.link()).map_err(|why| refused(&why))
        };
        let url = self.url.as_ref().map(|url| public("url", url)).transpose()?;
        let host = |text| Ok(public("hosts", text)?.host_str().unwrap_or_default().to_owned());
        let hosts = self.hosts.iter().flat_map(Spanned::get_ref).map(host);
        let reach = Reach {
            max_pages: self.max_pages.as_ref().map_or(DEFAULT_MAX_PAGES, |pages| *pages.get_ref()),
            max_depth: self.max_depth.as_ref().map_or(DEFAULT_MAX_DEPTH, |depth| *depth.get_ref()),
            hosts: hosts.collect::<Result<_, Error>>()?,
        };
        let every = match &self.every {
            Some(every) if every.get_ref().0 < Duration::from_secs(1) => {
                return Err(file.error_at(every.span(), "`every` must be at least \"1s\""));
            }
            Some(every) => every.get_ref().0,
            None => DEFAULT_EVERY,
        };
        Ok(Source {
            schedule: SourceSchedule {
                name: self.name.get_ref().clone(),
                origin,
                every_ms: every.as_millis().try_into().unwrap_or(u64::MAX),
                settings: digest(&self),
            },
            url,
            reach,
            secret: (self.key_env.as_ref().or(self.token_env.as_ref()))
                .filter(|_| self.file.is_none())
                .map(|var| var.get_ref().read().map_err(|why| file.error_at(var.span(), why))),
            daily_calls: self.daily_calls.map(Spanned::into_inner),
            attachments: self.attachments.is_none_or(Spanned::into_inner),
            base: self.base.as_ref().map(|base| public("base", base)).transpose()?,
            file: self.file.map(|path| file.resolve(path.get_ref())),
            words: self.words.map(Spanned::into_inner).unwrap_or_default(),
            scope: Scope { include: self.include, exclude: self.exclude },
        })
    }

    /// The tool, once every key is known to belong to it.
    fn origin(&self, file: &File) -> Result<Origin, Error> {
        let origin = self.tool.get_ref().parse().ok().filter(|&tool| tool != Origin::SiteForm);
        let origin = origin.ok_or_else(|| {
            let message = "`tool` must be \"sam-gov\", \"github-issues\" or \"web-sweep\"";
            file.error_at(self.tool.span(), message)
        })?;
        let owned_keys = [
            ("base", Origin::WebSweep, span(self.base.as_ref())),
            ("max_pages", Origin::WebSweep, span(self.max_pages.as_ref())),
            ("max_depth", Origin::WebSweep, span(self.max_depth.as_ref())),
            ("hosts", Origin::WebSweep, span(self.hosts.as_ref())),
            ("words", Origin::WebSweep, span(self.words.as_ref())),
            ("key_env", Origin::SamGov, span(self.key_env.as_ref())),
            ("daily_calls", Origin::SamGov, span(self.daily_calls.as_ref())),
            ("attachments", Origin::SamGov, span(self.attachments.as_ref())),
            ("token_env", Origin::GithubIssues, span(self.token_env.as_ref())),
        ];
        for (key, owner, span) in owned_keys {
            if let Some(span) = span.filter(|_| owner != origin) {
                let message = format!("`{key}` is a setting of {owner}, not of {origin}");
                return Err(file.error_at(span, message));
            }
        }
        Ok(origin)
    }

    fn check_place(&self, file: &File) -> Result<(), Error> {
        let (span, message) = match (&self.url, &self.file, &self.base) {
            (None, None, _) => (self.name.span(), "this source needs a `url` or a `file`"),
            (Some(_), Some(path), _) => (path.span(), "a source has a `url` or a `file`, not both"),
            (Some(_), None, Some(base)) => (base.span(), "`base` goes with `file`, not with `url`"),
            (None, Some(path), _) if path.get_ref().is_empty() => (path.span(), "`file` is empty"),
            _ => return Ok(()),
        };
        Err(file.error_at(span, message))
    }
}

/// Identifies settings by their values, so that a comment or a blank line changes nothing.
pub(crate) fn digest(settings: &impl Serialize) -> Digest {
    Digest::of(serde_json::to_vec(settings).expect("settings are plain data"))
}
