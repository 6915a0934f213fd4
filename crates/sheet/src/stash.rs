//! Rows that are set aside in memory, deflated.
//!
//! A workbook is read to its end before its first row is given out, and its copy is written only after
//! its last. As [`Row`]s, a sheet would take some twenty times the size of its file.

use std::io::{self, BufReader, BufWriter, Cursor, IntoInnerError};
use std::sync::Arc;

use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde_json::Deserializer;

use crate::{Flaw, Row};

/// Takes rows.
pub(crate) struct Stash(BufWriter<DeflateEncoder<Vec<u8>>>);

/// Gives them back, as often as it is asked.
pub(crate) struct Stashed(Arc<[u8]>);

impl Stash {
    pub(crate) fn new() -> Self {
        Self(BufWriter::new(DeflateEncoder::new(Vec::new(), Compression::fast())))
    }

    /// Keeps a row's number and cells, and whether it was too long to have any.
    pub(crate) fn push(&mut self, row: &Row) -> io::Result<()> {
        let too_long = row.entry() == Some(Err(Flaw::TooLong));
        Ok(serde_json::to_writer(&mut self.0, &(row.number, &row.cells, too_long))?)
    }

    pub(crate) fn close(self) -> io::Result<Stashed> {
        let encoder = self.0.into_inner().map_err(IntoInnerError::into_error)?;
        Ok(Stashed(encoder.finish()?.into()))
    }
}

impl Stashed {
    pub(crate) fn rows(&self) -> impl Iterator<Item = io::Result<Row>> + Send + use<> {
        let json = BufReader::new(DeflateDecoder::new(Cursor::new(Arc::clone(&self.0))));
        Deserializer::from_reader(json).into_iter().map(|row| {
            Ok(match row? {
                (number, _, true) => Row::too_long(number),
                (number, cells, false) => Row { number, cells, legacy: false, entry: None },
            })
        })
    }
}
