//! The entries of Claude Code's settings that run the relay.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The small program that Claude Code's entries run, and the gate's entry in Codex.
pub const RELAY: &str = "slopdeck-relay";
/// The subcommand that every entry runs.
pub const COMMAND: &str = "hook";
/// The relay's flag for a hook that waits for a decision.
pub const HOLD: &str = "--hold";
/// The relay's flag for a hook of the gate. Such a hook always prints a reply, so that silence shows it to have failed.
pub const GATE: &str = "--gate";
/// How the relay's reply to Codex's gate begins if it refuses the call. Any other reply is JSON.
pub const REFUSAL: &str = "slopdeck:";
/// The relay's flag for a gate whose install has direct hooks, and so no station.
pub const DIRECT: &str = "--direct";
/// The relay's flag for a gate that stops only high-risk calls.
pub const HIGH_RISK: &str = "--high-risk";
/// The relay's flag for a hook that our plugin carries.
pub const PLUGIN: &str = "--plugin";
/// The header that marks a direct hook as ours.
pub const DIRECT_HEADER: &str = "slopdeck-hook";
/// Seconds that Claude Code gives a held hook of ours. A card may wait for days. The call of a gate's hook that times out
/// would run, and the clock may run while a laptop sleeps. So this is nearly the longest that its timers can count.
pub const HOLD_SECONDS: u64 = 2_000_000;
/// Seconds that an agent gives a hook whose card always has a time-out. The gateway gives up at 540.
pub const TIMED_HOLD_SECONDS: u64 = 600;

/// Matches the tools that ask a person something other than permission.
pub const QUESTIONS: &str = "AskUserQuestion|ExitPlanMode";
/// Matches every other tool.
pub const NOT_QUESTIONS: &str = "^(?!(AskUserQuestion|ExitPlanMode)$)";
/// Matches every tool but those that only read or keep Claude's own notes.
pub const NOT_READS: &str =
    "^(?!(Read|Glob|Grep|LS|LSP|NotebookRead|ToolSearch|TodoWrite|Task(Create|Get|List|Update|Output))$)";
/// Matches the tools whose calls can be graded high risk, as reading a private key is.
const GRADED: &str = "(Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit|Read|Grep|mcp__.*)$";
/// Stands among a gate's tools for the high-risk calls of any tool. No tool has this name.
pub const HIGH: &str = "high";

/// What an install holds besides permission prompts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// Whether questions and plans go to the deck.
    pub questions: bool,
    /// Which calls are held even when Claude Code would not ask.
    #[serde(default)]
    pub gate: Gate,
    /// Whether sessions' titles stay on the workstation.
    #[serde(default, rename = "noTitles", skip_serializing_if = "std::ops::Not::not")]
    pub no_titles: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { questions: true, gate: Gate::Off, no_titles: false }
    }
}

/// Which calls are held even when Claude Code would not ask.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Gate {
    /// None.
    #[default]
    Off,
    /// Those graded high risk.
    High,
    /// Every call of these tools. A name may end in `*`, and one may be [`HIGH`].
    Tools(Vec<String>),
}

impl Gate {
    /// The gate on some tools, and perhaps on high risk too.
    pub fn new(high: bool, tools: &[&str]) -> Self {
        match (high, tools) {
            (false, []) => Self::Off,
            (true, []) => Self::High,
            _ => {
                let first: &[&str] = if high { &[HIGH] } else { &[] };
                Self::Tools(first.iter().chain(tools).map(|&name| name.into()).collect())
            }
        }
    }

    /// The gate that holds whatever one of these holds.
    pub fn of_all<'a>(gates: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut high = false;
        let mut tools = Vec::new();
        for gate in gates {
            high |= gate.is_on_high_risk();
            let more: Vec<_> = gate.tools().into_iter().filter(|tool| !tools.contains(tool)).collect();
            tools.extend(more);
        }
        Self::new(high, &tools)
    }

    /// Whether it holds high-risk calls.
    pub fn is_on_high_risk(&self) -> bool {
        self.words().contains(&HIGH)
    }

    /// The tools whose every call it holds.
    pub fn tools(&self) -> Vec<&str> {
        self.words().into_iter().filter(|word| *word != HIGH).collect()
    }

    /// Whether it holds every call of this tool.
    pub fn names(&self, tool: &str) -> bool {
        self.tools().iter().any(|name| name.strip_suffix('*').map_or(*name == tool, |start| tool.starts_with(start)))
    }

    /// The words that `--gate` takes for it.
    pub fn words(&self) -> Vec<&str> {
        match self {
            Self::Off => Vec::new(),
            Self::High => vec![HIGH],
            Self::Tools(tools) => tools.iter().map(String::as_str).collect(),
        }
    }
}

