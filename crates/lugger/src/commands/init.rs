//! `lugger init`: writes a settings file to start from.

use std::fs::File;
use std::io::{ErrorKind, Write};

use anyhow::anyhow;
use serde_json::json;

use crate::output::{Output, shell_word};
use crate::place::{DEFAULT_SETTINGS, Place};

const STARTER: &str = include_str!("starter.toml");

pub(super) fn run(place: &Place, out: &mut Output) -> anyhow::Result<()> {
    let path = place.config.clone().unwrap_or_else(|| DEFAULT_SETTINGS.into());
    let shown = path.display();
    File::create_new(&path).and_then(|mut file| file.write_all(STARTER.as_bytes())).map_err(
        |error| match error.kind() {
            ErrorKind::AlreadyExists => {
                anyhow!("{shown} exists already; --config names another file")
            }
            _ => anyhow!("cannot write {shown}: {error}"),
        },
    )?;
    let flag = match &place.config {
        Some(path) => format!(" --config {}", shell_word(&path.to_string_lossy())),
        None => String::new(),
    };
    Ok(out.print([json!({"wrote": shown.to_string()})], || {
        [
            format!("Wrote {shown}, with three public sources. Set `contact` in it, and then:"),
            format!("  lugger check{flag}"),
            format!("  lugger up{flag}"),
        ]
    })?)
}
