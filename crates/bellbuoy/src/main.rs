//! The `bellbuoy` program: its commands and their flags.

mod fingerprints;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bellbuoy::{Bellbuoy, Platform};
use clap::Parser;
use worker::flags::{self, WorkerArgs};
use worker::program;

/// Turns each kind of failure into one task in the repository that owns the fix, and alerts the owner
#[derive(Parser)]
#[command(name = "bellbuoy", version)]
enum Command {
    /// Take steps from a hub: count incidents, write tasks and send alerts
    Serve(Box<Serve>),
    /// Print {fingerprint, pattern} for each JSON line of {worker, code, message}
    Fingerprint {
        /// The settings file, for its private words
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
        /// The lines to read; left out or `-`, standard input
        file: Option<PathBuf>,
    },
    /// Print a script that completes these commands in a shell
    Completions(program::Completions),
}

#[derive(clap::Args)]
#[command(mut_arg("token_file", |flag| flag.env("BELLBUOY_TOKEN_FILE")))]
#[command(mut_arg("spool", |flag| flag.env("BELLBUOY_SPOOL_DIR")))]
#[command(mut_arg("listen", |flag| flag.env("BELLBUOY_LISTEN")))]
struct Serve {
    #[command(flatten)]
    worker: WorkerArgs,
    #[command(flatten)]
    platform: Platform,
    /// The folder that holds `repos` when the settings give no `forge.path`
    #[arg(long, value_name = "DIR", default_value = ".lugger")]
    data: PathBuf,
}

fn main() -> ExitCode {
    let command = flags::parse("serve");
    program::main(|| match command {
        Command::Completions(args) => args.print::<Command>(),
        Command::Serve(args) => serve(*args),
        Command::Fingerprint { config, file } => fingerprint(config.as_deref(), file.as_deref()),
    })
}

fn serve(Serve { worker, platform, data }: Serve) -> anyhow::Result<()> {
    let file = settings::File::open(worker.config.as_deref())?;
    worker.run(&Bellbuoy::on(&platform, &file, &data)?, &file)
}

fn fingerprint(config: Option<&Path>, file: Option<&Path>) -> anyhow::Result<()> {
    let masker = program::masker(&settings::File::open(config)?)?;
    Ok(fingerprints::print(&masker, program::input(file)?, io::stdout().lock())?)
}
