//! A response's body as a stream: decompressed, and bounded in size and time.

use std::io::{self, Read, Write};
use std::mem::take;
use std::time::Duration;

use bytes::{Buf, Bytes};
use flate2::write::MultiGzDecoder;
use reqwest::header::{CONTENT_ENCODING, CONTENT_LENGTH, HeaderMap, TRANSFER_ENCODING};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};

use super::error::{Error, causes};

/// A body has `fetch.timeout` in all, and one more second for each this many bytes that arrive. So
/// a large download can take its time, while a trickle ends almost as soon as a silence does.
const BYTES_PER_EXTRA_SECOND: f64 = 65_536.0;

/// How much of an unwanted body is read, and for how long, to keep its connection.
const DISCARDED_BYTES: u64 = 16 << 10;
const DISCARD_TIME: Duration = Duration::from_millis(100);

/// How many chunks the network may be ahead of a blocking reader.
const CHUNKS_AHEAD: usize = 1;

/// The content of a response. Dropping it early closes its connection.
pub(crate) struct Body {
    wire: Wire,
    coding: Coding,
    delivered: u64,
}

/// The body as it is sent.
struct Wire {
    response: reqwest::Response,
    /// Whether only the end of the connection says where it ends.
    ends_by_closing: bool,
    limit: u64,
    received: u64,
    timeout: Duration,
    /// Only waiting for the server uses it up: a full spool or a slow parser is not its fault.
    time_left: Duration,
}

enum Coding {
    Plain,
    Gzip(Box<Gzip>),
    Unknown,
}

struct Gzip {
    decoder: MultiGzDecoder<Vec<u8>>,
    unread: Bytes,
    has_begun: bool,
    has_ended: bool,
}

impl Body {
    pub(super) fn new(
        response: reqwest::Response,
        headers: &HeaderMap,
        limit: u64,
        timeout: Duration,
    ) -> Self {
        let named = headers.get(CONTENT_ENCODING).map(|name| name.as_bytes().to_ascii_lowercase());
        let coding = match named.as_deref() {
            Some(b"gzip" | b"x-gzip") => {
                let (decoder, unread) = (MultiGzDecoder::new(Vec::new()), Bytes::new());
                Coding::Gzip(Box::new(Gzip { decoder, unread, has_begun: false, has_ended: false }))
            }
            Some(b"br" | b"zstd" | b"deflate" | b"compress") => Coding::Unknown,
            // Some servers put a character set here.
            _ => Coding::Plain,
        };
        let ends_by_closing =
            !headers.contains_key(CONTENT_LENGTH) && !headers.contains_key(TRANSFER_ENCODING);
        let wire =
            Wire { response, ends_by_closing, limit, received: 0, timeout, time_left: timeout };
        Self { wire, coding, delivered: 0 }
    }

    /// Lowers the size limit, once the status has shown that little of the body is wanted.
    fn limit_to(&mut self, limit: u64) {
        self.wire.limit = self.wire.limit.min(limit);
    }

    /// The next piece, or `None` at the end.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>, Error> {
        let chunk = match &mut self.coding {
            Coding::Plain => self.wire.chunk().await?,
            Coding::Gzip(gzip) => gzip.chunk(&mut self.wire).await?,
            Coding::Unknown => return Err(Error::Encoding),
        };
        self.delivered += chunk.as_ref().map_or(0, |chunk| chunk.len() as u64);
        self.wire.admit(self.delivered)?;
        Ok(chunk)
    }

    /// Reads until there are more than `most` bytes. Says whether the body ended first.
    pub async fn read_up_to(&mut self, most: usize) -> Result<(Vec<u8>, bool), Error> {
        let mut bytes = Vec::new();
        while bytes.len() <= most {
            match self.chunk().await? {
                Some(chunk) => bytes.extend_from_slice(&chunk),
                None => return Ok((bytes, true)),
            }
        }
        Ok((bytes, false))
    }

    /// An error's body as text, or nothing if it is long or broken.
    pub async fn excerpt(&mut self) -> String {
        self.limit_to(DISCARDED_BYTES);
        let (bytes, _) = self.read_up_to(usize::MAX).await.unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Drops a body, but saves its connection if it is short.
    pub async fn discard(mut self) {
        self.limit_to(DISCARDED_BYTES);
        let drain = async { while let Ok(Some(_)) = self.wire.chunk().await {} };
        let _ = timeout(DISCARD_TIME, drain).await;
    }

    /// A reader for another thread, and the future that feeds it until either side is done.
    ///
    /// If the future fails or is dropped, the reader fails too: it never sees a false end.
    pub fn bridge(mut self) -> (impl Read + Send, impl Future<Output = Result<(), Error>>) {
        let (sender, chunks) = mpsc::channel(CHUNKS_AHEAD);
        let feed = async move {
            loop {
                // A chunk holds a buffer of up to 400 KiB, so none is read before there is room for it.
                let Ok(room) = sender.reserve().await else { return Ok(()) };
                let chunk = tokio::select! {
                    biased;
                    () = sender.closed() => return Ok(()),
                    chunk = self.chunk() => chunk?,
                };
                let is_last = chunk.is_none();
                room.send(chunk);
                if is_last {
                    return Ok(());
                }
            }
        };
        (Reader { chunks, current: Some(Bytes::new()) }, feed)
    }
}

