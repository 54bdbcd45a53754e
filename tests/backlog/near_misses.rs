//! Backlogs that stray from the format: what is read as it was meant, what is reported, and what is left in peace.

use serde_json::{Value, json};
use thirdshift::rules::backlog::{Backlog, Class, Code};

use crate::support::*;

const LOGIN: &str = "### Login\n\n**Requires:** none.\n\n";
const NONE: &str = "**Requires:** none.\n";
const B: &str = "### B\n\nText\n\n**Requires:** none.\n";

fn resolved(file: &str, text: &str) -> Backlog {
    Backlog::resolve([(file, text)].into_iter().collect())
}

/// Each unit's name with what it waits for, and the codes of the diagnostics.
#[track_caller]
fn check(file: &str, text: &str, units: &[&str], codes: &[Code]) {
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let backlog = resolved(file, &text);
        let shown = |id: usize| match backlog.waits_for(id).join(", ") {
            _ if backlog.units[id].class == Class::Error => format!("{} !", backlog.name(id)),
            gates if gates.is_empty() => backlog.name(id).to_owned(),
            gates => format!("{} < {gates}", backlog.name(id)),
        };
        assert_eq!(backlog.ids().map(shown).collect::<Vec<_>>(), units, "{text:?}");
        assert_eq!(backlog.diagnostics.iter().map(|found| found.code).collect::<Vec<_>>(), codes, "{text:?}");
    }
}

#[track_caller]
fn features(text: &str, units: &[&str], codes: &[Code]) {
    check("FEATURES.md", text, units, codes);
}

#[test]
fn html_hides_no_entry() {
    for html in [
        "<details><summary>log</summary>\nx\n</details>",
        "<img src=\"x.png\">",
        "<br>",
        "<script> tags are not escaped.\n",
        "<br>\n<!--\n### Old\n-->",
        "<!--\nold\n-->\n<br>",
        "<details>\n```\n### Old\n```\n</details>",
        "<pre>\n### Old\n\n**External:** x\n</pre>",
        "<br> and <!-- not\n**External:** this -->",
        "````md\n```js\n### Old\n```\n````",
        "```md\n### Old\n```\n\n```\n**External:** x\n```",
    ] {
        features(&format!("### A\n\n{NONE}\n{html}\n{B}"), &["A", "B"], &[]);
    }
}

#[test]
fn a_block_that_runs_over_an_entry_is_an_error_and_stops_the_ship() {
    for (open, later) in [
        ("```js\nfoo", "```js\nbar\n```"),
        ("```\nfoo", "```\nbar\n```"),
        ("```js\nfoo```", ""),
        (" ```js\nfoo", ""),
        ("<!-- foo", ""),
        ("<!-- foo", "<!-- bar -->\nMore."),
        ("<script>", ""),
    ] {
        let text = format!("### A\n\n{NONE}\n{open}\n\n{B}\n{later}\n");
        let backlog = resolved("FEATURES.md", &text);
        assert_eq!(
            backlog.errors().map(|error| (error.code, error.line)).next(),
            Some((Code::RunawayBlock, 5)),
            "{text}"
        );
        refused(&crate::support::backlog([("FEATURES.md", text.as_str())]), &["ship", "A"], "hides line");
    }
    features(&format!("### A\n\n{NONE}\n ```\nfoo\n"), &["A"], &[Code::UnclosedBlock]);
}

#[test]
fn a_near_miss_of_external_is_read() {
    for line in [
        "**Externals:** vendor.",
        "**External dependencies:** vendor.",
        "External: vendor.",
        "external: vendor.",
        "\u{a0}**External:** vendor.",
        "**External**\u{a0}: vendor.",
        "- **External:** vendor.",
        "<!-- ask Bob --> **External:** vendor.",
        "\n<img src=\"a.png\">\n**External:** vendor.",
        "\n> quote\n**External:** vendor.",
    ] {
        for gap in ["", "\n"] {
            features(&format!("### A\n\n{NONE}{gap}{line}\n"), &["A < vendor"], &[]);
        }
    }
    for line in ["**External** vendor.", "\t**External:** vendor.", "**Owner:** Bob. **External:** vendor."] {
        features(&format!("### A\n\n{NONE}{line}\n"), &["A < vendor"], &[]);
        features(&format!("### A\n\n{NONE}\n{line}\n"), &["A"], &[Code::IgnoredGate]);
    }
    for gates in [
        "External: vendor.\nRequires: none.",
        "requires: none\nexternal: vendor",
        "- **External:** vendor.\n- **Size:** small.\n- **Requires:** none.",
        "- **Requires:** none.\n- **Size:** small.\n- **External:** vendor.",
    ] {
        features(&format!("### A\n\n{gates}\n"), &["A < vendor"], &[]);
    }
}

