//! The commands, a module for each.

mod add;
mod hub;
mod items;
mod release;
mod sources;
mod status;
mod tasks;
mod up;

use std::path::PathBuf;

use crate::output::Output;
use crate::owner::Target;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Run the hub and both workers
    Up(up::Args),
    /// Run the hub alone, for workers that run elsewhere
    Hub(Place),
    /// Record a list of addresses, one a line
    Add(add::Args),
    /// List the recorded links
    Items(Target),
    /// List the failures, one task for each kind
    Tasks(Target),
    /// List the sources, with their latest runs
    Sources(Target),
    /// Say how things stand, and which steps have stopped
    Status(Target),
    /// Let a held or paused step run again
    Release(release::Args),
}

impl Command {
    pub(crate) async fn run(self, out: &mut Output) -> anyhow::Result<()> {
        match self {
            Self::Up(args) => up::run(args, out).await,
            Self::Hub(place) => hub::run(place, out).await,
            Self::Add(args) => add::run(args, out).await,
            Self::Items(target) => items::run(target, out).await,
            Self::Tasks(target) => tasks::run(target, out).await,
            Self::Sources(target) => sources::run(target, out).await,
            Self::Status(target) => status::run(target, out).await,
            Self::Release(args) => release::run(args, out).await,
        }
    }
}

/// The flags that every command takes.
#[derive(Debug, clap::Args)]
pub(crate) struct Place {
    /// The settings file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The folder that holds the records
    #[arg(long, value_name = "DIR", default_value = ".lugger")]
    pub(crate) data: PathBuf,
}

impl Place {
    pub(crate) fn settings(&self) -> Result<settings::File, settings::Error> {
        settings::File::open(self.config.as_deref())
    }
}
