//! The places where the owner hears of things, and one attempt to reach one.

mod answer;
mod secrets;

use std::fmt;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use contract::x1::Failure;
use jiff::Timestamp;
use reqwest::Client;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use serde::Deserialize;

pub(crate) use secrets::{Address, SigningKey};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// How long a target has to give its status. Its body is never read.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(15);

/// The form in which a target wants its alerts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Webhook,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Webhook => "webhook",
        })
    }
}

/// The HTTP clients that targets share. The system's root certificates take memory and may be
/// missing, so they are loaded once, and only for `https`.
#[derive(Default)]
pub(crate) struct Clients {
    plain: Option<Client>,
    tls: Option<Client>,
}

impl Clients {
    pub fn reaching(&mut self, address: &Address) -> reqwest::Result<Client> {
        let builder = worker::http_client()
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(ANSWER_TIMEOUT)
            // Alerts are rare, and a connection kept for the next one has often gone dead by then.
            .pool_max_idle_per_host(0);
        let (slot, builder) = if address.is_tls() {
            (&mut self.tls, builder)
        } else {
            (&mut self.plain, builder.tls_certs_only([]))
        };
        match slot {
            Some(client) => Ok(client.clone()),
            None => Ok(slot.insert(builder.build()?).clone()),
        }
    }
}

/// One `[[alert]]`.
#[derive(Debug)]
pub(crate) struct Target {
    pub kind: Kind,
    address: Address,
    key: Option<SigningKey>,
    http: Client,
    /// The hub holds back the alert that got a `Retry-After`. This holds back the ones behind it.
    rest: Mutex<Option<Timestamp>>,
}

impl Target {
    pub fn new(kind: Kind, address: Address, key: Option<SigningKey>, http: Client) -> Self {
        Self { kind, address, key, http, rest: Mutex::default() }
    }

    /// The end of a pause that the target asked for, if that is still to come.
    pub fn resting_until(&self, now: Timestamp) -> Option<Timestamp> {
        self.rest.lock().unwrap_or_else(PoisonError::into_inner).filter(|&until| until > now)
    }

    /// Posts a JSON `body` once, by Standard Webhooks. A failure says what the target did, such as
    /// "refused the connection", and never where it is.
    pub async fn post(&self, id: &str, body: Vec<u8>) -> Result<(), Failure> {
        // Receivers refuse an old timestamp, so each attempt is signed afresh.
        let sent = Timestamp::now().as_second();
        let mut request = (self.http.post(self.address.expose().clone()))
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", sent);
        if let Some(key) = &self.key {
            request = request.header("webhook-signature", key.sign(id, sent, &body));
        }
        let response = request.body(body).send().await.map_err(|error| answer::missing(&error))?;
        let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok());
        answer::judge(response.status(), retry_after, Timestamp::now()).inspect_err(|failure| {
            *self.rest.lock().unwrap_or_else(PoisonError::into_inner) = failure.not_before;
        })
    }
}
