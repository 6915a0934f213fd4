//! Checks on text from outside, made before it is stored.
