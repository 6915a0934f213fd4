//! `trawl robots`, on our own files and on real ones.

use std::path::Path;

use crate::{read, trawl};

fn verdict(file: &[u8], args: &[&str]) -> String {
    let ran = trawl(&[&["robots", "stdin"], args].concat(), &[("stdin", file)]);
    assert_eq!(ran.code, Some(0), "{}", ran.err);
    ran.out
}

#[test]
fn the_verdict_comes_first_and_names_the_line() {
    let file =
        b"User-agent: *\r\nDisallow: /a\r\nAllow: /a/b\r\n\r\nUser-agent: x\r\nCrawl-delay: 2";
    assert_eq!(verdict(file, &["https://a.gov/a?b"]), "disallowed by line 2, `Disallow: /a`\n");
    assert_eq!(verdict(file, &["/a/b"]), "allowed by line 3, `Allow: /a/b`\n");
    assert_eq!(
        verdict(file, &["--agent", "X", "a.gov/a"]),
        "allowed because no rule for X applies; Crawl-delay is 2 s\n"
    );
}

#[test]
fn a_missing_file_is_a_failure_and_a_bad_address_is_bad_usage() {
    let ran = trawl(&["robots", "gone", "/"], &[]);
    assert!(ran.code == Some(1) && ran.err.contains("cannot read gone"), "{}", ran.err);
    assert_eq!(trawl(&["robots", "-", "http://["], &[]).code, Some(2));
}

/// Each plain rule for `*` must decide its own path, since no other can be longer.
#[test]
#[ignore = "needs LUGGER_CONFORMANCE_DIR"]
fn real_files_forbid_what_they_say() {
    let data = std::env::var_os("LUGGER_CONFORMANCE_DIR").expect("LUGGER_CONFORMANCE_DIR is set");
    let mut checked = 0;
    for entry in Path::new(&data).join("gov-pages/robots").read_dir().unwrap() {
        let name = entry.unwrap().path();
        let file = read(&name);
        let text = String::from_utf8_lossy(&file);
        let is_for_all = |line: &&str| line.replace(' ', "").eq_ignore_ascii_case("user-agent:*");
        let group = text.lines().skip_while(|line| !is_for_all(line)).skip(1);
        let group = group.take_while(|line| !line.to_lowercase().starts_with("user-agent"));
        let mut forbids_all = false;
        for (key, path) in group.filter_map(|line| line.trim_end().split_once(": ")).take(60) {
            if path.starts_with('/') && !path.contains(['*', '$', '#']) && key.ends_with("llow") {
                let said = verdict(&file, &[path]);
                assert!(said.starts_with(&key.to_lowercase()), "{name:?} {path}: {said}");
                forbids_all |= key == "Disallow" && path == "/";
                checked += 1;
            }
        }
        assert_eq!(verdict(&file, &["/"]).starts_with("disallowed"), forbids_all, "{name:?}");
    }
    assert!(checked > 200, "{checked}");
}

#[test]
fn a_colon_or_slash_in_a_query_matches_whether_escaped_or_not() {
    for rule in ["/go?to=http://b", "/go?to=http%3A%2F%2Fb", "/*%2F%2Fb", "/*?*://b"] {
        let file = format!("User-agent: *\nDisallow: {rule}");
        for path in ["/go?to=http://b", "/go?to=http%3a%2f%2fb"] {
            assert!(verdict(file.as_bytes(), &[path]).starts_with("disallowed"), "{rule} {path}");
        }
    }
    assert!(verdict(b"User-agent: *\nDisallow: /a%2Fb", &["/a/b?c"]).starts_with("allowed"));
}
