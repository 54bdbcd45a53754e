use jiff::SignedDuration;
use thirdshift::base::failure::{Exit, Result};
use thirdshift::rules::decisions::{Rigor, Terms};
use thirdshift::system::machine::Machine;
use thirdshift::testing::MemoryMachine;
use thirdshift::work::consent::Agreements;

use crate::support::*;

const LIST: &str = "Waiting list";

fn agreed() -> MemoryMachine {
    let machine = project();
    assert_eq!(terminal(&machine).saying("Yes").cli(&["agree", LIST]), Exit::Done);
    machine
}

fn starts(visit: &Visit) -> bool {
    let outcome = visit.start("run-1", &[LIST], None);
    outcome.map_err(|failure| assert_eq!(failure.exit(), Exit::NotAgreed, "{failure}")).is_ok()
}

fn pass(machine: &MemoryMachine, hours: i64) {
    machine.clock.set(machine.now() + SignedDuration::from_hours(hours));
}

fn held(machine: &MemoryMachine, work: &str) -> Result<Terms> {
    machine.run(Agreements::of(machine, &terminal(machine).project())?.held(work, "waiting-list"))
}

#[test]
fn the_digest_shows_all_that_is_agreed_to() {
    let machine = project();
    machine.put("/home/user/.claude/settings.json", r#"{ "permissions": { "allow": ["Bash(ls:*)"] } }"#);
    machine.put("/repo/.claude/settings.json", r#"{ "permissions": { "allow": ["Bash(*)", "WebFetch"] } }"#);
    let visit = terminal(&machine);
    assert_eq!(visit.cli(&["agree", "--show", "--rigor", "light", "Waiting", "list"]), Exit::Done);
    let wanted = "\
Waiting list (feature)
  Goal       People join the list online and see their *place* in it.
  Excludes   payments.
  Rigor      light: build, checks and proof, one review; it never grows
  Will run   test: npm run test
  Can reach  its own copy of the project, and package registries; no credentials
             agents run any command inside this sandbox; no git writes
  Agents     Claude Code sends the code to Anthropic (api.anthropic.com), billed to your Claude Code login
  Costs      at most $25
  Ends       when it is done, or after 4 h of work
  Limits     200 agent calls
  From       main at aaaaaaaaaa
             uncommitted and left behind: notes.txt
  Result     the local branch thirdshift/waiting-list; nothing is pushed or merged
";
    assert_has(&visit.shown(), wanted);
    assert_eq!(visit.questions(), 0);
}

#[test]
fn the_short_digest_hides_nothing_that_a_repository_makes_run_reach_or_cost() {
    let machine = project();
    let config = r#"{
        "worktree": { "copy": [".env"], "setUp": "make db", "tearDown": "make drop" },
        "sandbox": { "ports": [5432], "variables": ["TOKEN"] },
        "budgets": { "run": { "usd": 90 } }
    }"#;
    machine.put("/repo/.claude/thirdshift.json", config);
    let visit = terminal(&machine).saying("Yes");
    assert_eq!(visit.cli(&["agree", "Rota"]), Exit::Done);
    let wanted = "\
Rota (feature)
  Goal       Members water the beds.
             and all that .claude/features/rota.md says
  Waits for  Waiting list
  Will run   set-up: make db
             test: npm run test
             teardown: make drop
  Copies in  .env
  Can reach  its own copy of the project, and package registries; no credentials
             also opens ports: 5432
             also opens variables: TOKEN
  Agents     Claude Code sends the code to Anthropic (api.anthropic.com), billed to your Claude Code login
  Costs      at most $90
  Ends       when it is done, or after 4 h of work
  From       main at aaaaaaaaaa
             uncommitted and left behind: notes.txt
  Result     the local branch thirdshift/rota; nothing is pushed or merged
Add --details to the command for the rest.
";
    assert_has(&visit.shown(), wanted);

    let visit = terminal(&machine);
    visit.cli(&["agree", "Rota", "--details"]);
    assert_has(&visit.shown(), "  Limits     200 agent calls\n");
}

#[test]
fn the_short_digest_shows_every_word_of_an_entry() {
    let machine = project();
    let opening = "Dig deep. ".repeat(60);
    let entry = format!("### Dig\n\n{opening}Stop.\n\nThen drop the table.\n\n- It is gone\n\n**Requires:** none.\n");
    machine.put(INDEX, format!("## Open\n\n{entry}"));
    let visit = terminal(&machine);
    visit.cli(&["agree", "Dig"]);
    let margin = " ".repeat(13);
    let wanted = format!("  Goal       {opening}Stop.\n{margin}Then drop the table.\n{margin}- It is gone\n  Will run");
    assert_has(&visit.shown(), &wanted);
}

#[test]
fn among_several_items_a_command_of_one_stands_under_that_item() {
    let machine = project();
    let record =
        "## Decision Ledger\nNone.\n## Open Regions\nNone.\n## Surface Inventory\nNone.\n## Checks\n- make e2e\n";
    machine.put("/repo/.git/thirdshift/records/rota.md", record);
    let visit = terminal(&machine).saying("Yes");
    visit.start("night-1", &[LIST, "Rota"], None).unwrap();
    assert_has(&visit.shown(), "  Will run   record: make e2e\nFor all of these\n  Will run   test: npm run test\n");
}

#[test]
fn a_command_is_shown_whole_and_can_hide_nothing() {
    let machine = project();
    let line = format!("echo {} \\u001b[2K\\r\\nrm x", "y".repeat(500));
    machine.put("/repo/.claude/thirdshift.json", format!(r#"{{ "commands": {{ "a": {{ "test": "{line}" }} }} }}"#));
    let visit = terminal(&machine);
    visit.cli(&["agree", "--show", LIST]);
    assert_has(&visit.shown(), &format!(r"test: echo {} \u{{1b}}[2K\r\nrm x", "y".repeat(500)));
}

#[test]
fn only_a_plain_yes_agrees() {
    for answer in ["No", "", "yes, but without emails", "ok", "sure?", "not yes"] {
        let machine = project();
        assert_eq!(terminal(&machine).saying(answer).cli(&["agree", LIST]), Exit::NotAgreed, "{answer}");
        assert!(!starts(&terminal(&machine)));
    }
    assert_eq!(terminal(&project()).cli(&["agree", LIST]), Exit::NotAgreed);
}

#[test]
fn a_terminals_agreement_starts_work_from_a_terminal_for_twelve_hours() {
    let machine = agreed();
    assert!(!starts(&session(&machine, "one")));
    pass(&machine, 12);
    assert!(starts(&terminal(&machine)));

    let machine = agreed();
    pass(&machine, 13);
    let late = terminal(&machine);
    assert!(!starts(&late));
    assert_has(&late.shown(), "is over 12 hours old");

    let machine = agreed();
    pass(&machine, -24);
    assert!(!starts(&terminal(&machine)));
}

#[test]
fn a_sessions_agreement_starts_work_from_that_session_only() {
    let machine = project();
    assert_eq!(session(&machine, "one").saying("Yes").cli(&["agree", LIST]), Exit::Done);
    assert!(!starts(&session(&machine, "two")));
    assert!(!starts(&terminal(&machine)));
    assert!(starts(&session(&machine, "one")));
}

#[test]
fn an_agents_shell_can_neither_give_nor_use_an_agreement() {
    for variable in ["CLAUDE_CODE_SESSION_ID", "THIRDSHIFT_SESSION"] {
        let shell = terminal(&agreed().with_var(variable, "one")).saying("Yes");
        assert_eq!(shell.cli(&["agree", "Rota"]), Exit::NotAgreed);
        assert!(!starts(&shell));
        assert_eq!(shell.questions(), 0);
    }
}

#[test]
fn a_fingerprint_stands_for_one_command_of_a_script() {
    let machine = project();
    let refusal = terminal(&machine).start("night-1", &[LIST, "Rota"], None).unwrap_err().to_string();
    let fingerprint = &refusal.split_once("--accept ").unwrap().1[..16];
    let start = |visit: Visit, names: &[&str]| visit.start("night-1", names, Some(fingerprint)).is_ok();
    assert!(!start(terminal(&machine), &[LIST]));
    assert!(!start(session(&machine, "one"), &[LIST, "Rota"]));
    assert!(!start(terminal(&machine.clone().with_var("CLAUDE_CODE_SESSION_ID", "one")), &[LIST, "Rota"]));
    assert!(held(&machine, "night-1").is_err());
    assert!(start(terminal(&machine), &["Rota", LIST]));
    assert!(held(&machine, "night-1").is_ok());
    assert!(!starts(&terminal(&machine)));
}

#[test]
fn several_items_take_one_confirmation_which_leaves_out_those_agreed() {
    let machine = agreed();
    let names = [LIST, "Rota", "One date format"];
    assert!(terminal(&machine).saying("No").start("night-1", &names, None).is_err());
    assert!(held(&machine, "night-1").is_err());

    let visit = terminal(&machine).saying("Yes");
    let terms = visit.start("night-1", &names, None).unwrap();
    assert_eq!(
        terms.iter().map(|terms| terms.rigor).collect::<Vec<_>>(),
        [Rigor::Standard, Rigor::Standard, Rigor::Light]
    );
    assert_eq!((visit.questions(), visit.shown().matches("npm run test").count()), (1, 1));
    assert!(!visit.shown().contains("Waiting list (feature)"));
}

#[test]
fn layout_gates_and_stamps_keep_an_agreement() {
    let machine = project();
    terminal(&machine).saying("Yes").cli(&["agree", "Rota"]);
    let relaid =
        FEATURES.replace("water the", "water\nthe").replace("[Waiting list](FEATURES.md#waiting-list)", "none");
    machine.put(INDEX, format!("\u{feff}{}", relaid.replace('\n', "\r\n")));
    let stamp = "- revise-spec graduated 2026-03-02 22:00 at abcdef1, scope: whole file, content: 12345678";
    machine.put(
        "/repo/.claude/features/rota.md",
        format!("# Rota\n\nOne member each evening.\n\n## Hardening\n\n{stamp}\n"),
    );
    let item = terminal(&machine).start("run-1", &["Rota"], None).unwrap().remove(0).item;
    assert!(item.blockers.is_empty());
    assert_has(&item.spec.unwrap().text, stamp);
}

#[test]
fn any_other_change_asks_again_and_shows_the_difference() {
    let record =
        "## Decision Ledger\nNone.\n## Open Regions\nNone.\n## Surface Inventory\nNone.\n## Checks\n- make e2e\n";
    let changes = [
        (INDEX, FEATURES.replace("online", "by post"), "+ People join the list by post"),
        ("/repo/.git/thirdshift/records/waiting-list.md", record.into(), "+ record: \"make e2e\""),
        (
            "/repo/.claude/thirdshift.json",
            r#"{ "commands": { "a": { "test": "true" } } }"#.into(),
            "- test: \"npm run test\"",
        ),
        ("/repo/.claude/thirdshift.json", r#"{ "budgets": { "run": { "usd": 90 } } }"#.into(), "+ budget: at most $90"),
        (
            "/repo/.claude/thirdshift.json",
            r#"{ "tracker": { "branchPrefix": "x/" } }"#.into(),
            "+ result: the local branch x/",
        ),
        ("/repo/.claude/thirdshift.json", r#"{ "worktree": { "copy": [".env"] } }"#.into(), "+ copies: \".env\""),
        (
            "/home/user/.claude/settings.json",
            r#"{ "permissions": { "allow": ["Bash"] } }"#.into(),
            "+ allows: \"Bash\"",
        ),
        ("/repo/.claude/thirdshift.json", r#"{ "sandbox": { "ports": [5432] } }"#.into(), "+ opens: \"ports: 5432\""),
        ("/home/user/.config/thirdshift/config.json", r#"{ "sandbox": false }"#.into(), "+ runs without the sandbox"),
        ("/repo/.git/head", "b".repeat(40), "+ base: main at bbbb"),
    ];
    for (path, text, difference) in changes {
        let machine = agreed();
        machine.put(path, text);
        let visit = terminal(&machine);
        assert!(!starts(&visit), "{difference}");
        assert_has(&visit.shown(), difference);
    }
}

#[test]
fn the_flags_given_to_agree_carry_over() {
    let machine = project();
    terminal(&machine).saying("Yes").cli(&["agree", LIST, "--rigor", "thorough", "--max-usd", "3.5"]);
    let terms = terminal(&machine).start("run-1", &[LIST], None).unwrap().remove(0);
    assert_eq!((terms.rigor, terms.budget.usd), (Rigor::Thorough, 3.5));
    assert_eq!(terminal(&machine).cli(&["agree", LIST, "--max-usd", "NaN"]), Exit::Usage);
}

#[test]
fn started_work_keeps_its_snapshot_for_seven_days_and_no_other_work_gets_it() {
    let machine = agreed();
    assert!(starts(&terminal(&machine)));
    assert!(terminal(&machine).start("run-2", &[LIST], None).is_err());
    machine.put(INDEX, "# Features\n");
    pass(&machine, 7 * 24);
    let detached = machine.another_process().with_var("CLAUDE_CODE_SESSION_ID", "one");
    assert_has(&held(&detached, "run-1").unwrap().item.entry, "join the list online");
    assert!(held(&detached, "run-2").is_err());

    let project = terminal(&machine).project();
    machine.run(Agreements::of(&machine, &project).unwrap().share("run-1", "waiting-list", "run-2")).unwrap();
    assert!(held(&machine, "run-2").is_ok());
    pass(&machine, 1);
    assert_eq!(
        [held(&machine, "run-1"), held(&machine, "run-2")].map(|held| held.unwrap_err().exit()),
        [Exit::NotAgreed; 2]
    );
}

#[test]
fn revoking_reaches_standing_and_started_work_even_once_the_item_is_gone() {
    let machine = agreed();
    assert_eq!(terminal(&machine).cli(&["agree", "--revoke", "Waiting"]), Exit::Done);
    assert!(!starts(&terminal(&machine)));

    assert!(starts(&terminal(&machine).saying("Yes")));
    machine.put(INDEX, "# Features\n");
    let visit = terminal(&machine);
    assert_eq!(visit.cli(&["agree", "--revoke", LIST]), Exit::Done);
    assert_has(&visit.shown(), "also from run-1");
    assert!(held(&machine, "run-1").is_err());
}

#[test]
fn a_damaged_agreement_starts_nothing_and_can_be_given_again() {
    let path = "/repo/.git/thirdshift/agreements/standing/waiting-list.json";
    let machine = agreed();
    machine.put(path, "{ \"format\": 1, ");
    assert!(!starts(&terminal(&machine)));
    assert!(starts(&terminal(&machine).saying("Yes")));

    machine.put(path, r#"{ "format": 2, "content": 1 }"#);
    assert_has(&terminal(&machine).start("run-2", &[LIST], None).unwrap_err().to_string(), "Update Thirdshift");
}

#[test]
fn a_record_that_fails_its_lint_stops_agreement() {
    let machine = project();
    machine.put(
        "/repo/.claude/pipeline-state/waiting-list-ledger.md",
        "## Decision Ledger\n| D-1 | a | b | assumed | fact |\n",
    );
    let visit = terminal(&machine).saying("Yes");
    assert_eq!(visit.cli(&["agree", LIST]), Exit::NotAgreed);
    assert_has(&visit.shown(), "waiting-list-ledger.md:2: `assumed` is no provenance");
    assert_eq!(visit.cli(&["intake", LIST]), Exit::Failed);
}
