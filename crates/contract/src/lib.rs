//! The names, wire types and step table that the hub and its workers share. No I/O.
//!
//! [`v1`] is Muster contract v1, which other people's programs speak too. [`x1`] is what Lugger adds.

mod id;
mod ownership;
mod refusal;
pub mod table;
pub mod v1;
mod vocabulary;
pub mod x1;

pub use id::{Digest, InvalidId, ItemId, Name, ProposalId, RecordId};
pub use ownership::{EditKind, Element, OwnershipMap};
pub use refusal::{Refusal, RefusalBody};
pub use vocabulary::{Code, Lane, LinkKind, Mark, Origin, State};

/// A JSON object whose meaning is its writer's business, such as a worker's result.
pub type Object = serde_json::Map<String, serde_json::Value>;

/// Stands for a timestamp in the API's description.
#[derive(schemars::JsonSchema)]
#[schemars(inline, description = "", extend("format" = "date-time"))]
struct Time(#[expect(dead_code, reason = "only its type is read")] String);

/// The longest title of an item, in bytes.
pub const MAX_TITLE_BYTES: usize = 200;

/// The longest address of an item, in bytes.
pub const MAX_ADDRESS_BYTES: usize = 2000;

/// The callers that the contract gives a part to.
pub mod caller {
    /// Finds and records links.
    pub const TRAWL: &str = "trawl";
    /// Delivers failures and approved edits.
    pub const BELLBUOY: &str = "bellbuoy";
    /// The first stage after Trawl.
    pub const SEXTANT: &str = "sextant";
    /// Carries the owner's decisions on the platform.
    pub const COUNTERSIGN: &str = "countersign";
    /// The one worker whose results may be large.
    pub const WAYBILL: &str = "waybill";
    /// The platform's public site.
    pub const CONN: &str = "conn";
    /// Reports the health and the image of each component.
    pub const SHIPKEEPER: &str = "shipkeeper";
    /// The person who runs this installation.
    pub const OWNER: &str = "owner";
}