#[test]
fn words_about_gates_are_no_gates() {
    for (prose, is_doubtful) in [
        ("**External API:** we call it", false),
        ("**External dependencies:** none.", false),
        ("**Requires** a restart.", false),
        ("Explain the **External:** line.", false),
        ("It is parsed. **Requires:** lines are checked.", false),
        ("Write this. `x. **External:** y`", false),
        ("> **External:** vendor.", false),
        ("For example:\n\n    **External:** vendor.", false),
        ("Text.\n\n    **External:** vendor.", true),
        ("**External** services are flaky.", false),
        ("Requires:\n\n- a restart", false),
        ("**External (public) API:** unchanged.", false),
        ("<pre> $ run\n### log\n</pre>", false),
        ("**external_id:** the key.", false),
        ("The cause is\nexternal: they drop packets.", false),
        ("What it\nrequires: [the spec](spec.md) says so.", false),
        ("**Requires** [Node](https://nodejs.org).", false),
        ("- external: whether it opens a tab", false),
        ("Config.\n\n    external: true", false),
        ("1. Step\n   ```yaml\n   external: true\n2. Next", false),
        ("> They wrote\nexternal: not ours", false),
        ("<details>\n<pre>\n## log\n**External:** x\n</pre>\n</details>", false),
        ("<pre>\n### log\n</pre> and so on", false),
        ("The labels are **Requires:** and **External:**.", false),
        ("Name a gate, e.g. **Requires:** [B](#b).", false),
        ("| a | b |\n|---|---|\n| x. **External:** y | z |", false),
        ("**Slices (pie chart):** they overlap.", false),
        ("External: the API is slow.", true),
        ("**External dependencies:** serde.", true),
        ("- **Internal:** our pages.\n- **External:** all others.", true),
        ("Two kinds. **Internal:** ours. **External:** theirs.", true),
        ("Do it, **External:** vendor.", true),
    ] {
        let codes = if is_doubtful { &[Code::IgnoredGate][..] } else { &[] };
        features(&format!("### A\n\n{prose}\n\n{NONE}"), &["A"], codes);
    }
    let index = format!("### [A](features/a.md)\n\n{NONE}");
    let design = "**External dependencies:** serde.\n\nIt requires: care.\n\n- **Internal:** a\n- **External:** b\n";
    run(&backlog([("FEATURES.md", index.as_str()), ("features/a.md", design)]), &["lint", "--strict"]);
}

#[test]
fn links_straight_below_requires_are_gates() {
    features(&format!("{LOGIN}### A\n\n{NONE}- [Login](#login)\n"), &["Login", "A < Login"], &[]);
    let wrapped = format!("{LOGIN}{B}\n### A\n\n**Requires:** [B](#b), and\n- [Login](#login)\n");
    features(&wrapped, &["Login", "B", "A < B, Login"], &[]);
    features(&format!("{LOGIN}### A\n\nRequires:\n- [Login](#login)\n"), &["Login", "A < Login"], &[]);
    for list in ["- A note.", "- [Docs](https://example.com)", "\n- [Login](#login)"] {
        features(&format!("{LOGIN}### A\n\n{NONE}{list}\n"), &["Login", "A"], &[]);
    }
}

