//! `lugger report`: counts one failure of a cron job or a script.

use std::io::{self, IsTerminal, Read};
use std::time::Duration;

use anyhow::Context;
use contract::x1::{Detail, Report, Reports, Severity};
use contract::{Code, Name};
use fingerprint::{ending, without_secrets};
use serde_json::json;

use crate::courier::{self, Unsent};
use crate::output::Output;
use crate::owner::{Owner, Target};

/// How long one try at a hub elsewhere may take, and the pause before the next, which doubles each time.
const PATIENCE: Duration = Duration::from_secs(5);
const FIRST_PAUSE: Duration = Duration::from_millis(500);

/// How much of standard input is kept: this many bytes of its start, and as many of its end.
const KEPT_BYTES: usize = fingerprint::MAX_MESSAGE_BYTES / 2;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// What the program said; left out or `-`, standard input
    message: Option<String>,
    /// The program that failed
    #[arg(long, value_name = "NAME")]
    worker: Name,
    #[arg(long, default_value_t = Code::Parse, help = "E_PARSE, E_TIMEOUT or E_NEEDS_SUBTOOL")]
    code: Code,
    #[arg(long, default_value_t = Severity::Error, help = "error, drift, dead_letter or crash")]
    kind: Severity,
    /// Names this occurrence, so that reporting it again counts once
    #[arg(long)]
    id: Option<String>,
    /// Reports with the same key share a task, whatever they say
    #[arg(long)]
    key: Option<String>,
    /// The program's version
    #[arg(long)]
    release: Option<String>,
    /// Keep the message, without its secrets, for the owner's page
    #[arg(long)]
    keep: bool,
    /// How often to try again if the hub is down, before the report is kept for the next run
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(..=10))]
    retries: u32,
    #[command(flatten)]
    target: Target,
}

pub(super) async fn run(args: Args, out: &mut Output) -> anyhow::Result<()> {
    let Args { message, worker, code, kind, id, key, release, keep, retries, target } = args;
    let misuse = |message: &str| Err(settings::Error::elsewhere(message.to_owned()).into());
    if id.as_ref().is_some_and(|id| id.is_empty() || id.len() > Report::MAX_ID_BYTES) {
        return misuse(&format!("--id takes from 1 to {} bytes", Report::MAX_ID_BYTES));
    }
    let masker = worker::program::masker(&target.place.settings()?)?;
    let message = match message {
        Some(message) if message != "-" => message,
        None if io::stdin().is_terminal() => String::new(),
        _ => both_ends(io::stdin()).context("cannot read standard input")?,
    };
    let identity = masker.read(&message);
    let pattern = identity.pattern.to_string();
    if pattern.is_empty() {
        return misuse("there is no message; give it as an argument or on standard input");
    }
    let detail = keep.then(|| Detail {
        message: without_secrets(ending(&message, Detail::MAX_TEXT_BYTES)),
        ..Detail::default()
    });
    let report = Report {
        id,
        kind: Some(kind),
        key,
        release,
        detail,
        ..Report::new(worker, code, "", None)
    };
    let (report, unsent) = (courier::prepare(report, identity), Unsent::of(&target));

    let mut owner = courier::connect(&target).await?;
    let counted = match send(&mut owner, &report, target.is_local(), retries).await {
        Err(error) if courier::is_outage(&error) => {
            let folder = unsent.keep(&report).with_context(|| format!("{error:#}"))?;
            tracing::warn!("{error:#}; the report waits in {} for the next run", folder.display());
            return Ok(
                out.print([json!({"counted": false, "kept": true, "pattern": pattern})], Vec::new)?
            );
        }
        counted => counted?,
    };
    if let Err(error) = unsent.send(&mut owner).await {
        tracing::warn!("earlier reports are still waiting: {error:#}");
    }
    Ok(out.print([json!({"counted": counted, "pattern": pattern})], || {
        let when = owner.when_work_runs();
        [if counted {
            format!("Counted \"{pattern}\". Its task is written {when}.")
        } else {
            "A report with this id was counted before.".to_owned()
        }]
    })?)
}

/// Says whether the report was counted. A folder's hub is waited for by [`Owner::call`] itself.
async fn send(
    owner: &mut Owner,
    report: &Report,
    is_local: bool,
    retries: u32,
) -> anyhow::Result<bool> {
    let request = Reports { reports: vec![report.clone()] };
    let mut pauses = (0..retries).map(|retry| FIRST_PAUSE * (1 << retry));
    loop {
        let call = owner.call(&request);
        let answer = if is_local { call.await } else { courier::within(PATIENCE, call).await };
        match (answer, pauses.next()) {
            (Err(error), Some(pause)) if courier::is_outage(&error) => {
                tokio::time::sleep(pause).await;
            }
            (answer, _) => return Ok(answer?.counted > 0),
        }
    }
}

/// Reads to the end, so that the writer is never cut off, and drops the middle of a long text.
fn both_ends(mut input: impl Read) -> io::Result<String> {
    let mut text = Vec::new();
    while input.by_ref().take(KEPT_BYTES as u64).read_to_end(&mut text)? > 0 {
        if text.len() > 2 * KEPT_BYTES {
            // Cut at line ends, so that no secret loses the word that marks it as one.
            let is_break = |byte: &u8| *byte == b'\n';
            let head = text[..KEPT_BYTES].iter().rposition(is_break).unwrap_or(KEPT_BYTES);
            let tail = text.len() - KEPT_BYTES;
            let tail = tail + text[tail..].iter().position(is_break).unwrap_or(0);
            text.drain(head..tail);
        }
    }
    Ok(String::from_utf8_lossy(&text).into_owned())
}
