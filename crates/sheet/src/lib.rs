//! Reads people's lists of links as they really save them, and writes spreadsheets for them.
//!
//! A [`Sheet`] tells the format from the content, finds the address and title columns, and yields
//! rows. An [`Annotated`] copy takes those rows back with a [`Verdict`] beside each. [`CsvWriter`]
//! and [`MarkdownWriter`] write new tables. Everything works on readers and writers, not files.
//!
//! ```
//! use sheet::{Choices, Sheet, Verdict};
//!
//! let upload = "Tool;Link\nRates;gsa.gov/rates\n";
//! let sheet = Sheet::open(upload.as_bytes(), &Choices::default())?;
//! let mut download = Vec::new();
//! let mut copy = sheet.annotated(&mut download)?;
//! for row in sheet {
//!     let row = row?;
//!     let verdict = row.entry().map(|_| Verdict { verdict: "new", id: "PA-0001", reason: "" });
//!     copy.write(row, verdict)?;
//! }
//! copy.finish()?;
//! assert_eq!(download, b"Tool;Link;verdict;id;reason\nRates;gsa.gov/rates;new;PA-0001;\n");
//! # Ok::<(), sheet::Error>(())
//! ```

mod cell;
mod column;
mod copy;
mod error;
mod export;
mod formula;
mod layout;
mod row;
mod stash;
mod text;
mod workbook;

use std::io::{Cursor, Read, Write};

pub use crate::column::Column;
pub use crate::copy::{Annotated, Fidelity, Verdict};
pub use crate::error::Error;
pub use crate::export::{CsvWriter, MarkdownWriter};
pub use crate::layout::Layout;
pub use crate::row::{Entry, Flaw, Row};

/// The longest row of a text file, in bytes.
pub const MAX_ROW_BYTES: usize = 64 << 10;

/// The most columns in a row, not counting empty ones at its end.
pub const MAX_COLUMNS: usize = 1_000;

/// The largest workbook, as a file.
pub const MAX_WORKBOOK_BYTES: u64 = 32 << 20;

/// The most that a workbook may hold once unzipped, and the most text in its cells.
pub const MAX_UNZIPPED_BYTES: u64 = 128 << 20;

/// The most cells read from a workbook, counting each row up to its last filled cell.
pub const MAX_CELLS: u64 = 2_000_000;

/// How many rows the delimiter and the columns are judged by.
const SAMPLE_ROWS: usize = 500;

/// What the person has said, to settle doubt. A column is a heading, a letter or a number from 1.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// The column of addresses.
    pub address_column: Option<String>,
    /// The column of titles, or `none`.
    pub title_column: Option<String>,
    /// A workbook's sheet, by its name or its number from 1.
    pub sheet: Option<String>,
}

/// A list of links, as an iterator over all its rows. Text streams; a workbook is held in memory, deflated.
pub struct Sheet<'a> {
    layout: Layout,
    format: Format,
    rows: Rows<'a>,
}

type Rows<'a> = Box<dyn Iterator<Item = Result<Row, Error>> + Send + 'a>;

/// What a copy needs to know of the original.
enum Format {
    Text(text::Dialect),
    Workbook(workbook::Original),
}

impl<'a> Sheet<'a> {
    /// Reads enough of `input` to know how it is laid out.
    pub fn open(mut input: impl Read + Send + 'a, choices: &Choices) -> Result<Self, Error> {
        let mut start = Vec::new();
        input.by_ref().take(8).read_to_end(&mut start)?;
        let input = Cursor::new(start.clone()).chain(input);
        if workbook::begins(&start) {
            let (original, layout, rows) = workbook::read(input, choices)?;
            let rows = Box::new(rows.rows().map(|row| Ok(row?)));
            return Ok(Self { layout, format: Format::Workbook(original), rows });
        }
        if choices.sheet.is_some() {
            return Err(Error::NotAWorkbook);
        }
        let mut reader = text::Reader::new(input, &start)?;
        let dialect = reader.dialect();
        let sample = reader.by_ref().take(SAMPLE_ROWS).collect::<Result<Vec<_>, _>>()?;
        let layout = Layout::find(&sample, choices)?;
        let rows = Box::new(sample.into_iter().map(Ok).chain(reader));
        Ok(Self { layout, format: Format::Text(dialect), rows })
    }

    /// Where the addresses and titles were found.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Whether the [annotated copy](Self::annotated) is an XLSX file. If not, it is delimited text.
    pub fn is_workbook(&self) -> bool {
        matches!(self.format, Format::Workbook(_))
    }

    /// Starts a copy in `output`, which must then be given every row in order.
    pub fn annotated<W: Write>(&self, output: W) -> Result<Annotated<W>, Error> {
        Annotated::new(output, &self.format, &self.layout)
    }
}

impl Iterator for Sheet<'_> {
    type Item = Result<Row, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.rows.next()?.map(|mut row| {
            row.entry = row.entry.take().or_else(|| self.layout.entry(&row));
            row
        }))
    }
}
