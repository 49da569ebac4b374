//! Works out whether an agent's last reply asks the person something. The reply itself is never sent anywhere.

/// A question further up than this many lines is not what the reply ends with.
const CLOSING_LINES: usize = 8;

/// Whether a reply ends with a question, or with a question and then the choices that it offers.
pub fn asks_something(reply: &str) -> bool {
    let lines = reply.lines().rev().map(str::trim).filter(|line| !line.is_empty());
    for (place, line) in lines.take(CLOSING_LINES).enumerate() {
        if !is_list_item(line) {
            return has_question(line) && !line.starts_with(['>', '#', '|']);
        }
        if place == 0 && has_question(line) {
            return true;
        }
    }
    false
}

fn is_list_item(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = after_number.len() < line.len() && after_number.starts_with(['.', ')']);
    is_numbered || line.starts_with("- ") || line.starts_with("* ")
}

/// Whether a question mark ends one of its sentences. One in code, in quotes or in an address does not.
fn has_question(line: &str) -> bool {
    let prose: String = line.split('`').step_by(2).collect::<Vec<_>>().join("code");
    let ends_with_mark = |word: &str| word.trim_end_matches(['*', '_', ')']).ends_with('?');
    prose.contains(['？', '؟']) || prose.split_whitespace().any(ends_with_mark)
}

#[cfg(test)]
mod tests {
    use super::asks_something;

    #[test]
    fn a_reply_asks_only_if_it_ends_with_a_question() {
        for reply in [
            "3 tests still fail. Should I change the fixtures or the code?",
            "Done.\n\n**Shall I push it?**\n",
            "Should I rename `a`? It would touch 30 files.",
            "Which do you prefer?\n\n1. Keep it\n2. Drop it",
            "Two things:\n- Keep the cache?\n- Drop the index?",
            "要继续吗？",
        ] {
            assert!(asks_something(reply), "{reply}");
        }
        for reply in [
            "",
            "Why did it fail? The cache was stale.\n\nIt is fixed now.",
            "I replaced it with `parse(text)?` in both places.",
            "See https://example.test/a?b=1 for more.",
            "The dialog now says \"Are you sure?\" first.",
            "Here it is:\n```rust\nlet a = b?;\n```",
            "Changed:\n- the parser\n- its tests",
        ] {
            assert!(!asks_something(reply), "{reply}");
        }
    }
}
