//! `add` and `graduate`.

use serde_json::json;

use crate::support::*;

const LOGIN: &str = "# Features\n\n## Accounts\n\n### [Login](features/login.md)\n\n**Requires:** none.\n";

#[test]
fn a_feature_gets_its_gates_and_breakout_and_goes_before_the_history() {
    let machine = backlog([("FEATURES.md", format!("{LOGIN}\n## History\n\nSee the archive.\n").as_str())]);
    let gates = ["--requires", "log", "--external", "Legal, then the board", "--breakout"];
    let said = run(&machine, &[&["add", "feature", "Two", "factors", "-m", "Send a `code`."], &gates[..]].concat());
    assert!(said.starts_with("Added the feature \"Two factors\" at .claude/FEATURES.md:11. It waits for: Login;"));
    let entry = "### [Two factors](features/two-factors.md)\n\nSend a `code`.\n\n\
        **Requires:** [Login](features/login.md).\n**External:** Legal\\, then the board.\n";
    assert_eq!(file(&machine, "FEATURES.md"), format!("{LOGIN}\n## Open\n\n{entry}\n## History\n\nSee the archive.\n"));
    assert_eq!(file(&machine, "features/two-factors.md"), "# Two factors\n\nSend a `code`.\n");
    assert_eq!(classification(&machine)["blocked"], json!([["Two factors", ["Login"], ["Legal, then the board"]]]));
}

#[test]
fn a_quick_win_takes_the_form_of_its_neighbours() {
    for (before, added) in [
        ("## Open\n\n* **One.**\n", "* **Two.** Why.\n"),
        ("## Open\n\n### One\n", "\n### Two\n\nWhy.\n"),
        ("\u{feff}# Quick wins\r\n\r\n- One", "\r\n- **Two.** Why.\r\n"),
    ] {
        let machine = backlog([("QUICK_WINS.md", before)]);
        run(&machine, &["add", "quick-win", "Two", "-m", "Why."]);
        assert_eq!(file(&machine, "QUICK_WINS.md"), format!("{before}{added}"));
    }
}

#[test]
fn a_summary_keeps_its_code_and_its_lists() {
    let summary = "It prints `|  a |`,\r\nnot `| a |`.\n \n```py\nif x:\n\n    ### y\n```\n- One\n- Two\n";
    let quoted = "> ```py\n> if x:\n>\n>     ### y\n> ```\n> - One\n> - Two";
    let machine = backlog([("BUGS.md", "## Open\n"), ("QUICK_WINS.md", "## Open\n\n- **One.**\n")]);
    run(&machine, &["add", "bug", "Padding", "-m", summary]);
    assert_eq!(
        file(&machine, "BUGS.md"),
        format!("## Open\n\n### Padding\n\nIt prints `|  a |`, not `| a |`.\n\n{quoted}\n\n**Requires:** none.\n")
    );

    run(&machine, &["add", "quick-win", "Two", "-m", "Both:\n- This\n- That"]);
    let item = "- **Two.** Both:\n\n  > - This\n  > - That\n";
    assert_eq!(file(&machine, "QUICK_WINS.md"), format!("## Open\n\n- **One.**\n{item}"));
    assert_eq!(classification(&machine), json!({ "ready": ["One", "Two", "Padding"] }));
}

#[test]
fn a_summary_keeps_a_list_of_one_a_spaced_list_and_its_priority() {
    for (summary, written) in [
        ("It is slow.\nRun:\n```\nsort\n```", "It is slow. Run:\n\n> ```\n> sort\n> ```"),
        ("Done when:\n\n- It sorts", "Done when:\n\n> - It sorts"),
        ("## Done when\n\n1. One\n\n2. Two", "> ## Done when\n>\n> 1. One\n>\n> 2. Two"),
        ("- One\r\n- Two\r\n\r\n**Priority:** high", "> - One\n> - Two\n\n**Priority:** high"),
    ] {
        let machine = backlog([("BUGS.md", "## Open\n")]);
        run(&machine, &["add", "bug", "Order", &format!("--summary={summary}")]);
        assert_eq!(file(&machine, "BUGS.md"), format!("## Open\n\n### Order\n\n{written}\n\n**Requires:** none.\n"));
    }
}

#[test]
fn a_summary_may_open_with_indented_code() {
    let machine = backlog([("BUGS.md", "## Open\n")]);
    run(&machine, &["add", "bug", "Indent", "-m", "\n    if x:\n        y\n"]);
    let entry = "### Indent\n\n>     if x:\n>         y\n\n**Requires:** none.\n";
    assert_eq!(file(&machine, "BUGS.md"), format!("## Open\n\n{entry}"));
}

#[test]
fn a_missing_index_is_started() {
    let machine = backlog([("FEATURES.md", LOGIN)]);
    run(&machine, &["add", "bug", "Crash", "--section", "Mobile"]);
    assert!(file(&machine, "BUGS.md").starts_with("# Bugs\n"));
    assert!(file(&machine, "BUGS.md").ends_with("## Mobile\n\n### Crash\n\n**Requires:** none.\n"));
}

