//! Which files and variables hold keys, start-up code or settings, and what touching them is graded.

use std::sync::LazyLock;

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
    let names: Vec<_> = components.iter().map(|name| Name::new(name)).collect();
    let place = SPLIT_PLACES.iter().find(|place| place.holds(&names) && applies(place.kind));
    worst(place.and_then(|place| place.kind.grade(access)).into_iter().chain(grade_system(&path, &components, access)))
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

/// One of [`PLACES`], split into its names.
struct Place {
    kind: Kind,
    names: Vec<Wanted>,
    takes_in_all: bool,
}

/// One name of a place, which may start or end with a wildcard.
struct Wanted {
    stem: &'static str,
    any_start: bool,
    any_end: bool,
}

/// One name of a path.
struct Name<'a> {
    text: &'a str,
    /// If it has wildcards, the text before the first and after the last.
    around_wildcards: Option<(&'a str, &'a str)>,
}

static SPLIT_PLACES: LazyLock<Vec<Place>> = LazyLock::new(|| {
    let wanted = |name: &'static str| Wanted {
        stem: name.trim_matches('*'),
        any_start: name.starts_with('*'),
        any_end: name.ends_with('*'),
    };
    let split = |kind, place: &'static str| Place {
        kind,
        names: place.split_terminator('/').map(wanted).collect(),
        takes_in_all: place.ends_with('/'),
    };
    PLACES.iter().flat_map(|(kind, places)| places.iter().map(move |place| split(*kind, place))).collect()
});

impl<'a> Name<'a> {
    fn new(text: &'a str) -> Self {
        let before = text.split_once(['*', '?', '[']).map(|(before, _)| before);
        Self { text, around_wildcards: before.zip(text.rsplit(['*', '?', ']']).next()) }
    }

    /// Only after a name that anchors it does a bare `*` count: `.claude/*`, but not `*/*`.
    fn could_be(&self, wanted: &Wanted, is_anchored: bool) -> bool {
        let stem = wanted.stem;
        if wanted.any_start {
            return self.text.ends_with(stem);
        }
        let by_wildcard = |(before, after): (&str, &str)| {
            let is_telling = before.len() >= if before.starts_with('.') { 2 } else { 3 };
            (is_telling || is_anchored) && stem.starts_with(before) && (wanted.any_end || stem.ends_with(after))
        };
        self.text == stem
            || (wanted.any_end && self.text.starts_with(stem))
            || self.around_wildcards.is_some_and(by_wildcard)
    }
}

impl Place {
    fn holds(&self, path: &[Name]) -> bool {
        let skipped = if self.takes_in_all { 0 } else { path.len().saturating_sub(self.names.len()) };
        path.get(skipped..).unwrap_or_default().windows(self.names.len()).any(|names| {
            names.iter().zip(&self.names).enumerate().all(|(index, (name, wanted))| name.could_be(wanted, index > 0))
        })
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub fn has_extension(path: &str, wanted: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case(wanted))
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\', '~', '%', UNKNOWN]) || path.get(1..2) == Some(":")
}

/// One spelling of a path, with a `/` after each name, so that a folder is a prefix of what is in it.
pub fn normalised(path: &str) -> String {
    let root = if path.starts_with(['/', '\\']) { Some("/") } else { None };
    root.into_iter().chain(components(&path.to_ascii_lowercase()).iter().flat_map(|name| [name, "/"])).collect()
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
        if endings.iter().any(|ending| name.ends_with(ending)) { Some(notable("uses a secret")) } else { None }
    }
}
