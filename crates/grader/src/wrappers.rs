//! Programs that run another command, and where in their arguments that command starts.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::args::values;
use super::value::assignment;
use super::{Index, listed};

pub struct Wrapper {
    /// The programs' names.
    names: &'static str,
    /// The subcommands that must come first, each with its alternatives.
    subcommands: &'static str,
    /// The options that take the next word as a value.
    valued: &'static str,
    /// The operands before the command, such as a host or a duration.
    operands: usize,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// The words are the command's arguments.
    Arguments,
    /// They are joined and given to a shell.
    Shell,
    /// More arguments come from standard input.
    Batch,
    /// They are given to a shell once for each item, from standard input or after `:::`.
    Parallel,
    /// The first names a package, which may have to be fetched.
    Package,
}

const fn runs(names: &'static str, subcommands: &'static str, valued: &'static str, operands: usize) -> Wrapper {
    Wrapper { names, subcommands, valued, operands, style: Style::Arguments }
}

impl Wrapper {
    const fn by(self, style: Style) -> Self {
        Self { style, ..self }
    }
}

const DOCKER: &str = "-e -f -h -H -l -m -p -u -v -w --add-host --cap-add --context --cpus --device --entrypoint --env \
    --env-file --file --gpus --hostname --label --memory --mount --name --net --network --platform --profile \
    --project-name --publish --pull --restart --shm-size --tmpfs --user --volume --workdir";
const NODE: &str = "-C -F -p -w --cwd --dir --filter --package --prefix --workspace";
const UV: &str = "-p --directory --env-file --extra --from --group --package --project --python --spec --with";
const XARGS: &str = "-a -d -E -I -j -J -L -n -P -s --arg-file --delimiter --jobs --max-args --max-procs";
const PARALLEL: &str =
    "-a -C -d -I -j -L -n -N -P -S --colsep --delay --halt --joblog --jobs --results --retries --timeout";
/// Wrappers that run the command on another machine, in a container or in other folders.
const ELSEWHERE: &str = "chroot docker docker-compose git heroku kubectl lerna nerdctl nsenter oc podman ssh wsl";
const FOLDER_OPTIONS: &str = "-C -D --cd --chdir --cwd --dir --directory --prefix";

const WRAPPERS: &[Wrapper] = &[
    runs("sudo doas pkexec run0 gsudo", "", "-C -D -g -h -p -u -U --group --user", 0),
    runs("env cross-env", "", "-C -P -u --chdir --unset", 0),
    runs("builtin busybox chronic command noglob nohup setsid torsocks unbuffer valgrind winpty", "", "", 0),
    runs("rtk", "proxy|err|test|summary", "", 0).by(Style::Shell),
    runs("rtk", "", "", 0),
    runs("exec", "", "-a", 0),
    runs("time", "", "-f -o --format --output", 0),
    runs("nice ionice", "", "-c -n --adjustment --class", 0),
    runs("stdbuf", "", "-e -i -o", 0),
    runs("caffeinate", "", "-t -w", 0),
    runs("strace ltrace", "", "-e -o -p -s", 0),
    runs("xvfb-run", "", "-n -s --server-args", 0),
    runs("sshpass dotenv", "", "-e -f -p", 0),
    runs("wsl", "", "-d -u --cd --distribution --user", 0),
    runs("timeout gtimeout", "", "-k -s --kill-after --signal", 1),
    runs("chroot chrt flock taskset", "", "-E -w --timeout", 1),
    runs("watch", "", "-n --interval", 0).by(Style::Shell),
    runs("ssh", "", "-b -B -c -D -E -e -F -i -I -J -l -L -m -o -O -p -Q -R -S -w -W", 1).by(Style::Shell),
    runs("xargs gxargs", "", XARGS, 0).by(Style::Batch),
    runs("parallel", "", PARALLEL, 0).by(Style::Parallel),
    runs("entr fakeroot firejail nsenter systemd-run unshare", "", "-t --target", 0),
    runs("gosu su-exec", "", "", 1),
    runs("mise", "exec|x", "", 1),
    runs("lerna", "exec", "--scope", 0).by(Style::Shell),
    runs("kubectl oc", "run", "-n --context --env --image --namespace --restart", 1),
    runs("npx pnpx bunx", "", NODE, 0).by(Style::Package),
    runs("npm bun", "exec|x", NODE, 0).by(Style::Package),
    runs("pnpm yarn", "dlx", NODE, 0).by(Style::Package),
    runs("pnpm yarn", "exec", NODE, 0),
    runs("uvx", "", UV, 0).by(Style::Package),
    runs("pipx", "run", UV, 0).by(Style::Package),
    runs("uv", "tool run", UV, 0).by(Style::Package),
    runs("uv hatch pdm pipenv pixi poetry rye", "run", UV, 0),
    runs("conda mamba micromamba", "run", "-n -p --name --prefix", 0),
    runs("asdf bundle pyenv rbenv", "exec", "", 0),
    runs("doppler heroku infisical op railway", "run", "-a --app --env", 0),
    runs("aws-vault direnv", "exec", "", 1),
    runs("rustup", "run", "", 1),
    runs("docker podman nerdctl docker-compose", "exec|run", DOCKER, 1),
    runs("docker podman", "compose|container exec|run", DOCKER, 1),
    runs("kubectl oc", "exec", "-c -n --container --context --namespace", 1),
    runs("git", "bisect run", "-C", 0),
    runs("git", "submodule foreach", "-C", 0).by(Style::Shell),
];

