//! Checks on text from outside, made before it is stored.
//!
//! Every function takes time in proportion to its input. The caller bounds the input.

mod marking;
mod markup;
mod passage;
mod plain;
mod wording;

pub use marking::{Marking, marking, marking_in_title};
pub use markup::strip_markup;
pub use plain::one_line;
