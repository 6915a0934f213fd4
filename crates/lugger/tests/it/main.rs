//! Tests of the real programs, each in a folder of its own and on ports that the system picks.

mod add;
mod conformance;
mod crashes;
mod curation;
mod example;
mod failures;
mod feeds;
mod harness;
mod services;
mod sheets;
