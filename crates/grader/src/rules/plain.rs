//! What everyday programs do with their arguments.

use std::sync::LazyLock;

use crate::paths::Access;
use crate::{Index, listed};

/// Programs whose arguments are never files.
pub const TAKE_TEXT: &str =
    ": basename dirname echo expr false help man printf read seq sleep tr true type unset which";
/// Programs whose arguments are often sentences or the names of tests, which may start as SQL does.
pub const TAKE_PROSE: &str = "cargo claude codex gh git glab go hg jira jj logger notify-send npm say svn";
/// Programs whose first operand is a pattern or a script, unless an option supplies that.
pub const TAKE_PATTERN: &str = "ack ag awk egrep fd fgrep gawk grep jq rg sed select-string yq";
/// Programs that write their last argument and read the rest.
pub const COPY: &str = "cp install ln rsync scp";

const LOOK: &str = "[ df du eza fd find get-childitem ls readlink realpath stat test test-path tree";
const READ: &str = ".readalltext ack ag awk base64 bat cat cmp column comm cp curl cut diff egrep fgrep file gawk \
    get-content grep head hexdump install jq less ln md5sum more nl od paste rg rsync scp sed select-string sha256sum \
    shasum shellcheck sort strings tac tail tar uniq wc xxd yq zip";
const WRITE: &str = ".appendalltext .writealltext chgrp chmod chown clear-content mkdir mv remove-item rm rmdir \
    set-content shred sponge tee touch truncate unlink";
/// Other programs whose first operand is no subcommand.
const NO_SUBCOMMANDS: &str = "ab bats black c++ cc clang clang++ code convert coverage ctest cucumber cxx cypress \
    dig editor eslint ffmpeg flake8 g++ gcc gdb getent gofmt host isort javac jest lsof magick meson mocha mypy nano nm \
    nslookup objdump open pager pest pgrep phpunit ping playwright prettier ps pydoc pylint pyright pytest rspec rubocop \
    ruff rustc rustfmt tldr tput tsc unittest vi vim visual vitest whatis where whereis";

static ACCESS: LazyLock<Index<Access>> = LazyLock::new(|| {
    let others = [(TAKE_TEXT, Access::Use), (NO_SUBCOMMANDS, Access::Use)];
    [(LOOK, Access::Look), (READ, Access::Read), (WRITE, Access::Write)].into_iter().chain(others).collect()
});

/// What a program does to the files that it is given.
pub fn access(name: &str) -> Access {
    ACCESS.rows(name).first().copied().unwrap_or(Access::Use)
}

/// Whether a program's operands are things, so that a folder called `deploy` is not taken for a subcommand.
pub fn takes_things(name: &str) -> bool {
    ACCESS.has(name)
}

/// Whether an option's value is a message, a pattern or a thing to leave out, rather than a file to open.
pub fn takes_text(name: &str, option: &str) -> bool {
    let particular = match name {
        "git" => "-m -am -S -G",
        "gh" | "glab" => "-b -q -t",
        "grep" | "egrep" | "rg" | "sed" => "-e",
        "find" => "-name -iname -path -ipath -regex",
        "tree" => "-I",
        _ => "",
    };
    listed(particular, option)
        || listed("--body --description --exclude --exclude-dir --grep --jq --message --notes --regexp --title", option)
}

pub const DOWNLOADERS: &str = ".downloaddata .downloadfile .downloadstring aria2c curl fetch http https \
    invoke-restmethod invoke-webrequest irm iwr nc ncat netcat socat start-bitstransfer wget xh";

pub const DATABASE_CLIENTS: &str = "beeline bq clickhouse clickhouse-client cockroach cqlsh cypher-shell duckdb \
    influx mssql-cli snow spark-sql trino invoke-sqlcmd litecli \
    mariadb mongo mongosh mycli mysql pgcli psql snowsql sqlcmd sqlite sqlite3 sqlplus turso usql wrangler";

/// Tools that a project installs for itself, so that `npx` finds them without a download.
pub const PROJECT_TOOLS: &str = "astro ava biome c8 cdk cypress drizzle-kit esbuild eslint expo jest knex mikro-orm mocha next \
    ng nuxt nx nyc oxlint playwright prettier prisma rimraf rollup sequelize sequelize-cli stylelint svelte-check tailwindcss \
    ts-node tsc tsup tsx turbo typeorm vercel vite vitest vue-tsc webpack wrangler";

/// Commands that print a list of names, with the pattern that their arguments match.
pub const LISTERS: &[(&str, &str)] = &[
    ("fd find ls", ""),
    ("grep rg", "-l|-L|--files|--files-with-matches"),
    ("git", "ls-files"),
    ("git", "diff --name-only"),
    ("docker podman", "~ps|~ls -q|--quiet !-f|--filter|-l"),
];

/// Commands that print a shell's set-up for `eval`, with the pattern that their arguments match.
pub const SHELL_SETUP: &[(&str, &str)] = &[
    ("ssh-agent dircolors", ""),
    ("conda mamba micromamba", "shell*"),
    ("brew direnv fnm mise nodenv opam pyenv rbenv", "activate|env|export|hook|init|shellenv"),
];
