//! Reads one sheet's cells, with their links and formulas, within the limits on cells and text.

use std::collections::BTreeMap;
use std::mem;

use calamine::{Data, Reader, Sheets, Xlsx};

use super::Bytes;
use super::links::Links;
use super::survey::Survey;
use crate::cell::Cell;
use crate::{Error, MAX_CELLS, MAX_COLUMNS, MAX_UNZIPPED_BYTES, Row, formula};

/// How a sheet's cells come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// Row after row, as XLSX requires. Only one row is held at a time.
    Rising,
    /// All rows are held until the last cell.
    Any,
}

/// Reads the rows of the sheet called `name` that have anything in them.
pub(super) fn read(
    book: &mut Sheets<Bytes>,
    name: &str,
    budget: &mut Budget,
) -> Result<(Survey, Order), Error> {
    let mut grid = Grid::new(Order::Any, *budget);
    if let Sheets::Xlsx(book) = book {
        grid.order = Order::Rising;
        if !grid.fill_from_xlsx(book, name)? {
            grid = Grid::new(Order::Any, *budget);
            grid.fill_from_xlsx(book, name)?;
        }
    } else {
        grid.fill_from_ranges(book, name)?;
    }
    grid.close_rows()?;
    *budget = grid.budget;
    Ok((grid.survey, grid.order))
}

/// What has been read so far. One shared string or link can fill any number of cells.
#[derive(Clone, Copy, Default)]
pub(super) struct Budget {
    cells: u64,
    bytes: u64,
}

impl Budget {
    pub(super) fn spend(&mut self, cells: usize, bytes: usize) -> Result<(), Error> {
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

struct Grid {
    order: Order,
    /// The rows that may get more cells, each with its formulas and their columns.
    open: BTreeMap<u64, (Row, Vec<(usize, String)>)>,
    links: Links,
    survey: Survey,
    budget: Budget,
}

impl Grid {
    fn new(order: Order, budget: Budget) -> Self {
        Self {
            order,
            open: BTreeMap::new(),
            links: Links::default(),
            survey: Survey::new(),
            budget,
        }
    }

    /// Reads cell by cell, since a range would be as large as its farthest cell makes it.
    ///
    /// Gives up, with `false`, at a cell that is out of the expected order.
    fn fill_from_xlsx(&mut self, book: &mut Xlsx<Bytes>, name: &str) -> Result<bool, Error> {
        self.links = Links::new(book.hyperlinks_by_sheet_name(name).map_err(Error::workbook)?);
        let mut cells = book.worksheet_cells_reader(name).map_err(Error::workbook)?;
        let mut previous = 0;
        while let Some(cell) = cells.next_cell_with_formula().map_err(Error::workbook)? {
            let (row, column) = cell.pos;
            match self.order {
                Order::Rising if row < previous => return Ok(false),
                Order::Rising if row > previous => self.close_rows()?,
                _ => {}
            }
            previous = row;
            let at = (u64::from(row) + 1, column as usize);
            self.put(at, shown(&cell.value.into()), cell.formula)?;
        }
        Ok(true)
    }

    fn fill_from_ranges(&mut self, book: &mut Sheets<Bytes>, name: &str) -> Result<(), Error> {
        let at = |start: Option<(u32, u32)>, row: usize, column: usize| {
            let (top, left) = start.unwrap_or_default();
            (u64::from(top) + row as u64 + 1, left as usize + column)
        };
        let values = book.worksheet_range(name).map_err(Error::workbook)?;
        for (row, column, value) in values.used_cells() {
            self.put(at(values.start(), row, column), shown(value), None)?;
        }
        // The values are worth having even where a formula cannot be decoded.
        let formulas = book.worksheet_formula(name).unwrap_or_default();
        for (row, column, formula) in formulas.used_cells() {
            self.put(at(formulas.start(), row, column), String::new(), Some(formula.clone()))?;
        }
        Ok(())
    }

    fn put(&mut self, at: Position, text: String, formula: Option<String>) -> Result<(), Error> {
        if text.is_empty() && formula.is_none() {
            return Ok(());
        }
        // Past the limit every cell lands on one more, which is enough to have the row refused.
        let (number, column) = (at.0, at.1.min(MAX_COLUMNS));
        let (Row { cells, .. }, formulas) =
            self.open.entry(number).or_insert((Row::new(number, Vec::new()), Vec::new()));
        let added = (column + 1).saturating_sub(cells.len());
        self.budget.spend(added, text.len() + formula.as_ref().map_or(0, String::len))?;
        cells.resize(cells.len() + added, Cell::default());
        if !text.is_empty() {
            cells[column].text = text;
        }
        formulas.extend(formula.map(|formula| (column, formula)));
        Ok(())
    }

    /// Gives the open rows their links, and passes them on.
    fn close_rows(&mut self) -> Result<(), Error> {
        for (mut row, formulas) in mem::take(&mut self.open).into_values() {
            self.links.attach(&mut row, &mut self.budget)?;
            for (column, formula) in formulas {
                if let Some(link) = formula::hyperlink(&formula, &row)
                    && !link.target.is_empty()
                {
                    let label = link.label.as_ref().map_or(0, String::len);
                    self.budget.spend(0, link.target.len() + label)?;
                    row.cells[column].hidden = Some(link.into());
                }
            }
            self.survey.take(Row::new(row.number, row.cells))?;
        }
        Ok(())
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
