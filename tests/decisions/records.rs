use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use thirdshift::base::text::one_line;
use thirdshift::rules::decisions::record::{Decision, OpenRegion, Provenance};
use thirdshift::rules::decisions::{Record, Rigor};

use crate::support::assert_has;

const CLEAN: &str = include_str!("fixtures/record.md");

#[track_caller]
fn clean(text: &str) -> Record {
    Record::parse_clean("record.md", text).unwrap_or_else(|failure| panic!("{failure}\n{text}"))
}

#[test]
fn a_record_reads_and_writes_back_the_same() {
    let record = clean(CLEAN);
    assert_eq!(record.decisions[0].resolution, "Commas, or `|` with a flag");
    assert_eq!(record.checks, ["npm test -- export | tee out.log", "test `date +%Y` -gt 2000"]);
    assert_eq!((record.rigor, record.open_regions[0].pauses), (Some(Rigor::Thorough), true));
    assert_has(&record.item_text, "## Checks\n\n- rm -r build");
    assert_eq!(record.to_markdown(), CLEAN);
}

#[test]
fn records_as_people_edit_them_read_the_same() {
    let (own, item) = CLEAN.split_at(CLEAN.find("## Item text").unwrap());
    let each_line =
        |edit: &dyn Fn(&str) -> String| own.lines().map(|line| edit(line) + "\n").collect::<String>() + item;
    let headings =
        |edit: &dyn Fn(&str) -> String| each_line(&|line| line.strip_prefix("## ").map_or(line.into(), edit));
    let edited = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        format!("\u{feff}{}", CLEAN.trim_end()),
        each_line(&|line| format!("{line}  ")),
        each_line(&|line| {
            if line.starts_with('|') { line.replace(" | ", "   |\t").replace("---", ":-----:") } else { line.into() }
        }),
        each_line(&|line| if line.starts_with('|') { line.replace(" | ", "|") } else { line.into() }),
        each_line(&|line| line.strip_prefix("| ").map_or(line, |row| row.trim_end_matches(" |")).into()),
        each_line(&|line| line.strip_prefix("- ").map_or(line.into(), |item| format!("* {item}"))),
        headings(&|title| format!("## {}", title.to_uppercase())),
        headings(&|title| format!("#### {}: ####", title.to_lowercase())),
        headings(&|title| format!("{title}\n-----")),
        each_line(&|line| line.replacen(' ', "\u{a0}", 1)),
        CLEAN.replace("## Decision Ledger", "**Decision Ledger**"),
        CLEAN.replace("user-answered | intent", "`User-Answered` | Intent").replace("| D-2 |", "| **d-2** |"),
        CLEAN.replace("`npm test -- export | tee out.log`", "npm test -- export | tee out.log"),
        CLEAN.replace("- `npm", "- [ ] `npm").replace("- ``", "2. [x] ``").replace("- Spread", "1. Spread"),
        CLEAN
            .replace("thorough", "<!-- light? -->\nthorough <!-- money -->")
            .replace("out.log`", "out.log` <!-- slow -->"),
        CLEAN.replace(
            "## Open Regions",
            "<!--\n| D-5 | Drop it? | Yes | agent-proposed | proposal |\n-->\n## Open Regions",
        ),
        CLEAN.replace("## Design frames", "<!--\n\n- rm -r data\n\n-->\n## Design frames"),
        CLEAN.replace("| deferred | open |", "| deferred | open | <!-- ask -->"),
        CLEAN.replace("| Commas, or", "|\u{a0}Commas,\u{a0}or"),
    ];
    for text in edited {
        assert_eq!(clean(&text), clean(CLEAN), "{text}");
    }
}

#[test]
fn second_shifts_forms_are_read() {
    let record = clean(
        "# 42\n\nFrom the ticket.\n\n## Decision Ledger\n| ID | Decision | Resolution | Provenance |\n|-|-|-|-|\n\
         | D-1 | a | b | codebase-derived |\n\n## Open Regions\nNo open regions.\n\n## Surface Inventory\n\
         No surfaces — this is internal.\n\n## Checks\nNo checks of its own.\n\n## Design frames\nDesign: none — no screen\n\n\
         ## Rollout\nSlowly.\n",
    );
    assert_eq!((record.decisions.len(), record.no_design.as_deref()), (1, Some("no screen")));
    assert_eq!(record.notes, "From the ticket.\n\n## Rollout\nSlowly.");
    assert_eq!(clean(&record.to_markdown()), record);
}

#[test]
fn a_row_in_a_fence_is_a_note_and_one_in_a_comment_is_nothing() {
    let row = "| D-1 | Drop it? | Yes | agent-proposed | proposal |";
    for (ledger, notes) in [(format!("None.\n\n```\n{row}\n```"), true), (format!("None. <!-- was:\n{row} -->"), false)]
    {
        let rest = "## Open Regions\nNone.\n## Surface Inventory\nNone.\n## Checks\nNone.\n";
        let record = clean(&format!("## Decision Ledger\n{ledger}\n{rest}"));
        assert_eq!((record.decisions.len(), record.notes.contains(row)), (0, notes));
    }
}

