//! The hub's sections of the settings file.

use std::net::{Ipv4Addr, SocketAddr};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use contract::OwnershipMap;
use fingerprint::Masker;
use serde::Deserialize;
use settings::{Error, File, Listen, Span, Spanned};

use crate::callers::CallersFile;

const LEASE: RangeInclusive<Span> = Span(Duration::from_secs(1))..=Span(Duration::from_hours(24));
const POW_BITS: RangeInclusive<u32> = 8..=32;

/// How a hub is set up.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Where it listens for workers and the operator.
    pub listen: SocketAddr,
    pub(crate) callers: Option<PathBuf>,
    pub(crate) ownership: OwnershipMap,
    pub(crate) lease: Duration,
    pub(crate) pow_bits: u32,
    pub(crate) daily_cap: u32,
    pub(crate) masker: Masker,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sections {
    hub: HubSection,
    portal: PortalSection,
    failures: Masker,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct HubSection {
    listen: Option<Listen>,
    callers: Option<Spanned<PathBuf>>,
    ownership_map: Option<Spanned<PathBuf>>,
    lease: Option<Spanned<Span>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct PortalSection {
    pow_bits: Option<Spanned<u32>>,
    daily_cap: Option<u32>,
}

impl Settings {
    /// Reads `[hub]`, `[portal]` and `[failures]`, and checks the files that they name.
    pub fn read(file: &File) -> Result<Self, Error> {
        let Sections { hub, portal, failures } = file.read()?;
        hub.callers.as_ref().map(|path| file.read_json::<CallersFile>(path)).transpose()?;
        let ownership = hub.ownership_map.map(|path| file.read_json(&path)).transpose()?;
        let lease = file.within(hub.lease, &LEASE, "`lease` must be from 1s to 24h")?;
        let pow_bits =
            file.within(portal.pow_bits, &POW_BITS, "`pow_bits` must be from 8 to 32")?;
        Ok(Self {
            listen: hub.listen.map_or((Ipv4Addr::LOCALHOST, 7870).into(), |listen| listen.0),
            callers: hub.callers.map(|path| file.resolve(path.get_ref())),
            ownership: ownership.unwrap_or_default(),
            lease: lease.map_or(Duration::from_mins(1), |span| span.0),
            pow_bits: pow_bits.unwrap_or(20),
            daily_cap: portal.daily_cap.unwrap_or(5),
            masker: failures,
        })
    }
}
