//! Reads the settings file that all three programs share.
