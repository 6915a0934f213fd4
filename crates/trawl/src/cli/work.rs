//! `trawl work`: the service.

use settings::File;
use worker::flags::WorkerArgs;

use crate::Trawl;

#[derive(clap::Args)]
#[command(mut_arg("token_file", |flag| flag.env("TRAWL_TOKEN_FILE")))]
#[command(mut_arg("spool", |flag| flag.env("TRAWL_SPOOL_DIR")))]
#[command(mut_arg("listen", |flag| flag.env("TRAWL_LISTEN")))]
pub(super) struct Args {
    #[command(flatten)]
    worker: WorkerArgs,
}

pub(super) fn run(Args { worker }: Args) -> anyhow::Result<()> {
    let file = File::open(worker.config.as_deref())?;
    worker.run(&Trawl::new(&file)?.with_secrets()?, &file)
}
