//! A file in memory. It is deflated as it is written, since a list of links shrinks to a fraction.

use std::io::{self, BufWriter, Cursor, IntoInnerError, Read, Write};
use std::iter;

use axum::body::{Body, Bytes};
use axum::http::header::CONTENT_LENGTH;
use axum::response::{IntoResponse, Response};
use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use futures_util::stream;

use crate::owner::download;

/// How much of a download is inflated at a time.
const CHUNK_BYTES: u64 = 64 << 10;

#[derive(Clone)]
pub(super) struct File {
    pub(super) name: String,
    size: u64,
    deflated: Bytes,
}

impl File {
    pub(super) fn is_empty(&self) -> bool {
        self.size == 0
    }

    pub(super) fn open(&self) -> impl Read + Send + use<> {
        DeflateDecoder::new(Cursor::new(self.deflated.clone()))
    }

    pub(super) fn download(&self) -> Response {
        let mut contents = self.open();
        let chunks = iter::from_fn(move || {
            let mut chunk = Vec::new();
            let read = contents.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk);
            read.map(|size| (size > 0).then_some(chunk)).transpose()
        });
        let body = Body::from_stream(stream::iter(chunks));
        let file = download::attachment(&self.name, "application/octet-stream", body);
        ([(CONTENT_LENGTH, self.size)], file).into_response()
    }
}

/// A file that is being written.
pub(super) struct Draft(BufWriter<DeflateEncoder<Vec<u8>>>);

impl Draft {
    pub(super) fn new() -> Self {
        Self(BufWriter::new(DeflateEncoder::new(Vec::new(), Compression::fast())))
    }

    pub(super) fn writer(&mut self) -> &mut impl Write {
        &mut self.0
    }

    pub(super) fn finish(self, name: String) -> io::Result<File> {
        let encoder = self.0.into_inner().map_err(IntoInnerError::into_error)?;
        Ok(File { name, size: encoder.total_in(), deflated: encoder.finish()?.into() })
    }
}
