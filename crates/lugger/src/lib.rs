//! The hub, both workers and the operator's commands in one program.
