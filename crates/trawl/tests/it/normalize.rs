//! `trawl normalize`.

use contract::Digest;
use serde_json::{Value, json};

use crate::trawl;

#[test]
fn every_line_in_gives_one_line_out() {
    let long = "x".repeat(200_000);
    let input =
        [b"\xEF\xBB\xBFhttps://A.gov/x/\r\n\n\xFF\n", long.as_bytes(), b"\nhttps://b.gov"].concat();
    let ran = trawl(&["normalize"], &[("stdin", &input)]);
    assert_eq!(ran.code, Some(0));
    assert_eq!(
        ran.column(1),
        [
            "https://a.gov/x",
            "the address is empty",
            "the line is not UTF-8",
            "the address is longer than 2,000 bytes",
            "https://b.gov/",
        ]
    );
    assert_eq!(ran.column(0)[..2], [&Digest::of("https://a.gov/x").to_string(), "E_PARSE"]);
}

#[test]
fn input_shorter_than_a_byte_order_mark_is_still_read() {
    assert_eq!(trawl(&["normalize", "-"], &[("stdin", b"\n\n")]).out.lines().count(), 2);
}

#[test]
fn json_has_the_link_and_explains_itself() {
    let ran =
        trawl(&["normalize", "--json", "--explain", "in"], &[("in", b"https://a.gov/#b\n\n")]);
    let lines: Vec<Value> = ran.out.lines().map(|line| line.parse().unwrap()).collect();
    let address = "https://a.gov/";
    let accepted = json!({
        "address": address,
        "link": "https://a.gov/#b",
        "sha256": Digest::of(address),
        "rules": ["fragment"],
    });
    assert_eq!(lines, [accepted, json!({"error": "E_PARSE", "reason": "the address is empty"})]);
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let ran = trawl(&["normalize", "gone.txt"], &[]);
    assert!(ran.code == Some(1) && ran.err.contains("gone.txt"), "{}", ran.err);
}
