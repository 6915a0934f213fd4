//! Accepting connections, and cutting off those that are too many or too slow.

use std::io;
use std::net::SocketAddr;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::ConnectInfo;
use axum::http::Request;
use axum::serve::Listener;
use futures_util::{StreamExt, stream};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{Instant, Sleep, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

/// Further connections wait their turn. This leaves the hub some of the usual 1,024 descriptors.
const MAX_CONNECTIONS: u32 = 900;
/// The most that is buffered for one connection, and so the longest head of a request.
const MAX_BUFFER_BYTES: usize = 32 << 10;
/// How long a peer may take to send a head, to start a body, or to take more of an answer.
const PATIENCE: Duration = Duration::from_secs(10);
/// A body earns one more second with each of these, so an upload may be long but not slow.
const MIN_BYTES_PER_SECOND: u32 = 8 << 10;
/// How long answers in progress have to finish after a stop.
const GRACE: Duration = Duration::from_secs(3);

/// Serves `routes`, whose handlers find the peer in `ConnectInfo<SocketAddr>`.
pub(crate) async fn serve(mut listener: TcpListener, routes: Router, stop: CancellationToken) {
    let seats = Arc::new(Semaphore::new(MAX_CONNECTIONS as usize));
    let accepting = async {
        while let Ok(seat) = Arc::clone(&seats).acquire_owned().await {
            let (stream, peer) = Listener::accept(&mut listener).await;
            let (routes, stop) = (routes.clone(), stop.clone());
            tokio::spawn(async move {
                converse(stream, peer, routes, stop).await;
                drop(seat);
            });
        }
    };
    stop.run_until_cancelled(accepting).await;
    let _ = timeout(GRACE, seats.acquire_many(MAX_CONNECTIONS)).await;
}

/// A connection's errors are its peer's doing, and are not logged: anyone could fill the log with them.
async fn converse(stream: TcpStream, peer: SocketAddr, routes: Router, stop: CancellationToken) {
    let _ = stream.set_nodelay(true);
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        routes.call(request.map(|body| paced(Body::new(body))))
    });
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(PATIENCE)
            .max_buf_size(MAX_BUFFER_BYTES)
            .serve_connection(TokioIo::new(Impatient { stream, stalled: None }), service)
    );
    if stop.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}

/// The same body, which fails if it falls behind [`MIN_BYTES_PER_SECOND`].
fn paced(body: Body) -> Body {
    let start = (body.into_data_stream(), Instant::now() + PATIENCE);
    Body::from_stream(stream::try_unfold(start, async |(mut chunks, deadline)| {
        let next = timeout_at(deadline, chunks.next()).await.map_err(axum::Error::new)?;
        Ok::<_, axum::Error>(next.transpose()?.map(|chunk| {
            let earned = Duration::from_secs(chunk.len() as u64) / MIN_BYTES_PER_SECOND;
            (chunk, (chunks, deadline + earned))
        }))
    }))
}

/// A stream whose writes fail once the peer has taken nothing for [`PATIENCE`].
struct Impatient<S> {
    stream: S,
    stalled: Option<Pin<Box<Sleep>>>,
}

impl<S: AsyncRead + Unpin> AsyncRead for Impatient<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Impatient<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        if let Poll::Ready(written) = Pin::new(&mut self.stream).poll_write(cx, bytes) {
            self.stalled = None;
            return Poll::Ready(written);
        }
        ready!(self.stalled.get_or_insert_with(|| Box::pin(sleep(PATIENCE))).as_mut().poll(cx));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
