//! `import`, for each format. `import.test.mjs` compares it with the real Backlog.md.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use thirdshift::rules::backlog::{Backlog, Request, Sources};
use thirdshift::rules::decisions::BacklogItems;
use thirdshift::rules::import::{Task, checklist};
use thirdshift::testing::MemoryMachine;

use crate::support::*;

const TODO: &str = "# To do\n\n## High priority\n\n- [ ] Prune the pears. Do it before\n  the frost.\n  \
    - [ ] No branch crosses another\n  - [x] Saw sharpened\n\n  ```\n  - [ ] ### not a task\n  ```\n- [x] Buy twine\n\n\
    ## Bugs\n\n1. [ ] The gate sticks\n- A mere remark\n\n<!--\n- [ ] Hidden\n-->\n\n\
    ## Someday\n\n* [ ] Keep bees\n\n## Done\n\n- [ ] Dig the bed\n";

fn put(machine: &MemoryMachine, path: &str, text: &str) {
    machine.put(&format!("{PROJECT}/{path}"), text);
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

#[test]
fn a_checklist_keeps_its_text_steps_and_priority_however_it_was_saved() {
    let on_windows = format!("\u{feff}{}", TODO.replace('\n', "\r\n"));
    for text in [TODO, &on_windows, &TODO.replace("- [", "•\u{a0}[").replace("  •\u{a0}[ ] ###", "  - [ ] ###")] {
        let machine = project([("TODO.md", text)]);
        let said = run(&machine, &["import"]);
        assert_has(
            &said,
            "Read TODO.md: 3 open tasks, 2 done.\nAdded 3 entries to .claude/FEATURES.md and .claude/BUGS.md",
        );
        assert_has(&said, "Left out: 1 list item without a checkbox.");
        let wanted = json!({ "ready": ["Prune the pears", "The gate sticks"], "exploring": ["Keep bees"] });
        assert_eq!(classification(&machine), wanted);
        let features = file(&machine, "FEATURES.md");
        assert_has(&features, "Do it before the frost.");
        assert_has(&features, "> ```\n> - [ ] ### not a task\n> ```");
        assert_has(&features, "**Acceptance criteria:**\n\n- No branch crosses another\n\n**Priority:** high.");
        assert_eq!(machine.text(&format!("{PROJECT}/TODO.md")).unwrap(), text);
        run(&machine, &["lint"]);
    }
}

#[test]
fn a_second_import_adds_only_what_is_new() {
    let machine = project([("TODO.md", "- Dig\n- Plant\n- Water\n")]);
    run(&machine, &["import"]);
    run(&machine, &["ship", "Dig"]);
    put(&machine, ".claude/FEATURES.md", &file(&machine, "FEATURES.md").replace("### Plant", "### Plant pears"));
    let before = machine.files();
    assert_has(&run(&machine, &["import"]), "Nothing is new.");
    assert_eq!(machine.files(), before);

    put(&machine, "TODO.md", "- [ ] Plant pears\n- [x] Water\n- [ ] Dig\n- [ ] Plant\n");
    let said = run(&machine, &["import", "TODO.md"]);
    assert_has(&said, "\"Water\" is done in its source and open here.");
    assert_has(&said, "they have shipped here: \"Dig\".");
    assert_eq!(classification(&machine), json!({ "ready": ["Plant pears", "Water", "Plant pears (2)"] }));
}

#[test]
fn a_new_task_above_others_of_its_title_is_the_one_that_is_brought_in() {
    let under =
        |topics: &[&str]| topics.iter().map(|topic| format!("## {topic}\n- [ ] Add tests\n")).collect::<String>();
    let machine = project([("TODO.md", under(&["Login", "Search"]).as_str())]);
    run(&machine, &["import"]);
    put(&machine, "TODO.md", &under(&["Billing", "Login", "Search"]));
    run(&machine, &["import"]);
    let features = file(&machine, "FEATURES.md");
    assert_eq!(["Billing", "Login", "Search"].map(|topic| features.matches(topic).count()), [1, 1, 1]);
    assert_has(&run(&machine, &["import"]), "Nothing is new.");

    run(&machine, &["ship", "Add tests"]);
    put(&machine, "TODO.md", &under(&["Export", "Billing", "Login", "Search"]));
    run(&machine, &["import"]);
    let features = file(&machine, "FEATURES.md");
    assert_eq!(["Export", "Billing", "Login", "Search"].map(|topic| features.matches(topic).count()), [1, 1, 0, 1]);

    put(&machine, "TODO.md", &under(&["Export", "Billing", "Login", "Print"]));
    let said = run(&machine, &["import"]);
    assert_has(&said, "(Listed under: Print) is taken for the entry \"Add tests (2)\"");
    assert_eq!(said.matches("is taken for").count(), 1);
}

#[test]
fn what_the_person_has_removed_stays_out_until_they_delete_its_line() {
    let machine = project([("TODO.md", "- Dig\n- Plant\n")]);
    run(&machine, &["import"]);
    run(&machine, &["ship", "Dig"]);
    put(&machine, ".claude/FEATURES.md", "# Features\n");
    put(&machine, ".claude/FEATURES_HISTORY.md", "# Features (history)\n");
    let list = file(&machine, "features/imported.txt");
    put(&machine, ".claude/features/imported.txt", &format!("\u{feff}{}", list.replace('\n', " \r\n")));
    let said = run(&machine, &["import"]);
    assert_has(&said, "Nothing is new.");
    assert_has(&said, "removed them from the backlog: \"Dig\", \"Plant\". To have one again");
    assert!(!run(&machine, &["ready"]).contains("import"));

    put(&machine, ".claude/features/imported.txt", &list.replace("TODO.md#plant\n", ""));
    run(&machine, &["import"]);
    assert_eq!(classification(&machine), json!({ "ready": ["Plant"] }));
}

#[test]
fn titles_that_differ_only_in_punctuation_are_told_apart_in_any_order() {
    let machine = project([("TODO.md", "- [ ] Support C++\n")]);
    run(&machine, &["import"]);
    put(&machine, "TODO.md", "- [ ] Support C#\n- [x] Support C\n- [ ] Support `C++`\n");
    assert!(!run(&machine, &["import"]).contains("done in its source"));
    assert_eq!(classification(&machine), json!({ "ready": ["Support C++", "Support C#"] }));
}

#[test]
fn spec_kits_phases_and_parallel_tasks_become_dependencies() {
    let tasks = "# Tasks: Orchard\n\n## Phase 1: Setup\n\n- [x] T001 Init\n- [ ] T002 [P] Lint\n- [ ] T003 [P] Schema\n\n\
        ## Phase 2: User Story 1 - Trees (Priority: P1)\n\n### Tests for User Story 1\n\n- [ ] T004 [P] [US1] Test trees\n\n\
        ### Implementation\n\n- [ ] T005 [US1] Trees\n\n\
        ## Phase 3: User Story 2 - Rows (Priority: P3)\n\n- [ ] T006 [US2] Rows (depends on T005)\n\n\
        ## Phase 4: Polish\n\n- [ ] T007 Docs\n";
    let machine = project([("specs/001-orchard/tasks.md", tasks)]);
    run(&machine, &["import"]);
    let blocked = json!([
        ["Trees", ["Lint", "Schema"], []],
        ["Test trees", ["Trees"], []],
        ["Rows", ["Lint", "Schema", "Trees"], []],
        ["Docs", ["Test trees", "Rows"], []],
    ]);
    assert_eq!(classification(&machine), json!({ "ready": ["Lint", "Schema"], "blocked": blocked }));
    assert_has(
        &file(&machine, "FEATURES.md"),
        "**Priority:** low.\n\n**Imported from:** `specs/001-orchard/tasks.md#T006`",
    );
}

#[test]
fn beads_issues_wait_as_they_do_there() {
    let link = |other: &str, kind: &str| json!({ "depends_on_id": other, "type": kind });
    let issues = [
        json!({ "id": "o-1", "title": "Dig", "status": "Closed " }),
        json!({ "id": "o-2", "title": "Fence", "status": "open", "priority": 0.0, "issue_type": "bug", "labels": ["a"],
            "acceptance_criteria": "- Deer stay\n  out\n- [ ] It has a gate", "dependencies": [link("o-1", "blocks")] }),
        json!({ "id": "o-3", "title": "Orchard", "issue_type": "epic", "dependencies": [link("o-2", "blocks")] }),
        json!({ "id": "o-4", "title": "Pears", "dependencies": [link("o-3", "parent-child"), link("o-1", "related")] }),
        json!({ "id": "o-5", "title": "Shed", "status": "in_progress" }),
        json!({ "id": "o-6", "title": "Hen", "dependencies": [link("o-7", "blocks")] }),
        json!({ "id": "o-7", "title": "Egg", "dependencies": [link("o-6", "blocks"), link("x-1", "blocks")] }),
        json!({ "id": "o-8", "title": "Mail", "issue_type": "message" }),
        json!({ "id": "o-9", "title": "Harvest", "defer_until": "2999-09-01T00:00:00Z" }),
    ];
    let lines: String = issues.iter().map(|issue| format!("{issue}\n")).collect();
    for (path, text) in [("export.jsonl", lines), ("list.json", json!(issues).to_string())] {
        let machine = project([(path, text.as_str())]);
        let said = run(&machine, &["import", path]);
        assert_has(&said, "Not carried: labels, related links.");
        assert_has(&said, "no work: o-8.");
        let external = json!([
            ["Shed", ["a change of its status in beads from in_progress"]],
            ["Hen", ["the task o-7 (they wait for each other)"]],
            ["Egg", ["the task o-6 (they wait for each other)", "the task x-1 (the source has no such task)"]],
            ["Harvest", ["the date 2999-09-01"]],
        ]);
        let blocked = json!([["Orchard", ["Fence", "Pears"], []], ["Pears", ["Fence"], []]]);
        assert_eq!(classification(&machine), json!({ "ready": ["Fence"], "blocked": blocked, "external": external }));
        assert_has(&file(&machine, "BUGS.md"), "- Deer stay out\n- It has a gate\n\n**Priority:** highest.");
    }
}

#[test]
fn ralphs_stories_follow_one_another_and_the_next_features_are_new() {
    let story = |number: u32, title: &str, priority: u32, passes: bool| {
        json!({ "id": format!("US-00{number}"), "title": title, "priority": priority, "passes": passes,
            "acceptanceCriteria": ["Typecheck passes"] })
    };
    let prd = |branch: &str, stories| json!({ "branchName": branch, "userStories": stories }).to_string();
    let first = prd("a", json!([story(1, "Show", 10, false), story(2, "Store", 1, false), story(3, "Edit", 2, true)]));
    let machine = project([("prd.json", first.as_str())]);
    run(&machine, &["import"]);
    put(&machine, "prd.json", &prd("b", json!([story(1, "Sort", 1, false)])));
    run(&machine, &["import"]);
    assert_eq!(classification(&machine), json!({ "ready": ["Store", "Sort"], "blocked": [["Show", ["Store"], []]] }));
}

#[test]
fn one_task_file_of_backlog_md_is_read_however_it_was_saved() {
    let task = "--- \r\nid: task-07\r\ntitle: 'Dig: deep'\r\nstatus: To Do\r\nassignee: @me\r\n---  \r\n\
        ## Acceptance Criteria\r\n- [ ] #1 A spade deep\r\n";
    let machine = project([("task.md", task)]);
    run(&machine, &["import", "task.md"]);
    let entry = "### Dig: deep\n\n**Acceptance criteria:**\n\n- A spade deep\n\n**Imported from:** `Backlog.md#TASK-7`";
    assert_has(&file(&machine, "FEATURES.md"), entry);
}

#[test]
fn a_source_that_cannot_be_read_changes_nothing() {
    let machine = project([
        ("TODO.md", "- [ ] Dig\n"),
        ("prd.json", "{ \"userStories\": [,] }"),
        ("package.json", "{}"),
        ("cut.jsonl", "{\"id\":\"a\"}\n{\"id\":"),
        ("backlog/tasks/task-1.md", "---\nid: TASK-1\ntitle: [a\n---\n"),
        (".claude/QUICK_WINS.md", "- [ ] Rake\n"),
    ]);
    refused(&machine, &["import"], "prd.json:1:");
    refused(&machine, &["import", "package.json"], "no list `userStories`");
    refused(&machine, &["import", "cut.jsonl"], "cut.jsonl:2: this line is not JSON");
    refused(&machine, &["import", "backlog"], "this is not YAML");
    refused(&machine, &["import", "absent.md"], "There is no file or folder");
    refused(&machine, &["import", ".claude/QUICK_WINS.md"], "part of the backlog already");
    refused(&project([("README.md", "")]), &["import"], "Name the file");
}

#[test]
fn ready_and_night_offer_tasks_that_are_not_imported() {
    let offer = "This project has 1 open task in todo.md. `thirdshift import` brings them in.";
    let machine = project([("todo.md", "- [ ] Dig\n- [x] Rake\n"), ("prd.json", "{")]);
    refused(&machine, &["ready"], offer);
    run(&machine, &["init"]);
    assert_has(&run(&machine, &["ready"]), offer);
    run(&machine, &["import", "todo.md"]);
    run(&machine, &["ship", "Dig"]);
    assert!(!run(&machine, &["ready"]).contains("import"));

    #[cfg(unix)]
    {
        let scene = thirdshift::testing::scene::Scene::new(&[("todo.md", "- [ ] Dig\n")]);
        assert_has(&scene.cli(&["night", "until", "7"]).stderr, offer);
        scene.cli(&["init"]).assert_code(0);
        assert_has(&scene.cli(&["night", "until", "7"]).stderr, offer);
    }
}

fn markup() -> impl Strategy<Value = String> {
    let pieces = [
        "a",
        "b c",
        " ",
        "\n",
        "\n\n",
        "\r",
        "### ",
        "## Done",
        "- ",
        "[x] ",
        "```",
        "<!--",
        "-->",
        "~~",
        "**",
        "`",
        "[",
        "](a.md)",
        "**Requires:** [a](a.md).",
        "External: a",
        "**Slices:**\n- a",
        "Priority: low",
        "=======",
        "<<<<<<< a",
        "    ",
        "\\",
        ".",
        "#",
    ];
    proptest::collection::vec(proptest::sample::select(pieces.to_vec()), 0..8).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_checklist_can_be_imported_and_only_once(first in markup(), rest in markup()) {
        let reading = checklist::read("TODO.md", &format!("- [ ] {first}\n  {rest}\n- [ ] é{rest}"));
        let request = Request::Import(reading.tasks);
        let edit = Backlog::resolve(Sources::default()).plan(&request).unwrap();
        prop_assert!(Backlog::resolve(edit.after()).plan(&request).unwrap().files.is_empty());
    }

    #[test]
    fn a_tasks_words_never_become_the_backlogs_structure(title in markup(), text in markup(), criterion in markup()) {
        let criteria = vec![criterion, "It works".into()];
        let first = Task { origin: "a#1".into(), title, text, criteria, ..Task::default() };
        let second = Task { origin: "a#2".into(), title: "Next".into(), blockers: vec!["a#1".into()], ..Task::default() };
        let request = Request::Import(vec![first, second]);
        let edit = Backlog::resolve(Sources::default()).plan(&request).unwrap();
        let after = Backlog::resolve(edit.after());
        prop_assert_eq!(after.units.len(), 2);
        prop_assert!(after.waits_for(0).is_empty() && after.entry(0).priority.is_usual());
        prop_assert_eq!(after.dependents(0), [1]);
        prop_assert_eq!(BacklogItems::new(&after, "").item(0).criteria().pop(), Some("It works".into()));
        prop_assert!(after.plan(&request).unwrap().files.is_empty());
    }
}
