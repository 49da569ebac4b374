//! What a hook says has begun or ended inside a turn.

use super::{call::Call, cut, json::Object};
use crate::wire::Activity;

/// Something that has begun or ended inside a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// A call begins.
    Call {
        /// The agent's id for it.
        id: String,
        /// Its tool.
        tool: String,
        /// Its line, if it runs a command or changes a file.
        activity: Option<Activity>,
    },
    /// The calls with these ids have run, failed or been refused.
    CallsOver(Vec<String>),
    /// The subagent that the report names begins.
    Subagent,
    /// A compaction of the conversation begins.
    Compaction {
        /// Whether the person asked for it, so that it is a turn of its own.
        manual: bool,
    },
    /// The person leaves the session at its own terminal.
    Dismissal,
    /// The compaction is over.
    CompactionOver {
        /// Whether the person asked for it.
        manual: bool,
    },
}

impl Step {
    pub(super) fn of(
        event: &str,
        payload: &Object<'_>,
        call: Option<&Call<'_>>,
        activity: impl FnOnce(&Call<'_>) -> Option<Activity>,
    ) -> Option<Self> {
        let id = |call: &Object<'_>| call.name("tool_use_id").map(|id| cut::line(&id, 64));
        let is_manual = || payload.text("trigger").is_some_and(|trigger| trigger == "manual");
        Some(match event {
            "PreToolUse" => {
                let call = call?;
                Self::Call { id: id(payload)?, tool: cut::line(&call.tool, 64), activity: activity(call) }
            }
            "PostToolUse" | "PostToolUseFailure" | "PermissionDenied" => Self::CallsOver(vec![id(payload)?]),
            "PostToolBatch" => Self::CallsOver(payload.objects("tool_calls")?.iter().filter_map(id).collect()),
            "SubagentStart" => Self::Subagent,
            "SessionEnd" if payload.text("reason").is_some_and(|reason| reason != "other") => Self::Dismissal,
            "PreCompact" => Self::Compaction { manual: is_manual() },
            "PostCompact" => Self::CompactionOver { manual: is_manual() },
            _ => return None,
        })
    }
}
