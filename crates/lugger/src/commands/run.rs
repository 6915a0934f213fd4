//! `lugger run`: has a source run now, due or not.

use anyhow::Context;
use contract::Name;
use contract::x1::RunSources;
use serde_json::json;

use crate::output::{Output, list};
use crate::owner::Target;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The source's name, as `lugger sources` lists it; left out, every source
    source: Option<Name>,
    #[command(flatten)]
    target: Target,
}

pub(super) async fn run(args: Args, out: &mut Output) -> anyhow::Result<()> {
    let mut owner = args.target.connect().await?;
    let names = owner.call_if_known(&RunSources { name: args.source.clone() }).await?;
    let names = names.with_context(|| {
        format!("the hub knows of no source {}; `lugger sources` lists them", list(&args.source))
    })?;
    let when = owner.when_work_runs();
    Ok(out.print(names.iter().map(|name| json!({"source": name})), || match names.len() {
        0 => ["The hub knows of no sources yet. Trawl names them when it starts.".to_owned()],
        _ => [format!("To run {when}: {}. `lugger sources` shows how it went.", list(&names))],
    })?)
}
