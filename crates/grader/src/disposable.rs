//! Which paths hold nothing that a person would miss: what a build makes again, and named paths in the temp folder.

use std::sync::LazyLock;

use super::value::is_known;
use super::{Index, listed};

/// Names that only tools use, so that they are disposable anywhere in a project.
const MADE_BY_TOOLS: &str = ".angular .astro .build .bundle-cache .cache .coverage .cxx .dart_tool .docusaurus \
    .ds_store .eggs .elixir_ls .eslintcache .expo .gradle .hypothesis .ipynb_checkpoints .jekyll-cache .kotlin \
    .mypy_cache .next .nox .nuxt .nyc_output .output .parcel-cache .phpunit.cache .pnpm-store .pyre .pytest_cache \
    .pytype .rollup.cache .ruff_cache .sass-cache .serverless .stack-work .svelte-kit .swc .terraform .terragrunt-cache \
    .tox .turbo .venv .vite .webpack .zig-cache __pycache__ _build _site bower_components cdk.out cmakecache.txt \
    cmakefiles deriveddata dist-newstyle htmlcov node_modules playwright-report storybook-static test-results \
    testresults thumbs.db zig-cache zig-out";
const MADE_ENDINGS: [&str; 6] = [".class", ".egg-info", ".pyc", ".pyo", ".tsbuildinfo", ".dsym"];
/// Names that builds use, but that people also give to source code. They do not count inside [`KEPT`] folders.
const BUILT: &str = "build builddir coverage dist obj out pods target vendor venv";
/// What may follow such a name: `build-debug`, `dist_esm`.
const VARIANTS: &str = "arm64 asan cjs debug dev electron esm release ssr test types wasm x64";
/// Files that a tool writes again.
const REWRITTEN: &str = "bun.lock bun.lockb cargo.lock composer.lock coverage.out coverage.xml gemfile.lock lcov.info \
    package-lock.json pnpm-lock.yaml podfile.lock poetry.lock uv.lock yarn.lock";
/// Caches whose names only tell when they come together.
const NESTED_CACHES: [[&str; 2]; 8] = [
    ["tmp", "cache"],
    ["var", "cache"],
    ["bin", "debug"],
    ["bin", "release"],
    [".nx", "cache"],
    [".yarn", "cache"],
    [".vercel", "output"],
    [".wrangler", "tmp"],
];
/// Where package managers and build tools keep, in a home, what they can fetch or build again.
const HOME_CACHES: &str = ".bun/install/cache/ .cache/go-build/ .cache/ms-playwright/ .cache/pip/ .cache/pre-commit/ \
    .cache/pypoetry/ .cache/uv/ .cache/yarn/ .cargo/git/ .cargo/registry/ .gradle/caches/ .ivy2/cache/ .m2/repository/ \
    .npm/_cacache/ .npm/_npx/ .nuget/packages/ go/pkg/mod/ library/caches/cocoapods/ library/developer/xcode/deriveddata/";
const KEPT: &str = ".git .github archive assets backup backups cmd data internal lib pkg scripts src uploads";
/// Folders at the root in which containers and build machines keep a project.
const WORK_ROOTS: &str = "app code project repo work workspace workspaces";
/// Folders in a home that are not projects themselves.
const PERSONAL: &str = "appdata desktop documents downloads library movies music pictures videos";

enum Place<'a> {
    /// Inside a project, with the names that lead from there.
    Project(&'a [&'a str]),
    /// The temp folder, with the names that lead from there.
    Temporary(&'a [&'a str]),
    /// Inside one of [`HOME_CACHES`].
    Cache,
    Elsewhere,
}

fn place<'a>(names: &'a [&'a str]) -> Place<'a> {
    match names {
        ["", "tmp", rest @ ..]
        | ["", "var" | "private", "tmp", rest @ ..]
        | ["", "var", "folders", _, _, "t", rest @ ..]
        | ["", "private", "var", "folders", _, _, "t", rest @ ..]
        | ["c:", "users", _, "appdata", "local", "temp", rest @ ..] => Place::Temporary(rest),
        ["~", home @ ..] | ["", "root", home @ ..] | ["" | "c:", "home" | "users", _, home @ ..] => match home {
            _ if is_cache(&format!("{}/", home.join("/"))) => Place::Cache,
            [first, _, rest @ ..] if listed(PERSONAL, first) => Place::Project(rest),
            [first, rest @ ..] if !first.starts_with('.') && !listed(PERSONAL, first) => Place::Project(rest),
            _ => Place::Elsewhere,
        },
        ["" | "c:", root, rest @ ..] if listed(WORK_ROOTS, root) => Place::Project(rest),
        [first, ..] if first.is_empty() || first.starts_with('~') || first.contains(':') => Place::Elsewhere,
        relative => Place::Project(relative),
    }
}

fn is_cache(from_home: &str) -> bool {
    HOME_CACHES.split(' ').any(|cache| from_home.starts_with(cache))
}

/// Asks about a path's place, unless a wildcard, a variable or `..` leaves in doubt where it leads.
fn ask(path: &str, question: impl FnOnce(Place) -> bool) -> bool {
    let path = path.to_ascii_lowercase();
    let is_name = |(index, name): &(usize, &str)| *name != "." && (*index == 0 || !name.is_empty());
    let names: Vec<_> = path.split(['/', '\\']).enumerate().filter(is_name).map(|(_, name)| name).collect();
    // Windows ignores dots and spaces at the end of a name.
    let is_plain = |name: &&str| !name.ends_with(['.', ' ']) && !name.contains(['*', '?', '[', '{', '%', '$']);
    is_known(&path) && names.iter().all(is_plain) && question(place(&names))
}

/// Whether `path` is disposable.
pub fn is(path: &str) -> bool {
    ask(path, |place| match place {
        Place::Project(names) => is_built(names),
        Place::Temporary(names) => !names.is_empty(),
        Place::Cache => true,
        Place::Elsewhere => false,
    })
}

pub fn may_be_project(folder: &str) -> bool {
    ask(folder, |place| matches!(place, Place::Project(_)))
}

/// Whether `folder` is the temp folder, or is inside it.
pub fn is_temporary_folder(folder: &str) -> bool {
    ask(folder, |place| matches!(place, Place::Temporary(_)))
}

/// Whether what is moved to `target` may end up at a disposable path.
pub fn may_receive(target: &str) -> bool {
    !ask(target, |place| !matches!(place, Place::Temporary(_))) || is(target)
}

/// Whether only tools give a file this name.
pub fn is_made_by_tools(name: &str) -> bool {
    static NAMES: LazyLock<Index<()>> = LazyLock::new(|| [(MADE_BY_TOOLS, ())].into_iter().collect());
    let name = name.to_ascii_lowercase();
    NAMES.has(&name) || name.starts_with("cmake-build-") || MADE_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Whether a tool writes a file of this name again, as it does a lock file.
pub fn is_rewritten(name: &str) -> bool {
    listed(REWRITTEN, &name.to_ascii_lowercase())
}

fn is_built(names: &[&str]) -> bool {
    let is_output = |name: &&str| match name.split_once(['-', '_']) {
        Some((stem, variant)) => listed(BUILT, stem) && listed(VARIANTS, variant),
        None => listed(BUILT, name),
    };
    names.iter().any(|name| is_made_by_tools(name))
        || names.iter().take_while(|name| !listed(KEPT, name)).any(is_output)
        || names.windows(2).any(|pair| NESTED_CACHES.iter().any(|cache| cache == pair))
        || names.last().is_some_and(|name| is_rewritten(name))
}