#[test]
fn a_slices_gate_counts_wherever_it_stands_and_leaves_with_its_target() {
    for gap in [" ", "\n  ", "\n\u{a0}\u{a0}", "\n\n      "] {
        for next in ["", "- **Two.** x\n"] {
            let slices = format!("- ~~MVP.~~\n{next}- **Three.** y.{gap}**Requires:** [Login](#login).");
            let text = format!("{LOGIN}### A\n\n**Slices:**\n\n{slices}\n\n{NONE}");
            let units = ["Login", "A: Two", "A: Three < Login"];
            features(&text, &if next.is_empty() { vec![units[0], units[2]] } else { units.to_vec() }, &[]);
            let machine = backlog([("FEATURES.md", text.as_str())]);
            assert!(run(&machine, &["ship", "Login"]).ends_with("Now ready (1)\n- [A: Three]\n"));
            run(&machine, &["ship", "A"]);
            run(&machine, &["lint", "--strict"]);
        }
    }
    features("### A\n\nSlices:\n\n- Two. Fax it.\n  external: a line.\n\nrequires: none.\n", &["A: Two < a line"], &[]);
    let twice = "### A\n\n**Slices:**\n\n- **Two.** x\n  **External:** legal, a key.\n\n**Requires:** none.\n**External:** legal.\n";
    features(twice, &["A: Two < legal, a key"], &[]);
}

#[test]
fn slices_that_prose_parts_are_read_or_reported() {
    let sliced = |label: &str, rest: &str| format!("### A\n\n{label}\n\n- **MVP.** a\n\n{rest}\n\n{NONE}");
    let both = ["A: MVP", "A: Two < A: MVP (implicit MVP gate)"];
    features(&sliced("**Slices (in order):**", "- **Two.** b"), &both, &[]);
    for prose in ["Later:", "**After the MVP:**", "#### Phase 2", "Some words.\n\n**Slices:**"] {
        features(&sliced("**Slices:**", &format!("{prose}\n\n- **Two.** b")), &both, &[]);
    }
    for prose in
        ["**Notes:**", "#### Notes", "Risks:", "**Open questions**", "Then the user sees:", "#### After shipping"]
    {
        let text = sliced("**Slices:**", &format!("{prose}\n\n- **Speed.** b"));
        features(&text, &["A: MVP"], &[]);
        run(&backlog([("FEATURES.md", text.as_str())]), &["ship", "A"]);
    }
    let unlisted = format!("### A\n\n**Slices:** to be decided.\n\n{NONE}");
    features(&unlisted, &["A"], &[Code::UnlistedSlices]);
    let machine = backlog([("FEATURES.md", unlisted.as_str())]);
    run(&machine, &["ready"]);
    run(&machine, &["ship", "A"]);
    features(&format!("### A\n\n**Slices:** none.\n\n{NONE}"), &["A"], &[]);
}

#[test]
fn a_correction_is_not_a_strike() {
    let wins = "- ~~colour~~ color flag is misnamed.\n- ~~Drop the shim~~ done in abc\n- ~~Tidy~~ (May)\n\
        - ~~Merge them~~ because unused\n- ~~Trim~~ Unused.\n- ~~Sort them~~ **v1.2**\n";
    check("QUICK_WINS.md", wins, &["color flag is misnamed"], &[]);
    let slices = "- ~~MVP~~ plain rows\n- ~~PDF~~ **Shipped.**\n- ~~CSV~~ **v1.2** a\n- **TSV export.** a";
    features(&format!("### A\n\n**Slices:**\n\n{slices}\n\n{NONE}"), &["A: TSV export"], &[]);
    for (heading, units) in [
        ("~~A~~", &[][..]),
        ("~~A~~ shipped", &[]),
        ("[~~A~~](#a)", &[]),
        ("~~Old name~~ New name", &["~~Old name~~ New name"]),
        ("~~Old~~ → New", &["~~Old~~ → New"]),
        ("~~Old~~ [New](#new)", &["~~Old~~ [New](#new)"]),
        ("~~Strikes~~ in titles", &["~~Strikes~~ in titles"]),
    ] {
        features(&format!("### {heading}\n\n{NONE}"), units, &[]);
    }
}

