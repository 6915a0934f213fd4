//! URL rules: one canonical address for every spelling of a public link.
//!
//! Text is parsed and screened, taken out of its wrappers, and cleaned into the *link* that people
//! follow. The *canonical address*, which is only for comparing, is then made from that link, so
//! the two cannot disagree. Nothing here does I/O.
//!
//! ```
//! let address = address::Rules::default().normalize("https://SBA.gov/tools/?ref=mail#size")?;
//! assert_eq!(address.canonical(), "https://sba.gov/tools");
//! assert_eq!(address.link(), "https://sba.gov/tools/#size");
//! # Ok::<(), address::Refusal>(())
//! ```

mod address;
mod canonical;
mod escapes;
mod found;
mod host;
mod keep;
mod link;
mod lists;
mod params;
mod plain;
mod refusal;
mod rule;
mod session;
mod typed;
mod wrapper;

use serde::{Deserialize, Serialize};

pub use crate::{address::Address, refusal::Refusal, rule::Rule};
use crate::{found::Found, keep::Keep, plain::Plain, rule::Applied, wrapper::Wrapper};

/// Stored beside every address. Raise it when a change gives any input another canonical address.
pub const RULES_VERSION: u32 = 1;

/// The longest address, as found and as written out.
pub const MAX_BYTES: usize = 2_000;

/// The longest wrapper. Escaping can triple a target, and the service adds its signature.
const MAX_WRAPPER_BYTES: usize = 4 * MAX_BYTES;

/// The most wrappers round one target.
const MAX_WRAPPERS: usize = 8;

/// The URL rules, with the operator's exceptions: the `[address]` table of the settings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    keep: Keep,
}

impl Rules {
    /// Normalizes an absolute `http` or `https` address.
    pub fn normalize(&self, text: &str) -> Result<Address, Refusal> {
        self.follow(text, Applied::default(), MAX_WRAPPERS)
    }

    /// Normalizes what a person typed or pasted: quotes and invisible spaces round it are dropped,
    /// and a bare domain is taken as `https`.
    pub fn normalize_typed(&self, text: &str) -> Result<Address, Refusal> {
        let mut applied = Applied::default();
        let absolute = typed::complete(text, &mut applied)?;
        self.follow(&absolute, applied, MAX_WRAPPERS)
    }

    fn follow(&self, text: &str, mut applied: Applied, hops: usize) -> Result<Address, Refusal> {
        if let Some(plain) =
            Plain::recognise(text).filter(|plain| Wrapper::on(plain.host).is_none())
        {
            let kept = self.keep.on(plain.host);
            return Ok(plain.settle(kept, applied));
        }
        let found = Found::parse(text, &mut applied)?;
        let Some(wrapper) = Wrapper::on(found.host()) else {
            return self.settle(found, applied);
        };
        let target = if let Some(target) = wrapper.target(found.tail()) {
            target
        } else {
            // Cleaning can uncover a wrapper, as in `/url/?q=`. Left for a second pass to find,
            // it would give one address two keys.
            let address = self.settle(found, applied)?;
            let cleaned = [address.link(), address.canonical()];
            match cleaned.iter().find_map(|text| wrapper.target(found::tail(text))) {
                Some(target) => target,
                None => return Ok(address),
            }
        };
        applied.add(wrapper.rule());
        self.follow(&target, applied, hops.checked_sub(1).ok_or(Refusal::TooManyWrappers)?)
    }

    fn settle(&self, found: Found<'_>, mut applied: Applied) -> Result<Address, Refusal> {
        let kept = self.keep.on(found.host());
        let link = link::clean(found.into_url(&mut applied)?, kept, &mut applied);
        let canonical = canonical::of(&link, &mut applied)?;
        Ok(Address::new(canonical, link, applied))
    }
}
