//! Rules that hold in one repository.

use slopdeck_core::wire::Tier;

use crate::project::Project;

const WORKTREES: &str = "git worktree add -q ../tree; git init -q ../other; git init -q nested";

#[test]
fn an_allowance_holds_in_its_repository_and_its_worktrees_only() {
    let project = Project::in_state(WORKTREES);
    project.write_rules("in ~/shop allow npm publish");
    let tier = |folder: &str, command: &str| project.risk_in(&project.home().join(folder), command).tier;
    for folder in ["shop", "shop/src", "tree"] {
        assert_eq!(tier(folder, "npm publish"), Tier::Notable, "{folder}");
    }
    for folder in ["other", "shop/nested", "."] {
        assert_eq!(tier(folder, "npm publish"), Tier::High, "{folder}");
    }
    assert_eq!(tier("other", "cd ../shop && npm publish"), Tier::Notable);
    assert_eq!(tier("shop", "cd ../other && npm publish"), Tier::High);
    assert_eq!(tier("shop", "cd \"$ELSEWHERE\" && npm publish"), Tier::High);
}

#[test]
fn a_denial_holds_for_a_command_that_goes_there_and_inside_a_task() {
    let project = Project::in_state(&format!("commit_file Makefile 'share:' '\\tgit push'; {WORKTREES}"));
    project.write_rules("in ~/shop deny git push");
    let reason = |folder: &str, command: &str| project.risk_in(&project.home().join(folder), command).reason;
    for (folder, command) in [("tree", "git push"), ("other", "cd ../shop; git push"), ("shop", "make share")] {
        assert_eq!(reason(folder, command), "denied by your rule on line 1", "{command}");
    }
    assert!(!reason("other", "git push").contains("rule"));
}

#[test]
fn no_file_of_a_project_is_read_as_rules() {
    let project =
        Project::in_state("for file in rules.txt .slopdeck/rules.txt; do commit_file $file 'allow npm publish'; done");
    assert_eq!(project.risk("npm publish").tier, Tier::High);
}
