//! Sets a sheet's rows aside as they are read, and notes what choosing a sheet and a layout needs.

use std::io;

use crate::cell::Cell;
use crate::stash::{Stash, Stashed};
use crate::{Choices, Error, Layout, Row, SAMPLE_ROWS};

/// How much a sheet looks like a list. Notes may mention a link, but a list has cells that are nothing else.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Worth {
    NoLinks,
    Mentions,
    Links,
}

/// What is known of a sheet so far.
pub(super) struct Survey {
    pub(super) worth: Worth,
    /// The first rows that are not empty.
    sample: Vec<Row>,
    /// The widest of the later rows, since verdicts go to the right of every cell.
    widest: Option<Row>,
    rows: Stash,
}

impl Survey {
    pub(super) fn new() -> Self {
        Self { worth: Worth::NoLinks, sample: Vec::new(), widest: None, rows: Stash::new() }
    }

    pub(super) fn take(&mut self, row: Row) -> io::Result<()> {
        self.rows.push(&row)?;
        if self.worth < Worth::Links && row.cells.iter().any(Cell::is_link) {
            self.worth = Worth::Links;
        } else if self.worth < Worth::Mentions && row.has_link() {
            self.worth = Worth::Mentions;
        }
        if self.sample.len() < SAMPLE_ROWS {
            self.sample.extend((!row.cells.is_empty()).then_some(row));
        } else if self.widest.as_ref().is_none_or(|widest| widest.cells.len() < row.cells.len()) {
            self.widest = Some(row);
        }
        Ok(())
    }

    pub(super) fn finish(mut self, choices: &Choices) -> Result<(Layout, Stashed), Error> {
        self.sample.extend(self.widest);
        Ok((Layout::find(&self.sample, choices)?, self.rows.close()?))
    }
}
