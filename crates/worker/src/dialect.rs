//! Which kind of hub this is. It is asked once, before anything else is sent.

use std::path::PathBuf;
use std::time::Duration;

use contract::OwnershipMap;
use contract::x1::{Announce, Heartbeat, Lease, Step};
use reqwest::StatusCode;
use tokio::sync::OnceCell;

use crate::backoff::persist;
use crate::plain::Plain;
use crate::{CallError, Client};

#[derive(Debug)]
enum Dialect {
    Extended { lease: Duration },
    Plain(Box<Plain>),
}

/// The hub, whichever kind it turns out to be.
#[derive(Debug)]
pub(crate) struct Hub {
    pub client: Client,
    dialect: OnceCell<Dialect>,
    folder: PathBuf,
    owners: OwnershipMap,
    idle: Option<Duration>,
}

impl Hub {
    /// All but `client` is for the case that it is a plain Muster.
    pub fn new(
        client: Client,
        folder: PathBuf,
        owners: OwnershipMap,
        idle: Option<Duration>,
    ) -> Self {
        Self { client, dialect: OnceCell::new(), folder, owners, idle }
    }

    /// What stands in for `/x1`, if the hub lacks it. Waits until that is known.
    pub async fn plain(&self) -> Option<&Plain> {
        match self.dialect().await {
            Dialect::Extended { .. } => None,
            Dialect::Plain(plain) => Some(plain),
        }
    }

    async fn dialect(&self) -> &Dialect {
        let ask = async || match self.client.about().await {
            Ok(about) => Ok(Dialect::Extended { lease: Duration::from_millis(about.lease_ms) }),
            Err(
                CallError::Refused(StatusCode::NOT_FOUND, _)
                | CallError::Strange(StatusCode::NOT_FOUND),
            ) => {
                tracing::info!("the hub is a plain Muster, so only contract v1 is spoken");
                let (client, owners) = (self.client.clone(), self.owners.clone());
                Ok(Dialect::Plain(Plain::open(client, &self.folder, owners, self.idle).into()))
            }
            Err(error) => Err(error),
        };
        self.dialect.get_or_init(|| persist("connect to the hub", ask)).await
    }

    pub async fn announce(&self, announce: &Announce) {
        if let Some(plain) = self.plain().await {
            return plain.announce(&announce.profile).await;
        }
        let announced = persist("announce", async || self.client.call(announce).await).await;
        if announced.replayed > 0 {
            tracing::info!(steps = announced.replayed, "the rules changed: replaying paused work");
        }
    }

    pub async fn lease(&self, request: &Lease) -> Vec<Step> {
        match self.plain().await {
            Some(plain) => plain.lease(request).await.into_iter().collect(),
            None => persist("lease", async || self.client.call(request).await).await,
        }
    }

    /// The time between heartbeats for what has just been leased.
    pub async fn beat(&self) -> Duration {
        match self.dialect().await {
            Dialect::Extended { lease } => *lease / 3,
            Dialect::Plain(plain) => plain.beat(),
        }
    }

    /// Beats once, and says whether every lease is known to be lost.
    pub async fn are_lost(&self, heartbeat: &Heartbeat) -> bool {
        match (self.plain().await, &heartbeat.leases[..]) {
            (Some(plain), [lease]) => plain.is_lost(lease).await,
            (Some(_), _) => false,
            (None, leases) => {
                let answer = self.client.call(heartbeat).await;
                answer.is_ok_and(|lost| lost.refused.len() == leases.len())
            }
        }
    }
}
