//! `bellbuoy fingerprint`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use contract::Digest;
use serde_json::{Value, json};

use crate::harness::{PROGRAM, Site};

const GOOD: &str = r#"{"worker": "trawl", "code": "E_PARSE", "message": "bad row from lantern"}"#;

#[test]
fn every_line_gets_one_answer_and_none_is_quoted() {
    let site = Site::new("[failures]\nprivate_words = ['lantern']");
    let (marked, long) = (format!("\u{feff}{GOOD}\r"), "lantern".repeat(1 << 20));
    let mistyped = r#"{"worker": "a", "code": "E_PARSE", "message": ["lantern"]}"#;
    let lines = [&marked, "", "lantern", "\"lantern\"", "{}", mistyped, &long, GOOD];
    std::fs::write(site.path("lines"), lines.join("\n")).unwrap();
    let output = Command::new(PROGRAM)
        .args(["fingerprint", "--config"])
        .args([site.path("etc/lugger.toml"), site.path("lines")])
        .output()
        .unwrap();
    assert!(output.status.success());

    let text = String::from_utf8(output.stdout).unwrap();
    assert!(!text.contains("lantern"), "{text}");
    let answers: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
    let [first, bad @ .., last] = &answers[..] else { panic!("{text}") };
    let fingerprint = Digest(fingerprint::digest("trawl", "E_PARSE", "bad row from #"));
    assert_eq!(*first, json!({"fingerprint": fingerprint, "pattern": "bad row from #"}));
    assert_eq!((last, bad.len()), (first, 6));
    assert!(bad.iter().all(|line| line["error"] == "E_PARSE" && line["reason"].is_string()));
}

#[test]
fn a_line_is_answered_before_the_next_arrives_and_a_closed_pipe_is_a_quiet_exit() {
    let mut child = Command::new(PROGRAM)
        .arg("fingerprint")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    writeln!(input, "{GOOD}").unwrap();
    let answer = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(answer.contains("bad row"), "{answer}");

    writeln!(input, "{GOOD}").unwrap();
    drop(input);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
