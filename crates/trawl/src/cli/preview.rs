//! `trawl preview`: what a source would give.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::anyhow;
use contract::LinkKind;
use contract::x1::Find;
use serde::Serialize;

use super::json_line;
use crate::harvest::Event;
use crate::live::Ending;
use crate::{Trawl, run};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The settings file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
    /// Say on standard error why each link was left out
    #[arg(long)]
    explain: bool,
    /// The name of a source in the settings
    source: String,
}

#[derive(Serialize)]
struct Candidate<'a> {
    address: &'a str,
    link: &'a str,
    title: &'a str,
    kind: LinkKind,
    via: &'a str,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let trawl = Trawl::new(&settings::File::open(args.config.as_deref())?)?;
    let source = trawl.source(&args.source).ok_or_else(|| no_such_source(&trawl))?;
    trawl.check_secrets(source)?;

    let mut out = BufWriter::new(io::stdout().lock());
    let mut found = 0_u64;
    let mut others = BTreeMap::<String, u64>::new();
    let read = run::preview(&trawl, source, |event| {
        let note = match event {
            Event::Found(find) => {
                found += 1;
                return print(&mut out, &find, args.json);
            }
            Event::LeftOut { link, why } => {
                if args.explain {
                    note(&format!("left out {link}: {why}"));
                }
                format!("left out: {why}")
            }
            Event::Refused(refusal) => format!("refused: {refusal}"),
            Event::Flawed(failure) => format!("corrupt: {failure}"),
            Event::Noted(sentence) => format!("noted: {sentence}"),
        };
        *others.entry(note).or_default() += 1;
        Ok(())
    })?;
    out.flush()?;
    note(&format!("{found} found"));
    for (what, count) in others {
        note(&format!("{count} {what}"));
    }
    match read.map_err(|failure| anyhow!("{}: {failure}", failure.code))? {
        Ending::Done { .. } => Ok(()),
        Ending::Postponed { until } => {
            Err(anyhow!("the quota is used up: postponed until {until}"))
        }
    }
}

/// Unlike `eprintln!`, this does not panic when standard error is a closed pipe.
fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

fn no_such_source(trawl: &Trawl) -> settings::Error {
    let names: Vec<_> = trawl.sources.iter().map(|source| source.schedule.name.as_str()).collect();
    settings::Error::elsewhere(if names.is_empty() {
        "there are no sources: give --config a settings file with a [[source]]".to_owned()
    } else {
        format!("no source has that name; the settings have {}", names.join(", "))
    })
}

fn print(out: &mut impl Write, find: &Find, json: bool) -> io::Result<()> {
    let Find { address, link, title, kind, via, .. } = find;
    if json {
        json_line(out, &Candidate { address, link, title, kind: *kind, via })
    } else {
        writeln!(out, "{kind}\t{title}\t{link}\t{via}")
    }
}
