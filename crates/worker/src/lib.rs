//! The runtime that Trawl and Bellbuoy share.
