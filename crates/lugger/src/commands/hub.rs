//! `lugger hub`: the hub and its portal, with no workers.

use std::io::{self, IsTerminal};

use anyhow::bail;
use curate::Cleaner;
use secrecy::ExposeSecret;
use serde_json::json;

use crate::cleaner::cleaner;
use crate::folder::Folder;
use crate::output::Output;
use crate::place::Place;
use crate::server::Server;

pub(super) async fn run(place: Place, out: &mut Output) -> anyhow::Result<()> {
    let file = place.settings()?;
    let (settings, cleaner) = (hub::Settings::read(&file)?, cleaner(&file)?);
    let signal = worker::program::stop_on_signal()?;
    let mut server = Server::service(&Folder::create(&place.data)?, settings).await?;
    open_doors(&mut server, cleaner, out)?;
    let died = signal.run_until_cancelled(server.ended()).await;
    server.stop().await?;
    if let Some(name) = died {
        bail!("{name} stopped unasked");
    }
    Ok(())
}

/// Opens a service's portal, and says where both can be reached.
pub(super) fn open_doors(
    server: &mut Server,
    cleaner: Cleaner,
    out: &mut Output,
) -> anyhow::Result<()> {
    let portal = server.open_portal(cleaner)?.origin().ascii_serialization();
    let url = server.url().origin().ascii_serialization();
    let data = server.folder().path().display().to_string();
    // A browser sends no fragment, so the token reaches no proxy's log. Output that is not a terminal
    // is likely to be a log itself.
    let sign_in = if io::stdout().is_terminal() {
        format!("{portal}/owner/sign-in#{}", server.owner_token()?.expose_secret())
    } else {
        let file = server.folder().owner_token_file();
        format!("{portal}/owner/sign-in with the token in {}", file.display())
    };
    let event = json!({"event": "listening", "url": url, "portal": portal, "data": data});
    Ok(out.print([event], || {
        [
            format!("The portal is at {portal}"),
            format!("Sign in as its owner at {sign_in}"),
            format!("The hub is listening on {url}, with its data in {data}. Ctrl-C stops it."),
        ]
    })?)
}
