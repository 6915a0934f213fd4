//! Finds the links in text, without the punctuation and words that stick to them. Nothing here does I/O.
//!
//! A notice may cite any number of links ([`cited`]). A form's field or a list's line is meant to hold
//! one ([`typed`]), and where that could be read in more than one way, nothing is guessed.
//!
//! ```
//! use prose::{Doubt, Field};
//!
//! let link = prose::typed("Wrap rates—tools.example.org/wrap!", Field::Line)?.unwrap();
//! assert_eq!((link.address, link.label), ("tools.example.org/wrap", Some("Wrap rates")));
//! assert_eq!(prose::typed("https://a.gov/x,https://b.gov", Field::Line), Err(Doubt::Several));
//! # Ok::<(), Doubt>(())
//! ```

mod cited;
mod ends;
mod label;
mod scan;
mod scheme;
mod spaces;
mod typed;

pub use crate::cited::{Cited, cited, readable};
pub use crate::label::label;
pub use crate::scan::is_address;
pub use crate::typed::{Doubt, Field, Written, readings, typed};
