//! Turns a failure message into a safe pattern and its fingerprint.
//!
//! A message loses its stack frames (`trace`) and is cut into tokens (`token`). A token is masked
//! for how it looks (`shape`) or where it stands (`context`), unless it is an error code (`code`).
//! What is left is written as one line (`render`).
//!
//! ```
//! let pattern = fingerprint::Masker::default().pattern("GET https://example.gov/a: status 503 after 1.2 s");
//! assert_eq!(pattern.as_str(), "GET #: status 503 after #");
//! ```

mod code;
mod context;
mod masker;
mod pattern;
mod render;
mod shape;
mod token;
mod trace;
mod vocabulary;

pub use masker::Masker;
pub use pattern::{Pattern, digest};

/// The edition of the masking rules. Raise it whenever a message's pattern changes.
pub const VERSION: u32 = 1;

/// How much of a message is read. A longer one loses its middle.
pub const MAX_MESSAGE_BYTES: usize = 64 * 1024;

/// The longest pattern. A longer one loses its middle.
pub const MAX_PATTERN_BYTES: usize = 512;
