//! `ship`.

use serde_json::json;
use thirdshift::testing::ScriptedRun;

use crate::support::*;

#[test]
fn the_entry_moves_to_the_history_and_every_link_to_it_goes() {
    let features = "\u{feff}## Core\r\n\r\n### [Login](features/login.md)\r\n\r\nBy email.\r\n\r\n**Requires:** none.\r\n\r\n\
        ### Profile\r\n\r\n**Requires:** [Sign-in](./features/login.md#top), [Crash](BUGS.md).\r\n\r\n\
        ## Exploring\r\n\r\n### Idea\r\n\r\n**Requires:** [login](#).\r\n";
    let bugs = "### Crash\n\nSee [Login](features/login.md).\n\n**Requires:** [Login](features/login.md).\n";
    let machine = backlog([("FEATURES.md", features), ("BUGS.md", bugs)]);
    let said = run(&machine, &["ship", "login.md", "-m", "With a\nlimit", "--commit", "abc1234"]);
    assert_eq!(said, "Shipped \"Login\".\n\nNow ready (1)\n- Crash\n");
    assert_eq!(
        file(&machine, "FEATURES.md"),
        "\u{feff}## Core\r\n\r\n### Profile\r\n\r\n**Requires:** [Crash](BUGS.md).\r\n\r\n\
        ## Exploring\r\n\r\n### Idea\r\n\r\n**Requires:** none.\r\n"
    );
    assert_eq!(file(&machine, "BUGS.md"), "### Crash\n\nSee [Login](features/login.md).\n\n**Requires:** none.\n");
    assert_eq!(
        file(&machine, "FEATURES_HISTORY.md"),
        "# Features (history)\r\n\r\n## Entries\r\n\r\n\
        - [Login](features/login.md): With a limit. Shipped at abc1234.\r\n\r\n  By email.\r\n"
    );
}

#[test]
fn slices_are_struck_in_turn_and_the_last_takes_the_feature_along() {
    let export = "### Export\n\n**Slices:**\n\n- **MVP - CSV.** Rows.\n- **PDF.** Pages.\n  \
        **Requires:** [Export: CSV](#export), [Fonts](#fonts).\n  **External:** a licence.\n\n**Requires:** none.\n\n";
    let others =
        "### Fonts\n\n**Requires:** [Export](#export).\n\n### Print\n\n**Requires:** [Export: PDF](#export).\n";
    let machine = backlog([("FEATURES.md", [export, others].concat().as_str())]);
    assert!(run(&machine, &["ship", "Export"]).ends_with("Now ready (1)\n- Fonts\n"));
    let advanced = "### Export\n\n**Slices:**\n\n- ~~**MVP - CSV.**~~ Rows.\n- **PDF.** Pages.\n\n\
        **Requires:** [Fonts](#fonts).\n**External:** a licence.\n\n### Fonts\n\n**Requires:** none.\n";
    assert!(file(&machine, "FEATURES.md").starts_with(advanced), "{}", file(&machine, "FEATURES.md"));

    assert!(run(&machine, &["ship", "Export: PDF"]).contains("It was still waiting for: Fonts; a licence."));
    assert_eq!(classification(&machine), json!({ "ready": ["Fonts", "Print"] }));
    let history = file(&machine, "FEATURES_HISTORY.md");
    assert!(
        history.contains("- Export: MVP - CSV: Shipped.\n- Export: PDF: Shipped.\n- Export: Shipped.\n"),
        "{history}"
    );
}

#[test]
fn a_quick_win_keeps_its_words_in_the_entries_section() {
    let machine = backlog([
        ("QUICK_WINS.md", "- **One.** First line\n  and second.\n  - A detail.\n- Two.\n"),
        ("QUICK_WINS_HISTORY.md", "## Entries\n\n- **Zero** Done.\n\n## Notes\n"),
    ]);
    run(&machine, &["ship", "one"]);
    assert_eq!(file(&machine, "QUICK_WINS.md"), "- Two.\n");
    assert_eq!(
        file(&machine, "QUICK_WINS_HISTORY.md"),
        "## Entries\n\n- **Zero** Done.\n- **One** Shipped.\n\n  First line\n  and second.\n  - A detail.\n\n## Notes\n"
    );
}

#[test]
fn shipping_twice_never_takes_a_longer_title() {
    let machine = backlog([("QUICK_WINS.md", "- Login\n- Login page\n- Tidy\n")]);
    for title in ["Login", "Tidy"] {
        run(&machine, &["ship", title]);
        refused(&machine, &["ship", title], "has already shipped");
    }
}

