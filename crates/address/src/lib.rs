//! URL rules: one canonical address for every spelling of a public link.
