//! Turns a failure message into a safe pattern and its fingerprint.
