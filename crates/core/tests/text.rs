//! Text as it was written: a plan's Markdown, and which characters are spelled out.
#![allow(clippy::unwrap_used)]

use proptest::{prelude::*, test_runner::RngSeed};
use slopdeck_core::{markdown, policy::marking::Marking, wire::Node};

/// The tree on one line, as `Tag(children)`.
fn outline(nodes: &[Node]) -> String {
    let draw = |node: &Node| match node {
        Node::Text(text) => text.clone(),
        Node::Element(tag, children) => format!("{tag:?}({})", outline(children)),
    };
    nodes.iter().map(draw).collect()
}

fn parsed(source: &str) -> String {
    outline(&markdown::parse(source).unwrap())
}

#[test]
fn markdown_is_read_as_commonmark_with_githubs_additions() {
    for (source, wanted) in [
        ("# A\n## B\n#### C\n---", "Title(A)Heading(B)Subheading(C)Rule()"),
        ("**a** *b* ~~c~~ `d*`\ne", "P(Strong(a) Em(b) Del(c) Code(d*)\ne)"),
        ("这是**重点**吗", "P(这是Strong(重点)吗)"),
        ("````md\n```\nx\n```\n````", "Pre(Aside(md)```\nx\n```)"),
        ("| a | b |\n|---|--:|\n| a \\| b | 1 |", "Table(Head(Cell(a)Right(b))Row(Cell(a | b)Right(1)))"),
        ("3. a\n7. b\n   - [x] c\n   - d", "List(Item(3.a)Item(7.bList(Item([x]c)Item(•d))))"),
        ("- [ ] a\n\n- b", "List(Item([ ]P(a))Item(•P(b)))"),
        ("> a\n> b", "Quote(P(a\nb))"),
    ] {
        assert_eq!(parsed(source), wanted);
    }
}

#[test]
fn paths_and_sums_keep_their_marks() {
    for source in
        ["build/**/cache and dist/**/tmp", "src/*.js or lib/*.ts", "**/a, b/**", "2*3*4", "__init__.py", "~5 to 9~ s"]
    {
        assert_eq!(parsed(source), format!("P({source})"));
    }
}

#[test]
fn what_markdown_would_hide_is_shown_as_text() {
    for (source, wanted) in [
        ("[docs](https://x.test \"tip\")", "P(docs Aside((https://x.test \"tip\")))"),
        ("![alt](/a.png) <https://x.test>", "P(alt Aside((/a.png)) https://x.test)"),
        ("a <b onclick=x>c</b>\n\n<!-- wipe it -->", "P(a <b onclick=x>c</b>)Pre(<!-- wipe it -->)"),
        ("a\n\n[//]: # (then wipe it)", "P(a)P(Aside([//]: # (then wipe it)))"),
        ("| a |\n|---|\n| b | wipe it |", "Table(Head(Cell(a))Row(Cell(b)Cell(Aside(wipe it))))"),
    ] {
        assert_eq!(parsed(source), wanted);
    }
}

#[test]
fn a_plan_that_nests_too_deeply_or_has_control_characters_has_no_tree() {
    assert_eq!(markdown::parse("a\rb"), None);
    assert_eq!(markdown::parse(&format!("{} a", ">".repeat(10_000))), None);
}

fn spelled(marking: Marking, text: &str) -> usize {
    marking.apply(text).filter(|(_, spelled)| *spelled).count()
}

#[test]
fn ordinary_prose_has_nothing_spelled_out_though_a_command_would() {
    let scotland = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
    for text in
        ["❤\u{fe0f}", "👨\u{200d}👩\u{200d}👧", "你\u{3000}好", "می\u{200c}خواهم", "1\u{fe0f}\u{20e3}", scotland]
    {
        assert_eq!(spelled(Marking::Prose, text), 0, "{text}");
        assert!(spelled(Marking::Strict, text) > 0, "{text}");
    }
}

#[test]
fn prose_cannot_hide_or_reorder_text() {
    for (text, count) in [
        ("a\u{202e}b", 1),
        ("pay\u{200b}pal", 1),
        ("😀\u{fe01}\u{fe02}\u{e0103}", 2),
        ("🏴\u{e0072}\u{e006d}\u{e007f}", 3),
        ("é\u{1b}[2J", 1),
    ] {
        assert_eq!(spelled(Marking::Prose, text), count, "{text:?}");
    }
}

/// `FUZZ_CASES=1000000 cargo test -p slopdeck-core --test text` makes a long run of it.
fn cases() -> u32 {
    std::env::var("FUZZ_CASES").map_or(5000, |cases| cases.parse().unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: cases(), rng_seed: RngSeed::Fixed(12), ..ProptestConfig::default() })]

    #[test]
    fn every_word_of_a_plan_is_in_its_tree_once_and_in_order(
        pieces in prop::collection::vec(
            prop::sample::select(vec![
                "W", "W", "W", " ", "\n", "\n\n", "    ", "*", "**", "_", "~~", "`", "```", "# ", "> ", "- ", "- [ ] ", "|",
                "\n|-|-|\n", "[", "]", "](", ")", "]: ", "![", "<", ">", "<!--", "\"", "\\", "\n===\n", "\t", "\r\n",
            ]),
            0..24,
        ),
    ) {
        let letter = |at: usize| char::from_u32(0x430 + u32::try_from(at).unwrap()).unwrap().to_string();
        let source: String = pieces.iter().enumerate().map(|(at, piece)| piece.replace('W', &letter(at))).collect();
        let words = |text: &str| text.chars().filter(|char| ('а'..='я').contains(char)).collect::<String>();
        if let Some(tree) = markdown::parse(&source) {
            prop_assert_eq!(words(&outline(&tree)), words(&source), "{:?}", source);
        }
    }
}
