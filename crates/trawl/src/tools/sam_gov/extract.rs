//! Reads the daily CSV extract a row at a time.

use std::io::Read;

use contract::x1::Failure;
use csv::{ByteRecord, ReaderBuilder};
use encoding_rs::WINDOWS_1252;

use super::notice::Notice;
use crate::document::unreadable;
use crate::guard::Allowance;
use crate::harvest::Harvest;

/// Fed to the parser after the document, which it would otherwise let end inside quotes. It comes
/// out as a field of its own only if the last real field was closed.
const END: &[u8] = b",\0end";

pub(super) fn read(input: impl Read, harvest: &mut Harvest<'_>) -> Result<(), Failure> {
    let allowance = Allowance::default();
    let input = allowance.meter(input).chain(END);
    let mut table = ReaderBuilder::new().flexible(true).has_headers(false).from_reader(input);
    let mut columns = None;
    let mut row = ByteRecord::new();
    while table.read_byte_record(&mut row).map_err(unreadable)? {
        allowance.renew();
        let is_last = row.as_slice().ends_with(&END[1..]);
        if is_last {
            let closed = row.iter().next_back() == Some(&END[1..]);
            row.truncate(row.len() - 1);
            let short = columns.as_ref().is_some_and(|c: &Columns| row.len() < c.width);
            if !closed || short && !is_blank(&row) {
                return Err(Failure::parse("the CSV extract is cut short inside a row"));
            }
        }
        match &columns {
            _ if is_blank(&row) => {}
            None => columns = Some(Columns::of(&row)),
            Some(columns) => harvest.entry(|harvest| columns.notice(&row)?.harvest(harvest)),
        }
    }
    Ok(())
}

fn is_blank(row: &ByteRecord) -> bool {
    row.as_slice().trim_ascii().is_empty()
}

/// Where the header puts the fields that matter. The contacts' columns are never read.
struct Columns {
    width: usize,
    places: [Option<usize>; 5],
}

impl Columns {
    fn of(header: &ByteRecord) -> Self {
        let place = |name: &str| header.iter().position(|c| c.trim_ascii() == name.as_bytes());
        let places = ["NoticeId", "Title", "Sol#", "AdditionalInfoLink", "Description"].map(place);
        Self { width: header.len(), places }
    }

    fn notice(&self, row: &ByteRecord) -> Result<Notice, Failure> {
        if row.len() != self.width {
            return Err(Failure::parse("a row of the CSV extract has the wrong number of columns"));
        }
        let field = |place: Option<usize>| place.and_then(|place| row.get(place)).map(decode);
        let [id, title, solicitation, more_information, description] =
            self.places.map(|place| field(place).unwrap_or_default());
        let attachments = Vec::new();
        Ok(Notice { id: Some(id), title, solicitation, attachments, more_information, description })
    }
}

/// The extract is Windows-1252, but a copy that went through an editor is UTF-8.
fn decode(field: &[u8]) -> String {
    let legacy = |_| WINDOWS_1252.decode_without_bom_handling(field).0.into_owned();
    std::str::from_utf8(field).map_or_else(legacy, str::to_owned)
}