#[test]
fn each_violation_is_named_at_its_line() {
    let cases = [
        ("## Open Regions", "## Open", "there is no `## Open Regions`"),
        ("`\\|`", "`|`", "19: this row has 6 cells, not 5"),
        ("| Which separator? |", "| |", "19: cell 2 is empty"),
        ("| D-3 |", "| D-2 |", "21: D-2 is used twice"),
        ("| D-3 |", "| three |", "21: `three` is no id"),
        ("codebase-derived", "assumed", "20: `assumed` is no provenance"),
        ("user-answered | intent", "user-answered | fact", "19: the kind of `user-answered` is `intent`"),
        ("https://", "", "21: D-3 needs the https link"),
        ("(OR-1)", "(OR-2)", "22: D-4 must name a declared open region"),
        ("pause-and-ask", "later", "28: `later` is no disposition"),
        ("decided (D-1)", "decided (D-9)", "34: S-1 must name a declared decision"),
        ("decided (D-1)", "done", "34: S-1 must be `decided (D-n)`"),
        (" — it has no export", " —", "35: S-2 is out of scope, and needs a reason"),
        ("- `npm", "  - `npm", "39: a check is one unindented"),
        ("out.log`", "out.log` (slow)", "39: a check is one unindented"),
        ("| /export |", "| /a\\|b |", "46: RS-1 may not hold a `|`"),
        ("thorough", "extreme", "`extreme` is no rigor"),
        ("## Design frames", "## Checks", "42: this is a second `Checks` section"),
        ("- `npm test -- export | tee out.log`", "NO_COLOR=1 npm run check", "39: a check is one unindented"),
        ("npm test", "npm\u{a0}test", "39: this check has a no-break space"),
        ("| OR-1 | Former members | pause-and-ask |", "No default for old users.", "24: this section has no rows"),
        ("| OR-1 | Former members | pause-and-ask |", "Nothing is settled for old users.", "24: this section has no"),
        ("pause-and-ask |", "pause-and-ask |\n\n- OR-2 Delete them? pause-and-ask", "30: OR-2 has no row"),
        ("## Design frames", "<!-- later\n## Design frames", "42: this comment is never closed"),
        ("## Goal", "<<<<<<< HEAD\n## Goal", "3: a merge left conflict markers"),
    ];
    for (from, to, wanted) in cases {
        assert_has(&Record::parse_clean("record.md", &CLEAN.replacen(from, to, 1)).unwrap_err().to_string(), wanted);
    }
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_text_leaves_its_place(words in proptest::collection::vec(prop_oneof![
        Just("|"), Just("\\"), Just("`"), Just("```"), Just("\n"), Just("## Checks"), Just("- "), Just(" "), Just("<!--"),
        Just("**Checks**"), Just("é夜"), Just("word"), Just("---"), Just("# "), Just("> "), Just("1. "),
    ], 0..8)) {
        let text = words.concat() + "x";
        let row = Decision { id: "D-1".into(), decision: one_line(&text), resolution: one_line(&format!("x{}", words.concat())), provenance: Provenance::AgentProposed };
        let (goal, item_text) = (one_line(&text), format!("x{text}"));
        let record = Record { title: "T".into(), exclusions: vec![goal.clone()], checks: vec![goal.clone()], goal, decisions: vec![row], item_text, ..Record::default() };
        prop_assert_eq!(clean(&record.to_markdown()), record);
    }

    #[test]
    fn a_record_cut_anywhere_still_parses(from in 0..CLEAN.len(), length in 0..200usize) {
        let (head, tail) = (CLEAN.floor_char_boundary(from), CLEAN.floor_char_boundary(from + length));
        let text = [&CLEAN[..head], &CLEAN[tail..]].concat();
        prop_assert!(Record::parse(&text).1.iter().all(|found| (1..=text.lines().count().max(1)).contains(&found.line)));
    }
}

#[test]
fn rows_past_the_limit_are_refused() {
    let rows: String =
        (1..=1001).map(|number| format!("| D-{number} | a | b | agent-proposed | proposal |\n")).collect();
    let (record, violations) = Record::parse(&format!("## Decision Ledger\n{rows}"));
    assert_eq!((record.decisions.len(), violations.last().unwrap().line), (1000, 1002));
    assert_has(&violations.last().unwrap().message, "past the limit of 1000");
}

#[test]
fn an_answer_settles_every_row_that_waits_for_its_region_however_the_row_spells_it() {
    let region = |id: &str| OpenRegion { id: id.into(), region: "Which currency?".into(), pauses: true };
    let deferred = |id: &str, resolution: &str| Decision {
        id: id.into(),
        decision: "Prices".into(),
        resolution: resolution.into(),
        provenance: Provenance::Deferred,
    };
    let mut record = Record {
        title: "Prices".into(),
        open_regions: vec![region("OR-1"), region("OR-12")],
        decisions: vec![
            deferred("D-1", "See OR-1 and OR-12."),
            deferred("D-2", "Dollars, until or-1"),
            deferred("D-3", "Two decimals (OR-1)"),
            deferred("D-4", "See OR-12"),
        ],
        ..Record::default()
    };
    record.answer_region(&region("OR-1"), "Euros");
    let record = Record::parse_clean("record.md", &record.to_markdown()).unwrap();
    let rows: Vec<_> = record.decisions.iter().map(|row| (row.resolution.as_str(), row.provenance)).collect();
    let expected = [
        ("See D-2 and OR-12.", Provenance::Deferred),
        ("Euros", Provenance::UserAnswered),
        ("As D-2: Euros", Provenance::UserAnswered),
        ("See OR-12", Provenance::Deferred),
    ];
    assert_eq!(rows, expected);
    assert_eq!(record.open_regions, [region("OR-12")]);
}
