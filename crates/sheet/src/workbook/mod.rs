//! Opens a workbook within the limits on size, and chooses the sheet that holds the list.

mod grid;
mod links;
mod survey;

use std::io::{self, Cursor, Read};
use std::sync::Arc;

use calamine::{Reader, SheetType, SheetVisible, Sheets};
use zip::ZipArchive;

use self::grid::{Budget, Order};
use self::survey::{Survey, Worth};
use crate::stash::Stashed;
use crate::{Choices, Error, Layout, MAX_UNZIPPED_BYTES, MAX_WORKBOOK_BYTES};

const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

type Bytes = Cursor<Arc<[u8]>>;

/// What a copy of a workbook starts from.
#[derive(Clone)]
pub(crate) struct Original {
    pub(crate) sheet: String,
    /// The file, if it is XLSX with its rows in order.
    pub(crate) xlsx: Option<Arc<[u8]>>,
}

/// Whether a file begins as XLSX, ODS or XLS does.
pub(crate) fn begins(start: &[u8]) -> bool {
    start.starts_with(ZIP) || start.starts_with(COMPOUND_FILE)
}

pub(crate) fn read(
    input: impl Read,
    choices: &Choices,
) -> Result<(Original, Layout, Stashed), Error> {
    let bytes = load(input)?;
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes.clone()))
        .map_err(|_| Error::workbook("it is not XLSX, XLSB, XLS or ODS"))?;
    let names = candidates(&book, choices)?;

    let mut budget = Budget::default();
    let mut best: Option<(String, Survey, Order)> = None;
    let mut rivals = Vec::new();
    for name in names {
        let (survey, order) = grid::read(&mut book, &name, &mut budget)?;
        match &best {
            Some((_, best, _)) if survey.worth < best.worth => {}
            Some((_, best, _)) if survey.worth == best.worth => rivals.push(name),
            _ => (best, rivals) = (Some((name, survey, order)), Vec::new()),
        }
    }
    let (sheet, survey, order) = best.ok_or(Error::NoAddresses)?;
    if !rivals.is_empty() && survey.worth > Worth::NoLinks {
        return Err(Error::WhichSheet([vec![sheet], rivals].concat()));
    }
    let (mut layout, rows) = survey.finish(choices)?;
    layout.sheet = Some(screen::one_line(&sheet, 100));
    Ok((Original { sheet, xlsx: (order == Order::Rising).then_some(bytes) }, layout, rows))
}

fn load(input: impl Read) -> Result<Arc<[u8]>, Error> {
    let mut bytes = Vec::new();
    if input.take(MAX_WORKBOOK_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_WORKBOOK_BYTES {
        return Err(Error::TooLarge);
    }
    if bytes.starts_with(ZIP) {
        // The sizes that an archive states may be false, so its parts are unzipped and counted.
        let mut archive = ZipArchive::new(Cursor::new(&bytes)).map_err(Error::workbook)?;
        let mut left = MAX_UNZIPPED_BYTES;
        for index in 0..archive.len() {
            let part = archive.by_index(index).map_err(Error::workbook)?;
            let size = io::copy(&mut part.take(left + 1), &mut io::sink());
            left =
                left.checked_sub(size.map_err(Error::workbook)?).ok_or(Error::TooLargeUnzipped)?;
        }
    }
    Ok(bytes.into())
}

/// The chosen sheet, or else all that a person can see.
fn candidates(book: &Sheets<Bytes>, choices: &Choices) -> Result<Vec<String>, Error> {
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let Some(wanted) = &choices.sheet else {
        let visible = sheets.filter(|sheet| sheet.visible == SheetVisible::Visible);
        return Ok(visible.map(|sheet| sheet.name.clone()).collect());
    };
    let names: Vec<_> = sheets.map(|sheet| sheet.name.clone()).collect();
    let plain = |name: &str| name.trim().to_lowercase();
    let called = names.iter().find(|name| plain(name) == plain(wanted));
    match called.or_else(|| names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?)) {
        Some(name) => Ok(vec![name.clone()]),
        None => Err(Error::NoSuchSheet(wanted.clone(), names)),
    }
}
