//! Grades the SQL, or code for Mongo's shell, that a database client is given.

use super::parse::is_name_char;
use super::{Finding, high, listed, notable, worst};

pub const DESTROYS: Finding = high("deletes database data");
const WRITES: Finding = notable("writes to a database");
const OBJECTS: &str = "collection column constraint database extension function index keyspace materialized owned \
    policy procedure role schema sequence table trigger type user view";

const STATEMENTS: &str = "alter begin create db delete drop explain grant insert match merge replace revoke select \
    set start truncate update use with";

/// Whether text starts as a statement or its comment does. A quote may come before it.
pub fn starts_statement(text: &str) -> bool {
    let start: String = text.chars().take(64).collect();
    let start = start.replace("\\n", " ").to_ascii_lowercase();
    let start = start.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
    start.starts_with("-- ")
        || start.starts_with("/*")
        || start.split(|c| !is_name_char(c)).next().is_some_and(|word| listed(STATEMENTS, word))
}

/// Whether statements for an embedded database can reach nothing but the database that they are run in.
pub fn stays_inside(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let has_dot_command = text.lines().any(|line| line.trim_start().starts_with('.'));
    !has_dot_command && !["attach", "writefile", "edit(", "load", "copy"].iter().any(|word| text.contains(word))
}

pub fn grade(text: &str) -> Option<Finding> {
    let text = text.to_ascii_lowercase();
    if ["\\!", ".shell ", ".system "].iter().any(|escape| text.contains(escape)) {
        return Some(high("runs a shell from a database"));
    }
    // After a backslash, a comment or `execute`, what is inside quotes cannot be told from what runs.
    let quotes_are_plain = !["\\", "-- ", "/*", "#", "$$", "execute ", "\"'"].iter().any(|mark| text.contains(mark));
    let code = if quotes_are_plain { text.split('\'').step_by(2).collect::<Vec<_>>().join(" ") } else { text };
    worst(code.split(';').filter_map(grade_statement))
}

fn grade_statement(statement: &str) -> Option<Finding> {
    let words: Vec<_> = statement.split(|c| !is_name_char(c)).filter(|word| !word.is_empty()).collect();
    // Without `analyze`, the statement is only planned.
    if matches!(words.as_slice(), ["explain", "delete" | "update" | "insert" | "select" | "query", ..])
        && !statement.contains('\n')
    {
        return None;
    }
    let is_for_all = words.ends_with(&["where", "1", "1"]) || words.ends_with(&["where", "true"]);
    let sets = words.contains(&"set");
    let limited = words.contains(&"where") && !is_for_all;
    let matches_all = statement.contains("({},");
    let is_graph = words.first() == Some(&"match");
    let starts_with_delete = words.first() == Some(&"delete") && words.contains(&"from");
    // `on conflict do update set` and `on update set null` are parts of other statements.
    let is_upsert = words.contains(&"insert") || words.first() == Some(&"create");
    let is_function = statement.contains("truncate(");
    let drops_collection = statement.contains(".drop(") || statement.contains(".remove(");
    let pairs = words.iter().zip(words.iter().skip(1).chain([&""]));
    worst(pairs.filter_map(|(&word, &next)| match word {
        "drop" if listed(OBJECTS, next) => Some(DESTROYS),
        "drop" | "remove" if drops_collection => Some(DESTROYS),
        "truncate" if !next.is_empty() && !is_function => Some(DESTROYS),
        "delete" if next == "from" || is_graph || starts_with_delete => Some(DESTROYS),
        "dropdatabase" | "dropindexes" | "deletemany" | "deleteone" => Some(DESTROYS),
        "updatemany" if matches_all => Some(high("overwrites every row")),
        "alter" if listed(OBJECTS, next) => Some(high("changes a database's schema")),
        "update" if sets && !limited && !is_upsert => Some(high("overwrites every row")),
        "grant" | "revoke" if !next.is_empty() => Some(high("changes who has access")),
        "update" if sets => Some(WRITES),
        "insert" | "replace" | "merge" if matches!(next, "into" | "or" | "ignore") => Some(WRITES),
        "create" if !next.is_empty() => Some(WRITES),
        "insertone" | "insertmany" | "updateone" | "updatemany" => Some(WRITES),
        _ => None,
    }))
}
