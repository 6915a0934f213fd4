//! A row, whatever format it came from, and what it offers to record.

use crate::cell::Cell;
use crate::{MAX_COLUMNS, MAX_ROW_BYTES};

/// One row of a sheet, or one line of a plain list.
#[derive(Clone, Debug)]
pub struct Row {
    pub(crate) number: u64,
    /// Without the empty ones at the end.
    pub(crate) cells: Vec<Cell>,
    /// It was in Windows-1252, and is written back so.
    pub(crate) legacy: bool,
    pub(crate) entry: Option<Result<Entry, Flaw>>,
}

/// A link as a person gave it. The address has yet to pass the URL rules.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The address, or whatever stands in its place.
    pub address: String,
    /// From the title column or else from the link's own text.
    pub title: Option<String>,
}

/// Why one row gives no link. The sentence never quotes the row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    /// Over [`MAX_ROW_BYTES`] or [`MAX_COLUMNS`].
    #[error("the row is longer than {} KiB or {MAX_COLUMNS} columns", MAX_ROW_BYTES >> 10)]
    TooLong,
    /// Its address cell is empty, and others are not.
    #[error("the row has no address")]
    NoAddress,
    /// A row has one verdict, so it can have only one address.
    #[error("the cell holds several addresses; give each a row of its own")]
    SeveralAddresses,
    /// One of its cells is not for the public.
    #[error("the text bears {0}")]
    Marked(screen::Marking),
}

impl Row {
    pub(crate) fn new(number: u64, mut cells: Vec<Cell>) -> Self {
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        if cells.len() > MAX_COLUMNS {
            return Self::too_long(number);
        }
        cells.shrink_to_fit();
        Self { number, cells, legacy: false, entry: None }
    }

    pub(crate) fn too_long(number: u64) -> Self {
        Self { number, cells: Vec::new(), legacy: false, entry: Some(Err(Flaw::TooLong)) }
    }

    /// The number that a spreadsheet shows beside it.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// What it offers. An empty row, the header and what is above it offer nothing.
    pub fn entry(&self) -> Option<Result<&Entry, Flaw>> {
        Some(self.entry.as_ref()?.as_ref().map_err(|flaw| *flaw))
    }

    pub(crate) fn text(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", Cell::shown)
    }

    pub(crate) fn has_link(&self) -> bool {
        self.cells.iter().any(Cell::has_link)
    }

    /// Whether it is one cell with no link, as a title or a banner is.
    pub(crate) fn is_caption(&self) -> bool {
        self.filled().count() == 1 && !self.has_link()
    }

    /// The cells that are not empty, each with its column.
    pub(crate) fn filled(&self) -> impl Iterator<Item = (usize, &Cell)> {
        self.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty())
    }
}
