//! What to ask for, and what of it survives a redirect.

use reqwest::header::{
    ACCEPT_ENCODING, AUTHORIZATION, HeaderMap, HeaderName, HeaderValue, IF_MODIFIED_SINCE,
    IF_NONE_MATCH,
};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use url::Url;

/// One GET.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// It never has the credential in it.
    pub(super) url: Url,
    pub(super) limit: u64,
    pub(super) redirects: usize,
    headers: HeaderMap,
    credential: Option<Credential>,
}

/// A secret, and how its service wants it.
#[derive(Clone, Debug)]
pub(crate) enum Credential {
    Bearer(SecretString),
    Query(&'static str, SecretString),
}

/// What tells a server which version of a document we have.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Validators {
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

impl Request {
    /// Asks for `url`, whose body may have `limit` bytes after decompression.
    pub fn new(mut url: Url, limit: u64) -> Self {
        url.set_fragment(None);
        let headers = HeaderMap::from_iter([(ACCEPT_ENCODING, HeaderValue::from_static("gzip"))]);
        Self { url, limit, redirects: 0, headers, credential: None }
    }

    /// Adds a header that is no secret. Its `name` is in lower case.
    pub fn header(mut self, name: &'static str, value: &'static str) -> Self {
        self.headers.insert(HeaderName::from_static(name), HeaderValue::from_static(value));
        self
    }

    /// Lets the server answer 304 if we have its current version.
    pub fn unless(mut self, have: &Validators) -> Self {
        let conditions = [(IF_NONE_MATCH, &have.etag), (IF_MODIFIED_SINCE, &have.last_modified)];
        for (name, value) in conditions {
            if let Some(value) = value.as_ref().and_then(|value| value.parse().ok()) {
                self.headers.insert(name, value);
            }
        }
        self
    }

    /// Sends `credential` to this address's origin, and nowhere else.
    pub fn signed(self, credential: Option<Credential>) -> Self {
        Self { credential, ..self }
    }

    pub(super) fn redirected(mut self, mut target: Url) -> Self {
        target.set_fragment(None);
        // A server may copy our query, key and all, into its redirect.
        if let Some(Credential::Query(name, secret)) = &self.credential {
            let secret = secret.expose_secret();
            let nested = format!("{name}={secret}");
            drop_pairs(&mut target, |_, value| value == secret || value.contains(&nested));
        }
        if !may_share_secrets(&self.url, &target) {
            self.credential = None;
        }
        Self { url: target, redirects: self.redirects + 1, ..self }
    }

    /// The address and headers with the credential in its place.
    pub(super) fn on_the_wire(&self) -> (Url, HeaderMap) {
        let (mut url, mut headers) = (self.url.clone(), self.headers.clone());
        match &self.credential {
            Some(Credential::Query(name, secret)) => {
                url.query_pairs_mut().append_pair(name, secret.expose_secret());
            }
            Some(Credential::Bearer(secret)) => {
                if let Ok(mut value) =
                    HeaderValue::try_from(format!("Bearer {}", secret.expose_secret()))
                {
                    value.set_sensitive(true);
                    headers.insert(AUTHORIZATION, value);
                }
            }
            None => {}
        }
        (url, headers)
    }
}

/// Takes the parameters with these names out of a query.
pub(crate) fn drop_parameters(url: &mut Url, names: &[&str]) {
    drop_pairs(url, |name, _| names.contains(&name));
}

/// The other pairs keep their spelling, which a signature may depend on.
fn drop_pairs(url: &mut Url, is_unwanted: impl Fn(&str, &str) -> bool) {
    let is_kept = |pair: &&str| {
        !url::form_urlencoded::parse(pair.as_bytes())
            .any(|(name, value)| is_unwanted(&name, &value))
    };
    let query =
        url.query().unwrap_or_default().split('&').filter(is_kept).collect::<Vec<_>>().join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
}

/// Whether `to` is the same server as `from`, reached at least as safely.
pub(crate) fn may_share_secrets(from: &Url, to: &Url) -> bool {
    let is_upgrade = to.scheme() == "https" && from.port().or(to.port()).is_none();
    from.origin() == to.origin() || is_upgrade && from.host() == to.host()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_stays_with_its_origin_even_when_a_redirect_repeats_it() {
        for (target, sent) in [
            ("https://a.gov/new?x=%20&api_key=K3Y", "https://a.gov/new?x=%20&api_key=K3Y"),
            ("https://a.gov/new", "https://a.gov/new?api_key=K3Y"),
            ("https://b.gov/?api_key=K3Y&sig=a%2Fb", "https://b.gov/?sig=a%2Fb"),
            ("https://b.gov/?back=%2Fs%3Fapi_key%3DK3Y", "https://b.gov/"),
            ("https://www.a.gov/", "https://www.a.gov/"),
            ("https://a.gov:8443/", "https://a.gov:8443/"),
            ("http://a.gov/?api_key=K3Y", "http://a.gov/"),
        ] {
            let key = Credential::Query("api_key", "K3Y".into());
            let request = Request::new("https://a.gov/".parse().unwrap(), 0).signed(Some(key));
            assert_eq!(request.redirected(target.parse().unwrap()).on_the_wire().0.as_str(), sent);
        }
    }
}
