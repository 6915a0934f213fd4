//! Reads the target out of GovDelivery's three kinds of click counter.

use serde::Deserialize;

use crate::{escapes, found};

pub(super) fn target(tail: &str) -> Option<String> {
    let (kind, rest) = tail.strip_prefix('/')?.split_once(['/', '?'])?;
    let first_segment = rest.split('/').next()?;
    match kind {
        // `/CL0/TARGET/1/MESSAGE/SIGNATURE`, with the target's slashes escaped.
        "CL0" | "L0" => {
            // With its slashes already decoded, nothing says where the target ends.
            (!first_segment.ends_with(':')).then(|| escapes::peel(first_segment))
        }
        // `/track?type=click&enid=MESSAGE&&&100&&&TARGET`, with the target as it is.
        "track" => rest
            .match_indices("&&&")
            .map(|(at, separator)| &rest[at + separator.len()..])
            .find(|target| found::has_scheme(target))
            .map(str::to_owned),
        // `/l/TOKEN/...`, where the JSON Web Token is signed but not encrypted.
        "l" => {
            let claims = escapes::base64(first_segment.split('.').nth(1)?)?;
            serde_json::from_slice(&claims).ok().map(|Claims { url }| url)
        }
        _ => None,
    }
}

#[derive(Deserialize)]
struct Claims {
    url: String,
}
