//! Keeps the links of a very long page small until it has been screened.
//!
//! As separate strings they take twice the page's size. Deflated, they take a small part of it.

use std::io::{self, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde_json::Deserializer;

use super::Anchor;

/// Real links shrink to a tenth, so only noise comes near this.
const MAX_BYTES: usize = 1 << 20;

/// Compresses a page's runs of links as one stream.
///
/// A compressor's tables are large. Making new ones for each run left holes that the allocator
/// did not fill again.
#[derive(Default)]
pub(super) struct Packer(Option<DeflateEncoder<Vec<u8>>>);

/// Runs of links, compressed.
#[derive(Debug, Default)]
pub(crate) struct Packed(Vec<u8>);

impl Packer {
    pub fn add(&mut self, anchors: &[Anchor]) -> io::Result<()> {
        let start = || DeflateEncoder::new(Vec::new(), Compression::fast());
        let packed = self.0.get_or_insert_with(start);
        if packed.get_ref().len() > MAX_BYTES {
            return Err(io::Error::other(
                "the page's links are over the limit of one MiB, compressed",
            ));
        }
        packed.write_all(&serde_json::to_vec(anchors)?)
    }

    pub fn finish(self) -> io::Result<Packed> {
        self.0.map_or(Ok(Vec::new()), DeflateEncoder::finish).map(Packed)
    }
}

impl Packed {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn unpack(&self) -> impl Iterator<Item = Vec<Anchor>> {
        let json = (!self.is_empty()).then(|| io::BufReader::new(DeflateDecoder::new(&*self.0)));
        let runs = json.into_iter().flat_map(|json| Deserializer::from_reader(json).into_iter());
        runs.map(|run| run.expect("it was packed by this program"))
    }
}
