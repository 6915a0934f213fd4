//! Durable cycles of file, lease and complete, beside PostgreSQL and beanstalkd.

use std::net::SocketAddr;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use contract::Digest;
use futures_util::future::try_join_all;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::Figure;
use crate::http::Client;
use crate::lab::{Lab, free_port, until};

const CLIENTS: usize = 16;
const BATCH: usize = 100;
const LENGTH: Duration = Duration::from_secs(10);

const JOBS: &str = "
    CREATE TABLE jobs (id bigserial PRIMARY KEY, address text NOT NULL UNIQUE, state text NOT NULL, lease_until timestamptz);
    CREATE INDEX ON jobs (id) WHERE state = 'ready';";

const CYCLE: &str = r"
    INSERT INTO jobs (address, state) VALUES ('https://tools.example.org/' || gen_random_uuid(), 'ready');
    WITH leased AS (
        UPDATE jobs SET state = 'leased', lease_until = now() + interval '60 s'
        WHERE id = (SELECT id FROM jobs WHERE state = 'ready' ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING id)
    SELECT COALESCE(MAX(id), 0) AS id FROM leased \gset
    UPDATE jobs SET state = 'done' WHERE id = :id;
";

/// Has every client repeat `cycle`, which says how many it completed, and returns their rate.
async fn rate<C>(
    connect: impl AsyncFn() -> anyhow::Result<C>,
    cycle: impl AsyncFn(&mut C, String) -> anyhow::Result<usize>,
) -> anyhow::Result<f64> {
    let start = Instant::now();
    let client = async |client| {
        let (mut connection, mut completed) = (connect().await?, 0);
        for round in (0_u64..).take_while(|_| start.elapsed() < LENGTH) {
            completed += cycle(&mut connection, format!("{client}-{round}")).await?;
        }
        anyhow::Ok(completed)
    };
    let completed: usize = try_join_all((0..CLIENTS).map(client)).await?.iter().sum();
    Ok(completed as f64 / start.elapsed().as_secs_f64())
}

pub async fn single(lab: &Lab) -> anyhow::Result<Vec<Figure>> {
    let theirs = pgbench(lab).await?;
    let _hub = lab.serve("lugger hub", lab.hub).await?;
    let cycle = async |hub: &mut Client, name| {
        let item = format!(
            r#"{{"contract":"v1","source":"sam-gov","title":"A tool","address":"https://tools.example.org/{name}"}}"#
        );
        hub.post("trawl", "/v1/items", item).await?;
        let lease = &hub.post("trawl", "/v1/lease", r#"{"contract":"v1"}"#).await?["lease"];
        hub.post(
            "trawl",
            "/v1/complete",
            format!(r#"{{"contract":"v1","lease":{lease},"state":"recorded"}}"#),
        )
        .await?;
        Ok(1)
    };
    let ours = rate(|| Client::connect(lab.hub), cycle).await?;
    Ok(vec![
        Figure::alone("File, lease, complete; one step a call", "cycles a second", ours)
            .beside("PostgreSQL", theirs),
    ])
}

async fn pgbench(lab: &Lab) -> anyhow::Result<f64> {
    let releases =
        std::fs::read_dir("/usr/lib/postgresql").context("PostgreSQL is not installed")?;
    let bin =
        releases.flatten().map(|release| release.path().join("bin")).max().context("no release")?;
    let (bin, user, address) = (bin.display(), lab.unprivileged()?, free_port()?);
    let server = format!("-h 127.0.0.1 -p {} -U postgres", address.port());
    lab.run(&format!("{user}{bin}/initdb -D pg -U postgres -A trust --no-sync"))?;
    let options =
        format!("-p {} -c listen_addresses=127.0.0.1 -c unix_socket_directories=", address.port());
    let _postgres = lab.serve(&format!("{user}{bin}/postgres -D pg {options}"), address).await?;
    until("PostgreSQL is ready", || lab.run(&format!("{bin}/pg_isready {server}")).is_ok()).await?;
    lab.write("jobs.sql", JOBS)?;
    lab.write("cycle.sql", CYCLE)?;
    lab.run(&format!("{bin}/psql {server} -v ON_ERROR_STOP=1 -f jobs.sql"))?;
    let line = format!(
        "{bin}/pgbench {server} -n -M prepared -c {CLIENTS} -T {} -f cycle.sql postgres",
        LENGTH.as_secs()
    );
    let report = String::from_utf8(lab.command(&line)?.stdout(Stdio::piped()).output()?.stdout)?;
    let tps = report.lines().find_map(|line| line.strip_prefix("tps = ")?.split(' ').next());
    Ok(tps.context("pgbench gave no rate")?.parse()?)
}

pub async fn batched(lab: &Lab) -> anyhow::Result<Vec<Figure>> {
    let theirs = beanstalkd(lab, free_port()?).await?;
    let _hub = lab.serve("lugger hub", lab.hub).await?;
    let cycle = async |hub: &mut Client, name: String| {
        let finds: Vec<_> =
            (0..BATCH).map(|n| find(&format!("tools.example.org/{name}-{n}"))).collect();
        let batch = json!({"id": name, "source": "bench", "origin": "sam-gov", "rules": address::RULES_VERSION, "finds": finds});
        hub.post("trawl", "/x1/finds", batch).await?;
        let steps =
            hub.post("sextant", "/x1/lease", json!({"queue": "main", "max": BATCH})).await?;
        let end =
            |step: &Value| json!({"lease": step["lease"], "end": "complete", "state": "observed"});
        let outcomes: Vec<_> = steps.as_array().into_iter().flatten().map(end).collect();
        let lost = hub.post("sextant", "/x1/finish", json!({"outcomes": outcomes})).await?;
        ensure!(lost["refused"] == json!({}), "{lost}");
        Ok(outcomes.len())
    };
    let ours = rate(|| Client::connect(lab.hub), cycle).await?;
    Ok(vec![
        Figure::alone("The same in batches of 100", "cycles a second", ours)
            .beside("beanstalkd", theirs),
    ])
}

fn find(place: &str) -> Value {
    let address = format!("https://{place}");
    json!({"address": address, "link": address, "twin": Digest::of(place), "title": "A tool", "kind": "link", "via": "bench"})
}

async fn beanstalkd(lab: &Lab, address: SocketAddr) -> anyhow::Result<f64> {
    std::fs::create_dir(lab.path("beans"))?;
    let _server = lab
        .serve(&format!("beanstalkd -l 127.0.0.1 -p {} -b beans -f0", address.port()), address)
        .await?;
    let ask = async |server: &mut BufReader<TcpStream>, command: String, expected: &str| {
        let mut answer = String::new();
        server.write_all(command.as_bytes()).await?;
        server.read_line(&mut answer).await?;
        ensure!(answer.starts_with(expected), "beanstalkd said {answer}");
        Ok(answer)
    };
    let cycle = async |server: &mut BufReader<TcpStream>, name| {
        let job = format!("https://tools.example.org/{name}");
        ask(server, format!("put 0 0 60 {}\r\n{job}\r\n", job.len()), "INSERTED").await?;
        let reserved = ask(server, "reserve\r\n".into(), "RESERVED").await?;
        server.read_line(&mut String::new()).await?;
        ask(
            server,
            format!("delete {}\r\n", reserved.split(' ').nth(1).unwrap_or_default()),
            "DELETED",
        )
        .await?;
        Ok(1)
    };
    rate(async || Ok(BufReader::new(TcpStream::connect(address).await?)), cycle).await
}
