use thirdshift::rules::decisions::layout::canonical;

#[test]
fn layout_makes_no_difference() {
    let same = [
        ("One two\nthree.  \n", "\u{feff}One  two three.\r\n\r\n"),
        ("# Title\n\n- a\n- b\n", "Title\n===\n\n* a\n\n* b\n"),
        ("1. a\n2. b\n", "1) a\n1) b\n"),
        ("*a* **b** snake\\_case", "_a_ __b__ snake_case"),
        ("|a|b|\n|-|-|\n|1|2|\n", "| a   | b |\n| --- | - |\n| 1   | 2 |\n"),
        ("[a](b)", "[a][x]\n\n[x]: b"),
        ("```sh\nls\n```", "~~~~sh\r\nls\r\n~~~~"),
    ];
    for (one, other) in same {
        assert_eq!(canonical(one), canonical(other));
    }
}

#[test]
fn everything_else_does() {
    let different = [
        ("Keep it.", "~~Keep it.~~"),
        ("Keep it.", "keep it."),
        ("- [ ] a", "- [x] a"),
        ("- a\n- b", "- a\n  - b"),
        ("[a](b)", "[a](c)"),
        ("`a b`", "`a  b`"),
        ("```\nif a:\n  b\n```", "```\nif a:\nb\n```"),
        ("a <!-- b -->", "a <!-- c -->"),
        ("a\n\n<!-- b -->", "a\n\n<!-- c -->"),
        ("2*3*4", "234"),
        ("|a|b|\n|-|-|\n|1||\n", "|a|b|\n|-|-|\n||1|\n"),
    ];
    for (one, other) in different {
        assert_ne!(canonical(one), canonical(other));
    }
}
