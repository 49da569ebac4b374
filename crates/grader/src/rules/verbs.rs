//! What the verb in the name of an MCP tool, or of an action that it is given, says that it does.

use super::{ACCESS, DEPLOYS, DESTROYS, MIGRATES, PUBLISHES};
use crate::paths::KEYS;
use crate::{Finding, ROUTINE, high, listed, name_words, notable, worst};

const CHANGES: Finding = notable("changes something through a tool");
const MONEY: Finding = high("moves money");
const READS: &str = "analyze browse check count describe diff download estimate explain fetch find get inspect list \
    log logs lookup plan preview query read resolve retrieve search show status validate view";
const DELETES: &str = "del delete deprovision destroy drop erase expunge flush flushall flushdb nuke obliterate prune \
    purge remove rm rmdir teardown terminate truncate unlink unpublish wipe";
const WRITES: &str = "add append apply approve archive assign cancel close comment commit copy create disable edit \
    enable exec execute insert install invite kill merge modify move patch post push put rename reply restart run save \
    scale send set start stop submit trash trigger uninstall update upload upsert write";
/// Things that are put back in a moment.
const SLIGHT: &str = "assignee assignees bookmark breakpoint breakpoints browser cache console cookie cookies drag \
    emoji filter filters highlight label labels listener reaction reactions reviewer reviewers selection star tab \
    viewport watcher watchers zoom";

/// Verbs, the things of which the name must also have one (if any are listed), and the finding. The first row counts.
const VERBS: &[(&str, &str, Finding)] = &[
    ("clear delete drop flush remove reset", SLIGHT, CHANGES),
    (DELETES, "", DESTROYS),
    (
        "clear empty reset restore",
        "all branch bucket collection data database db hard index queue table trash",
        DESTROYS,
    ),
    ("clean discard overwrite", "", DESTROYS),
    ("force", "merge push", high("overwrites remote history")),
    ("deploy promote redeploy rollback", "", DEPLOYS),
    ("create trigger", "deploy deployment", DEPLOYS),
    ("apply install uninstall upgrade", "chart helm kubectl manifest terraform", DEPLOYS),
    ("publish", "", PUBLISHES),
    ("create", "release", PUBLISHES),
    ("migrate", "", MIGRATES),
    ("apply complete execute run", "migration migrations", MIGRATES),
    ("grant revoke rotate", "", ACCESS),
    ("transfer", "ownership repo repository", ACCESS),
    ("charge pay refund withdraw", "", MONEY),
    ("cancel create send transfer", "charge funds money payment payout refund subscription transfer", MONEY),
    ("get read retrieve reveal set", "credential credentials password secret", KEYS),
    (READS, "", ROUTINE),
    (WRITES, "", CHANGES),
    ("clear reset restore", "", CHANGES),
];

/// The findings of the verbs in a name: the first, any after "and", and a last one that deletes, as in `list_delete`.
fn findings(words: &[String]) -> impl Iterator<Item = Finding> {
    let finding = |verb: &String| {
        let has_object =
            |things: &str| things.is_empty() || words.iter().any(|word| word != verb && listed(things, word));
        VERBS.iter().find(|(verbs, things, _)| listed(verbs, verb) && has_object(things)).map(|row| row.2)
    };
    let clauses = words.split(|word| listed("and or then", word));
    let last = words.last().filter(|word| listed(DELETES, word));
    // `run_delete_job` and `execute_drop` only say how the verb after them is carried out.
    let carried = if words.first().is_some_and(|word| listed("exec execute run", word)) { words.get(1) } else { None };
    clauses
        .filter_map(move |clause| clause.iter().find_map(finding))
        .chain(last.into_iter().chain(carried).filter_map(finding))
}

/// The longest name that is read, in words. Every verb is compared with every other word.
const NAME_WORDS: usize = 16;

pub fn grade(words: &[String]) -> Option<Finding> {
    worst(findings(words.get(..NAME_WORDS).unwrap_or(words)))
}

pub fn only_reads(words: &[String]) -> bool {
    grade(words).is_some_and(|finding| finding.tier == ROUTINE.tier)
}

/// Grades a GraphQL mutation by the fields that it calls.
pub fn grade_mutation(text: &str) -> Finding {
    let mut fields = text.split('(').filter_map(|before| before.trim_end().rsplit([' ', '\n', '{', ':']).next());
    let deletes = |field: &str| name_words(field).iter().any(|word| listed(DELETES, word));
    if fields.any(deletes) { DESTROYS } else { CHANGES }
}
