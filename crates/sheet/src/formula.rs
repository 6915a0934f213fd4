//! Reads the target and label of a `HYPERLINK()` formula.
//!
//! An argument may be text, a cell of the same row, or several of these joined by `&`.

use crate::cell::Hyperlink;
use crate::{MAX_ROW_BYTES, Row, column};

const FUNCTION: &str = "HYPERLINK(";

/// The link that `formula`, which stands in `row`, makes.
pub(crate) fn hyperlink(formula: &str, row: &Row) -> Option<Hyperlink> {
    let start = formula.to_ascii_uppercase().find(FUNCTION)? + FUNCTION.len();
    let (target, rest) = argument(&formula[start..], row)?;
    let label = rest.strip_prefix([',', ';']).and_then(|rest| argument(rest, row));
    Some(Hyperlink { target, label: label.map(|(label, _)| label) })
}

/// The length of the call that `text` begins with, if it begins with `=HYPERLINK(…)`.
pub(crate) fn call_length(text: &str) -> Option<usize> {
    let name = text.strip_prefix('=')?.get(..FUNCTION.len())?;
    let mut quoted = false;
    let is_end = |c| {
        quoted ^= c == '"';
        c == ')' && !quoted
    };
    name.eq_ignore_ascii_case(FUNCTION).then(|| Some(text.find(is_end)? + 1))?
}

/// The value of the argument that `text` begins with, and what follows it.
fn argument<'a>(mut text: &'a str, row: &Row) -> Option<(String, &'a str)> {
    let mut value = String::new();
    while value.len() <= MAX_ROW_BYTES {
        text = text.trim_start();
        let rest = if let Some(inside) = text.strip_prefix('"') {
            let (literal, rest) = quoted(inside)?;
            value.push_str(&literal);
            rest
        } else {
            let (reference, rest) = text.split_at(text.find(['&', ',', ';', ')'])?);
            // OpenDocument writes `[.B7]`.
            let (column, number) = column::position(reference.trim_matches([' ', '[', '.', ']']))?;
            value.push_str((number == row.number).then(|| row.text(column))?);
            rest
        };
        match rest.trim_start().strip_prefix('&') {
            Some(more) => text = more,
            None => return Some((value, rest.trim_start())),
        }
    }
    None
}

/// Reads up to a closing quotation mark, where two stand for one, and gives what follows as well.
pub(crate) fn quoted(mut text: &str) -> Option<(String, &str)> {
    let mut value = String::new();
    loop {
        let (part, rest) = text.split_once('"')?;
        value.push_str(part);
        let Some(more) = rest.strip_prefix('"') else { return Some((value, rest)) };
        value.push('"');
        text = more;
    }
}
