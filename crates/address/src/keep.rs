//! The `keep` setting: parameters that are content on the hosts it names.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use url::Host;

use crate::host;

/// Parameter names by site, which is a normalized host without its `www.`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "BTreeMap<String, Vec<String>>")]
pub(crate) struct Keep(BTreeMap<String, Vec<String>>);

impl Keep {
    pub(crate) fn on(&self, host: &str) -> &[String] {
        self.0.get(host::without_www(host)).map_or(&[], Vec::as_slice)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a host name: write it like \"agency.gov\", with no scheme, port, path or *")]
pub(crate) struct NotAHost(String);

impl TryFrom<BTreeMap<String, Vec<String>>> for Keep {
    type Error = NotAHost;

    fn try_from(written: BTreeMap<String, Vec<String>>) -> Result<Self, NotAHost> {
        let mut sites = BTreeMap::<_, Vec<_>>::new();
        for (written, names) in written {
            let site = site(&written).ok_or(NotAHost(written))?;
            sites.entry(site).or_default().extend(names);
        }
        Ok(Self(sites))
    }
}

fn site(written: &str) -> Option<String> {
    let Ok(Host::Domain(name)) = Host::parse(written) else {
        return None;
    };
    let site = host::without_www(host::without_dot(&name));
    (host::is_valid(site) && site.contains('.')).then(|| site.to_owned())
}
