//! Judges one object by its bytes, a piece at a time.

use std::io::{self, BufRead, Read};

use flate2::read::MultiGzDecoder;

use super::scan::Stop;
use super::secrets;

/// How much of an object is in memory at once.
const PIECE_BYTES: u64 = 64 << 10;

/// The most that a gzipped file is unpacked to. A longer one cannot be vouched for.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;

/// The first reason not to publish `contents`, or what they unpack to.
pub(super) fn check(contents: &mut impl BufRead) -> io::Result<Option<Stop>> {
    let mut start = Vec::new();
    contents.take(2).read_to_end(&mut start)?;
    let whole = start.chain(contents);
    if start != b"\x1f\x8b" {
        return of_unpacked(whole);
    }
    let mut unpacked = MultiGzDecoder::new(whole).take(MAX_UNPACKED_BYTES);
    let stop = of_unpacked(UntilError(&mut unpacked))?;
    Ok(stop.or((unpacked.limit() == 0).then_some(Stop::Image)))
}

/// Ends where gzip does: nobody else can unpack what follows a fault either.
struct UntilError<R>(R);

impl<R: Read> Read for UntilError<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(self.0.read(buffer).unwrap_or(0))
    }
}

fn of_unpacked(mut contents: impl Read) -> io::Result<Option<Stop>> {
    let mut piece = Vec::new();
    contents.by_ref().take(PIECE_BYTES).read_to_end(&mut piece)?;
    if let Some(stop) = of_signature(&piece) {
        return Ok(Some(stop));
    }
    loop {
        // UTF-16 is ASCII with a NUL beside each letter.
        piece.retain(|&byte| byte != 0);
        if secrets::any_in(&piece) {
            return Ok(Some(Stop::Secret));
        }
        piece.drain(..piece.len().saturating_sub(secrets::REACH));
        if contents.by_ref().take(PIECE_BYTES).read_to_end(&mut piece)? == 0 {
            return Ok(None);
        }
    }
}

/// Knows a format by its first bytes, whatever the file is called.
fn of_signature(start: &[u8]) -> Option<Stop> {
    match start {
        _ if start.get(257..262) == Some(b"ustar") => Some(Stop::Image),
        // Zstandard, xz and SquashFS, which layers come in and which are not unpacked here.
        [0x28, 0xb5, 0x2f, 0xfd, ..]
        | [0xfd, b'7', b'z', b'X', b'Z', ..]
        | [b'h', b's', b'q', b's', ..] => Some(Stop::Image),
        // The two forms of a packet capture, and a web archive.
        [0xd4, 0xc3, 0xb2, 0xa1, ..] | [0x0a, 0x0d, 0x0d, 0x0a, ..] => Some(Stop::Capture),
        _ => start.starts_with(b"WARC/1.").then_some(Stop::Capture),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_found_across_pieces_and_inside_gzip() {
        let text = format!("{}ghp_{}", " ".repeat(65_530), "a1B2".repeat(9));
        let mut packed = Vec::new();
        let fast = flate2::Compression::fast();
        flate2::read::GzEncoder::new(text.as_bytes(), fast).read_to_end(&mut packed).unwrap();
        for mut contents in [text.as_bytes(), &packed] {
            assert_eq!(check(&mut contents).unwrap(), Some(Stop::Secret));
        }
    }
}
