//! `lugger hub`: the hub alone.

use std::io;

use anyhow::bail;
use serde_json::json;

use super::Place;
use crate::folder::Folder;
use crate::output::Output;
use crate::server::Server;

pub(super) async fn run(place: Place, out: &mut Output) -> anyhow::Result<()> {
    let settings = hub::Settings::read(&place.settings()?)?;
    let signal = worker::program::stop_on_signal()?;
    let server = Server::service(&Folder::create(&place.data)?, settings).await?;
    greet(&server, out)?;
    let died = signal.run_until_cancelled(server.ended()).await;
    server.stop().await?;
    if let Some(name) = died {
        bail!("{name} stopped unasked");
    }
    Ok(())
}

/// Says where a service can be reached.
pub(super) fn greet(server: &Server, out: &mut Output) -> io::Result<()> {
    let url = server.url().origin().ascii_serialization();
    let data = server.folder().path().display().to_string();
    out.print([json!({"event": "listening", "url": url, "data": data})], || {
        [format!("The hub is listening on {url}, with its data in {data}. Ctrl-C stops it.")]
    })
}
