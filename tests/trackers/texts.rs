//! Names, ticket text and what is posted.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use thirdshift::project::redact::Redactor;
use thirdshift::rules::config::{Tracker, TrackerKind};
use thirdshift::rules::decisions::{Choices, Posted, Record, Seal};
use thirdshift::rules::review::replies::{RowScore, Score};
use thirdshift::testing::MemoryMachine;
use thirdshift::trackers::github::references::{self, Reference};
use thirdshift::trackers::github::verdict::PullVerdict;
use thirdshift::trackers::github::{Issue, Place, duplicates, markdown};
use thirdshift::trackers::jira;

fn issue(number: u64, title: &str, body: &str) -> Issue {
    Issue { number, title: title.into(), body: body.into(), ..Issue::default() }
}

#[test]
fn every_form_of_clone_url_names_the_repository() {
    for url in [
        "https://github.com/o/r",
        "https://user:token@GitHub.com/o/r.git/",
        "git@github.com:o/r.git",
        "ssh://git@github.com:22/o/r.git",
    ] {
        assert_eq!(Place::parse(url), Some(Place { server: "github.com".into(), repository: "o/r".into() }), "{url}");
    }
    for url in ["/srv/o/r.git", "C:/o/r", "../r", "file:///srv/o/r", "https://github.com/r", "-x:o/r"] {
        assert_eq!(Place::parse(url), None, "{url}");
    }
}

#[test]
fn jira_keys_are_read_as_people_type_and_paste_them() {
    let jira = Tracker { kind: Some(TrackerKind::Jira), ..Tracker::default() };
    for typed in
        ["SHOP-7", "shop-7", "https://a.example/browse/SHOP-7?x=1", "https://a.example/b?selectedIssue=SHOP-7&y"]
    {
        assert_eq!(jira::key_in(&jira, typed).as_deref(), Some("SHOP-7"), "{typed}");
    }
    assert_eq!(jira::key_in(&Tracker::default(), "utf-8"), None);
    let narrow = Tracker { key_pattern: Some("^(WEB|APP)-[0-9]+$".into()), ..jira.clone() };
    assert_eq!([jira::key_in(&narrow, "app-1").is_some(), jira::key_in(&narrow, "SHOP-7").is_some()], [true, false]);
    assert_eq!(jira::key_in(&Tracker { key_pattern: Some(".*".into()), ..jira }, "../x"), None);
}

#[test]
fn atlassian_write_tools_are_known_under_every_prefix() {
    for prefix in ["mcp__atlassian__", "mcp__plugin_atlassian_atlassian__", "mcp__claude_ai_Atlassian_Rovo__", "jira_"]
    {
        let writes = |tool: &str| jira::is_write_tool(&format!("{prefix}{tool}"));
        assert!(
            ["editJiraIssue", "addCommentToJiraIssue", "transitionJiraIssue", "createConfluencePage"].map(writes)
                == [true; 4]
        );
        assert!(
            ["getJiraIssue", "getTransitionsForJiraIssue", "getJiraIssueRemoteIssueLinks"].map(writes) == [false; 3]
        );
        for tool in ["executeWrite", "executeDestructive", "archiveProject", "addIssueToList", "mark_as_read"] {
            assert!(writes(tool), "{prefix}{tool}");
        }
        for tool in ["executeRead", "discover", "atlassianUserInfo", "searchJiraIssuesUsingJql", "batch_get_changelogs"]
        {
            assert!(!writes(tool), "{prefix}{tool}");
        }
    }
    assert!(jira::is_write_tool("mcp__work__executeWrite"));
    assert!(!jira::is_write_tool("Edit"));
}

#[test]
fn hidden_text_is_dropped_and_code_keeps_its_comments() {
    let body = "A <!-- x --> b\n\n<!-- one\n\ntwo -->\n\n`<!-- c -->`\n\n```\n<!-- d -->\n```\n\u{e0041}\n<!-- open";
    assert_eq!(markdown::without_hidden(body), "A  b\n\n\n\n`<!-- c -->`\n\n```\n<!-- d -->\n```\n\n");
}