impl Wire {
    async fn chunk(&mut self) -> Result<Option<Bytes>, Error> {
        let started = Instant::now();
        let chunk = timeout(self.timeout.min(self.time_left), self.response.chunk()).await;
        let chunk = match chunk.map_err(|_| Error::Timeout(self.timeout))? {
            // Many servers hang up without TLS's `close_notify`, and browsers take that for the end.
            Err(error) if self.ends_by_closing && is_hang_up(&error) => None,
            chunk => chunk?,
        };
        let length =
            chunk.as_ref().map_or(0, |chunk| u32::try_from(chunk.len()).unwrap_or(u32::MAX));
        let earned = Duration::from_secs_f64(f64::from(length) / BYTES_PER_EXTRA_SECOND);
        self.time_left = (self.time_left + earned).saturating_sub(started.elapsed());
        // Counted here as well, because gzip can go on for ever and say nothing.
        self.received += u64::from(length);
        self.admit(self.received)?;
        Ok(chunk)
    }

    fn admit(&self, bytes: u64) -> Result<(), Error> {
        if bytes > self.limit { Err(Error::TooLarge { limit: self.limit }) } else { Ok(()) }
    }
}

fn is_hang_up(error: &reqwest::Error) -> bool {
    let mut kinds = causes(error).filter_map(|cause| cause.downcast_ref().map(io::Error::kind));
    kinds.any(|kind| kind == io::ErrorKind::UnexpectedEof)
}

impl Gzip {
    /// The next piece. One write yields a few tens of KiB at most, whatever the ratio.
    async fn chunk(&mut self, wire: &mut Wire) -> Result<Option<Bytes>, Error> {
        while self.decoder.get_ref().is_empty() && !self.has_ended {
            // A bomb needs no network for a long while, and must not keep the thread from heartbeats.
            tokio::task::coop::consume_budget().await;
            if !self.unread.is_empty() {
                match self.decoder.write(&self.unread) {
                    Ok(used @ 1..) => self.unread.advance(used),
                    _ => self.end(false)?,
                }
                self.has_begun |= self.decoder.header().is_some();
            } else if let Some(chunk) = wire.chunk().await? {
                self.unread = chunk;
            } else {
                let is_whole = wire.received == 0 || self.decoder.try_finish().is_ok();
                self.end(is_whole)?;
            }
        }
        Ok(Some(Bytes::from(take(self.decoder.get_mut()))).filter(|piece| !piece.is_empty()))
    }

    /// Stray bytes after a whole member, such as a line end from a script, are no part of the body.
    fn end(&mut self, is_whole: bool) -> Result<(), Error> {
        self.has_ended = true;
        let is_past_a_member = self.has_begun && self.decoder.header().is_none();
        (is_whole || is_past_a_member).then_some(()).ok_or(Error::Encoding)
    }
}

struct Reader {
    chunks: mpsc::Receiver<Option<Bytes>>,
    /// `None` once the end has come.
    current: Option<Bytes>,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.as_ref().is_some_and(Bytes::is_empty) {
            let stopped = || io::Error::other("the download stopped");
            self.current = self.chunks.blocking_recv().ok_or_else(stopped)?;
        }
        self.current.as_mut().map_or(Ok(0), |chunk| chunk.reader().read(buffer))
    }
}
