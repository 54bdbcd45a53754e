//! `lint` and its repairs.

use thirdshift::base::failure::Exit;

use crate::support::*;

#[test]
fn a_diagnostic_shows_its_place_its_line_and_the_likely_title() {
    let text = "### Login\n\n**Requires:** none.\n\n### 夜 Profile\n\n**Requires:** [Logni](#login).\n";
    let (exit, out, _) = backlog([("FEATURES.md", text)]).cli(PROJECT, &["lint"]);
    assert_eq!(exit, Exit::Failed);
    assert_eq!(
        out,
        ".claude/FEATURES.md:7:15: error: 夜 Profile: \"Logni\" is not in the backlog.\n    \
        **Requires:** [Logni](#login).\n                  ^^^^^^^^^^^^^^^\n  Did you mean \"Login\"?\n\n1 error, 0 notices.\n"
    );
}

#[test]
fn every_safe_repair_of_one_line_is_made_at_once() {
    let text = "### A\n\nOne\ntwo.\n\n**Requires:** [Old](features/old.md), a vote,\n[B](#b), the new\ndriver.\n\n\
        ### B\n\n**Requires:** [Older](#older).\n";
    let history = "- [Old](features/old.md): Done.\n- Older: Done.\n";
    let machine = backlog([("FEATURES.md", text), ("FEATURES_HISTORY.md", history)]);
    assert_eq!(
        run(&machine, &["lint", "--fix"]),
        "Repaired .claude/FEATURES.md\nThe backlog has no errors or notices.\n"
    );
    assert_eq!(
        file(&machine, "FEATURES.md"),
        "### A\n\nOne two.\n\n**Requires:** [B](#b).\n**External:** a vote, the new driver.\n\n### B\n\n**Requires:** none.\n"
    );
}

#[test]
fn a_paste_into_a_gate_line_is_one_error() {
    let text = format!("### A\n\n**Requires:** {}\n", "a, ".repeat(50_000));
    let machine = backlog([("FEATURES.md", text.as_str())]);
    let (exit, out, _) = machine.cli(PROJECT, &["lint", "--fix"]);
    assert_eq!(exit, Exit::Failed);
    assert!(out.contains("over the limit of 1,000 faulty items") && out.ends_with("1 error, 0 notices.\n"), "{out}");
    assert_eq!(file(&machine, "FEATURES.md"), text);
}

#[test]
fn a_guess_is_never_applied() {
    let names =
        ["[Logni](#x)", "Login", "after [Login](#login)", "Login and B", "Login; B", "`features/login.md`", "Logni"];
    let prose = ["nothing", "none, really", "none.\nThis is easy, so do it first", "[Login](#).\nHard, so take care"];
    for requires in names.into_iter().chain(prose) {
        let text = format!("### Login\n\n**Requires:** none.\n\n### B\n\n**Requires:** {requires}.\n");
        let machine = backlog([("FEATURES.md", text.as_str())]);
        assert_eq!(machine.cli(PROJECT, &["lint", "--fix"]).0, Exit::Failed, "{requires}");
        assert_eq!(file(&machine, "FEATURES.md"), text.replace(".\nThis", ". This").replace(".\nHard", ". Hard"));
    }
}

#[test]
fn unwrapping_leaves_every_line_break_that_means_something() {
    let kept = "---\ntitle: a\nstatus: b\n---\n\nhard  \nbreak\\\nhere\n**Label:** x\n\n| a | b |\n|---|---|\n| c | d |\n\n\
        a | b\n--|--\nc | d\n\n> quoted\n> lines\n\n```\ncode\nlines\n```\n\n<p>\nhtml\nlines\n</p>\n\n$$\nx\ny\n$$\n\n- one\n- two\n";
    let machine = backlog([("BUGS.md", ""), ("bugs/old.md", format!("{kept}  and more\n").as_str())]);
    run(&machine, &["lint", "--fix"]);
    assert_eq!(file(&machine, "bugs/old.md"), format!("{} and more\n", kept.trim_end()));
}

