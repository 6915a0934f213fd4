//! An answer whose body has yet to be read, and what its status and headers mean.

use std::mem::take;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use reqwest::StatusCode;
use reqwest::header::{HeaderMap, LOCATION};
use url::Url;

use super::{Body, Error, Request, Validators, Wall};

/// The longest `ETag` or `Last-Modified` that is kept for the next request.
const MAX_VALIDATOR_BYTES: usize = 512;

/// Parts of a path that mark a redirect's target as a login page.
const LOGIN_WORDS: &[&str] = &["login", "logon", "signin", "sign-in", "sign_in", "sso", "saml"];

/// A server's answer.
pub(crate) struct Response {
    /// Where it came from, after redirects.
    pub url: Url,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Body,
    redirected: bool,
    arrived: Timestamp,
}

impl Response {
    pub(super) fn new(mut answer: reqwest::Response, request: &Request, timeout: Duration) -> Self {
        let headers = take(answer.headers_mut());
        Self {
            url: request.url.clone(),
            status: answer.status(),
            body: Body::new(answer, &headers, request.limit, timeout),
            headers,
            redirected: request.redirects > 0,
            arrived: Timestamp::now(),
        }
    }

    /// The first header called `name`, if it is text.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    /// Passes a success or a 304, and says what is wrong with anything else.
    pub fn ok(self) -> Result<Self, Error> {
        let until = self.retry_after();
        match self.status {
            StatusCode::TOO_MANY_REQUESTS => Err(Error::SlowDown { until }),
            _ if let Some(wall) = self.wall() => Err(Error::Blocked(wall)),
            status if status.is_success() || self.is_unchanged() => Ok(self),
            _ if until.is_some() => Err(Error::SlowDown { until }),
            status => Err(Error::Status(status)),
        }
    }

    pub fn is_unchanged(&self) -> bool {
        self.status == StatusCode::NOT_MODIFIED
    }

    pub fn validators(&self) -> Validators {
        let kept = |name| self.header(name).filter(|value| value.len() <= MAX_VALIDATOR_BYTES);
        let [etag, last_modified] =
            ["etag", "last-modified"].map(|name| kept(name).map(Into::into));
        Validators { etag, last_modified }
    }

    /// The time, by our clock, before which the server wants no further request.
    pub fn retry_after(&self) -> Option<Timestamp> {
        let value = self.header("retry-after").filter(|_| !self.status.is_success())?;
        retry_after(value, self.date(), self.arrived)
    }

    /// When a `time` that the server names will have come, by both its clock and ours.
    pub fn by_our_clock(&self, time: Timestamp) -> Timestamp {
        by_both_clocks(time, self.date(), self.arrived)
    }

    /// The time by the server's clock.
    pub fn date(&self) -> Option<Timestamp> {
        http_date(self.header("date")?)
    }

    pub(super) fn redirect(&self) -> Result<Option<Url>, Error> {
        let is_redirect = matches!(self.status.as_u16(), 301..=303 | 307 | 308);
        let location = is_redirect.then(|| self.headers.get(LOCATION)).flatten();
        let target = location.map(|to| self.url.join(&String::from_utf8_lossy(to.as_bytes())));
        target.transpose().map_err(|_| Error::NotWeb)
    }

    fn wall(&self) -> Option<Wall> {
        // Cloudflare and AWS mark their challenges, which come with a variety of statuses.
        let is_challenge = ["cf-mitigated", "x-amzn-waf-action"]
            .iter()
            .any(|name| matches!(self.header(name), Some("challenge" | "captcha")));
        match self.status.as_u16() {
            _ if is_challenge => Some(Wall::Captcha),
            401 | 407 | 511 => Some(Wall::Login),
            402 => Some(Wall::Paywall),
            403 | 451 => Some(Wall::Forbidden),
            _ => (self.redirected && is_login(&self.url)).then_some(Wall::Login),
        }
    }
}

fn is_login(url: &Url) -> bool {
    let mut parts = url.path().split(['/', '.']);
    parts.any(|part| LOGIN_WORDS.iter().any(|word| word.eq_ignore_ascii_case(part)))
}

fn http_date(text: &str) -> Option<Timestamp> {
    httpdate::parse_http_date(text).ok()?.try_into().ok()
}

/// Reads either form of `Retry-After`. Where the two clocks differ, the longer wait is taken.
fn retry_after(value: &str, their_now: Option<Timestamp>, now: Timestamp) -> Option<Timestamp> {
    match value.parse() {
        Ok(seconds) => Some(after(now, SignedDuration::try_from_secs_f64(seconds).ok()?)),
        Err(_) => Some(by_both_clocks(http_date(value)?, their_now, now)),
    }
}

fn by_both_clocks(time: Timestamp, their_now: Option<Timestamp>, now: Timestamp) -> Timestamp {
    their_now.map_or(time, |their_now| time.max(after(now, time.duration_since(their_now))))
}

fn after(now: Timestamp, wait: SignedDuration) -> Timestamp {
    now.checked_add(wait).unwrap_or(Timestamp::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_read_in_both_forms_and_never_cut_short() {
        let at = |time: &str| format!("2030-01-01T{time}Z").parse::<Timestamp>().unwrap();
        let date = "Tue, 01 Jan 2030 13:00:00 GMT";
        for (value, their_now, expected) in [
            ("120", None, Some("12:02:00")),
            (date, None, Some("13:00:00")),
            (date, Some("11:00:00"), Some("14:00:00")),
            (date, Some("12:30:00"), Some("13:00:00")),
            ("soon", None, None),
        ] {
            assert_eq!(retry_after(value, their_now.map(at), at("12:00:00")), expected.map(at));
        }
    }
}
