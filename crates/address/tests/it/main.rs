//! Tests of the URL rules, through their public interface.

mod cases;
mod conformance;
mod properties;

use address::{Address, Refusal, Rules};

fn normalize(text: &str) -> Result<Address, Refusal> {
    Rules::default().normalize(text)
}

fn accepted(text: &str) -> Address {
    normalize(text).unwrap_or_else(|refusal| panic!("{text}: {refusal}"))
}

/// The rows under a table's header.
fn rows<const COLUMNS: usize>(table: &str) -> impl Iterator<Item = [&str; COLUMNS]> {
    table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>().try_into().expect(row))
}

/// What holds for every accepted address.
fn assert_settled(address: &Address) {
    for text in [address.canonical(), address.link()] {
        assert_eq!(accepted(text).canonical(), address.canonical(), "from {text}");
        assert!(text.len() <= address::MAX_BYTES, "{text}");
        assert!(text.bytes().all(|b| b.is_ascii_graphic() && !b"\"<>\\`".contains(&b)), "{text}");
    }
}
