//! Turns failures and approved edits into work in the repository that owns the fix.
