//! The kinds of value that several sections use.

use std::net::{Ipv4Addr, SocketAddr};
use std::str::FromStr;
use std::time::Duration;

use jiff::SpanRelativeTo;
use secrecy::SecretString;
use serde::{Deserialize, Deserializer};

/// A length of time of up to ten years, written as `30s`, `1h30m` or `7d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(pub Duration);

impl Span {
    const MAX: Duration = Duration::from_hours(10 * 366 * 24);
    const WANTED: &str =
        r#"expected a length of time up to ten years, such as "30s", "24h" or "7d""#;
}

impl FromStr for Span {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.trim() == "0" {
            return Ok(Self(Duration::ZERO));
        }
        (text.trim().to_lowercase().parse::<jiff::Span>())
            .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()))
            .and_then(Duration::try_from)
            .ok()
            .filter(|duration| *duration <= Self::MAX)
            .map(Self)
            .ok_or(Self::WANTED)
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer).map_err(|_| Self::WANTED);
        text.and_then(|text| text.parse()).map_err(serde::de::Error::custom)
    }
}

/// The value of a key that ends in `_env`: the name of the variable that holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct SecretVar(String);

impl SecretVar {
    /// Reads the secret, or says which variable lacks it.
    pub fn read(&self) -> Result<SecretString, String> {
        match std::env::var(&self.0) {
            // No header can carry one, and a request must not go out without its secret.
            Ok(value) if value.trim().contains(char::is_control) => {
                Err(format!("the variable {} has a line break or a control character", self.0))
            }
            Ok(value) if !value.trim().is_empty() => Ok(value.trim().into()),
            _ => Err(format!("the variable {} is not set", self.0)),
        }
    }

    /// The variable's name.
    pub fn name(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for SecretVar {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        // Capitals only, so that a secret pasted here is refused and not echoed as a missing variable.
        let allowed = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
        if name.chars().all(allowed) && name.starts_with(|c: char| !c.is_ascii_digit()) {
            Ok(Self(name))
        } else {
            Err(
                "expected the name of a variable in capitals, such as \"API_KEY\"; the secret itself does not go in this file",
            )
        }
    }
}

/// Where to listen: `127.0.0.1:7870`, `localhost:7870`, or `:7870` for every interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Listen(pub SocketAddr);

impl FromStr for Listen {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let on = |host: Ipv4Addr, port: &str| port.parse().ok().map(|port| (host, port).into());
        let address = match text.trim().rsplit_once(':') {
            Some(("", port)) => on(Ipv4Addr::UNSPECIFIED, port),
            Some(("localhost", port)) => on(Ipv4Addr::LOCALHOST, port),
            _ => text.trim().parse().ok(),
        };
        address.map(Self).ok_or(r#"expected an IP address and a port, such as "127.0.0.1:7870""#)
    }
}

impl TryFrom<String> for Listen {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
