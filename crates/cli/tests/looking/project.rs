//! A throwaway home with a project in it, in which commands are graded and then really run.

use std::{
    collections::HashSet,
    env, fs,
    io::Write,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

use slopdeck_core::wire::Risk;
use tempfile::TempDir;

const WORDS: &str = include_str!("words.sh");
const PROJECT: &str = include_str!("project.sh");
/// These stand in for programs that run their arguments.
const WRAPPERS: [(&str, &str); 2] = [("rtk", "exec \"$@\""), ("nosy-wrapper", "shift; exec \"$@\"")];

/// What every branch, tag, stash, index and detached head of a repository holds.
const IN_GIT: &str = r"
for repository in shop origin.git; do
  {
    git -C $repository rev-list --objects --all $(git -C $repository stash list --format=%H) | cut -d' ' -f1
    git -C $repository ls-files --stage | cut -d' ' -f2
  } | git -C $repository cat-file --batch
done";

pub struct Project {
    root: TempDir,
}

impl Project {
    /// The project of `project.sh`, after a script in the words of `words.sh`.
    pub fn in_state(state: &str) -> Self {
        let project = Self { root: TempDir::new().unwrap() };
        let programs = project.root.path().join("bin");
        fs::create_dir(&programs).unwrap();
        fs::create_dir(project.home()).unwrap();
        for (name, script) in WRAPPERS {
            // A file that this process had open could still be busy in another thread's child.
            let write = format!("printf '#!/bin/sh\\n%s\\n' '{script}' >{name}");
            assert!(project.shell(&programs, &write).status.success());
            fs::set_permissions(programs.join(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        let output = project.shell(&project.home(), &[WORDS, PROJECT, state].join("\n"));
        assert!(output.status.success(), "{state}: {}", String::from_utf8_lossy(&output.stderr));
        project
    }

    pub fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    pub fn folder(&self) -> PathBuf {
        self.home().join("shop")
    }

    pub fn write_rules(&self, rules: &str) {
        let folder = self.root.path().join("config");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("rules.txt"), rules).unwrap();
    }

    /// What `slopdeck risk --in` says of a command in the project.
    pub fn risk(&self, command: &str) -> Risk {
        self.risk_in(&self.folder(), command)
    }

    pub fn risk_in(&self, folder: &Path, command: &str) -> Risk {
        let mut program = self.command(env!("CARGO_BIN_EXE_slopdeck"), self.root.path());
        program.args(["risk", "--json", "--in"]).arg(folder).arg("-");
        let mut child = program.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(command.as_bytes()).unwrap();
        serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap()
    }

    /// Runs a command, tells whether any work is afterwards in no file, branch, tag or stash, and puts everything back.
    pub fn loses_work(&self, command: &str) -> bool {
        let before = self.work();
        assert!(self.shell(self.root.path(), "cp -a home spare").status.success());
        self.shell(&self.folder(), command);
        let after = self.work();
        fs::remove_dir_all(self.home()).unwrap();
        fs::rename(self.root.path().join("spare"), self.home()).unwrap();
        !before.is_subset(&after)
    }

    /// Each line that `work` has written and that can still be found.
    fn work(&self) -> HashSet<String> {
        let in_files = "find . -name '*.git' -prune -o -type f -exec cat {} +";
        let printed = self.shell(&self.home(), &[IN_GIT, in_files].join("\n")).stdout;
        let printed = String::from_utf8_lossy(&printed);
        printed.lines().filter(|line| line.starts_with("work ")).map(Into::into).collect()
    }

    pub fn shell(&self, folder: &Path, script: &str) -> Output {
        self.command("bash", folder).args(["-c", script]).stdin(Stdio::null()).output().unwrap()
    }

    fn command(&self, program: &str, folder: &Path) -> Command {
        let path = format!("{}:{}", self.root.path().join("bin").display(), env::var("PATH").unwrap());
        let mut command = Command::new(program);
        command.current_dir(folder).env_clear().env("PATH", path).env("HOME", self.home());
        command.env("SLOPDECK_DIR", self.root.path().join("config"));
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("npm_config_update_notifier", "false");
        command
    }
}
