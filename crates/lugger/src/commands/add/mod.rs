//! `lugger add`: records a list of addresses, and gives a verdict on each row.
//!
//! One thread reads and cleans the next batch while the hub stores the one before.

mod list;

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use contract::x1::{self, Find, Finds, Novelty, Tally, Verdict};
use contract::{ItemId, Name, Origin};
use serde::Serialize;
use tokio::sync::mpsc;
use trawl::Trawl;

use crate::output::{Output, count, plain};
use crate::owner::{Owner, Target};
use crate::table::Table;

/// Stands for a source's name on what this command records.
const SOURCE: &str = "add";

const REFUSED: &str = "refused";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The list, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    target: Target,
}

/// Rows, each with its number: a clean link, or why there is none.
type Batch = Vec<(u64, Result<Find, String>)>;

/// A row's verdict, as `--json` prints it. A refused row is not quoted, since it may hold a secret.
#[derive(Serialize)]
#[serde(untagged)]
enum Line {
    Taken { row: u64, verdict: Novelty, id: ItemId, address: String },
    Refused { row: u64, verdict: &'static str, reason: String },
}

pub(super) async fn run(args: Args, out: &mut Output) -> anyhow::Result<()> {
    let trawl = Trawl::new(&args.target.place.settings()?)?;
    let piped = args.file == Path::new("-");
    let name = if piped { "standard input".into() } else { args.file.display().to_string() };
    let unreadable = || format!("cannot read {name}");
    let input: Box<dyn Read + Send> = if piped {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(&args.file).with_context(unreadable)?)
    };
    // Without its folder, which would say nothing to a reader on another machine.
    let via = plain(name.rsplit('/').next().unwrap_or_default());
    let (sender, mut batches) = mpsc::channel(1);
    let reader = std::thread::spawn(move || prepare(input, &trawl, &via, &sender));

    let mut report = Report::new();
    let mut owner = None;
    while let Some(batch) = batches.recv().await {
        // Not sooner, so that the folder is not held while a slow program fills the pipe.
        let owner = match &mut owner {
            Some(owner) => owner,
            None => owner.insert(args.target.connect_or_create().await?),
        };
        let lines = record(owner, batch).await?;
        match report.print(&lines, out) {
            // `lugger add FILE | head` must not record half a file. A pipe may have no end.
            Err(error) if error.kind() == ErrorKind::BrokenPipe && !piped => {}
            printed => printed?,
        }
    }
    reader.join().map_err(|_| anyhow!("the reader panicked"))?.with_context(unreadable)?;
    if owner.is_none() {
        // An empty list leaves a folder for the next command too.
        args.target.connect_or_create().await?;
    }
    Ok(out.remark([report.summary()])?)
}

/// Cleans rows into batches until the input ends or nobody wants more.
fn prepare(
    input: impl Read,
    trawl: &Trawl,
    via: &str,
    batches: &mpsc::Sender<Batch>,
) -> io::Result<()> {
    let clean = |row: list::Row| {
        let text = row.text.map_err(|why| why.to_string());
        let find =
            |text: String| trawl.clean_typed(&text, None, via).map_err(|why| why.to_string());
        (row.number, text.and_then(find))
    };
    let mut rows = list::rows(input).map(|row| row.map(clean)).fuse();
    loop {
        let batch: Batch = rows.by_ref().take(x1::MAX_BATCH).collect::<io::Result<_>>()?;
        if batch.is_empty() || batches.blocking_send(batch).is_err() {
            return Ok(());
        }
    }
}

/// Files a batch's links, and puts the hub's verdicts back among the refused rows.
async fn record(owner: &mut Owner, batch: Batch) -> anyhow::Result<Vec<Line>> {
    let finds = Finds {
        id: worker::random_name(),
        source: Name::fixed(SOURCE),
        origin: Origin::SiteForm,
        rules: trawl::RULES_VERSION,
        finds: batch.iter().filter_map(|(_, find)| find.as_ref().ok().cloned()).collect(),
    };
    let verdicts = if finds.finds.is_empty() { Ok(Vec::new()) } else { owner.call(&finds).await };
    let first = batch.first().map_or(1, |(row, _)| *row);
    let stopped = || format!("stopped at row {first}; adding the list again is safe");
    let mut verdicts = verdicts.with_context(stopped)?.into_iter();
    let line = |(row, find): (u64, Result<Find, String>)| match find {
        Ok(Find { address, .. }) => {
            let Verdict { verdict, id } = verdicts.next().context("the hub left out a verdict")?;
            Ok(Line::Taken { row, verdict, id, address })
        }
        Err(reason) => Ok(Line::Refused { row, verdict: REFUSED, reason }),
    };
    batch.into_iter().map(line).collect()
}

/// The verdicts so far.
struct Report {
    table: Table<4>,
    taken: Tally,
    refused: u64,
}

impl Report {
    fn new() -> Self {
        let table = Table::headed(["ROW", "VERDICT", "ID", "ADDRESS"]);
        Self { table, taken: Tally::default(), refused: 0 }
    }

    fn print(&mut self, lines: &[Line], out: &mut Output) -> io::Result<()> {
        out.print(lines, || {
            for line in lines {
                match line {
                    Line::Taken { row, verdict, id, address } => {
                        self.taken.add(*verdict);
                        self.table.row([row, verdict, id, address]);
                    }
                    Line::Refused { row, verdict, reason } => {
                        self.refused += 1;
                        self.table.row([row, verdict, &"", reason]);
                    }
                }
            }
            self.table.lines()
        })
    }

    fn summary(&self) -> String {
        let rows = count(self.taken.total() + self.refused, "row");
        format!("{rows}: {}.", super::sources::verdicts(self.taken, self.refused))
    }
}
