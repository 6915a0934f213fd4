//! Messages of many programs reach the patterns written beside them.

use crate::pattern;

/// Paragraphs of one pattern, after `= `, and the messages that must reach it. `⏎` is a line break.
///
/// Patterns are stored, so a change to one here means that `VERSION` must rise.
pub const KINDS: &str = include_str!("fixtures/kinds.txt");

#[test]
fn every_message_reaches_the_pattern_of_its_kind() {
    let mut wrong = Vec::new();
    for kind in KINDS.split("\n\n") {
        let (expected, messages) =
            kind.strip_prefix("= ").and_then(|kind| kind.split_once('\n')).expect(kind);
        for message in messages.lines().chain([expected]) {
            let found = pattern(&message.replace('⏎', "\n"));
            if found != expected {
                wrong.push(format!("{message}\n    gave {found}\n     not {expected}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_code_of_a_family_has_a_pattern_of_its_own() {
    for row in include_str!("fixtures/neighbours.txt").lines() {
        let (before, rest) = row.split_once('⟨').expect(row);
        let (variants, after) = rest.split_once('⟩').expect(row);
        for variant in variants.split('|') {
            let masked = pattern(&format!("{before}{variant}{after}").replace('⏎', "\n"));
            assert!(masked.contains(variant), "{variant} is lost from {masked}");
        }
    }
}
