//! What holds for the whole public listener.

use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::harness::{OWNER_TOKEN, Portal, header, send};

#[tokio::test]
async fn no_private_route_answers_even_for_the_owner() {
    let portal = Portal::start().await;
    for path in ["/x1", "/x1/reports", "/v1/lease", "/v1/edits", "/v1/feed", "/metrics", "/healthz"]
    {
        for request in [portal.get(path), portal.post(path)] {
            assert_eq!(send(request.bearer_auth(OWNER_TOKEN)).await.status(), 404, "{path}");
        }
    }
}

#[tokio::test]
async fn every_answer_forbids_inline_and_foreign_code() {
    let portal = Portal::start().await;
    for path in ["/", "/nowhere", "/assets/icon.svg"] {
        let response = send(portal.get(path)).await;
        let policy = header(&response, "content-security-policy");
        assert!(policy.starts_with("default-src 'none'; script-src 'self';"), "{path}");
        assert!(!policy.contains("unsafe"));
        assert_eq!(header(&response, "x-content-type-options"), "nosniff");
    }
}

#[tokio::test]
async fn an_asset_is_kept_for_good_only_under_its_version() {
    let portal = Portal::start().await;
    let bare = send(portal.get("/assets/portal.css")).await;
    assert_eq!(header(&bare, "cache-control"), "no-cache");
    let tag = header(&bare, "etag");
    let again = portal.get("/assets/portal.css").header("if-none-match", tag);
    assert_eq!(send(again).await.status(), 304);
    let versioned = portal.get(&format!("/assets/portal.css?{}", tag.trim_matches('"')));
    assert!(header(&send(versioned).await, "cache-control").contains("immutable"));
}

#[tokio::test]
async fn a_request_that_stalls_or_has_an_endless_head_is_cut_off() {
    let portal = Portal::start().await;
    let answer = async |request: &str| {
        let address = portal.url.trim_start_matches("http://");
        let mut stream = TcpStream::connect(address).await.unwrap();
        let mut answer = Vec::new();
        // Either may meet a reset, which is one way to be cut off.
        let _ = stream.write_all(request.as_bytes()).await;
        let closed = timeout(Duration::from_mins(1), stream.read_to_end(&mut answer)).await;
        assert!(closed.is_ok(), "still open after {request:.40}");
        assert!(answer.is_empty() || answer.starts_with(b"HTTP/1.1 4"));
    };
    let endless = format!("GET / HTTP/1.1\r\ncookie: {}\r\n\r\n", "a".repeat(100_000));
    tokio::join!(
        answer("GET / HTTP/1.1\r\n"),
        answer(
            "POST /edit HTTP/1.1\r\ncontent-type: application/json\r\ncontent-length: 9\r\n\r\n{"
        ),
        answer(&endless),
    );
}
