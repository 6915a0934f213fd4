//! `lugger check`: reads the settings as `lugger up` would, and starts nothing.

use serde_json::json;

use super::Place;
use super::up::Setup;
use crate::output::{Output, count};

pub(super) fn run(place: &Place, out: &mut Output) -> anyhow::Result<()> {
    let sources = Setup::read(place)?.trawl.source_count();
    Ok(out.print([json!({"valid": true, "sources": sources})], || match place.settings_path() {
        Some(path) => {
            [format!("{} is valid, with {}.", path.display(), count(sources as u64, "source"))]
        }
        None => ["There is no settings file, so the defaults apply. `lugger init` writes one."
            .to_owned()],
    })?)
}
