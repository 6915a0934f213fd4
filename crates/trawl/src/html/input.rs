//! The tokenizer's input. Its own reader prepares its search anew for each token, which costs a fifth more.
#![expect(clippy::inline_always, reason = "the tokenizer calls these for each byte or token")]

use std::io::{self, ErrorKind, Read};

use html5gum::Reader;

const BUFFER_BYTES: usize = 8 << 10;

/// How many bytes are compared at once.
const LANES: usize = 16;

pub(super) struct Input<'a> {
    source: &'a mut dyn Read,
    buffer: Vec<u8>,
    /// Where in the buffer the unread bytes start.
    at: usize,
}

impl<'a> Input<'a> {
    pub fn new(source: &'a mut dyn Read) -> Self {
        Self { source, buffer: Vec::with_capacity(BUFFER_BYTES), at: 0 }
    }

    /// The unread bytes in the buffer, which are at least `wanted` unless the source has ended.
    #[inline(always)]
    fn peek(&mut self, wanted: usize) -> io::Result<&[u8]> {
        if self.at + wanted > self.buffer.len() {
            self.refill(wanted)?;
        }
        Ok(&self.buffer[self.at..])
    }

    #[cold]
    fn refill(&mut self, wanted: usize) -> io::Result<()> {
        let mut end = self.buffer.len() - self.at;
        self.buffer.copy_within(self.at.., 0);
        self.buffer.resize(BUFFER_BYTES, 0);
        while end < wanted {
            match self.source.read(&mut self.buffer[end..]) {
                Ok(0) => break,
                Ok(read) => end += read,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        self.buffer.truncate(end);
        self.at = 0;
        Ok(())
    }
}

impl Reader for Input<'_> {
    type Error = io::Error;

    #[inline(always)]
    fn read_byte(&mut self) -> io::Result<Option<u8>> {
        let byte = self.peek(1)?.first().copied();
        self.at += usize::from(byte.is_some());
        Ok(byte)
    }

    fn try_read_string(&mut self, text: &[u8], case_sensitive: bool) -> io::Result<bool> {
        let is_next = self.peek(text.len())?.get(..text.len()).is_some_and(|next| {
            if case_sensitive { next == text } else { next.eq_ignore_ascii_case(text) }
        });
        self.at += if is_next { text.len() } else { 0 };
        Ok(is_next)
    }

    /// One byte of `needle`, or else the run of bytes before the next.
    #[inline(always)]
    fn read_until<'b>(
        &'b mut self,
        needle: &[u8],
        _: &'b mut [u8; 4],
    ) -> io::Result<Option<&'b [u8]>> {
        let rest = self.peek(1)?;
        if rest.is_empty() {
            return Ok(None);
        }
        let length = run_length(rest, needle).max(1);
        self.at += length;
        Ok(Some(&self.buffer[self.at - length..self.at]))
    }
}

/// How many bytes come before the first that is in `needle`.
#[inline(always)]
fn run_length(bytes: &[u8], needle: &[u8]) -> usize {
    match *needle {
        [a, b, c] => long_run(bytes, [a, b, c, c]),
        [a, b, c, d] => long_run(bytes, [a, b, c, d]),
        _ => short_run(bytes, needle),
    }
}

/// The states with a longer needle read names, which no letter or digit ends.
#[inline(always)]
fn short_run(bytes: &[u8], needle: &[u8]) -> usize {
    for (at, byte) in bytes.iter().enumerate() {
        if !byte.is_ascii_alphanumeric() && needle.iter().any(|end| end == byte) {
            return at;
        }
    }
    bytes.len()
}

/// Compares a block at a time, in a shape that the compiler vectorizes.
#[inline(always)]
#[expect(clippy::needless_bitwise_bool, reason = "a branch would stop that")]
fn long_run(bytes: &[u8], [a, b, c, d]: [u8; 4]) -> usize {
    let ends = |byte: u8| (byte == a) | (byte == b) | (byte == c) | (byte == d);
    if ends(bytes[0]) {
        return 0;
    }
    let (blocks, rest) = bytes.as_chunks::<LANES>();
    for (index, block) in blocks.iter().enumerate() {
        let mut hits = [0; LANES];
        for (hit, &byte) in hits.iter_mut().zip(block) {
            *hit = if ends(byte) { u8::MAX } else { 0 };
        }
        let hits = u128::from_le_bytes(hits);
        if hits != 0 {
            return index * LANES + hits.trailing_zeros() as usize / 8;
        }
    }
    blocks.len() * LANES + rest.iter().position(|&byte| ends(byte)).unwrap_or(rest.len())
}
