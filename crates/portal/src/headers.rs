//! What browsers are told to forbid, and which other sites they may let read an answer.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, ORIGIN, VARY};
use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue};
use axum::response::{IntoResponseParts, Response, ResponseParts};

use crate::App;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      connect-src 'self'; worker-src 'self'; form-action 'self'; base-uri 'none'; \
                      frame-ancestors 'none'";

const DEFAULTS: [(&str, &str); 7] = [
    ("cache-control", "no-store"),
    ("content-security-policy", POLICY),
    ("cross-origin-resource-policy", "same-origin"),
    ("permissions-policy", "camera=(), geolocation=(), microphone=()"),
    // Not `no-referrer`, under which a browser hides the origin of the portal's own forms.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

/// Gives an answer each protective header that it has not set for itself.
pub(crate) async fn secure(mut response: Response) -> Response {
    for (name, value) in DEFAULTS {
        let header = response.headers_mut().entry(HeaderName::from_static(name));
        header.or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Extracted from a request and put in its answer, lets a page of `allowed_origins` read that answer.
pub(crate) struct Cors(Option<HeaderValue>);

impl FromRequestParts<App> for Cors {
    type Rejection = Infallible;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self, Infallible> {
        let allowed = &app.hub.settings().portal.allowed_origins;
        let origin = request.headers.get(ORIGIN);
        Ok(Self(origin.filter(|&origin| allowed.iter().any(|site| site == origin)).cloned()))
    }
}

impl IntoResponseParts for Cors {
    type Error = Infallible;

    fn into_response_parts(self, mut response: ResponseParts) -> Result<ResponseParts, Infallible> {
        let headers = response.headers_mut();
        headers.append(VARY, HeaderValue::from_name(ORIGIN));
        headers.extend(self.0.map(|origin| (ACCESS_CONTROL_ALLOW_ORIGIN, origin)));
        Ok(response)
    }
}
