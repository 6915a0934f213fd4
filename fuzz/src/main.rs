//! Every fuzz target, in one binary so that there is one build. `FUZZ_TARGET` chooses among them.
//!
//! A private parser is compiled in from its own file, with a stand-in for what it takes from its crate.

#![no_main]
#![expect(dead_code, reason = "the files that are compiled in do more than parse")]

mod documents;
mod edit;
mod served;
mod targets;

#[path = "../../crates/trawl/src/tools/github_issues/answers.rs"]
mod answers;
#[path = "../../crates/worker/src/spool.rs"]
mod spool;
#[path = "../../crates/trawl/src"]
mod trawl {
    pub mod fetch;
    pub mod judge;
    pub mod parse;
    pub mod run;
    pub mod service;
    pub mod tools;
    pub mod visit;
}

use std::sync::LazyLock;

use self::trawl::{fetch, judge, parse, run, tools, visit};

static TARGET: LazyLock<fn(&[u8])> =
    LazyLock::new(|| match std::env::var("FUZZ_TARGET").unwrap_or_default().as_str() {
        "address" => |bytes| as_text(bytes, targets::address),
        "alerts" => served::alerts,
        "document" => documents::document,
        "edit" => |bytes| as_text(bytes, edit::target),
        "envelope" => served::envelope,
        "form" => |bytes| as_text(bytes, targets::form),
        "html" => targets::html,
        "list" => targets::list,
        "markup" => |bytes| as_text(bytes, targets::markup),
        "masker" => |bytes| as_text(bytes, targets::masker),
        "merge" => |bytes| as_text(bytes, targets::merge),
        "robots" => targets::robots,
        "search" => |bytes| as_text(bytes, served::search),
        "spool" => targets::spool,
        "vocabulary" => |bytes| as_text(bytes, documents::vocabulary),
        other => panic!("FUZZ_TARGET is {other:?}, which is none of the targets in fuzz/run.sh"),
    });

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&TARGET); }, |bytes: &[u8]| TARGET(bytes));

fn as_text(bytes: &[u8], target: fn(&str)) {
    target(&String::from_utf8_lossy(bytes));
}

/// Stands in for the worker's.
fn random_name() -> contract::Name {
    contract::Name::fixed("fuzz")
}
