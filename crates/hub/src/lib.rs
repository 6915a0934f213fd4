//! The queue and record store, speaking Muster contract v1.
