//! Decides whether lines are a table or a plain list, whose addresses may hold commas of their own.

use address::has_scheme;
use prose::is_address;

use super::fields;
use crate::cell::{Cell, is_one_word};
use crate::formula::call_length;
use crate::layout::is_address_heading;
use crate::verdict::VERDICTS;

/// In order of preference: the rarer a character is in prose, the more its presence says.
const DELIMITERS: [char; 4] = ['\t', ';', '|', ','];

/// The delimiter that Excel's `sep=;` line names.
pub(super) fn declared(line: &str) -> Option<char> {
    let (key, value) = line.trim_start_matches('"').split_once('=')?;
    key.eq_ignore_ascii_case("sep").then(|| value.chars().next().filter(char::is_ascii))?
}

/// The delimiter of `lines`, or `None` for a plain list.
pub(super) fn detect(lines: &[&str]) -> Option<char> {
    let weighed = DELIMITERS.map(|delimiter| (delimiter, Evidence::of(lines, delimiter)));
    let tables = weighed.into_iter().rev().filter(|(_, evidence)| evidence.is_table());
    let best =
        tables.max_by_key(|(_, evidence)| (evidence.headed, evidence.sure + evidence.likely));
    // The commas of a Markdown document are those of its sentences.
    let is_prose = |delimiter, evidence: &Evidence| {
        matches!(delimiter, ',' | ';')
            && !evidence.headed
            && !evidence.annotated
            && is_markdown(lines)
    };
    best.filter(|(delimiter, evidence)| !is_prose(*delimiter, evidence))
        .map(|(delimiter, _)| delimiter)
}

/// Whether most of the links are written in Markdown, as the items of a list or in sentences.
pub(super) fn is_markdown(lines: &[&str]) -> bool {
    let is_item = |line: &str| {
        let before = line.split_once("](").and_then(|(start, _)| start.split_once('['));
        before.is_some_and(|(before, _)| before.is_empty() || before.ends_with([' ', '*']))
    };
    let linked = lines.iter().filter(|line| line.contains("://") || line.contains("]("));
    linked.clone().filter(|line| is_item(line)).count() * 2 > linked.count()
}

/// What the lines say of one delimiter.
#[derive(Default)]
struct Evidence {
    /// A line above the links splits into headings, one of them for addresses.
    headed: bool,
    /// An earlier run has added its columns.
    annotated: bool,
    /// Lines that split into a link and more, and cannot be one address.
    sure: usize,
    /// Lines that could be one address, but split as the line above the links does or before a capital.
    likely: usize,
    /// Other lines that are one address with the delimiter in it.
    against: usize,
    /// Lines that are one address without it.
    silent: usize,
}

impl Evidence {
    fn of(lines: &[&str], delimiter: char) -> Self {
        let mut evidence = Self::default();
        let (mut begun, mut width_above) = (false, 0);
        for line in lines {
            let cells = fields::split(line, delimiter).unwrap_or_default();
            let is_link = |cell: &Cell| cell.is_link() || call_length(&cell.text).is_some();
            if !cells.iter().any(is_link) {
                if !begun && cells.len() > 1 {
                    evidence.headed |= cells.iter().any(|cell| is_address_heading(cell.shown()));
                    // A title such as `Rates, forms` has a space after its comma.
                    width_above = if line.contains(", ") { 0 } else { cells.len() };
                }
                continue;
            }
            evidence.annotated |= cells.len() == 4 && VERDICTS.contains(&cells[1].shown());
            let line = line.trim_matches(' ');
            let could_be_one = is_one_word(line) && is_address(line) && !line.contains('"');
            begun |= could_be_one;
            *match &cells[1..] {
                [] => &mut evidence.silent,
                // A plain list, after a run that added its columns.
                [verdict, _, _] if VERDICTS.contains(&verdict.shown()) => &mut evidence.sure,
                _ if !could_be_one || splits_the_host(line, delimiter) => &mut evidence.sure,
                rest if cells.len() == width_above || rest.iter().any(starts_a_cell) => {
                    &mut evidence.likely
                }
                _ => &mut evidence.against,
            } += 1;
        }
        evidence
    }

    fn is_table(&self) -> bool {
        let split = self.sure + self.likely;
        // People leave out the cells at the end of a row, but one odd line does not make a table.
        let whole = if self.against == 0 { self.silent / 10 } else { self.against + self.silent };
        self.headed
            || self.sure > 0 && split > whole
            || self.likely > 1 && self.against + self.silent == 0
    }
}

fn splits_the_host(line: &str, delimiter: char) -> bool {
    let rest = line.split_once("://").map_or(line, |(_, rest)| rest);
    rest.split(['/', '?', '#']).next().is_some_and(|host| host.contains(delimiter))
}

/// Whether text after a delimiter looks more like a cell than like the rest of an address.
fn starts_a_cell(cell: &Cell) -> bool {
    let text = cell.shown();
    let is_word = text.starts_with(char::is_uppercase) && !text.contains(['=', '/', '&', '_', '%']);
    text.is_empty() || is_word || has_scheme(text)
}
