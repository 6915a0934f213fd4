//! Finds links to public government-contracting tools.