#[test]
fn unwrapping_keeps_to_the_backlogs_own_unstamped_files() {
    let when = jiff::civil::DateTime::default();
    let stamped = thirdshift::rules::review::stamp::append("a\nb\n", "revise-spec graduated", when, "abc1234").unwrap();
    let index = "### [A](../docs/a.md)\n\n**Requires:** none.\n";
    let machine = backlog([("BUGS.md", index), ("plans/p.md", "a\nb\n"), ("bugs/stamped.md", &stamped)]);
    machine.put(&format!("{PROJECT}/docs/a.md"), "a\nb\n");
    machine.put(&format!("{PROJECT}/.claude/bugs/latin.md"), b"caf\xe9\nb\n".to_vec());
    let before = machine.files();
    assert!(run(&machine, &["lint", "--fix"]).contains("bugs/latin.md:1: this file is not UTF-8"));
    assert_eq!(machine.files(), before);
    assert_eq!(machine.cli(PROJECT, &["lint", "--strict"]).0, Exit::Failed);
}

#[test]
fn a_link_is_dropped_only_if_it_surely_names_what_shipped() {
    let entry = |heading: &str| format!("### {heading}\n\n**Requires:** none.\n\n");
    let sliced = "### [A](features/a.md)\n\n**Slices:**\n\n- ~~MVP - Export.~~\n- **PDF.**\n- **Phase 2 - Export.**\n\n\
        **Requires:** none.\n\n";
    let done = "## Implemented\n\n### Auth\n\n### [Sync v1](features/old.md)\n";
    let open = [sliced, &entry("Search engine"), &entry("Auth SSO"), &entry("Sync")].concat();
    for (link, outcome) in [
        ("[A - PDF](features/a.md)", "After A: PDF"),
        ("[A (PDF)](features/a.md#pdf)", "After A: PDF"),
        ("[the PDF part](features/a.md)", "does not name it"),
        ("[A: Export](#a)", "could mean \"MVP - Export\", \"Phase 2 - Export\""),
        ("[Search](#search-engine)", "Did you mean \"Search engine\"?"),
        ("[Search](#)", "does not name it"),
        ("[Auth: SSO](#auth-sso)", "Did you mean \"Auth SSO\"?"),
        ("[Auth: tokens](#)", "does not name it"),
        ("[Sync](features/old.md)", "Did you mean \"Sync\"?"),
        ("[A](features/a.md)", ""),
        ("[A: MVP](#a)", ""),
        ("[Auth](#auth)", ""),
        ("[Search: filters](#search-filters)", ""),
    ] {
        let text = format!("{open}### Z\n\n**Requires:** {link}.\n\n{done}");
        let machine =
            backlog([("FEATURES.md", text.as_str()), ("FEATURES_HISTORY.md", "- Search: filters: Shipped.\n")]);
        machine.cli(PROJECT, &["lint", "--fix"]);
        let said = machine.cli(PROJECT, &["ready"]).1;
        assert!(said.contains(outcome), "{link}\n{said}");
        assert_eq!(file(&machine, "FEATURES.md") != text, outcome.is_empty(), "{link}");
    }
}

#[test]
fn dropping_a_link_keeps_the_comments_and_the_other_links() {
    for (before, after) in [
        ("[Old](#), <!-- why Z --> [Z](#z).", "<!-- why Z --> [Z](#z)."),
        ("[Z](#z) <!-- why Z -->, [Old](#).", "[Z](#z) <!-- why Z -->."),
        ("[Old](#) <!-- a -->, [Old](#) <!-- b -->", "none. <!-- a --> <!-- b -->"),
        ("\n- [Old](#), <!-- why Z --> [Z](#z)", "\n- <!-- why Z --> [Z](#z)"),
    ] {
        let text = |gates: &str| format!("### Z\n\n**Requires:** none.\n\n### A\n\n**Requires:** {gates}\n");
        let machine = backlog([("BUGS.md", text(before).as_str()), ("BUGS_HISTORY.md", "- **Old** Done.\n")]);
        run(&machine, &["lint", "--fix"]);
        assert_eq!(file(&machine, "BUGS.md"), text(after));
        assert_eq!(classification(&machine).get("blocked").is_some(), after.contains("[Z]"));
    }
}
