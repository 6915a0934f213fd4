//! The queue and record store, speaking Muster contract v1 and Lugger's additions.
//!
//! Three layers, each using only the next: `http` parses calls and knows who may make them, `rules` decides
//! inside one transaction, and `store` makes that transaction durable.

mod callers;
mod clock;
mod http;
mod rules;
mod settings;
mod shield;
mod store;

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use contract::Name;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::callers::Callers;
pub use crate::clock::Clock;
pub use crate::settings::Settings;
pub use crate::store::OpenError;
use crate::store::Store;

const HOUSEKEEPING_EVERY: Duration = Duration::from_hours(1);

/// A handle on an open hub. The database closes when the last one is dropped.
#[derive(Clone)]
pub struct Hub {
    store: Arc<Store>,
    callers: Arc<Callers>,
    settings: Arc<Settings>,
}

impl Hub {
    /// Opens the database in the folder `data`, creating it or bringing it up to date.
    pub fn open(data: &Path, settings: Settings, clock: Clock) -> Result<Self, OpenError> {
        let settings = Arc::new(settings);
        let store = Store::open(data, Arc::clone(&settings), clock)?;
        let callers = Callers::new(settings.callers.clone());
        Ok(Self { store: Arc::new(store), callers: Arc::new(callers), settings })
    }

    /// Knows the bearer of `token` as `name`, for as long as this hub is open.
    pub fn admit(&self, token: &str, name: Name) {
        self.callers.admit(token, name);
    }

    /// Answers calls until `stop` is cancelled.
    pub async fn serve(&self, listener: TcpListener, stop: CancellationToken) -> io::Result<()> {
        tokio::select! {
            served = http::serve(self.clone(), listener, stop) => served,
            never = self.keep_house() => match never {},
        }
    }

    async fn keep_house(&self) -> std::convert::Infallible {
        loop {
            // The store logs its own failures, and the next pass makes up for this one.
            let _ = self.store.write(rules::housekeeping::prune).await;
            tokio::time::sleep(HOUSEKEEPING_EVERY).await;
        }
    }
}
