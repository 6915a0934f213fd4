//! `lugger report`: counts one failure of a cron job or a script.

use std::io::{self, IsTerminal, Read};

use anyhow::Context;
use contract::x1::{Report, Reports, Severity};
use contract::{Code, Name};
use serde_json::json;

use crate::output::{Output, shell_word};
use crate::owner::Target;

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
    #[command(flatten)]
    target: Target,
}

pub(super) async fn run(args: Args, out: &mut Output) -> anyhow::Result<()> {
    let Args { message, worker, code, kind, id, target } = args;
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
    let pattern = masker.pattern(&message).into_string();
    if pattern.is_empty() {
        return misuse("there is no message; give it as an argument or on standard input");
    }

    // With an id, a call that is repeated while the hub restarts counts once.
    let id = id.unwrap_or_else(|| worker::random_name().to_string());
    let report =
        Report { id: Some(id), kind: Some(kind), ..Report::new(worker, code, &pattern, None) };
    let missing = target.missing_folder()?;
    let mut owner = target.connect_or_create().await?;
    if let Some(folder) = missing {
        let folder = shell_word(&folder.to_string_lossy());
        tracing::warn!(
            "made a new data folder, {folder}; nothing delivers this report until `lugger up --data {folder}` runs. \
             To report to an installation that you have already, name it with --data or --hub"
        );
    }
    let counted = owner.call(&Reports { reports: vec![report] }).await?.counted > 0;
    Ok(out.print([json!({"counted": counted, "pattern": pattern})], || {
        let when = owner.when_work_runs();
        [if counted {
            format!("Counted \"{pattern}\". Its task is written {when}.")
        } else {
            "A report with this id was counted before.".to_owned()
        }]
    })?)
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
