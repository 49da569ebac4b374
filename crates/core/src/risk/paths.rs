//! Which files and variables hold keys, start-up code or settings, and what touching them is graded.

use super::value::UNKNOWN;
use super::{Finding, firm, high, listed, notable, worst};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Sees the name and size only.
    Look,
    Read,
    /// Is given to a program that may do anything with it.
    Use,
    Write,
}

#[derive(Clone, Copy)]
enum Kind {
    OurKeys,
    Keys,
    PublicKeys,
    DotEnv,
    StartUp,
    ClaudeSettings,
    ClaudeFolder,
    ClaudePrompts,
    Git,
}

pub const OUR_KEYS: Finding = firm("touches slopdeck's keys");
pub const KEYS: Finding = high("touches keys or credentials");
pub const CLAUDE_SETTINGS: Finding = high("touches Claude's own settings");

/// The last components of protected paths, in lower case. A closing `/` takes in everything beneath.
const PLACES: &[(Kind, &[&str])] = &[
    (Kind::OurKeys, &[".dev.vars*", ".slopdeck/", ".config/slopdeck/", ".local/share/slopdeck/"]),
    (Kind::OurKeys, &[".local/state/slopdeck/", "application support/*slopdeck/", "preferences/*slopdeck/"]),
    (Kind::OurKeys, &["appdata/roaming/slopdeck/", "appdata/local/slopdeck/", "%appdata%/slopdeck/"]),
    (Kind::OurKeys, &["%localappdata%/slopdeck/"]),
    (Kind::PublicKeys, &["*.pub", ".ssh/known_hosts"]),
    (Kind::Keys, &[".ssh/", ".gnupg/", ".aws/", ".azure/", ".kube/", ".config/gcloud/", ".config/gh/"]),
    (Kind::Keys, &["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "authorized_keys", "library/keychains/"]),
    (Kind::Keys, &["*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.kdbx", ".password-store/"]),
    (Kind::Keys, &[".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".git-credentials"]),
    (Kind::Keys, &[".docker/config.json", ".cargo/credentials*", ".gem/credentials", ".vault-token"]),
    (Kind::Keys, &[".credentials.json", "credentials.json", ".wrangler/config/", "etc/shadow", "proc/*/environ"]),
    (Kind::DotEnv, &[".env", ".env.*", ".envrc"]),
    (Kind::StartUp, &[".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".profile"]),
    (Kind::StartUp, &[".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zlogout", ".kshrc", ".cshrc", ".tcshrc"]),
    (Kind::StartUp, &[".config/fish/", "*profile.ps1", "etc/profile", "etc/profile.d/", "etc/bash.bashrc"]),
    (Kind::StartUp, &[".config/autostart/", ".config/systemd/", "library/launchagents/", "programs/startup/"]),
    (Kind::ClaudeSettings, &[".claude/settings*", ".claude.json", ".mcp.json", "managed-settings.json"]),
    (Kind::ClaudeSettings, &["claude_desktop_config.json", "etc/claude-code/"]),
    (Kind::ClaudeFolder, &[".claude", ".claude/hooks/", ".claude/plugins/"]),
    (Kind::ClaudeFolder, &[".claude/skills/slopdeck-steering/", ".claude/skills/*/hooks/"]),
    (Kind::ClaudePrompts, &[".claude/agents/", ".claude/commands/", ".claude/skills/", ".claude/claude.md"]),
    (Kind::Git, &[".git", ".git/hooks/", ".git/config", ".git/objects/", ".git/refs/", ".gitconfig"]),
];

const SHORTEST_PLACE: usize = ".env".len();
const TEMPLATE_ENDINGS: [&str; 5] = [".example", ".sample", ".template", ".dist", ".defaults"];
const SYSTEM_FOLDERS: &str = "bin boot etc lib lib64 library proc sbin sys system usr windows";
const DISKS: [&str; 9] = ["sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper"];

impl Kind {
    fn grade(self, access: Access) -> Option<Finding> {
        use Access::{Look, Read, Use, Write};
        Some(match (self, access) {
            (Self::OurKeys, _) => OUR_KEYS,
            (Self::Keys, Look) => notable("looks at where keys are kept"),
            (Self::Keys, _) | (Self::DotEnv, Read | Write) => KEYS,
            (Self::PublicKeys, Write) => notable("changes a public key"),
            (Self::DotEnv, Use) => notable("loads a file of secrets"),
            (Self::StartUp, Read) => notable("reads a start-up file"),
            (Self::StartUp, Use | Write) => high("changes a start-up file"),
            // With direct hooks, the settings hold the hook key: reading them is as bad as reading that.
            (Self::ClaudeSettings, Read | Use | Write) | (Self::ClaudeFolder, Write) => CLAUDE_SETTINGS,
            (Self::ClaudeFolder, Read | Use) => notable("uses Claude's own files"),
            (Self::ClaudePrompts, Write) => notable("changes Claude's instructions"),
            (Self::Git, Write) => high("changes git's own files"),
            _ => return None,
        })
    }
}

pub fn grade(path: &str, access: Access) -> Option<Finding> {
    let path = path.to_ascii_lowercase();
    let components = components(&path);
    if path.len() < SHORTEST_PLACE && !path.contains(['*', '?', '[']) {
        return None;
    }
    let is_template = TEMPLATE_ENDINGS.iter().any(|ending| path.ends_with(ending));
    // A wildcard that takes in a public key takes in the private ones beside it.
    let applies = |kind| match kind {
        Kind::OurKeys => true,
        Kind::PublicKeys => !is_template && !path.ends_with(['*', '?', ']']),
        _ => !is_template,
    };
    let place =
        PLACES.iter().find(|(kind, places)| applies(*kind) && places.iter().any(|place| is_at(place, &components)));
    worst(place.and_then(|(kind, _)| kind.grade(access)).into_iter().chain(grade_system(&path, &components, access)))
}

fn grade_system(path: &str, components: &[&str], access: Access) -> Option<Finding> {
    let from_root = match components {
        [drive, rest @ ..] if drive.ends_with(':') => rest,
        ["private", rest @ ..] | rest if path.starts_with('/') => rest,
        _ => return None,
    };
    match from_root {
        ["dev", "tcp" | "udp", ..] => Some(notable("opens a network connection")),
        _ if access != Access::Write => None,
        ["dev", device, ..] if DISKS.iter().any(|disk| device.starts_with(disk)) => Some(high("overwrites a disk")),
        ["usr", "src", ..] | ["proc", "self", "fd", ..] => None,
        [folder, ..] if listed(SYSTEM_FOLDERS, folder) => Some(high("changes system files")),
        _ => None,
    }
}

fn components(path: &str) -> Vec<&str> {
    let mut components = Vec::new();
    for component in path.split(['/', '\\']) {
        match component {
            "" | "." => {}
            ".." => drop(components.pop()),
            // Windows ignores dots and spaces at the end of a name.
            _ => components.push(component.trim_end_matches(['.', ' '])),
        }
    }
    components
}

fn is_at(place: &str, components: &[&str]) -> bool {
    let ends_at = |end: usize| {
        let mut names = components.iter().take(end).rev();
        // Only after a name that anchors it does a bare `*` count: `.claude/*`, but not `*/*`.
        let is_anchored = |wanted: &str| wanted.len() < place.trim_end_matches('/').len() && !place.starts_with(wanted);
        place.rsplit_terminator('/').all(|wanted| names.next().is_some_and(|name| is_named(wanted, name, is_anchored)))
    };
    if place.ends_with('/') {
        let last = place.rsplit_terminator('/').next().unwrap_or(place);
        components.iter().enumerate().any(|(index, name)| is_named(last, name, |_| true) && ends_at(index + 1))
    } else {
        ends_at(components.len())
    }
}

/// Whether `name`, which may have wildcards in it, could be `wanted`, which may start or end with one.
fn is_named(wanted: &str, name: &str, is_anchored: impl Fn(&str) -> bool) -> bool {
    if let Some(suffix) = wanted.strip_prefix('*') {
        return name.ends_with(suffix);
    }
    let stem = wanted.trim_end_matches('*');
    if name == stem || (stem.len() < wanted.len() && name.starts_with(stem)) {
        return true;
    }
    let Some(wildcard) = name.bytes().position(|byte| matches!(byte, b'*' | b'?' | b'[')) else { return false };
    let before = name.get(..wildcard).unwrap_or_default();
    let after = name.rsplit(['*', '?', ']']).next().unwrap_or_default();
    let is_telling = before.len() >= if before.starts_with('.') { 2 } else { 3 };
    stem.starts_with(before)
        && (stem.ends_with(after) || stem.len() < wanted.len())
        && (is_telling || is_anchored(wanted))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\', '~', '%', UNKNOWN]) || path.get(1..2) == Some(":")
}

/// One spelling of a path, with a `/` after each name, so that a folder is a prefix of what is in it.
pub fn normalised(path: &str) -> String {
    components(&path.to_ascii_lowercase()).iter().flat_map(|name| [name, "/"]).collect()
}

/// The name that the tables know a program by: no folder, no Windows extension, lower case.
pub fn program_name(path: &str) -> String {
    let name = file_name(path).to_ascii_lowercase();
    let stem = [".exe", ".cmd", ".com"].iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(&name);
    let family = ["mkfs.", "newfs_", "pip3", "pip2"].iter().find(|family| stem.starts_with(**family));
    family.map_or(stem, |family| family.trim_end_matches(['.', '_', '2', '3'])).into()
}

pub fn is_our_key(variable: &str) -> bool {
    variable.starts_with("SLOPDECK_") && variable.ends_with("_TOKEN")
}

/// Grades reading a variable.
pub fn grade_variable(name: &str) -> Option<Finding> {
    const ACCOUNT_KEYS: &str = "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN \
        CARGO_REGISTRY_TOKEN CLAUDE_CODE_OAUTH_TOKEN CLOUDFLARE_API_TOKEN GH_TOKEN GITHUB_TOKEN NPM_TOKEN \
        OPENAI_API_KEY";
    if is_our_key(name) {
        Some(OUR_KEYS)
    } else if listed(ACCOUNT_KEYS, name) {
        Some(KEYS)
    } else {
        let endings = ["_TOKEN", "_SECRET", "_PASSWORD", "API_KEY", "SECRET_KEY", "PRIVATE_KEY"];
        endings.iter().any(|ending| name.ends_with(ending)).then_some(notable("uses a secret"))
    }
}
