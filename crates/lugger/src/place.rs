//! Where an installation's settings and records are.

use std::path::{Path, PathBuf};

use bellbuoy::Bellbuoy;

/// The settings file that is read, if it exists, when no other is named.
pub(crate) const DEFAULT_SETTINGS: &str = "lugger.toml";

/// The flags that every command takes.
#[derive(Debug, clap::Args)]
pub(crate) struct Place {
    /// The settings file [default: lugger.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// The folder that holds the records
    #[arg(long, value_name = "DIR", default_value = ".lugger")]
    pub(crate) data: PathBuf,
}

impl Place {
    pub(crate) fn settings(&self) -> Result<settings::File, settings::Error> {
        settings::File::open(self.settings_path())
    }

    /// The folder of the repositories, if the settings say that they are local.
    pub(crate) fn repositories(&self) -> Option<PathBuf> {
        Bellbuoy::repositories(&self.settings().ok()?, &self.data).ok()?
    }

    pub(crate) fn settings_path(&self) -> Option<&Path> {
        self.config
            .as_deref()
            .or_else(|| Some(Path::new(DEFAULT_SETTINGS)).filter(|path| path.exists()))
    }
}
