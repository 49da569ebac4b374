//! What an install puts on a machine for Claude Code, which several commands write, check and remove.

pub mod gate;
pub mod gate_record;
pub mod hooks_plugin;
pub mod plan;
