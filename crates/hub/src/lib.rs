//! The queue and record store, speaking Muster contract v1 and Lugger's additions.
//!
//! Three layers, each using only the next: `http` parses calls and knows who may make them, `rules` decides
//! inside one transaction, and `store` makes that transaction durable.

mod callers;
mod calls;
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

use contract::{Digest, Name, Refusal, caller};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::callers::Callers;
pub use crate::calls::Served;
pub use crate::clock::Clock;
pub use crate::settings::{PortalSettings, Settings};
use crate::store::Store;
pub use crate::store::{DATABASE_FILE, OpenError, PostgresServer, back_up, move_to_postgres};

const HOUSEKEEPING_EVERY: Duration = Duration::from_hours(1);

/// A handle on an open hub. The database closes when the last one is dropped.
#[derive(Clone)]
pub struct Hub {
    store: Arc<Store>,
    callers: Arc<Callers>,
    settings: Arc<Settings>,
}

impl Hub {
    /// Opens the database that the settings name, or else the one in the folder `data`.
    ///
    /// It is created, or brought up to date, if need be.
    pub fn open(data: &Path, settings: Settings, clock: Clock) -> Result<Self, OpenError> {
        let settings = Arc::new(settings);
        let store = Store::open(data, &settings, clock)?;
        let callers = Callers::new(settings.callers.clone(), settings.cluster.clone());
        Ok(Self { store: Arc::new(store), callers: Arc::new(callers), settings })
    }

    /// Knows the bearer of `token` as `name`, for as long as this hub is open.
    pub fn admit(&self, token: &str, name: Name) {
        self.callers.admit(token, name);
    }

    /// How it is set up.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Makes a call from inside this process, as `caller`. Nothing checks that it may.
    pub async fn call<C: Served>(
        &self,
        caller: &'static str,
        call: C,
    ) -> Result<C::Answer, Refusal> {
        call.serve(self, Name::fixed(caller)).await
    }

    /// Begins a session of 30 days for the bearer of an owner's token, and returns its secret name.
    pub async fn sign_in(&self, token: &str) -> Result<Name, Refusal> {
        if self.callers.identify(token, &self.store).await? != *caller::OWNER {
            return Err(Refusal::NoCredential);
        }
        self.store.write(rules::sessions::begin).await
    }

    /// Whether `session` is one that has begun and not ended.
    pub async fn is_signed_in(&self, session: &str) -> Result<bool, Refusal> {
        let session = Digest::of(session);
        self.store.read(move |tx| rules::sessions::is_live(tx, session)).await
    }

    /// Ends a session.
    pub async fn sign_out(&self, session: &str) -> Result<(), Refusal> {
        let session = Digest::of(session);
        self.store.write(move |tx| rules::sessions::end(tx, session)).await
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