#[test]
fn what_would_harm_the_backlog_is_refused() {
    let waiting = "### Logout\n\n**Requires:** [Sessions](features/sessions.md).\n\n## Exploring\n\n### Badges\n";
    let machine = backlog([("FEATURES.md", format!("{LOGIN}\n{waiting}").as_str())]);
    refused(&machine, &["add", "bug", "  *login*. "], "as a feature at FEATURES.md:5");
    refused(&machine, &["add", "bug", "X", "--requires", "Lgoin"], "Did you mean \"Login\"?");
    refused(&machine, &["add", "bug", "X", "--requires", "Log"], "FEATURES.md:9  Logout");
    refused(&machine, &["add", "bug", "X", "--requires", "Badges"], "is a draft");
    refused(&machine, &["add", "feature", "Sessions", "--requires", "Logout"], "2-node cycle");
    refused(&machine, &["add", "quick-win", "X", "--requires", "Login"], "cannot wait for anything");
    refused(&machine, &["add", "feature", "X", "--section", "History"], "cannot go under");
    refused(&machine, &["add", "feature", " \n"], "title is empty");
    refused(&machine, &["add", "feature", &"x".repeat(301)], "longer than 300");
    refused(&backlog([("BUGS.md", "## Open\n\n```\n")]), &["add", "bug", "X"], "BUGS.md:3");
    refused(&backlog([("BUGS.md", "<<<<<<< a\n=======\n>>>>>>> b\n")]), &["add", "bug", "X"], "conflict markers");
}

#[test]
fn a_title_never_chooses_where_a_file_goes() {
    let machine = backlog([("FEATURES.md", LOGIN), ("features/login.md", "Mine.")]);
    let titles = [("../../etc/passwd", "etc-passwd"), ("Login!", "login-2"), ("CON", "con-entry"), ("🙂", "entry")];
    for (title, name) in titles {
        run(&machine, &["add", "feature", title, "--breakout"]);
        assert_eq!(file(&machine, &format!("features/{name}.md")), format!("# {title}\n"));
    }
    assert_eq!(file(&machine, "features/login.md"), "Mine.");
}

#[test]
fn a_dry_run_prints_the_diff_and_writes_nothing() {
    let machine = backlog([("FEATURES.md", LOGIN)]);
    let before = machine.files();
    let diff = run(&machine, &["add", "feature", "Logout", "--section", "accounts", "--dry-run"]);
    assert!(diff.starts_with("--- a/.claude/FEATURES.md\n+++ b/.claude/FEATURES.md\n@@ -5,3 +5,7 @@\n"), "{diff}");
    assert!(diff.ends_with("+\n+### Logout\n+\n+**Requires:** none.\n"), "{diff}");
    assert_eq!(machine.files(), before);
}

#[test]
fn a_draft_graduates_with_its_text_and_loses_its_status() {
    let machine = backlog([("FEATURES.md", LOGIN)]);
    run(&machine, &["add", "draft", "Badges", "-m", "Maybe.", "--breakout"]);
    assert_eq!(file(&machine, "features/badges.md"), "---\nstatus: exploring\n---\n\n# Badges\n\nMaybe.\n");
    run(&machine, &["graduate", "badges.md", "--requires", "Login", "--section", "Accounts"]);
    let entry = "### [Badges](features/badges.md)\n\nMaybe.\n\n**Requires:** [Login](features/login.md).\n";
    assert_eq!(file(&machine, "FEATURES.md"), format!("{LOGIN}\n{entry}\n## Exploring\n"));
    assert_eq!(file(&machine, "features/badges.md"), "# Badges\n\nMaybe.\n");
}

#[test]
fn graduating_keeps_a_drafts_own_gates_and_refuses_a_cycle() {
    let text =
        "## Exploring\n\n### Idea\n\n**External:** a vote.\n\n## Open\n\n### User\n\n**Requires:** [Idea](#idea).\n";
    let machine = backlog([("FEATURES.md", text)]);
    refused(&machine, &["graduate", "Idea", "--requires", "User"], "2-node cycle");
    run(&machine, &["graduate", "Idea"]);
    let expected = json!({ "blocked": [["User", ["Idea"], []]], "external": [["Idea", ["a vote"]]] });
    assert_eq!(classification(&machine), expected);
}

#[test]
fn a_file_that_is_not_utf8_is_named_and_left_alone() {
    let machine = backlog([("FEATURES.md", LOGIN)]);
    machine.put(&format!("{PROJECT}/.claude/BUGS.md"), b"# Bugs\n\ncaf\xe9\n".to_vec());
    for args in [&["add", "bug", "X"][..], &["ship", "Login"], &["lint", "--fix"], &["init"], &["ready"]] {
        refused(&machine, args, "BUGS.md:3: this file is not UTF-8");
    }
}

#[test]
fn an_index_that_powershell_appended_to_or_that_is_past_a_limit_is_refused() {
    let appended = "### Crash\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    for (bytes, cause) in [
        (b"# Bugs\n\n".iter().copied().chain(appended).collect(), "BUGS.md:3: this file is not UTF-8: it has zero"),
        (vec![b'\n'; 2_000_001], "BUGS.md is over the limit of 2 million lines"),
        (vec![b'a'; (64 << 20) + 1], "BUGS.md is over the limit of 64 MiB"),
    ] {
        let machine = backlog([]);
        machine.put(&format!("{PROJECT}/.claude/BUGS.md"), bytes);
        refused(&machine, &["ready"], cause);
    }
}

#[test]
fn the_last_draft_of_a_file_graduates_into_a_new_section() {
    let machine = backlog([("FEATURES.md", "# F\n\n## Exploring\n\n### C\n\nx\n\n### D\n\ny\n")]);
    run(&machine, &["graduate", "D"]);
    let expected = "# F\n\n## Exploring\n\n### C\n\nx\n\n## Open\n\n### D\n\ny\n\n**Requires:** none.\n";
    assert_eq!(file(&machine, "FEATURES.md"), expected);
}