fn named(find: fn(&str, &Place) -> Vec<Reference>, body: &str) -> String {
    let found = find(body, &Place::parse("git@github.com:o/r").unwrap());
    let names: Vec<_> =
        found.iter().map(|it| format!("{}#{}", it.repository, it.number).replace("o/r#", "#")).collect();
    names.join(" ")
}

#[test]
fn blockers_are_the_references_right_after_a_lead() {
    for (body, expected) in [
        ("- **Depends on:** #3, #4 and #5 (see #6)\r\nblocked by #7.", "#3 #4 #5 #7"),
        ("Requires a fix like #8\n#2\n```\nRequires #9\n```\n<!-- Depends on #1 -->", ""),
        ("Depends on https://github.com/O/r/issues/3#issuecomment-1, GH-4, a/b_c#5.", "#3 #4 a/b_c#5"),
        ("- [ ] Blocked-by: <https://github.com/a/b/pull/3/files>", "a/b#3"),
        ("### Depends on\n\n- [x] #3 the API\n- #4\n1. #5\n\nLike #6\n#7", "#3 #4 #5"),
        ("Depends on https://gitlab.example/o/r/issues/3\nRequires ../..#4\nRequires C#8", ""),
    ] {
        assert_eq!(named(references::blockers, body), expected, "{body}");
    }
}

#[test]
fn a_pull_request_closes_what_it_names_and_not_its_templates_example() {
    let body = "<!-- Such as: Fixes #123 -->\nA fix for #1.\nCloses: https://github.com/o/r/issues/7, fixes a/b#8.";
    assert_eq!(named(references::closed_by, body), "#7 a/b#8");
}

#[test]
fn a_verdict_on_a_long_record_fits_in_a_comment_with_every_row() {
    let row = |id| RowScore { id: format!("D-{id}"), score: Score::Honored, evidence: "a | b ".repeat(100) };
    let (head, rows) = ("h".into(), (1..=150).map(row).collect());
    let verdict = PullVerdict { head, approves: true, cause: String::new(), rows, findings: Vec::new() };
    let comment = verdict.to_comment("run", &Redactor::of(&MemoryMachine::default()));
    assert!(comment.chars().count() <= 65_536 && comment.contains("| D-150 | honored | a \\| b"));
}

#[test]
fn duplicates_share_telling_words_and_not_just_a_template() {
    let template = "### What happened\n\n- [x] I searched the issues\n\n";
    let ours = issue(1, "Export invoices as CSV", template);
    let others = [(1, "Export invoices as CSV"), (2, "Fix the login page"), (3, "CSV export for an invoice")];
    let alike = duplicates::likely(&ours, others.map(|(number, title)| issue(number, title, template)).into());
    assert_eq!(alike.iter().map(|other| other.number).collect::<Vec<_>>(), [3]);
}

fn hostile() -> impl Strategy<Value = String> {
    let pieces =
        ["```", "````", "\n", "\r\n", " ", "<!--", "-->", "</details>", "## Checks", "|", "@a", "Fixes #1", "é", "x"];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..12).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(10), cases: 300, failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_posted_record_comes_back_with_the_same_ticket_and_no_check(title in hostile(), body in hostile()) {
        let item = issue(1, &thirdshift::base::text::one_line(&format!("T{title}")), &body.replace("\r\n", "\n")).item();
        let choices = Choices { base: Some(title), ..Choices::default() };
        let posted = Posted { seal: Seal { fingerprint: "f".into(), commands: "c".into(), choices }, record: Record::minimal(&item) };
        let back = Posted::parse(&posted.to_comment()).unwrap();
        prop_assert_eq!(&back.seal, &posted.seal);
        prop_assert!(back.record.checks.is_empty() && !back.record.is_outdated_for(&item));
        let then = thirdshift::rules::decisions::Item { entry: back.record.item_text.clone(), ..item };
        prop_assert_eq!(Record::minimal(&then).without_item_text(), posted.record.without_item_text());
    }

    #[test]
    fn a_cell_stays_one_cell_and_sets_nothing_off(text in hostile()) {
        let cell = markdown::cell(&text).replace("\\|", "");
        prop_assert!(["\n", "|", "<!", "</", "@a", "Fixes #"].iter().all(|live| !cell.contains(live)), "{cell}");
    }
}
