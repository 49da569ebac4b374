//! What everyday programs do with their arguments.

use crate::risk::listed;
use crate::risk::paths::Access;

/// Programs whose arguments are never files.
pub const TAKE_TEXT: &str =
    ": basename dirname echo expr false help man printf read seq sleep tr true type unset which";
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
const NO_SUBCOMMANDS: &str = "code eslint jest mypy nano open pgrep prettier pytest ruff tsc vi vim vitest where";

/// What a program does to the files that it is given.
pub fn access(name: &str) -> Access {
    let lists = [(LOOK, Access::Look), (READ, Access::Read), (WRITE, Access::Write)];
    lists.iter().find(|(names, _)| listed(names, name)).map_or(Access::Use, |(_, access)| *access)
}

/// Whether a program's operands are things, so that a folder called `deploy` is not taken for a subcommand.
pub fn takes_things(name: &str) -> bool {
    access(name) != Access::Use || listed(TAKE_TEXT, name) || listed(NO_SUBCOMMANDS, name)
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

pub const DATABASE_CLIENTS: &str = "bq clickhouse clickhouse-client cockroach cqlsh duckdb invoke-sqlcmd litecli \
    mariadb mongo mongosh mycli mysql pgcli psql snowsql sqlcmd sqlite sqlite3 sqlplus turso usql wrangler";

/// Tools that a project installs for itself, so that `npx` finds them without a download.
pub const PROJECT_TOOLS: &str = "astro ava biome c8 cdk cypress drizzle-kit esbuild eslint expo jest knex mocha next \
    ng nuxt nx nyc oxlint playwright prettier prisma rimraf rollup sequelize stylelint svelte-check tailwindcss \
    ts-node tsc tsup tsx turbo typeorm vercel vite vitest vue-tsc webpack wrangler";

/// Commands that print a shell's set-up for `eval`, with the pattern that their arguments match.
pub const SHELL_SETUP: &[(&str, &str)] = &[
    ("ssh-agent dircolors", ""),
    ("conda mamba micromamba", "shell*"),
    ("brew direnv fnm mise nodenv opam pyenv rbenv", "activate|env|export|hook|init|shellenv"),
];
