//! Tests of the real programs, each in a folder of its own and on ports that the system picks.

mod add;
mod conformance;
mod crashes;
mod curation;
mod edits;
mod example;
mod failures;
mod feeds;
mod forges;
mod harness;
mod mirroring;
mod reports;
mod operations;
mod services;
mod sheets;
