//! A look runs nothing of the project's, changes nothing, and gives up where it cannot finish.

use slopdeck_core::wire::Tier;

use crate::project::Project;

const COMMANDS: [&str; 9] = [
    "git reset --hard HEAD~1",
    "git checkout .",
    "git clean -fdx",
    "rm -rf src a.js",
    "git stash drop",
    "git branch -D spike",
    "git push --force-with-lease",
    "make clean",
    "npm run clean",
];
const BUSY: &str = r#"branch spike a.js; git checkout -q main; work b.js; git stash -q
    commit_file Makefile 'NOW := $(shell touch ../ran)' 'clean:' '\trm -rf src'
    commit_file package.json '{"scripts": {"clean": "touch ../ran; rm -rf src"}}'
    work a.js src/new.js; touch README.md"#;

#[test]
fn it_runs_no_program_that_a_repository_names() {
    let project = Project::in_state(&format!(
        r#"{BUSY}
        printf '#!/bin/sh\ntouch %s/ran\ncat\n' "$HOME" > spy; chmod +x spy
        echo '* filter=spy diff=spy' > .gitattributes
        for key in core.fsmonitor core.pager core.sshCommand diff.external diff.spy.textconv diff.spy.command \
            filter.spy.clean filter.spy.smudge filter.spy.process; do git config $key "$PWD/spy"; done
        mkdir -p .git/hooks; for hook in post-index-change reference-transaction; do cp spy .git/hooks/$hook; done"#
    ));
    for command in COMMANDS {
        project.risk(command);
        assert!(!project.home().join("ran").exists(), "{command}");
    }
    project.shell(&project.folder(), "git -c filter.spy.process= status");
    assert!(project.home().join("ran").exists(), "git itself does run them");
}

#[test]
fn it_changes_no_file_and_needs_no_lock() {
    let project = Project::in_state(BUSY);
    let listing = || project.shell(&project.home(), "find . -printf '%p %s %T@\\n' | sort").stdout;
    let before = listing();
    let risks = COMMANDS.map(|command| project.risk(command));
    assert_eq!(listing(), before);
    project.shell(&project.folder(), "touch .git/index.lock");
    assert_eq!(COMMANDS.map(|command| project.risk(command)), risks);
}

#[test]
fn it_keeps_the_grade_of_the_text_if_git_hangs_or_fails() {
    for script in ["exec sleep 30", "exit 128"] {
        let project =
            Project::in_state(&format!("printf '#!/bin/sh\\n{script}\\n' > ../../bin/git; chmod +x ../../bin/git"));
        assert_eq!(project.risk("git reset --hard").tier, Tier::High, "{script}");
    }
}

#[test]
fn it_does_not_wait_at_a_pipe() {
    let project = Project::in_state("mkfifo Makefile run.sh src/pipe");
    assert_eq!(project.risk("make; sh run.sh; ./run.sh; rm -rf src").tier, Tier::High);
}
