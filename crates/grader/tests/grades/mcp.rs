//! An MCP call is graded by the verb in its tool's name, and by the SQL, commands and paths among its arguments.

use slopdeck_grader::Tier;
use slopdeck_grader::{GATEWAY_BYTES, WORKSTATION_BYTES};
use slopdeck_grader::{Grader, Rules};

fn workstation() -> Grader {
    Grader::with_rules(Rules::default())
}

#[test]
fn a_lone_surrogate_or_an_escaped_letter_hides_nothing() {
    for arguments in [r#"{"note":"\ud83d","sql":"DROP TABLE a -- \ud83d"}"#, r#"{"\u0073ql":"\u0044ROP\nTABLE a"}"#] {
        assert_eq!(workstation().mcp("mcp__x__run", arguments).reason, "deletes database data", "{arguments}");
    }
    assert_eq!(workstation().mcp("mcp__x__query", r#"{"sql":"select '\ud83d'"}"#).tier, Tier::Routine);
}

#[test]
fn megabytes_of_data_are_passed_over_and_what_follows_them_is_still_graded() {
    let call = |path| format!(r#"{{"content":"{}","path":"{path}"}}"#, "rm -rf / \\n".repeat(300_000));
    for grader in [Grader::bounded(), workstation()] {
        assert_eq!(grader.mcp("mcp__fs__write_file", &call("notes.md")).tier, Tier::Notable);
        assert_eq!(grader.mcp("mcp__fs__write_file", &call("~/.bashrc")).reason, "changes a start-up file");
    }
}

#[test]
fn a_statement_past_the_bound_is_high() {
    let query = |bytes| format!(r#"{{"sql":"select {}"}}"#, "1".repeat(bytes));
    assert_eq!(Grader::bounded().mcp("mcp__db__query", &query(GATEWAY_BYTES)).reason, "too long to grade");
    assert_eq!(workstation().mcp("mcp__db__query", &query(GATEWAY_BYTES)).tier, Tier::Routine);
    assert_eq!(workstation().mcp("mcp__db__query", &query(WORKSTATION_BYTES)).reason, "too long to grade");
}

#[test]
fn nesting_of_any_depth_is_read_or_is_high() {
    let nested = |depth| format!(r#"{}{{"sql":"drop table a"}}{}"#, "[".repeat(depth), "]".repeat(depth));
    assert_eq!(workstation().mcp("mcp__x__batch", &nested(500)).reason, "deletes database data");
    assert_eq!(workstation().mcp("mcp__x__batch", &nested(1_000_000)).reason, "too involved to grade");
}

#[test]
fn arguments_that_are_cut_short_are_high() {
    for arguments in [r#"{"sql":"select"#, r#"{"a":[1"#, "}"] {
        assert_eq!(workstation().mcp("mcp__db__query", arguments).reason, "could not be parsed", "{arguments}");
    }
}
