//! `ready`, `exploring` and `graph`.

use serde_json::json;
use thirdshift::base::failure::Exit;

use crate::support::*;

/// Features, each with the titles that it requires.
fn features(entries: &[(&str, &[&str])]) -> String {
    let entry = |(title, requires): &(&str, &[&str])| {
        let links: Vec<_> = requires.iter().map(|other| format!("[{other}](#)")).collect();
        format!("### {title}\n\n**Requires:** {}.\n\n", if links.is_empty() { "none".into() } else { links.join(", ") })
    };
    entries.iter().map(entry).collect()
}

#[test]
fn recommendations_are_argued_by_reach_then_depth_then_size() {
    let wide = features(&[("Wide", &[]), ("A", &["Wide"]), ("B", &["Wide"])]);
    let deep = features(&[("Deep", &[]), ("C", &["Deep"]), ("D", &["C"]), ("E", &["D"])]);
    let machine = backlog([("FEATURES.md", deep.as_str()), ("BUGS.md", &wide), ("QUICK_WINS.md", "- Typo\n")]);
    let text = run(&machine, &["ready"]);
    assert!(text.contains("- After Wide:\n  - A (bug)\n  - B (bug)\n"), "{text}");
    let next = "Next\n1. Wide\n   It unblocks 2 units directly.\n\
        2. Deep\n   It unblocks C, and a chain of 3 waits behind it.\n\
        3. Typo\n   For a short session: the briefest quick win.\n";
    assert!(text.ends_with(next), "{text}");
    assert!(run(&backlog([("QUICK_WINS.md", "- One\n- Two\n")]), &["ready"]).contains("no basis to prefer one"));
}

#[test]
fn errors_exit_1_with_the_whole_report_and_no_backlog_exits_2() {
    let machine = backlog([("BUGS.md", "### Fine\n\n**Requires:** none.\n\n### Bare\n")]);
    let (exit, out, _) = machine.cli(PROJECT, &["ready"]);
    assert_eq!(exit, Exit::Failed);
    assert!(out.contains("- Fine (bug)") && out.contains(".claude/BUGS.md:5: Bare: It has no **Requires:**"), "{out}");
    refused(&project([("README.md", "")]), &["ready"], "thirdshift add");
}

#[test]
fn a_chain_ten_thousand_deep_resolves() {
    let chain: String = (0..10_000).map(|at| features(&[(&format!("N{at}"), &[&format!("N{}", at + 1)])])).collect();
    let report = report(&backlog([("FEATURES.md", (chain + &features(&[("N10000", &[])])).as_str())]));
    assert_eq!(report["recommendations"][0]["chain"], 10_000);
}

#[test]
fn a_title_that_a_merge_doubled_is_reported_at_both_places() {
    let bugs = features(&[("Crash", &["Login"]), ("Login", &[])]);
    let report = report(&backlog([("FEATURES.md", features(&[("Login", &[])]).as_str()), ("BUGS.md", &bugs)]));
    let problem = report["structuralErrors"][0]["problem"].as_str().unwrap();
    assert!(problem.contains("FEATURES.md:1") && problem.contains("BUGS.md:5"), "{problem}");
    assert_eq!(report["ready"].as_array().unwrap().len(), 2);
    assert!(report["notices"][0].as_str().unwrap().starts_with("BUGS.md:5: Login: FEATURES.md:1 has the same title."));
}

#[test]
fn conflict_markers_are_an_error_with_a_line() {
    let text = "### A\n\n<<<<<<< HEAD\n**Requires:** none.\n=======\n**Requires:** [B](#b).\n>>>>>>> other\n";
    let report = report(&backlog([("BUGS.md", text)]));
    let error = &report["structuralErrors"][0];
    assert_eq!((&error["code"], &error["line"], &report["ready"]), (&json!("conflict-markers"), &json!(3), &json!([])));
}

#[test]
fn a_title_stays_text_in_a_graph() {
    let machine = backlog([("BUGS.md", features(&[("Say \"hi\"", &[]), ("B", &["Say \"hi\""])]).as_str())]);
    assert!(run(&machine, &["graph"]).contains("u0[\"Say #34;hi#34;\"]:::ready\n  u1[\"B\"]:::blocked\n  u0 --> u1\n"));
    assert!(run(&machine, &["graph", "--format", "dot"]).contains(r#"u0 [label="Say \"hi\"", class="ready""#));
}

#[test]
fn exploring_lists_each_draft_with_its_link_and_opening() {
    let machine = backlog([("FEATURES.md", "## Exploring\n\n### [Idea](features/idea.md)\n\nWorth a\nlook.\n")]);
    assert!(run(&machine, &["exploring"]).starts_with("Drafts (1)\n- Idea  features/idea.md\n  Worth a look.\n"));
}
