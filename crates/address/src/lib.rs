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
mod limits;
mod link;
mod lists;
mod nested;
mod params;
mod refusal;
mod rule;
mod rules;
mod session;
mod typed;
mod wrapper;

pub use crate::address::{Address, twin_of};
pub use crate::found::has_scheme;
pub use crate::{limits::MAX_BYTES, refusal::Refusal, rule::Rule, rules::Rules};

/// Stored beside every address. Raise it when a change gives any input another canonical address.
pub const RULES_VERSION: u32 = 2;
