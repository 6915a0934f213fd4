//! The names, wire types and step table that the hub and its workers share.