/// Programs, and their options whose value is a shell command.
const COMMAND_OPTIONS: &[(&str, &str)] = &[
    ("su runuser script flock", "-c --command"),
    ("npx npm", "-c --call"),
    ("env", "-S --split-string"),
    ("nix-shell gcloud", "--run --command"),
    ("nodemon", "-x --exec"),
    ("git", "--exec --extcmd --upload-pack --receive-pack"),
    ("tar", "--to-command --use-compress-program"),
    ("rg", "--pre"),
    ("vagrant sg nix", "-c --command"),
    ("fly flyctl", "-C --command"),
    ("ansible", "-a --args"),
    ("az", "--scripts"),
];

/// Programs any of whose operands may be a shell command.
pub const COMMAND_OPERANDS: &str = "chokidar concurrently entr hyperfine pssh screen tmux watchexec";

/// The shell commands that `name` is given as the values of options.
pub fn option_commands<'a>(name: &str, args: &'a [String]) -> Vec<&'a str> {
    static BY_NAME: LazyLock<Index<&str>> = LazyLock::new(|| COMMAND_OPTIONS.iter().copied().collect());
    BY_NAME.rows(name).iter().flat_map(|options| values(args, options)).collect()
}

/// If `name` wraps a command: how, the wrapper's own arguments, and the command.
pub fn unwrap<'a>(name: &str, args: &'a [String]) -> Option<(&'static Wrapper, &'a [String], &'a [String])> {
    static BY_NAME: LazyLock<Index<&Wrapper>> = LazyLock::new(|| WRAPPERS.iter().map(|row| (row.names, row)).collect());
    BY_NAME.rows(name).iter().find_map(|&wrapper| {
        let (own, command) = args.split_at_checked(wrapper.command_start(args)?)?;
        Some((wrapper, own, command))
    })
}

/// The command, after the program that a container's `--entrypoint` puts before it.
pub fn with_entry_point<'a>(own: &[String], command: &'a [String]) -> Cow<'a, [String]> {
    let entry_point = values(own, "--entrypoint").next().filter(|program| !program.is_empty());
    entry_point.map_or(command.into(), |program| [&[program.to_owned()], command].concat().into())
}

impl Wrapper {
    /// Whether the command runs somewhere other than the shell's own folder.
    pub fn leaves(&self, own: &[String]) -> bool {
        self.names.split(' ').any(|name| listed(ELSEWHERE, name)) || values(own, FOLDER_OPTIONS).next().is_some()
    }

    fn command_start(&self, args: &[String]) -> Option<usize> {
        let mut subcommands = self.subcommands.split_ascii_whitespace();
        let mut operands = self.operands;
        let mut words = args.iter().enumerate();
        // Then what follows a container's image is that program's own options.
        let has_entry_point = self.operands > 0 && values(args, "--entrypoint").next().is_some();
        while let Some((index, word)) = words.next() {
            if operands == 0 && has_entry_point {
                return Some(index);
            } else if word.starts_with('-') {
                if self.takes_value(word) {
                    words.next();
                }
            } else if let Some(choices) = subcommands.next() {
                choices.split('|').find(|choice| choice == word)?;
            } else if operands > 0 {
                operands -= 1;
            } else if self.style == Style::Shell || assignment(word).is_none() {
                return Some(index);
            }
        }
        if subcommands.next().is_none() { Some(args.len()) } else { None }
    }

    /// In a cluster such as `-iu`, the first letter that takes a value takes the rest of the word, if there is any.
    fn takes_value(&self, option: &str) -> bool {
        if option.starts_with("--") {
            return listed(self.valued, option);
        }
        let is_valued =
            |letter: char| self.valued.split(' ').any(|valued| valued.len() == 2 && valued.ends_with(letter));
        option.chars().skip(1).position(is_valued).is_some_and(|position| position + 2 == option.len())
    }
}
