//! Other tools' hooks for a request for permission.
//!
//! Claude Code runs them beside ours, and does not end ours when one of them allows the call. So the station looks for
//! such hooks in Claude Code's settings, and for the allowed command among Claude Code's processes.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use serde_json::Value;
use slopdeck_client::{claude_managed_folder, hooks::is_ours, station::HookCall, uptime};
use slopdeck_core::Millis;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::claude::read_small;

/// The pause between two looks at the processes.
const PAUSE: Duration = Duration::from_millis(250);
/// A process's age is known to the second, and another hook may have allowed its call before ours had started.
const AGE_SLACK: Millis = 2000;

/// Whether a hook that is not ours gets the request for permission to use `tool`, and can decide it.
pub fn exist(call: &HookCall, tool: &str) -> bool {
    hook_files(call).iter().filter_map(|file| read_json(file)).any(|settings| {
        let groups = members(&settings["hooks"]["PermissionRequest"]).filter(|group| may_match(group, tool));
        groups.flat_map(|group| members(&group["hooks"])).any(|hook| hook["async"] != true && !is_ours(hook))
    })
}

/// Returns once the process `agent` runs `command`, having started it no earlier than `asked_at`. It looks until `until`.
pub async fn see_running(agent: u32, command: &str, asked_at: Millis, until: Millis) {
    // Claude Code runs a command as `eval 'COMMAND' < /dev/null && …` in a shell.
    let wanted = format!("eval{}&&", without_quoting(command));
    while uptime() < until {
        tokio::time::sleep(PAUSE).await;
        let max_age = uptime().saturating_sub(asked_at) + AGE_SLACK;
        let lines = tokio::task::spawn_blocking(move || young_children(agent, max_age)).await.unwrap_or_default();
        if lines.iter().any(|line| without_quoting(line).contains(&wanted)) {
            return;
        }
    }
    std::future::pending::<()>().await;
}

/// The command lines of a process's children that are at most `max_age` old.
fn young_children(parent: u32, max_age: Millis) -> Vec<String> {
    // sysinfo would otherwise keep a file open for every process.
    sysinfo::set_open_files_limit(0);
    let mut system = System::new();
    let bare = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, bare);
    let is_young_child = |process: &&sysinfo::Process| {
        process.parent() == Some(Pid::from_u32(parent)) && process.run_time() * 1000 <= max_age
    };
    let children: Vec<_> = system.processes().values().filter(is_young_child).map(sysinfo::Process::pid).collect();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&children), false, bare.with_cmd(UpdateKind::Always));
    let lines = children.iter().filter_map(|pid| system.process(*pid)).map(|child| child.cmd().join(" ".as_ref()));
    lines.map(|line| line.to_string_lossy().into_owned()).collect()
}

/// What is left of a command however a shell has quoted it.
fn without_quoting(command: &str) -> String {
    command.replace(|c: char| c.is_whitespace() || matches!(c, '\'' | '"' | '\\'), "").replace("</dev/null", "")
}

/// The files from which the hook's session has its hooks: settings, and plugins.
fn hook_files(call: &HookCall) -> Vec<PathBuf> {
    let mut files = vec![claude_managed_folder().join("managed-settings.json")];
    if let Some(project) = &call.project_dir {
        files
            .extend(["settings.json", "settings.local.json"].map(|name| Path::new(project).join(".claude").join(name)));
    }
    // The status file is `sessions/<pid>.json` in Claude Code's config folder.
    let status_file = call.process.as_ref().and_then(|process| process.status_file.as_ref());
    let Some(folder) = status_file.and_then(|file| file.ancestors().nth(2)) else { return files };
    files.push(folder.join("settings.json"));

    let skills = fs::read_dir(folder.join("skills")).into_iter().flatten().flatten().map(|skill| skill.path());
    let installed = read_json(&folder.join("plugins/installed_plugins.json")).unwrap_or_default();
    let installs = installed["plugins"].as_object().into_iter().flatten().flat_map(|(_, installs)| members(installs));
    let plugins = installs.filter_map(|install| install["installPath"].as_str()).map(PathBuf::from);
    files.extend(skills.chain(plugins).map(|plugin| plugin.join("hooks/hooks.json")));
    files
}

/// Claude Code matches a list of plain names exactly. Any other matcher is a regular expression, and is taken to match.
fn may_match(group: &Value, tool: &str) -> bool {
    let matcher = group["matcher"].as_str().unwrap_or_default();
    let is_list = !matcher.is_empty() && matcher.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '|'));
    !is_list || matcher.split('|').any(|name| name == tool)
}

fn read_json(file: &Path) -> Option<Value> {
    serde_json::from_slice(&read_small(file)?).ok()
}

fn members(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
