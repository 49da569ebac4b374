//! What everyday programs do to files, where they destroy nothing.

use crate::listed;

pub enum Habit {
    /// It changes no file's content.
    Reads,
    /// It writes what it makes, and reaches nothing outside this machine.
    Builds,
    Unknown,
}

const READERS: &str = "[ basename cat cd cmp comm cut date declare df diff dirname du egrep exit export expr fgrep file \
    grep head id jq local ls md5sum mkdir mktemp nl od paste popd pushd read readlink readonly realpath return rg rmdir \
    seq set sha256sum shasum shift sleep stat tac tail test touch tr tree type uname unset wait wc whoami";
/// What these are given to run is followed step by step.
const SHELLS: &str = "bash dash sh zsh";
const BUILDERS: &str = "biome black c++ cc chmod clang esbuild eslint g++ gcc gofmt gzip javac jest mocha mypy prettier \
    pytest rollup ruff rustc tsc tsup vitest webpack";
/// Programs, and their subcommands that only build or test.
const BUILDING: [(&str, &str); 5] = [
    ("cargo", "bench build check clean clippy doc fmt test"),
    ("go", "build fmt test vet"),
    ("vite next astro", "build"),
    ("dotnet swift", "build test"),
    ("npm pnpm yarn", "pack"),
];

pub fn habit(name: &str, words: &[String]) -> Habit {
    let first = words.first().map_or("", String::as_str);
    let has = |start: &str| words.iter().any(|word| word.starts_with(start));
    let only_filters = match name {
        "sed" => words.iter().filter(|word| word.starts_with('-')).all(|option| listed("-n -e -E -r", option)),
        "sort" => !has("-o") && !has("--output"),
        _ => false,
    };
    if listed(READERS, name) || only_filters || (listed(SHELLS, name) && listed("-c -ec -lc", first)) {
        Habit::Reads
    } else if listed(BUILDERS, name) || BUILDING.iter().any(|(names, does)| listed(names, name) && listed(does, first))
    {
        Habit::Builds
    } else {
        Habit::Unknown
    }
}
