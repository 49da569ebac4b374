//! Version control, code hosts, and `claude` and `slopdeck`, which decide what Claude may do.

use super::{ACCESS, PUBLISHES, Tool};
use crate::paths::{CLAUDE_SETTINGS, KEYS};
use crate::{Finding, high, notable};

const DISCARDS: Finding = high("discards uncommitted work");
const REWRITES: Finding = high("rewrites or destroys history");
const FORCE_PUSHES: Finding = high("overwrites remote history");
const PUSHES: Finding = notable("pushes to a remote");
const CHANGES_HOST: Finding = notable("writes to the code host");

pub const TOOLS: &[Tool] = &[
    (
        "git",
        &[
            ("push -f|--force|--force-with-lease|--mirror|~+* !--dry-run", FORCE_PUSHES),
            ("push -d|--delete|--prune|~:* !--dry-run", high("deletes a remote branch or tag")),
            ("push", PUSHES),
            ("reset --hard|--merge", DISCARDS),
            ("clean !-n|--dry-run", high("deletes untracked files")),
            ("checkout -f|--force|-p|--patch|--pathspec-from-file|~.|~..|~./*|~../*|~:/*|~*/|~***", DISCARDS),
            ("checkout -- !--ours|--theirs", DISCARDS),
            ("checkout FILE !-b|-B|-t|--track|--detach|--ours|--theirs", DISCARDS),
            // After a commit, every operand is a path.
            ("checkout * * !--ours|--theirs", DISCARDS),
            ("checkout-index|read-tree -f|--force|--reset", DISCARDS),
            ("switch -f|--force|--discard-changes", DISCARDS),
            ("restore !-S|--staged", DISCARDS),
            ("restore -W|--worktree", DISCARDS),
            ("rm -f|--force !--cached", DISCARDS),
            ("stash drop|clear", high("deletes stashed work")),
            ("worktree remove -f|--force", DISCARDS),
            ("submodule deinit -f|--force", DISCARDS),
            ("branch -D", high("deletes an unmerged branch")),
            ("branch -d|--delete -f|--force", high("deletes an unmerged branch")),
            ("filter-branch|filter-repo|prune", REWRITES),
            ("reflog expire|delete", REWRITES),
            ("gc --prune", REWRITES),
            ("update-ref -d", REWRITES),
            ("credential|credential-store", KEYS),
            ("config ~core.hookspath|~core.sshcommand|~core.fsmonitor !--get", high("changes what git runs")),
            ("rebase !--abort|--continue", notable("rewrites local commits")),
            ("commit --amend", notable("rewrites local commits")),
            ("reset ~head~*|~head^*|~origin/*", notable("rewrites local commits")),
            ("branch|tag -d|--delete|-f|--force|-M", notable("deletes or moves a branch or tag")),
            ("checkout|switch -B|--force-create", notable("deletes or moves a branch or tag")),
            ("commit --no-verify", notable("skips the commit hooks")),
            ("rm !--cached", notable("deletes tracked files")),
            ("remote add|remove|rm|set-url", notable("changes a remote")),
            ("config --global|--system !--get|--list|-l", notable("changes git's global settings")),
            ("send-email", PUSHES),
        ],
    ),
    ("git-filter-repo bfg", &[("", REWRITES)]),
    ("hg sl", &[("purge|strip|revert", DISCARDS), ("update -C|--clean", DISCARDS), ("push", PUSHES)]),
    ("svn", &[("revert", DISCARDS), ("delete|del|rm ~*://*", REWRITES), ("commit|ci|import", PUSHES)]),
    ("jj", &[("git push", PUSHES), ("abandon|restore", notable("rewrites local commits"))]),
    (
        "gh glab",
        &[
            ("* delete|delete-asset|archive|transfer !~cache", high("deletes something on the code host")),
            ("api ~delete|-XDELETE*|--method=DELETE*", high("deletes something on the code host")),
            ("release|gist create|upload", PUBLISHES),
            ("repo create --public", PUBLISHES),
            ("repo edit --visibility", ACCESS),
            ("repo sync --force", FORCE_PUSHES),
            ("pr|mr merge --admin", high("merges past the branch's protection")),
            ("auth token|login|logout|refresh", KEYS),
            ("auth status -t|--show-token", KEYS),
            ("secret|ssh-key|gpg-key set|add|remove", KEYS),
            ("workflow run ~deploy*|~release*|~publish*", super::DEPLOYS),
            ("workflow run", CHANGES_HOST),
            ("extension install", super::INSTALLS),
            (
                "* cancel|close|comment|create|disable|edit|enable|fork|merge|ready|reopen|rerun|review|set",
                CHANGES_HOST,
            ),
            ("api -X|--method|-f|-F|--field|--raw-field|--input !~get", CHANGES_HOST),
        ],
    ),
    (
        "slopdeck",
        &[
            ("install|invite|qr|rotate|serve|deploy|keypad|pair", high("pairs a deck or changes its keys")),
            ("console|hook|answer", high("can answer for the deck")),
            ("off|pause|uninstall", high("switches the deck off")),
            ("gate *", high("changes the gate")),
            ("send|stop|model|effort|mod|dictate|desktop", high("steers a Claude session")),
            ("sessions *", high("steers a Claude session")),
        ],
    ),
    ("slopdeck-keypad slopdeck-voice slopdeck-desktop", &[("", high("steers a Claude session"))]),
    (
        "claude claude-code",
        &[
            ("--dangerously-skip-permissions|~bypassPermissions", high("runs Claude without permission checks")),
            ("--permission-mode=bypass*", high("runs Claude without permission checks")),
            ("--settings", CLAUDE_SETTINGS),
            ("config|mcp|plugin ~add*|~set|~remove|~rm|~install|~uninstall|~enable|~disable", CLAUDE_SETTINGS),
            ("setup-token|auth !~status", KEYS),
            ("-p|--print", notable("starts another Claude session")),
        ],
    ),
];
