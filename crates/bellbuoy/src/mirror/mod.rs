//! Publishing source: the `[mirror]` section, and one checked push.

mod git;
mod scan;
mod secrets;

use std::path::{Path, PathBuf};
use std::time::Duration;

use contract::x1::{Failure, MirrorSchedule};
use contract::{Name, OwnershipMap};
use secrecy::SecretString;
use serde::Deserialize;
use settings::{Error, File, SecretVar, Span, Spanned};
use url::Url;

use self::git::{Git, Refs};
use self::scan::{Finding, Rules};
use crate::forge::{self, Forge, Remote};

const DEFAULT_EVERY: Duration = Duration::from_mins(5);
const EVERY: std::ops::RangeInclusive<Span> = Span(Duration::from_secs(1))..=Span(Duration::MAX);
const DEFAULT_CAPTURES: [&str; 7] =
    ["captures/", "raw/", "*.har", "*.pcap", "*.pcapng", "*.warc", "*.warc.gz"];

/// Stands for a repository's name in `remote`.
const PLACEHOLDER: &str = "{repo}";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Section {
    remote: Option<Spanned<String>>,
    token_env: Option<Spanned<SecretVar>>,
    every: Option<Spanned<Span>>,
    raw_captures: Option<Vec<String>>,
    #[serde(default)]
    allow_objects: Vec<String>,
    tracker: Option<forge::Section>,
}

/// Where the repositories that are marked `mirror` are published.
#[derive(Debug)]
pub(crate) struct Mirror {
    pub schedule: Vec<MirrorSchedule>,
    /// Gets a copy of their tasks.
    pub tracker: Option<Forge>,
    remote: String,
    header: Option<SecretString>,
    rules: Rules,
    clones: PathBuf,
}

impl Mirror {
    pub fn read(
        file: &File,
        data: &Path,
        section: Spanned<Section>,
        map: Option<&OwnershipMap>,
        forge: forge::Kind,
    ) -> Result<Self, Error> {
        let (span, section) = (section.span(), section.into_inner());
        let every = file.within(section.every, &EVERY, "`every` must be 1s or more")?;
        let every_ms = every.map_or(DEFAULT_EVERY, |span| span.0).as_secs() * 1000;
        let repos = map.into_iter().flat_map(OwnershipMap::mirrored).cloned();
        let schedule: Vec<_> = repos.map(|repo| MirrorSchedule { repo, every_ms }).collect();
        if schedule.is_empty() {
            return Err(
                file.error_at(span, "no repository is marked `mirror` in `hub.ownership_map`")
            );
        }
        let remote = match section.remote {
            Some(remote) => read_remote(file, remote.get_ref(), schedule.len())
                .map_err(|message| file.error_at(remote.span(), message))?,
            None if forge == forge::Kind::Plainforge => String::new(),
            None => return Err(file.error_at(span, "`[mirror]` needs a `remote` to push to")),
        };
        let header = section.token_env.map(|var| {
            let token = var.get_ref().read().map_err(|message| file.error_at(var.span(), message));
            token.map(|token| Remote::basic_header(&token))
        });
        let clones = data.join("mirrors");
        let captures =
            section.raw_captures.unwrap_or_else(|| DEFAULT_CAPTURES.map(String::from).into());
        Ok(Self {
            schedule,
            tracker: section
                .tracker
                .map(|it| it.open(file, &clones.join("tracker")))
                .transpose()?,
            remote,
            header: header.transpose()?,
            rules: Rules { captures, allowed: section.allow_objects },
            clones,
        })
    }

    /// Pushes what the mirror lacks of `source`, if all of it is fit to publish. Says whether it did.
    pub async fn push(&self, repo: &Name, source: Remote) -> Result<bool, Failure> {
        let address = self.remote.replace(PLACEHOLDER, repo.as_str());
        let mirror = Remote { address, header: self.header.clone() };
        let (clone, rules) = (self.clones.join(format!("{repo}.git")), self.rules.clone());
        let repo = repo.clone();
        let push = move || push(&repo, &Git::open(&clone)?, &source, &mirror, &rules);
        tokio::task::spawn_blocking(push).await.map_err(|_| Failure::parse("mirroring panicked"))?
    }
}

fn read_remote(file: &File, text: &str, repos: usize) -> Result<String, &'static str> {
    let has_login = |url: Url| {
        url.password().is_some() || (url.scheme().starts_with("http") && !url.username().is_empty())
    };
    if Url::parse(text).is_ok_and(has_login) {
        Err("a login does not go in this file; name its variable in `token_env`")
    } else if repos > 1 && !text.contains(PLACEHOLDER) {
        Err("several repositories are mirrored, so `remote` needs `{repo}` in it")
    } else if text.split('/').next().is_some_and(|start| start.contains(':')) {
        Ok(text.to_owned())
    } else {
        let path = std::path::absolute(file.resolve(text));
        path.map(|path| path.display().to_string()).map_err(|_| "expected a URL or a path")
    }
}

fn push(
    repo: &Name,
    git: &Git,
    source: &Remote,
    mirror: &Remote,
    rules: &Rules,
) -> Result<bool, Failure> {
    let (Some(branch), offered) = git.list("forge", source)? else { return Ok(false) };
    let (_, has) = git.list("mirror", mirror)?;
    let wanted = lacking(&branch, &offered, &has);
    if wanted.is_empty() {
        return Ok(false);
    }
    git.fetch(source, &branch)?;
    if let Some(Finding { stop, place }) = rules.check(git, &offered[&branch], &wanted, &has)? {
        // A task keeps only a pattern, so this line is where the owner learns what to look at.
        tracing::warn!(%repo, ?place, "the mirror is stopped");
        return Err(Failure::parse(format!("the mirror of {repo} is stopped because {stop}")));
    }
    git.push(mirror, &wanted).map(|()| true)
}

/// The default `branch` and the tags, where the mirror has something else or nothing.
fn lacking(branch: &str, offered: &Refs, has: &Refs) -> Refs {
    let is_public = |name: &str| {
        let short = name
            .strip_prefix("refs/tags/")
            .or(name.strip_prefix("refs/heads/").filter(|_| name == branch));
        short.is_some_and(|short| !short.starts_with("edit/") && !short.starts_with("task/"))
    };
    let lacked = offered.iter().filter(|(name, id)| is_public(name) && has.get(*name) != Some(id));
    lacked.map(|(name, id)| (name.clone(), id.clone())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_golden_refs_are_pushed() {
        let fixture = include_str!("../tools/github_mirror/fixtures/refs.json");
        let refs: std::collections::BTreeMap<&str, Refs> = serde_json::from_str(fixture).unwrap();
        assert_eq!(lacking("refs/heads/main", &refs["forge"], &refs["mirror"]), refs["pushed"]);
    }
}
