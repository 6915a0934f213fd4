//! Tests of the public interface.

mod marking;
mod text;
