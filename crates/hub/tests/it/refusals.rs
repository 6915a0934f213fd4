//! Requests that are wrong in each of the ways that the contract names.

use serde_json::json;

use crate::harness::{TestHub, read};

#[tokio::test]
async fn each_wrong_request_gets_its_own_refusal() {
    let hub = TestHub::start().await;
    let item =
        |fields: &str| format!(r#"{{"contract":"v1","address":"https://example.org/",{fields}}}"#);
    let health = |reports: &str| format!(r#"{{"contract":"v1","reports":[{reports}]}}"#);
    let complete = |bytes| {
        format!(
            r#"{{"contract":"v1","lease":"x","state":"approved","result":{{"a":"{}"}}}}"#,
            "a".repeat(bytes)
        )
    };
    let idle = r#"{"component":"assay","state":"idle"}"#;
    let one_report = r#"{"worker":"cron","code":"E_PARSE","message":""}"#;
    let cases = [
        ("assay", "/v1/lease", "{".into(), "400 not_json"),
        ("assay", "/v1/lease", r#"{"contract":"v1"} {}"#.into(), "400 not_json"),
        ("assay", "/v1/lease", "{}".into(), "400 missing_field"),
        ("assay", "/v1/lease", r#"{"contract":1}"#.into(), "400 bad_field"),
        ("assay", "/v1/lease", r#"{"contract":"v2","x":1}"#.into(), "422 unknown_contract"),
        ("assay", "/v1/lease", r#"{"contract":"v1","max":1}"#.into(), "400 unknown_field"),
        ("assay", "/v1/heartbeat", r#"{"contract":"v1"}"#.into(), "400 missing_field"),
        ("assay", "/v1/complete", complete(64 << 10), "413 too_large"),
        ("waybill", "/v1/complete", complete(200 << 10), "409 lease_not_held"),
        ("waybill", "/v1/complete", complete(256 << 10), "413 too_large"),
        ("stranger", "/v1/lease", "{}".into(), "401 no_credential"),
        ("conn", "/v1/lease", "{}".into(), "403 not_your_call"),
        ("assay", "/v1/items", "{}".into(), "403 not_your_call"),
        ("trawl", "/x1/owner/items", "{}".into(), "403 not_your_call"),
        ("assay", "/v1/nothing", "{}".into(), "404 no_such_call"),
        ("conn", "/v1/feed", "{}".into(), "405 wrong_method"),
        ("trawl", "/v1/items", item(r#""source":"rumour","title":"A""#), "422 unknown_value"),
        ("trawl", "/v1/items", item(r#""source":"sam-gov","title":"""#), "400 bad_field"),
        (
            "trawl",
            "/v1/items",
            item(&format!(r#""source":"sam-gov","title":"{}""#, "a".repeat(201))),
            "400 bad_field",
        ),
        ("conn", "/v1/items", item(r#""source":"site-form","title":"A""#), "400 missing_field"),
        ("shipkeeper", "/v1/health", health(&format!("{idle},{idle}")), "409 duplicate"),
        (
            "shipkeeper",
            "/v1/health",
            health(&format!(r#"{idle},{{"component":"conn","state":"glum"}}"#)),
            "422 unknown_value",
        ),
        (
            "shipkeeper",
            "/v1/health",
            health(r#"{"component":"conn","state":"idle","digest":"md5:0"}"#),
            "400 bad_field",
        ),
        ("cron", "/x1/reports", health(&[one_report; 1001].join(",")), "400 bad_field"),
    ];
    for (caller, path, body, expected) in cases {
        let shown: String = body.chars().take(100).collect();
        let (status, answer) =
            read(hub.request(caller, path).header("content-type", "application/json").body(body))
                .await;
        assert_eq!(
            format!("{status} {}", answer["cause"].as_str().unwrap()),
            expected,
            "{path} {shown}"
        );
    }
    assert_eq!(read(hub.request("assay", "/v1/lease").body("{}")).await.1["cause"], "wrong_type");
    assert_eq!(hub.owner("status").await["last_event"], 0, "a refused call leaves nothing behind");
}

#[tokio::test]
async fn health_needs_no_token() {
    let hub = TestHub::start().await;
    let answer = hub.http.get(format!("{}/healthz", hub.url)).send().await.unwrap();
    assert_eq!(answer.text().await.unwrap(), "{\"status\":\"ok\"}\n");
}

#[tokio::test]
async fn the_callers_file_is_followed_as_it_changes() {
    let hub = TestHub::start().await;
    for (callers, status) in [(json!({"s3cret": "assay"}), 204), (json!({}), 401)] {
        std::fs::write(
            hub.folder.path().join("callers.json"),
            json!({"callers": callers}).to_string(),
        )
        .unwrap();
        assert_eq!(hub.post("s3cret", "/v1/lease", json!({})).await.0, status);
    }
}

#[tokio::test]
async fn the_description_lists_only_calls_that_exist_and_has_no_loose_reference() {
    let hub = TestHub::start().await;
    let (_, api) = read(hub.http.get(format!("{}/openapi.json", hub.url))).await;
    let paths = api["paths"].as_object().unwrap();
    assert!(paths.contains_key("/v1/lease") && paths.contains_key("/x1/reports"));
    for (path, methods) in paths {
        let method = methods.as_object().unwrap().keys().next().unwrap().to_uppercase();
        let request = hub.http.request(method.parse().unwrap(), format!("{}{path}", hub.url));
        assert_eq!(read(request).await.0, 401, "{method} {path}");
    }
    for reference in api.to_string().split("\"$ref\":\"#").skip(1) {
        assert!(api.pointer(reference.split('"').next().unwrap()).is_some(), "{reference:.60}");
    }
}
