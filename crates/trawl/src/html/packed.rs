//! Keeps the links of a very long page small until it has been screened.
//!
//! As separate strings they take twice the page's size. Deflated, they take a small part of it.

use std::io::{self, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

use super::Anchor;

/// A run of links, compressed.
#[derive(Debug)]
pub(crate) struct Packed(Box<[u8]>);

impl Packed {
    pub(super) fn new(anchors: &[Anchor]) -> io::Result<Self> {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&serde_json::to_vec(anchors)?)?;
        Ok(Self(encoder.finish()?.into()))
    }

    pub fn unpack(&self) -> Vec<Anchor> {
        let json = io::BufReader::new(DeflateDecoder::new(&*self.0));
        serde_json::from_reader(json).expect("it was packed by this program")
    }
}