/// Claude Code matches a list of plain names exactly, and reads anything else as a regular expression.
fn matcher(tools: &[&str]) -> String {
    let names = tools.join("|");
    if names.contains('*') { format!("^({})$", pattern(tools)) } else { names }
}

fn pattern(tools: &[&str]) -> String {
    tools.join("|").replace('*', ".*")
}

/// An event's name, with a group to add to its list under `hooks`.
pub type Entry = (&'static str, Value);

fn group(matcher: Option<&str>, hook: &Value) -> Value {
    match matcher {
        Some(matcher) => json!({ "matcher": matcher, "hooks": [hook] }),
        None => json!({ "hooks": [hook] }),
    }
}

/// The gate's entries. No call matches two of them.
pub fn gate(program: &str, gate: &Gate) -> Vec<Entry> {
    let entry = |matcher: &str, scope: &[&str]| {
        let args = [&[COMMAND, HOLD, GATE], scope].concat();
        let hook = json!({ "type": "command", "command": program, "args": args, "timeout": HOLD_SECONDS });
        ("PreToolUse", group(Some(matcher), &hook))
    };
    let tools = gate.tools();
    let mut entries = Vec::new();
    if gate.is_on_high_risk() {
        let unless_named = if tools.is_empty() { String::new() } else { format!("(?!({})$)", pattern(&tools)) };
        entries.push(entry(&format!("^{unless_named}{GRADED}"), &[HIGH_RISK]));
    }
    if !tools.is_empty() {
        entries.push(entry(&matcher(&tools), &[]));
    }
    entries
}

/// The entries that tell of a session and hold its prompts. `program` is the path of the relay. They hold no key.
pub fn relay(program: &str, options: &Options) -> Vec<Entry> {
    let tell = json!({ "type": "command", "command": program, "args": [COMMAND], "async": true });
    let hold = json!({ "type": "command", "command": program, "args": [COMMAND, HOLD], "timeout": HOLD_SECONDS });

    let mut entries = vec![("UserPromptSubmit", group(None, &tell))];
    if options.questions {
        entries.push(("PermissionRequest", group(None, &hold)));
    } else {
        entries.push(("PermissionRequest", group(Some(NOT_QUESTIONS), &hold)));
        entries.push(("PermissionRequest", group(Some(QUESTIONS), &tell)));
    }
    entries.extend([
        ("PreToolUse", group(None, &tell)),
        // When several dialogs are open, a call's result is the only sign of which one was answered, so reads count too.
        ("PostToolUse", group(None, &tell)),
        ("PostToolUseFailure", group(None, &tell)),
        // No other hook says that a call which was refused is over.
        ("PostToolBatch", group(None, &tell)),
        ("Notification", group(Some("permission_prompt|elicitation_dialog|idle_prompt"), &tell)),
        ("Elicitation", group(None, &tell)),
        // After `/compact`, the terminal prints the command of each hook that ran for it. So the mod tells of that one.
        ("PreCompact", group(Some("auto"), &tell)),
        ("PostCompact", group(Some("auto"), &tell)),
        ("SubagentStart", group(None, &tell)),
        ("SubagentStop", group(None, &tell)),
        ("Stop", group(None, &tell)),
        ("StopFailure", group(None, &tell)),
        ("SessionEnd", group(None, &tell)),
    ]);
    entries
}

/// Whether `slopdeck install` wrote this hook.
pub fn is_ours(hook: &Value) -> bool {
    let command = hook["command"].as_str().unwrap_or_default();
    let name = command.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe");
    let is_plain = matches!(name, "slopdeck" | RELAY) && hook["args"][0] == COMMAND;
    let runs_us = command.contains("/slopdeck' hook") || command.contains("/slopdeck-relay' hook");
    let is_guarded = command.starts_with("[ -x '") && runs_us;
    let is_codex_gate = command.contains(" hook --agent codex --gate $PPID ");
    is_plain || is_guarded || is_codex_gate || hook["headers"][DIRECT_HEADER].is_string()
}
