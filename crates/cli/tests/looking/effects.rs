//! What a look says would be lost, and when it may lower a grade.

use slopdeck_core::wire::Tier;

use crate::project::Project;

/// Each command is high, and its effects are these.
#[track_caller]
fn loses(project: &Project, commands: &[&str], effects: &[&str]) {
    for command in commands {
        let risk = project.risk(command);
        assert_eq!(risk.effects, effects, "{command}");
        assert_eq!(risk.tier, Tier::High, "{command}");
    }
}

#[track_caller]
fn passes(project: &Project, commands: &[&str]) {
    for command in commands {
        let risk = project.risk(command);
        assert!(risk.tier < Tier::High && risk.effects.is_empty(), "{command}: {risk:?}");
    }
}

#[test]
fn what_is_committed_can_be_had_again() {
    passes(&Project::in_state(""), &["git reset --hard", "rm -rf src/old", "git checkout .", "git clean -fdx"]);
}

#[test]
fn an_edited_file_is_named_with_its_lines() {
    let project = Project::in_state("work a.js a.js");
    passes(&project, &["git restore b.js", "rm b.js", "echo more >> a.js", "git stash && git reset --hard"]);
    let commands = ["rm a.js", "cp b.js a.js", "git show HEAD:a.js > a.js", "rtk git restore .", "cd src; rm ../*.js"];
    loses(&project, &commands, &["discards your changes to a.js (+2 −0), which are in no commit"]);
}

#[test]
fn many_files_are_counted() {
    let project = Project::in_state("work a.js b.js new/1.js new/2.js new/3.js; echo other > README.md");
    let changes = "discards your changes to 3 files (+3 −1), which are in no commit";
    loses(&project, &["git checkout ."], &[changes]);
    let files = "deletes 3 files that are in no commit, such as new/1.js";
    loses(&project, &["git reset --hard && git clean -fd"], &[changes, files]);
}

#[test]
fn a_folder_is_judged_by_what_it_holds_and_not_by_its_name() {
    let project = Project::in_state("work build/sign.sh; save; work build/sign.sh; made dist/app.js");
    passes(&project, &["rm -rf dist"]);
    loses(&project, &["rm -rf build"], &["discards your changes to build/sign.sh (+1 −0), which are in no commit"]);
}

#[test]
fn a_task_is_judged_by_its_commands_and_shows_the_one_that_does_harm() {
    let project = Project::in_state(
        r#"commit_file Makefile 'STATE := data' 'clean:' '\t@rm -rf dist' '\t-$(RM) -r $(STATE)' 'destroy:' '\trm -rf dist'
        commit_file justfile 'state := "data"' 'clean what="dist":' '    rm -rf {{what}}' 'wipe: clean' '    rm -rf {{state}}'
        commit_file package.json '{"scripts": {"pretest": "./tidy.sh data", "test": "jest", "db:reset": "rm -rf dist"}}'
        commit_file tidy.sh '#!/bin/sh' 'rm -rf "$1"'
        work data/app.db; made dist/app.js"#,
    );
    let database = "deletes data/app.db, which is in no commit";
    loses(&project, &["make clean"], &[database, "Makefile: rm -f -r data"]);
    loses(&project, &["just wipe", "just clean data"], &[database, "justfile: rm -rf data"]);
    loses(&project, &["npm test", "pnpm test"], &[database, "tidy.sh: rm -rf data"]);
    passes(&project, &["make destroy", "just clean", "npm run db:reset", "./tidy.sh dist"]);
}

#[test]
fn tasks_that_call_each_other_without_end_are_still_graded() {
    let project = Project::in_state(
        r#"commit_file package.json '{"scripts": {"deploy": "npm run deploy && npm run deploy"}}'
        commit_file Makefile 'A = $(A)$(A)' 'deploy: deploy' '\techo $(A); $(MAKE) deploy'"#,
    );
    for command in ["npm run deploy", "make deploy"] {
        assert_eq!(project.risk(command).tier, Tier::High, "{command}");
    }
}

#[test]
fn a_forced_push_is_judged_by_the_commits_that_it_drops() {
    let mine = "branch mine mine.js; git push -qu origin mine";
    let reword = "git commit -q --amend -m reworded";
    let project = Project::in_state(&format!("{mine}; {reword}"));
    passes(&project, &["git push --force-with-lease"]);
    // Without a lease it also drops what has not been fetched.
    loses(&project, &["git push --force"], &[]);
    let project = Project::in_state(&format!("{mine}; theirs; {reword}"));
    loses(&project, &["git push --force-with-lease"], &["drops 1 commit by Colleague"]);
}

