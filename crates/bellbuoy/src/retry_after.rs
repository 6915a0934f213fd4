//! Reads the `Retry-After` of a forge or an alert target.

use std::time::Duration;

use jiff::Timestamp;

/// The time that `text` names, as seconds from `now` or as an HTTP date, but within the `longest` wait.
pub(crate) fn read(text: &str, now: Timestamp, longest: Duration) -> Option<Timestamp> {
    let (text, latest) = (text.trim(), now.checked_add(longest).ok()?);
    let asked = match text.parse::<f64>() {
        Ok(seconds) if seconds >= 0.0 => {
            Duration::try_from_secs_f64(seconds).ok().and_then(|wait| now.checked_add(wait).ok())
        }
        _ => Timestamp::try_from(httpdate::parse_http_date(text).ok()?).ok(),
    };
    Some(asked.map_or(latest, |asked| asked.min(latest)))
}
