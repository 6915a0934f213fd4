//! An accepted address, and the keys by which it is recognised.

use std::ops::Range;

use sha2::{Digest, Sha256};
use url::{Position, Url};

use crate::{
    MAX_BYTES, escapes, found, host,
    rule::{Applied, Rule},
};

/// A public web address that has been through the rules.
#[derive(Clone, Debug)]
pub struct Address {
    canonical: String,
    link: String,
    /// Where the host stands in `canonical`.
    host: Range<usize>,
    applied: Applied,
}

/// The [twin key](Address::twin) of an address that is canonical already.
pub fn twin_of(canonical: &str) -> [u8; 32] {
    let (authority, tail) =
        found::split_authority(found::after_scheme(canonical).unwrap_or(canonical));
    Sha256::new().chain_update(host::without_www(authority)).chain_update(tail).finalize().into()
}

impl Address {
    pub(crate) fn new(canonical: String, link: Url, applied: Applied) -> Self {
        let start = link[..Position::BeforeHost].len();
        let host = start..start + host::of(&link).len();
        let mut link = escapes::make_safe(link.into());
        // Escaping can push the link past a limit that the canonical address keeps within.
        if link.len() > MAX_BYTES && !canonical.contains('#') {
            link.truncate(link.find('#').unwrap_or(link.len()));
        }
        if link.len() > MAX_BYTES {
            link.clone_from(&canonical);
        }
        Self { canonical, link, host, applied }
    }

    /// The form for comparing. It may not be a page that loads; people get [`Self::link`].
    pub fn canonical(&self) -> &str {
        &self.canonical
    }

    /// The address as found, without wrappers, tracking, session ids and keys.
    pub fn link(&self) -> &str {
        &self.link
    }

    /// The host, in lower-case ASCII, with no port or trailing dot.
    pub fn host(&self) -> &str {
        &self.canonical[self.host.clone()]
    }

    /// A record's identity: the SHA-256 of the canonical address.
    pub fn key(&self) -> [u8; 32] {
        Sha256::digest(&self.canonical).into()
    }

    /// The key shared by addresses that differ only in `http`/`https` or a leading `www.`.
    pub fn twin(&self) -> [u8; 32] {
        twin_of(&self.canonical)
    }

    /// The rules that changed something, each once, in a fixed order.
    pub fn applied(&self) -> impl Iterator<Item = Rule> + use<> {
        self.applied.iter()
    }
}
