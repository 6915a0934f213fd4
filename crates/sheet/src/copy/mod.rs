//! Writes a person's own sheet back, with three columns added or brought up to date.

mod delimited;
mod patch;
mod rebuild;

use std::io::Write;

use crate::cell::Cell;
use crate::stash::Stash;
use crate::text::Dialect;
use crate::workbook::Original;
use crate::{Error, Flaw, Format, Layout, Row};

pub(crate) const HEADINGS: [&str; 3] = ["verdict", "id", "reason"];

/// The words by which a copy with no header is known again.
pub(crate) const VERDICTS: [&str; 4] = ["new", "known", "mirror", "refused"];

/// What is written beside a row. It is the program's own text, and is written as it is.
#[derive(Clone, Copy, Debug)]
pub struct Verdict<'a> {
    /// `new`, `known`, `mirror` or `refused`.
    pub verdict: &'a str,
    /// The record's id, or nothing.
    pub id: &'a str,
    /// Why it was refused, or nothing.
    pub reason: &'a str,
}

/// How much of the original a copy has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fidelity {
    /// All of it, so the copy may replace it.
    Whole,
    /// All but the rows that bear a marking or are too long, of which only the verdict is written.
    RowsLeftOut,
    /// The values and links of the one sheet, without such rows, in a new workbook.
    ValuesOnly,
}

/// A copy in the making.
pub struct Annotated<W> {
    output: W,
    kind: Kind,
    layout: Layout,
    rows_left_out: bool,
}

enum Kind {
    Text(Dialect),
    /// A workbook is written at the end, from the rows that have gathered.
    Workbook(Original, Box<Stash>),
}

impl<W: Write> Annotated<W> {
    pub(crate) fn new(mut output: W, format: &Format, layout: &Layout) -> Result<Self, Error> {
        let kind = match format {
            Format::Text(dialect) => {
                delimited::begin(&mut output, *dialect)?;
                Kind::Text(*dialect)
            }
            Format::Workbook(original) => Kind::Workbook(original.clone(), Stash::new().into()),
        };
        Ok(Self { output, kind, layout: layout.clone(), rows_left_out: false })
    }

    /// Takes the next row, with a verdict if it had an [entry](Row::entry).
    pub fn write(&mut self, mut row: Row, verdict: Option<Verdict<'_>>) -> Result<(), Error> {
        if let Some(Err(Flaw::Marked(_) | Flaw::TooLong)) = row.entry.take() {
            row.cells.clear();
            self.rows_left_out = true;
        }
        let is_header = self.layout.header == Some(row.number);
        let added = verdict.map(|Verdict { verdict, id, reason }| [verdict, id, reason]);
        if let Some(added) = added.or(is_header.then_some(HEADINGS)) {
            // A row that is wider than the sample keeps its further cells, after ours.
            let ours = self.layout.earlier_verdicts();
            row.cells.resize(row.cells.len().max(ours.end), Cell::default());
            row.cells.splice(ours, added.map(|text| Cell::new(text.to_owned())));
        }
        match &mut self.kind {
            Kind::Text(dialect) => delimited::row(&mut self.output, *dialect, &row)?,
            Kind::Workbook(_, rows) => rows.push(&row)?,
        }
        Ok(())
    }

    /// Completes the copy.
    pub fn finish(mut self) -> Result<Fidelity, Error> {
        let fidelity = match self.kind {
            Kind::Text(_) if self.rows_left_out => Fidelity::RowsLeftOut,
            Kind::Text(_) => Fidelity::Whole,
            // Text lingers in a workbook's shared strings and caches, so a row that must go
            // is gone for sure only from a new one.
            Kind::Workbook(Original { sheet, xlsx: Some(xlsx) }, rows) if !self.rows_left_out => {
                let patched = patch::workbook(&xlsx, &sheet, &rows.close()?, &self.layout);
                self.output.write_all(&patched.map_err(Error::workbook)?)?;
                Fidelity::Whole
            }
            Kind::Workbook(Original { sheet, .. }, rows) => {
                self.output.write_all(&rebuild::workbook(&sheet, &rows.close()?)?)?;
                Fidelity::ValuesOnly
            }
        };
        self.output.flush()?;
        Ok(fidelity)
    }
}
