//! Makes a sweep's requests, each with the leave of its origin's `robots.txt`.

use contract::x1::Failure;
use encoding_rs::Encoding;
use url::Url;

use super::listing;
use super::queue::{Role, Visit};
use super::reading::Context;
use super::site::{Site, is_file_type, names_file};
use crate::fetch::robots::Tags;
use crate::fetch::{self, Body, Denied, Fetcher, Permits, Request, Response};

/// How much of a body is read while other requests are under way. The rest of a longer one stays
/// in the network until its turn, so that only one large page is in memory at a time.
const AHEAD_BYTES: usize = 128 << 10;

const ACCEPT: &str = "text/html, application/xhtml+xml, application/xml;q=0.9, */*;q=0.5";

/// Why a visit brought nothing.
#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Miss {
    #[error(transparent)]
    Denied(#[from] Denied),
    #[error("it redirects to another site")]
    OffSite,
    #[error("it is a file")]
    File(Tags),
}

impl Miss {
    /// Whether it is the site that is in trouble, and not one of its pages.
    pub fn is_outage(&self) -> bool {
        match self {
            Self::Denied(Denied::Fetch(fetch::Error::Status(_))) => false,
            Self::Denied(Denied::Fetch(error)) => error.is_transient(),
            _ => false,
        }
    }
}

impl From<Miss> for Failure {
    fn from(miss: Miss) -> Self {
        match miss {
            Miss::Denied(denied) => denied.into(),
            _ => Self::parse(miss),
        }
    }
}

impl From<fetch::Error> for Miss {
    fn from(error: fetch::Error) -> Self {
        Self::Denied(error.into())
    }
}

/// A response, with the start of its body.
pub(super) struct Fetched {
    pub context: Context,
    pub head: Vec<u8>,
    /// `None` if the head is all of it.
    pub rest: Option<Body>,
}

pub(super) struct Visitor<'a> {
    fetcher: &'a Fetcher,
    pub site: Site,
    permits: Permits<'a>,
}

impl<'a> Visitor<'a> {
    pub fn new(fetcher: &'a Fetcher, site: Site) -> Self {
        Self { fetcher, site, permits: Permits::new(fetcher) }
    }

    pub async fn fetch(&self, visit: &Visit) -> Result<Fetched, Miss> {
        let url: Url = visit.link.parse().map_err(|_| fetch::Error::NotWeb)?;
        let response = match self.get(&url, visit.role).await {
            // The fetcher sits out a short `Retry-After`, and refuses at once during a long one.
            Err(Miss::Denied(Denied::Fetch(fetch::Error::SlowDown { until: Some(_) }))) => {
                self.get(&url, visit.role).await?
            }
            other => other?,
        };
        let mut tags = Tags::default();
        for value in response.headers.get_all("x-robots-tag") {
            tags.add(&String::from_utf8_lossy(value.as_bytes()));
        }
        let content_type = response.header("content-type").unwrap_or_default().to_ascii_lowercase();
        let is_download = is_file_type(&content_type)
            || content_type.contains("/octet-stream") && !response.url.path().contains("sitemap");
        if visit.role == Role::Page && is_download {
            return Err(Miss::File(tags));
        }
        let charset = response.charset();
        let Response { url, mut body, .. } = response;
        let (head, is_whole) = body.read_up_to(AHEAD_BYTES).await?;
        let context = Context {
            robots: Some(self.permits.robots(&url).await?),
            url: Some(url),
            depth: visit.depth,
            tags,
            charset: charset.filter(|_| Encoding::for_bom(&head).is_none()),
            wants_list: matches!(visit.role, Role::List | Role::Guess),
            is_html: content_type.contains("html"),
        };
        Ok(Fetched { context, head, rest: (!is_whole).then_some(body) })
    }

    async fn get(&self, url: &Url, role: Role) -> Result<Response, Miss> {
        let ask = async |url: &Url| Ok::<_, Miss>(self.permits.check(url).await?);
        let vet = async |target: &Url| match role {
            // A site that has moved takes its sweep along, and a sitemap may be kept elsewhere.
            Role::Start | Role::List => ask(target).await,
            _ if !self.site.has(target) => Err(Miss::OffSite),
            Role::Page if names_file(target.path()) => Err(Miss::File(Tags::default())),
            _ => ask(target).await,
        };
        ask(url).await?;
        let request = Request::new(url.clone(), listing::MAX_BYTES as u64).header("accept", ACCEPT);
        Ok(self.fetcher.get_vetted(request, vet).await?.ok()?)
    }
}
