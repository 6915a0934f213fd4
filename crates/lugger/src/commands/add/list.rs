//! Reads a plain list: one address a line, in UTF-8 or whatever its byte-order mark says.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// The longest line, in bytes. It leaves room for the longest address inside a link wrapper.
const MAX_LINE_BYTES: usize = 16 << 10;

/// A line that is not blank.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Row {
    /// Its place in the file, from 1, as an editor shows it.
    pub(super) number: u64,
    pub(super) text: Result<String, Unreadable>,
}

/// Why a line cannot be taken as text. The lines after it are read all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Unreadable {
    #[error("the line is longer than 16 KiB")]
    TooLong,
    #[error("the line is not UTF-8 text")]
    NotText,
}

/// The rows of `input`, holding one line in memory at a time.
pub(super) fn rows(input: impl Read) -> impl Iterator<Item = io::Result<Row>> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let mut input = BufReader::new(decoded);
    let lines = std::iter::from_fn(move || next_line(&mut input).transpose());
    (1..)
        .zip(lines)
        .map(|(number, text)| Ok(Row { number, text: text? }))
        .filter(|row| !matches!(row, Ok(Row { text: Ok(text), .. }) if text.is_empty()))
}

fn next_line(input: &mut impl BufRead) -> io::Result<Option<Result<String, Unreadable>>> {
    let mut line = Vec::new();
    if input.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        return Ok(Some(Err(Unreadable::TooLong)));
    }
    let text = str::from_utf8(&line).map(|text| text.trim().to_owned());
    Ok(Some(text.or(Err(Unreadable::NotText))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Vec<(u64, Result<String, Unreadable>)> {
        rows(bytes).map(Result::unwrap).map(|row| (row.number, row.text)).collect()
    }

    #[test]
    fn a_list_reads_the_same_however_it_was_saved() {
        let text = "\u{FEFF}a\r\n \r\n\r\né";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &utf16, "a\n\n\né\n".as_bytes()] {
            assert_eq!(read(bytes), [(1, Ok("a".into())), (4, Ok("é".into()))]);
        }
    }

    #[test]
    fn a_bad_line_spoils_no_other() {
        let longest = "x".repeat(MAX_LINE_BYTES);
        let bytes = [format!("{longest}\n{longest}x\n").as_bytes(), b"\xE9\nlast"].concat();
        assert_eq!(
            read(&bytes),
            [
                (1, Ok(longest)),
                (2, Err(Unreadable::TooLong)),
                (3, Err(Unreadable::NotText)),
                (4, Ok("last".into()))
            ]
        );
    }
}