#[test]
fn work_at_the_wrong_level_is_reported() {
    features(&format!("{LOGIN}## A\n\nText\n\n**Requires:** [Login](#login).\n"), &["Login"], &[Code::UnreadWork]);
    features(&format!("## Open\n\n#### A\n\n{NONE}"), &[], &[Code::UnreadWork]);
    for (heading, unit, code) in [
        ("#### A", "Login", Code::UnreadWork),
        ("    ### A", "Login", Code::UnreadWork),
        ("**### A**", "Login !", Code::MistypedHeading),
    ] {
        let nested = format!("{LOGIN}{heading}\n\n{NONE}");
        features(&nested, &[unit], &[code]);
        refused(&backlog([("FEATURES.md", nested.as_str())]), &["ship", "Login"], "FEATURES.md:5");
    }
    features(&format!("{LOGIN}It prints\n\n    ### A\n"), &["Login"], &[]);
    check("BUGS.md", "## Open\n\n- None yet.\n", &[], &[]);
    check("BUGS.md", "# Bugs\n\n- **Crash on save.** It crashes.\n", &[], &[Code::UnreadWork]);
    check("BUGS.md", "## Open\n\n- It crashes.\n", &[], &[Code::UnreadWork]);
    check("BUGS.md", "# Bugs\n\n- Keep it short.\n- **Owner:** Bob\n\n## Open\n\nNothing yet.\n", &[], &[]);
    check("QUICK_WINS.md", "# Q\n\n• Fix é.\n  More.\n• **Fix b.** x\n", &["Fix é", "Fix b"], &[]);
    check(
        "QUICK_WINS.md",
        "# Q\n\n-\u{a0}**Fix\u{a0}a.**\u{a0}x\n•\tFix b.\n- Fix c.\n",
        &["Fix a", "Fix b", "Fix c"],
        &[],
    );
}

#[test]
fn a_section_keeps_its_meaning_under_a_number_or_a_remark() {
    let text =
        format!("## Exploring (drafts)\n\n{LOGIN}## 3. Implemented\n\n### Old\n\n{NONE}\n## History view\n\n{B}");
    let machine = backlog([("FEATURES.md", text.as_str())]);
    run(&machine, &["add", "draft", "Idea"]);
    assert_eq!(classification(&machine), json!({ "ready": ["B"], "exploring": ["Login", "Idea"] }));
    assert_eq!(file(&machine, "FEATURES.md").matches("## Exploring").count(), 1);
    features(&format!("## History (2025)\n\n{LOGIN}## History (undo and redo)\n\n{B}"), &["B"], &[]);
}

#[test]
fn an_accent_is_the_same_in_one_character_or_two() {
    for (parted, whole) in [("Cafe\u{301}", "Café"), ("か\u{3099}", "が"), ("\u{1112}\u{1161}\u{11ab}", "한")] {
        let text = format!("### {parted}\n\n{NONE}\n### A\n\n**Requires:** [{whole}](#x).\n");
        features(&text, &[parted, &format!("A < {parted}")], &[]);
        refused(&backlog([("FEATURES.md", text.as_str())]), &["add", "bug", whole], "already in the backlog");
    }
}

#[test]
fn a_breakout_is_found_and_edited_under_the_spelling_of_its_file() {
    let (index, page) = ("## Exploring\n\n### [A](features/café.md)\n", "features/Cafe\u{301}.md");
    let machine = backlog([("FEATURES.md", index), (page, "---\nstatus: exploring\n---\n\n# A\n")]);
    run(&machine, &["graduate", "A"]);
    assert_eq!(file(&machine, page), "# A\n");
    assert_eq!(report(&machine)["notices"], Value::Array(Vec::new()));
}

#[test]
fn a_units_text_has_the_definitions_that_it_uses_and_nothing_that_closes_the_file() {
    let text = format!("### A\n\nSee [the spec][s].\n\n{NONE}\n{B}\n---\n\n[s]: docs/v1.md\n[t]: other.md\n");
    let backlog = resolved("FEATURES.md", &text);
    assert_eq!(backlog.own_text(0), "### A\n\nSee [the spec][s].\n\n[s]: docs/v1.md");
    assert_eq!(backlog.own_text(1), "### B\n\nText");
}