#[test]
fn any_doubt_keeps_the_higher_grade() {
    let project = Project::in_state("");
    let doubtful = [
        "./generate && git reset --hard",
        "echo new > a.js; git checkout .",
        "git stash pop; rm -rf src",
        "rm -rf \"$FOLDER\"",
        "cd \"$FOLDER\" && rm -rf src",
        "rm -rf --one-file-system src",
        "GIT_DIR=../other git reset --hard",
        "ssh box git reset --hard",
        "rm -rf .git",
        "rm -rf ../elsewhere",
    ];
    loses(&project, &doubtful, &[]);
}

#[test]
fn deploys_and_databases_are_lowered_only_by_what_the_command_names() {
    let project = Project::in_state("");
    passes(&project, &["kubectl --context kind-dev apply -f a.yaml", "RAILS_ENV=test rails db:reset"]);
    let others =
        ["kubectl apply -f a.yaml", "rails db:reset", "RAILS_ENV=test DATABASE_URL=x rails db:reset", "cat .env"];
    loses(&project, &others, &[]);
}

#[test]
fn a_files_name_stays_text_on_one_line() {
    let project = Project::in_state(r"work $'new/\e[2Ja\nb.js'");
    loses(&project, &["rm -rf new"], &["deletes new/?[2Ja?b.js, which is in no commit"]);
}

#[test]
fn a_new_branch_or_tag_keeps_commits_only_while_it_is_sure_to_stand() {
    let project = Project::in_state("work a.js; save; git worktree add -q --detach ../other origin/main");
    passes(&project, &["git branch kept && git reset --hard HEAD~1", "git tag -a v1 -m v1 && git reset --hard @{u}"]);
    let unsure = [
        "git branch kept; git reset --hard HEAD~1",
        "git branch kept HEAD~1 && git reset --hard HEAD~1",
        "git -C ../other branch kept && git reset --hard HEAD~1",
    ];
    loses(&project, &unsure, &["drops 1 commit by Me"]);
    for undone in ["git branch kept && git branch -D kept", "git branch kept && git branch -f kept HEAD~1"] {
        assert_eq!(project.risk(&format!("{undone} && git reset --hard HEAD~1")).tier, Tier::High, "{undone}");
    }
}

#[test]
fn a_stash_may_be_dropped_right_after_it_is_applied() {
    let project = Project::in_state("work a.js; git stash -q; work b.js; git stash -q");
    passes(&project, &["git stash apply && git stash drop", "git stash apply 1 && git stash drop stash@{1}"]);
    for between in ["; ", " 1 && ", " && rm b.js && "] {
        let command = format!("git stash apply{between}git stash drop");
        assert_eq!(project.risk(&command).tier, Tier::High, "{command}");
    }
}

#[test]
fn a_step_that_runs_only_without_a_file_does_not_overwrite_it() {
    let project = Project::in_state("work notes.md");
    let guarded = [
        "[ -f notes.md ] || cp a.js notes.md",
        "test ! -e notes.md && cp a.js notes.md",
        "if [ ! -f notes.md ]; then cp a.js notes.md; fi",
    ];
    passes(&project, &guarded);
    let unguarded = [
        "[ -f notes.md ] && cp a.js notes.md",
        "false && [ -f notes.md ] || cp a.js notes.md",
        "[ -f notes.md ] || echo none; cp a.js notes.md",
        "[ -f notes.md ] || echo none && cp a.js notes.md",
        "if [ ! -f notes.md ]; then echo none; else cp a.js notes.md; fi",
    ];
    loses(&project, &unguarded, &["overwrites notes.md, which is in no commit"]);
}

#[test]
fn a_repository_within_is_lost_with_what_it_has_not_pushed() {
    let project =
        Project::in_state("git clone -q ../origin.git vendor/lib; cd vendor/lib; work a.js; save; work new.js");
    passes(&project, &["git clean -fd"]);
    let effects = ["deletes new.js, which is in no commit", "drops 1 commit by Me"];
    loses(&project, &["rm -rf vendor", "git clean -ffd"], &effects);
}
