//! A scriptable web server on loopback, which `connect_to` makes stand for any host.

use std::collections::BTreeMap;
use std::fmt::{Display, Write as _};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use flate2::Compression;
use flate2::write::GzEncoder;

/// A request that the site has had.
#[derive(Clone, Debug)]
pub struct Hit {
    /// The path and query, as sent.
    pub target: String,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub at: Instant,
    /// Which connection it came on, from 0.
    pub connection: usize,
}

impl Hit {
    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }

    pub fn query(&self, name: &str) -> Option<String> {
        let mut pairs = url::form_urlencoded::parse(self.target.split_once('?')?.1.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub fn host(&self) -> &str {
        self.header("host").unwrap()
    }
}

type Stream = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()>>;

/// What the site answers.
pub struct Reply {
    status: u16,
    headers: String,
    body: Vec<u8>,
    stream: Option<Stream>,
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self { status, headers: String::new(), body: Vec::new(), stream: None }
    }

    pub fn ok(body: impl Into<Vec<u8>>) -> Self {
        Self::status(200).body(body)
    }

    pub fn html(body: impl Into<Vec<u8>>) -> Self {
        Self::ok(body).header("content-type", "text/html")
    }

    pub fn redirect(status: u16, to: impl Display) -> Self {
        Self::status(status).header("location", to)
    }

    /// A body of no stated length, which ends when `write` returns and the connection closes.
    pub fn stream(write: impl FnOnce(&mut dyn Write) -> io::Result<()> + 'static) -> Self {
        Self { stream: Some(Box::new(write)), ..Self::status(200) }
    }

    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self }
    }

    pub fn header(mut self, name: &str, value: impl Display) -> Self {
        write!(self.headers, "{name}: {value}\r\n").unwrap();
        self
    }

    /// Compresses the body, and says so.
    pub fn gzipped(self) -> Self {
        Self { body: gzip(&self.body), ..self }.header("content-encoding", "gzip")
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A running server. It lives as long as the test program.
pub struct Site {
    pub address: SocketAddr,
    hits: Arc<Mutex<Vec<Hit>>>,
}

impl Site {
    pub fn start(script: impl Fn(&Hit) -> Reply + Send + Sync + 'static) -> Self {
        Self::behind(|stream| stream, script)
    }

    /// Serves through a `layer` round each connection, such as TLS.
    pub fn behind<S: Read + Write + Send + 'static>(
        layer: impl Fn(TcpStream) -> S + Send + 'static,
        script: impl Fn(&Hit) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self { address: listener.local_addr().unwrap(), hits: Arc::default() };
        let hits = Arc::clone(&site.hits);
        let answer = Arc::new(move |hit: Hit| {
            hits.lock().unwrap().push(hit.clone());
            script(&hit)
        });
        thread::spawn(move || {
            for (connection, stream) in listener.incoming().flatten().enumerate() {
                stream.set_nodelay(true).unwrap();
                let (stream, answer) = (layer(stream), Arc::clone(&answer));
                thread::spawn(move || serve(stream, connection, &*answer));
            }
        });
        site
    }

    /// A `[fetch]` section that sends each `host:port` here. More keys may follow it.
    pub fn settings(&self, delay: &str, hosts: &[&str]) -> String {
        let entries: Vec<_> =
            hosts.iter().map(|at| format!("'{at}' = '{}'", self.address)).collect();
        format!("[fetch]\ndelay = '{delay}'\nconnect_to = {{ {} }}\n", entries.join(", "))
    }

    pub fn hits(&self) -> Vec<Hit> {
        self.hits.lock().unwrap().clone()
    }

    pub fn targets(&self) -> Vec<String> {
        self.hits().into_iter().map(|hit| hit.target).collect()
    }
}

fn serve(
    stream: impl Read + Write,
    connection: usize,
    answer: &dyn Fn(Hit) -> Reply,
) -> Option<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let mut lines = stream.by_ref().lines().map_while(Result::ok).take_while(|l| !l.is_empty());
        let target = lines.next()?.split(' ').nth(1)?.to_owned();
        let header = |line: String| {
            line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
        };
        let headers = lines.filter_map(header).collect();
        let reply = answer(Hit { target, headers, at: Instant::now(), connection });

        let (out, head) =
            (stream.get_mut(), format!("HTTP/1.1 {} X\r\n{}", reply.status, reply.headers));
        if let Some(write) = reply.stream {
            out.write_all(format!("{head}connection: close\r\n\r\n").as_bytes()).ok()?;
            return write(out).ok();
        }
        let head = format!("{head}content-length: {}\r\n\r\n", reply.body.len());
        out.write_all(&[head.as_bytes(), &reply.body].concat()).and_then(|()| out.flush()).ok()?;
    }
}
