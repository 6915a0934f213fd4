//! The places where the owner hears of things, and one attempt to reach one.

mod answer;
mod secrets;
mod section;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use contract::Name;
use contract::x1::{AlertTarget, Failure};
use jiff::Timestamp;
use reqwest::Client;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;

use secrets::{Address, SigningKey};

/// How long a target counts as failing after a failed try: longer than the hub's longest backoff.
const FAILING_FOR: Duration = Duration::from_mins(6);

/// The form in which a target wants its alerts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Webhook,
    Ntfy,
    Slack,
    Discord,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Webhook => "webhook",
            Self::Ntfy => "ntfy",
            Self::Slack => "slack",
            Self::Discord => "discord",
        })
    }
}

/// Every way to the owner.
#[derive(Debug)]
pub(crate) struct Alerts {
    pub targets: BTreeMap<Name, Target>,
    /// The portal's address, with no slash at its end.
    pub portal: String,
    pub heartbeat: Option<Heartbeat>,
}

impl Alerts {
    /// The targets, as the hub needs to know them.
    pub fn announced(&self) -> Vec<AlertTarget> {
        let announce = |(name, target): (&Name, &Target)| AlertTarget {
            name: name.clone(),
            per_hour: target.per_hour,
            proposals: target.proposals,
        };
        self.targets.iter().map(announce).collect()
    }

    /// Whether an alert has lately failed to get through.
    pub fn are_failing(&self, now: Timestamp) -> bool {
        let mut failures = self.targets.values().filter_map(|target| target.last().failed_at);
        failures.any(|at| at + FAILING_FOR > now)
    }
}

/// An alert in the form that its target takes.
#[derive(Debug)]
pub(crate) struct Post {
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

/// One `[[alert]]`.
#[derive(Debug)]
pub(crate) struct Target {
    pub kind: Kind,
    per_hour: u32,
    proposals: bool,
    address: Address,
    key: Option<SigningKey>,
    token: Option<SecretString>,
    http: Client,
    last: Mutex<Attempt>,
}

/// What a target's latest answer left behind.
#[derive(Debug, Default)]
struct Attempt {
    /// The hub holds back the alert that got a `Retry-After`. This holds back the ones behind it.
    rest: Option<Timestamp>,
    failed_at: Option<Timestamp>,
}

impl Target {
    /// The end of a pause that the target needs, if that is still to come.
    pub fn resting_until(&self, now: Timestamp) -> Option<Timestamp> {
        self.last().rest.filter(|&until| until > now)
    }

    /// Posts once, with the headers of Standard Webhooks. A failure says what the target did, such
    /// as "refused the connection", and never where it is.
    pub async fn post(&self, id: &str, Post { headers, body }: Post) -> Result<(), Failure> {
        // Receivers refuse an old timestamp, so each attempt is signed afresh.
        let sent = Timestamp::now().as_second();
        let mut request = (self.http.post(self.address.expose().clone()))
            .header("webhook-id", id)
            .header("webhook-timestamp", sent);
        for (name, value) in headers {
            request = request.header(name, value);
        }
        if let Some(key) = &self.key {
            request = request.header("webhook-signature", key.sign(id, sent, body.as_bytes()));
        }
        if let Some(token) = &self.token {
            request = request.bearer_auth(token.expose_secret());
        }
        if self.kind == Kind::Discord
            && !self.address.expose().query_pairs().any(|it| it.0 == "wait")
        {
            // Otherwise Discord answers with success before it has saved the message.
            request = request.query(&[("wait", "true")]);
        }
        let response = request.body(body).send().await;
        let now = Timestamp::now();
        let (outcome, rest) = match response {
            Ok(response) => answer::read(self.kind, response.status(), response.headers(), now),
            Err(error) => (Err(answer::missing(&error)), None),
        };
        *self.last() = Attempt { rest, failed_at: outcome.is_err().then_some(now) };
        outcome
    }

    fn last(&self) -> MutexGuard<'_, Attempt> {
        self.last.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An outside address that raises the alarm when it stops hearing from Bellbuoy.
#[derive(Debug)]
pub(crate) struct Heartbeat {
    /// The time between two pings.
    pub every: Duration,
    address: Address,
    http: Client,
}

impl Heartbeat {
    const EVERY: Duration = Duration::from_mins(1);

    pub async fn ping(&self) -> Result<(), Failure> {
        let response = self.http.get(self.address.expose().clone()).send().await;
        let answered = response.map_err(|error| answer::missing(&error));
        answered
            .and_then(|response| answer::judge(response.status(), None, Timestamp::now()))
            .map_err(|failure| Failure::timeout(format!("the heartbeat address {failure}")))
    }
}
