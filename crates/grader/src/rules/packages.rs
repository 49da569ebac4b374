//! Package managers and release tools.

use super::{ACCESS, INSTALLS, PUBLISHES, Tool};
use crate::paths::KEYS;
use crate::{Finding, RUNS_DOWNLOAD, high, notable};

const WITHDRAWS: Finding = high("withdraws a published package");
const FETCHES: Finding = notable("may fetch a package and run it");

pub const TOOLS: &[Tool] = &[
    (
        "npm pnpm yarn bun",
        &[
            ("publish !--dry-run", PUBLISHES),
            ("unpublish|deprecate", WITHDRAWS),
            ("dist-tag add|rm", PUBLISHES),
            ("owner|access add|rm|set|grant|revoke", ACCESS),
            ("token|login|adduser", KEYS),
            ("install|i|ci|add|update|up|upgrade|uninstall|un|remove|rm|link|global|dedupe|prune", INSTALLS),
            ("audit fix", INSTALLS),
            ("create", FETCHES),
            ("version major|minor|patch|pre*", notable("tags a new version")),
        ],
    ),
    ("yarn", &[("!~*|-v|--version|--help", INSTALLS)]),
    ("deno bun", &[("run ~http://*|~https://*", RUNS_DOWNLOAD), ("install|add", INSTALLS)]),
    (
        "pip pipx pipenv poetry pdm uv hatch flit rye conda mamba micromamba pixi",
        &[
            ("publish !--dry-run", PUBLISHES),
            ("install|uninstall|add|remove|sync|update|upgrade|create", INSTALLS),
            ("env remove -n|--name|-p|--prefix", high("deletes an environment")),
            ("remove --all", high("deletes an environment")),
            ("pip|tool|python|env install|uninstall|sync|create|remove|update", INSTALLS),
        ],
    ),
    ("twine setup.py maturin conan anaconda", &[("~upload|~publish", PUBLISHES)]),
    (
        "cargo",
        &[
            ("publish !--dry-run|-n", PUBLISHES),
            ("workspaces|ws publish !--dry-run", PUBLISHES),
            ("release -x|--execute", PUBLISHES),
            ("yank", WITHDRAWS),
            ("owner --add|--remove|-a|-r", ACCESS),
            ("login", KEYS),
            ("sqlx ~run|~revert|~drop|~reset", super::MIGRATES),
            ("install|binstall|uninstall|add|remove|update", INSTALLS),
        ],
    ),
    ("go", &[("install|get", INSTALLS), ("run ~*@latest", FETCHES)]),
    ("gem", &[("push", PUBLISHES), ("yank", WITHDRAWS), ("install|uninstall|update", INSTALLS)]),
    ("bundle composer pod", &[("install|add|update|remove|require", INSTALLS), ("trunk push", PUBLISHES)]),
    (
        "dotnet nuget",
        &[
            ("~push", PUBLISHES),
            ("~delete", WITHDRAWS),
            ("ef database update|drop", super::MIGRATES),
            ("add|tool|workload ~package|~install", INSTALLS),
        ],
    ),
    (
        "apt apt-get aptitude apk brew choco corepack dnf flatpak fnm mise nix nvm port rustup scoop \
         snap winget yum zypper",
        &[(
            "~install|~reinstall|~add|~upgrade|~dist-upgrade|~update|~uninstall|~remove|~del|~purge|~autoremove",
            INSTALLS,
        )],
    ),
    ("pacman yay paru", &[("-S|-R|-U", INSTALLS)]),
    ("dpkg rpm nix-env", &[("-i|-r|-P|-U|-e|--install|--remove|--purge !-q", INSTALLS)]),
    ("semantic-release release-it np", &[("!--dry-run", PUBLISHES)]),
    ("goreleaser", &[("!--snapshot|~check|~build|--version", PUBLISHES)]),
];
