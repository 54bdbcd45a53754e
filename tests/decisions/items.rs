use thirdshift::base::failure::Exit;
use thirdshift::rules::decisions::{Item, Record, Source};

use crate::support::*;

#[test]
fn a_breakout_brings_its_entry_along() {
    let visit = terminal(&project());
    let item = visit.item("Rota").unwrap();
    for name in ["rota", ".claude/features/rota.md", "@.claude/features/rota.md", "FEATURES.md:13"] {
        assert_eq!(visit.item(name).unwrap(), item);
    }
    assert_eq!(
        item.text(),
        "### [Rota](features/rota.md)\n\nMembers water the beds.\n\n# Rota\n\nOne member each evening."
    );
    assert_eq!(item.blockers, ["Waiting list"]);
    assert_eq!(item.spec.unwrap().path.unwrap(), ".claude/features/rota.md");
}

#[test]
fn no_two_items_share_a_key() {
    let machine = project();
    let titles = ["Support C++", "Support C#", "夜间任务", "白天任务", "One date format", "../../x", "A.b", "A b"];
    machine.put(INDEX, titles.map(|title| format!("### {title}\n\nText.\n\n**Requires:** none.\n\n")).concat());
    machine.put("/repo/a/spec.md", "# One\n");
    machine.put("/repo/b/spec.md", "# One\n");
    let places = (0..titles.len()).map(|at| format!("FEATURES.md:{}", at * 6 + 1));
    let names = places.chain(["QUICK_WINS.md:5", "a/spec.md", "b/spec.md"].map(String::from));
    let keys: std::collections::BTreeSet<String> =
        names.map(|name| terminal(&machine).item(&name).unwrap().key).collect();
    assert_eq!(keys.len(), titles.len() + 3);
    assert!(keys.iter().all(|key| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')), "{keys:?}");
}

#[test]
fn a_spec_gives_its_own_goal_and_exclusions() {
    let machine = project();
    let spec = "---\nstatus: new\n---\nExport\n======\n\nSome history.\n\n## Goal\n\nWrite a\nCSV.\n\n## Non-goals\n\n* Excel\n* PDF\n";
    machine.put("/repo/docs/export.md", format!("\u{feff}{}", spec.replace('\n', "\r\n")));
    let item = terminal(&machine).item("docs/export.md").unwrap();
    let record = Record::minimal(&item);
    assert_eq!((&item.source, &*item.title, &*record.goal), (&Source::Spec, "Export", "Write a CSV."));
    assert_eq!(record.exclusions, ["Excel", "PDF"]);
}

#[test]
fn what_is_no_item_is_refused_with_the_cause() {
    let machine = project();
    machine.put("/repo/empty.md", " \n");
    machine.put("/repo/latin.md", *b"# Caf\xe9\n");
    machine.put("/repo/huge.md", "x".repeat(2 << 20));
    let cases = [
        ("Waiting lsit", "Did you mean \"Waiting list\""),
        (".claude/FEATURES.md", "is an index"),
        ("empty.md", "is empty"),
        ("latin.md", "latin.md:1: this file is not UTF-8"),
        ("huge.md", "over 1 MiB"),
        ("docs/missing.md", "There is no file /repo/docs/missing.md"),
    ];
    for (name, cause) in cases {
        assert_has(&terminal(&machine).item(name).unwrap_err().to_string(), cause);
    }
}

#[test]
fn intake_at_a_terminal_writes_a_minimal_record_that_follows_the_item_until_it_is_edited() {
    let (machine, path) = (project(), "/repo/.git/thirdshift/records/waiting-list.md");
    assert_eq!(terminal(&machine).cli(&["intake", "Waiting list"]), Exit::Done);
    machine.put(INDEX, FEATURES.replace("online", "by post"));
    terminal(&machine).cli(&["intake", "Waiting list"]);
    let text = machine.text(path).unwrap();
    assert_has(&Record::parse_clean(path, &text).unwrap().goal, "by post");

    let edited = text.replace("## Checks\n\nNone.", "## Checks\n\n* make e2e");
    machine.put(path, edited.clone());
    machine.put(INDEX, FEATURES);
    let visit = terminal(&machine);
    visit.cli(&["intake", "Waiting list"]);
    assert_eq!(machine.text(path).unwrap(), edited);
    assert_has(&visit.shown(), "The item has changed");
    assert_eq!(terminal(&machine).cli(&["intake"]), Exit::Usage);
}

#[test]
fn a_tickets_source_is_stored_as_its_number_or_as_null() {
    use thirdshift::rules::decisions::{Source, TicketSource};
    for (stored, expected) in [
        (
            r##"{"from":"ticket","name":"#7","number":7,"url":"https://github.com/o/r/issues/7"}"##,
            TicketSource::GitHub(7),
        ),
        (r#"{"from":"ticket","name":"SHOP-7","number":null,"url":""}"#, TicketSource::Jira),
    ] {
        let source: Source = serde_json::from_str(stored).unwrap();
        assert!(matches!(&source, Source::Ticket(ticket) if ticket.source == expected));
        assert_eq!(serde_json::to_string(&source).unwrap(), stored);
    }
}

#[test]
fn a_file_is_known_by_its_own_title() {
    for (text, title) in [
        (
            "---\r\nid: TASK-1\r\ntitle: >-\r\n  Prune: the\r\n  pears\r\n---\r\n\r\n## Description\r\n",
            "Prune: the pears",
        ),
        ("---\nstatus: draft\n---\n# Prune\n", "Prune"),
        ("{ \"project\": \"Orchard\", \"description\": \"Prune\", \"userStories\": [] }", "Prune"),
        ("Prune.\n\nBefore the frost.\n", "Prune"),
        ("= Prune\n:toc:\n", "Prune"),
        ("## Description\n\nBefore the frost.\n", "work"),
        ("A sentence that goes\non and on.\n", "work"),
    ] {
        assert_eq!(Item::of_spec("docs/work.txt", text.into()).title, title, "{text}");
    }
}

#[test]
fn acceptance_criteria_are_the_list_below_that_name() {
    for text in [
        "## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] It `adds`\n- [x] It\n  rounds\n\n## Plan\n\n- Type\n",
        "Sums.\n**Acceptance criteria:**\n\n1. It `adds`\n\n2. It\n   - rounds\n\nLater:\n\n- Tables\n",
        "# Acceptance criteria\n\n## Adding\n\n- It `adds`\n\n## Rounding\n\n- It rounds\n\nOut of scope:\n\n- Tables\n",
        "Done when:\n\n> - It `adds`\n> - It rounds\n\n**Requires:** none.\n",
        "> ## Done when\n>\n> 1. It `adds`\n>\n> 2. It rounds\n\n**Requires:** none.\n",
        "- **Sums.**\n  Done when:\n  - It `adds`\n  - It rounds\n- Tables\n\n```\n## Acceptance criteria\n- No\n```\n",
    ] {
        assert_eq!(Item::of_spec("a.md", text.into()).criteria(), ["It `adds`", "It rounds"], "{text}");
    }
    let sliced = "### Sums\n\n**Acceptance criteria:**\n\n- All of it\n\n**Slices:**\n\n- **Adding.**\n  Done when:\n  - It adds";
    assert_eq!(Item { entry: sliced.into(), ..Item::of_spec("a.md", String::new()) }.criteria(), ["It adds"]);
}
