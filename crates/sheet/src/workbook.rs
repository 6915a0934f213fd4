//! Reads the sheet of a workbook that holds the list, within the limits on size.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};
use std::sync::Arc;

use calamine::{Data, Reader, SheetType, SheetVisible, Sheets, Xlsx};
use zip::ZipArchive;

use crate::cell::{Cell, Hyperlink};
use crate::{Choices, Error, Layout, Row, formula};
use crate::{MAX_CELLS, MAX_COLUMNS, MAX_UNZIPPED_BYTES, MAX_WORKBOOK_BYTES};

const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

type Bytes = Cursor<Arc<[u8]>>;

/// What a copy of a workbook starts from.
#[derive(Clone)]
pub(crate) struct Original {
    pub(crate) sheet: String,
    /// The file, if it is XLSX.
    pub(crate) xlsx: Option<Arc<[u8]>>,
}

/// Whether a file begins as XLSX, ODS or XLS does.
pub(crate) fn begins(start: &[u8]) -> bool {
    start.starts_with(ZIP) || start.starts_with(COMPOUND_FILE)
}

pub(crate) fn read(
    input: impl Read,
    choices: &Choices,
) -> Result<(Original, Layout, Vec<Row>), Error> {
    let bytes = load(input)?;
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes.clone()))
        .map_err(|_| Error::workbook("it is not XLSX, XLSB, XLS or ODS"))?;
    let names = candidates(&book, choices)?;

    let mut budget = Budget::default();
    let mut sheets = Vec::new();
    for name in names {
        let rows = rows(&mut book, &name, &mut budget)?;
        sheets.push((name, rows));
    }
    // A sheet of notes may mention a link, but a list has cells that are nothing else.
    let worth = |rows: &[Row]| {
        let cells = || rows.iter().flat_map(|row| &row.cells);
        (cells().any(Cell::is_link), cells().any(Cell::has_link))
    };
    let best = sheets.iter().map(|(_, rows)| worth(rows)).max().unwrap_or_default();
    sheets.retain(|(_, rows)| worth(rows) == best);
    if sheets.len() > 1 && best.1 {
        return Err(Error::WhichSheet(sheets.into_iter().map(|(name, _)| name).collect()));
    }
    let (sheet, rows) = sheets.into_iter().next().ok_or(Error::NoAddresses)?;
    let mut layout = Layout::find(&rows, choices)?;
    layout.sheet = Some(screen::one_line(&sheet, 100));
    Ok((Original { sheet, xlsx: matches!(book, Sheets::Xlsx(_)).then_some(bytes) }, layout, rows))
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

fn rows(book: &mut Sheets<Bytes>, name: &str, budget: &mut Budget) -> Result<Vec<Row>, Error> {
    let mut grid = Grid { rows: BTreeMap::new(), formulas: Vec::new(), budget };
    if let Sheets::Xlsx(book) = book {
        grid.fill_from_xlsx(book, name)?;
    } else {
        let at = |start: Option<(u32, u32)>, row: usize, column: usize| {
            let (top, left) = start.unwrap_or_default();
            (u64::from(top) + row as u64 + 1, left as usize + column)
        };
        let values = book.worksheet_range(name).map_err(Error::workbook)?;
        for (row, column, value) in values.used_cells() {
            grid.put(at(values.start(), row, column), shown(value), None)?;
        }
        // The values are worth having even where a formula cannot be decoded.
        let formulas = book.worksheet_formula(name).unwrap_or_default();
        for (row, column, formula) in formulas.used_cells() {
            grid.put(at(formulas.start(), row, column), String::new(), Some(formula.clone()))?;
        }
    }
    grid.into_rows()
}

/// What has been read so far. One shared string or link can fill any number of cells.
#[derive(Default)]
struct Budget {
    cells: u64,
    bytes: u64,
}

impl Budget {
    fn spend(&mut self, cells: usize, bytes: usize) -> Result<(), Error> {
        self.cells += cells as u64;
        self.bytes += bytes as u64;
        if self.cells > MAX_CELLS {
            return Err(Error::TooManyCells);
        }
        if self.bytes > MAX_UNZIPPED_BYTES { Err(Error::TooLargeUnzipped) } else { Ok(()) }
    }
}

/// A row's number and a column's index.
type Position = (u64, usize);

struct Grid<'a> {
    rows: BTreeMap<u64, Row>,
    formulas: Vec<(Position, String)>,
    budget: &'a mut Budget,
}

impl Grid<'_> {
    /// Reads cell by cell, since a range would be as large as its farthest cell makes it.
    fn fill_from_xlsx(&mut self, book: &mut Xlsx<Bytes>, name: &str) -> Result<(), Error> {
        let links = book.hyperlinks_by_sheet_name(name).map_err(Error::workbook)?;
        let mut cells = book.worksheet_cells_reader(name).map_err(Error::workbook)?;
        let at = |(row, column): (u32, u32)| (u64::from(row) + 1, column as usize);
        while let Some(cell) = cells.next_cell_with_formula().map_err(Error::workbook)? {
            self.put(at(cell.pos), shown(&cell.value.into()), cell.formula)?;
        }
        for link in links {
            let Some(mut target) = link.target else { continue };
            // Excel keeps a fragment apart from the rest of the address.
            target.extend(link.location.iter().flat_map(|fragment| ["#", fragment]));
            let ((top, left), (bottom, right)) = (at(link.range.start), at(link.range.end));
            for (_, row) in self.rows.range_mut(top..=bottom.max(top)) {
                self.budget.spend(0, target.len())?;
                for cell in row.cells.iter_mut().take(right + 1).skip(left) {
                    self.budget.spend(0, target.len())?;
                    if !cell.is_empty() {
                        cell.hidden =
                            Some(Hyperlink { target: target.clone(), label: None }.into());
                    }
                }
            }
        }
        Ok(())
    }

    fn put(&mut self, at: Position, text: String, formula: Option<String>) -> Result<(), Error> {
        if text.is_empty() && formula.is_none() {
            return Ok(());
        }
        // Past the limit every cell lands on one more, which is enough to have the row refused.
        let (number, column) = (at.0, at.1.min(MAX_COLUMNS));
        let cells = &mut self.rows.entry(number).or_insert(Row::new(number, Vec::new())).cells;
        let added = (column + 1).saturating_sub(cells.len());
        self.budget.spend(added, text.len() + formula.as_ref().map_or(0, String::len))?;
        cells.resize(cells.len() + added, Cell::default());
        if !text.is_empty() {
            cells[column].text = text;
        }
        self.formulas.extend(formula.map(|formula| ((number, column), formula)));
        Ok(())
    }

    fn into_rows(mut self) -> Result<Vec<Row>, Error> {
        for ((number, column), formula) in self.formulas {
            if let Some(row) = self.rows.get_mut(&number)
                && let Some(link) = formula::hyperlink(&formula, row)
                && !link.target.is_empty()
            {
                self.budget
                    .spend(0, link.target.len() + link.label.as_ref().map_or(0, String::len))?;
                row.cells[column].hidden = Some(link.into());
            }
        }
        Ok(self.rows.into_values().map(|row| Row::new(row.number, row.cells)).collect())
    }
}

fn shown(value: &Data) -> String {
    match value {
        Data::DateTime(time) if time.is_datetime() => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        _ => value.to_string(),
    }
}
