//! Reads one sheet's cells, with their links and formulas, within the limits on cells and text.

use std::collections::BTreeMap;

use calamine::{Data, Reader, Sheets, Xlsx};

use super::Bytes;
use crate::cell::{Cell, Hyperlink};
use crate::{Error, MAX_CELLS, MAX_COLUMNS, MAX_UNZIPPED_BYTES, Row, formula};

/// The rows of the sheet called `name` that have anything in them.
pub(super) fn rows(
    book: &mut Sheets<Bytes>,
    name: &str,
    budget: &mut Budget,
) -> Result<Vec<Row>, Error> {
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
pub(super) struct Budget {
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
