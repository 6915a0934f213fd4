//! Finds the target inside a link wrapper, on the wrapping service's own hosts only.

mod govdelivery;
mod proofpoint;

use crate::{escapes, found, lists, params, rule::Rule};

/// A service that puts its own address round other people's.
#[derive(Clone, Copy)]
pub(crate) enum Wrapper {
    SafeLinks,
    Teams,
    Proofpoint,
    Google,
    Facebook,
    GovDelivery,
}

impl Wrapper {
    /// The service that owns this normalized host.
    pub(crate) fn on(host: &str) -> Option<Self> {
        let site = host.strip_prefix("www.").unwrap_or(host);
        if let Some(suffix) = site.strip_prefix("google.") {
            lists::is_google_suffix(suffix).then_some(Self::Google)
        } else if is_within(host, lists::SAFE_LINKS_DOMAINS) {
            Some(Self::SafeLinks)
        } else if lists::is_teams_host(host) {
            Some(Self::Teams)
        } else if is_within(host, lists::PROOFPOINT_DOMAINS) {
            Some(Self::Proofpoint)
        } else if is_within(host, lists::FACEBOOK_DOMAINS) {
            Some(Self::Facebook)
        } else {
            is_within(host, lists::GOVDELIVERY_DOMAINS).then_some(Self::GovDelivery)
        }
    }

    pub(crate) fn rule(self) -> Rule {
        match self {
            Self::SafeLinks | Self::Teams => Rule::SafeLinks,
            Self::Proofpoint => Rule::Proofpoint,
            Self::Google => Rule::Google,
            Self::Facebook => Rule::Facebook,
            Self::GovDelivery => Rule::GovDelivery,
        }
    }

    /// The address carried by `tail`, the text after the host. The service's own pages carry none.
    pub(crate) fn target(self, tail: &str) -> Option<String> {
        let path = tail.split(['?', '#']).next().unwrap_or_default();
        let carried = |name| param(tail, name).map(escapes::peel);
        match (self, path) {
            (Self::SafeLinks, _) => carried("url"),
            (Self::Teams, _) if path.ends_with("/atp-safelinks.html") => carried("url"),
            (Self::Proofpoint, "/v1/url") | (Self::Facebook, "/l.php" | "/flx/warn" | "/") => {
                carried("u")
            }
            (Self::Proofpoint, "/v2/url") => param(tail, "u").map(proofpoint::v2),
            (Self::Proofpoint, _) => proofpoint::v3(tail.strip_prefix("/v3/__")?),
            // With both present, one may hold the words that were searched for.
            (Self::Google, "/url") => ["url", "q"]
                .into_iter()
                .filter_map(carried)
                .min_by_key(|target| !found::has_scheme(target)),
            (Self::GovDelivery, _) => govdelivery::target(tail),
            _ => None,
        }
    }
}

/// Whether the host is one of these domains or a name under one.
fn is_within(host: &str, domains: &[&str]) -> bool {
    domains.iter().any(|domain| {
        host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    })
}

/// The first value under this name that is not empty, still escaped.
fn param<'a>(tail: &'a str, wanted: &str) -> Option<&'a str> {
    let (_, query) = tail.split('#').next()?.split_once('?')?;
    query.split('&').find_map(|pair| {
        let (name, value) = params::split(pair.trim_start_matches("amp;"));
        (name.eq_ignore_ascii_case(wanted) && !value.is_empty()).then_some(value)
    })
}