#[test]
fn namesakes_are_listed_and_told_apart_by_their_place() {
    let machine = backlog([("QUICK_WINS.md", "- **Tidy.** Left.\n- **Tidy.** Right.\n")]);
    refused(&machine, &["ship", "Tidy"], "QUICK_WINS.md:1  Tidy\n  QUICK_WINS.md:2  Tidy");
    run(&machine, &["ship", "QUICK_WINS.md:2"]);
    assert_eq!(file(&machine, "QUICK_WINS.md"), "- **Tidy.** Left.\n");
}

#[test]
fn link_definitions_outlive_the_entry_above_them() {
    let text = "### [A][a]\n\n**Requires:** none.\n\n### B\n\n**Requires:** none.\n\n[a]: features/a.md\n";
    let machine = backlog([("FEATURES.md", text)]);
    run(&machine, &["ship", "B"]);
    assert_eq!(file(&machine, "FEATURES.md"), "### [A][a]\n\n**Requires:** none.\n\n[a]: features/a.md\n");
}

#[test]
fn an_entry_hidden_by_a_mistyped_heading_does_not_ship_with_its_neighbour() {
    for heading in ["###B", "###\u{a0}B", "\u{feff}### B"] {
        let text = format!("### A\n\n**Requires:** none.\n\n{heading}\n\n**Requires:** none.\n");
        refused(&backlog([("BUGS.md", text.as_str())]), &["ship", "A"], "BUGS.md:5");
    }
}

#[test]
fn the_commit_is_the_head_unless_another_is_named() {
    let machine = project([(".git/HEAD", ""), (".claude/QUICK_WINS.md", "- One\n- Two\n")]);
    machine.script(|command| {
        let is_head = command.argv.last()? == "HEAD^{commit}";
        Some(ScriptedRun { stdout: "1a2b3c4\n".into(), code: i32::from(!is_head), ..ScriptedRun::default() })
    });
    run(&machine, &["ship", "One"]);
    assert!(file(&machine, "QUICK_WINS_HISTORY.md").ends_with("- **One** Shipped at 1a2b3c4.\n"));
    refused(&machine, &["ship", "Two", "--commit", "mian"], "no such commit");
}

#[test]
fn shipping_one_of_a_cycle_frees_the_rest() {
    let machine = backlog([("BUGS.md", "### A\n\n**Requires:** [B](#b).\n\n### B\n\n**Requires:** [A](#a).\n")]);
    assert!(run(&machine, &["ship", "A"]).ends_with("Now ready (1)\n- B\n"));
}

#[test]
fn shipping_a_file_name_twice_never_takes_a_title_that_starts_alike() {
    let text = "### [Sign in](x/auth.md)\n\n**Requires:** none.\n\n### Author pages\n\n**Requires:** none.\n";
    for index in ["FEATURES.md", "BUGS.md"] {
        let machine = backlog([(index, text)]);
        run(&machine, &["ship", "auth"]);
        refused(&machine, &["ship", "auth"], "has already shipped");
    }
}

#[test]
fn the_history_tells_a_title_from_its_start_and_from_its_note() {
    let entry = |title| format!("### {title}\n\n**Requires:** none.\n\n");
    let text = ["Search: filters", "Search engine", "Login", "Login page"].map(entry).concat();
    let machine = backlog([("FEATURES.md", text.as_str())]);
    run(&machine, &["ship", "Search: filters"]);
    assert!(run(&machine, &["ship", "Search"]).starts_with("Shipped \"Search engine\""));
    run(&machine, &["ship", "Login", "-m", "One limit: time"]);
    refused(&machine, &["ship", "Login"], "has already shipped");
}

#[test]
fn what_closes_a_section_stays_at_its_end() {
    let (entry, close) = ("### A\n\n**Requires:** none.\n\n", "---\n\n<!-- keep:\n\nfooter -->\n\n## X\n");
    let machine = backlog([("BUGS.md", format!("## Open\n\n{entry}{close}").as_str())]);
    run(&machine, &["add", "bug", "B"]);
    run(&machine, &["ship", "A"]);
    assert_eq!(file(&machine, "BUGS.md"), format!("## Open\n\n{}{close}", entry.replace('A', "B")));
    run(&machine, &["ship", "B"]);
    assert_eq!(file(&machine, "BUGS.md"), format!("## Open\n\n{close}"));
}

#[test]
fn a_place_is_taken_as_lint_prints_it() {
    for place in [".claude/Quick_Wins.md:2:5:", "QUICK_WINS.md:2:5", "quick_wins.md:2", r"C:\app\QUICK_WINS.md:2"] {
        let machine = backlog([("Quick_Wins.md", "- One\n- Two\n")]);
        assert!(run(&machine, &["ship", place]).starts_with("Shipped \"Two\""), "{place}");
    }
}
