//! The hub, both workers and the operator's commands in one program: wiring and printing only.

mod cleaner;
mod commands;
mod draft;
mod folder;
mod output;
mod owner;
mod part;
mod place;
mod server;
mod table;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::output::Output;

/// Finds links to public tools, records each exactly once, and turns each failure into one task.
#[derive(Debug, Parser)]
#[command(version, after_help = "To begin: lugger up --config examples/lugger.toml")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print JSON Lines
    #[arg(long, global = true)]
    json: bool,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    worker::program::main(|| part::runtime()?.block_on(cli.command.run(&mut Output::new(cli.json))))
}
