use thirdshift::project::Project;
use thirdshift::project::user_config::UserConfig;
use thirdshift::rules::checks::{Check, CheckKind};
use thirdshift::rules::config::{Config, WITHOUT_EFFECT};
use thirdshift::rules::knowledge::{Audience, Knowledge};
use thirdshift::testing::MemoryMachine;

use crate::assert_has;

pub const SECOND_SHIFT: &str = include_str!("fixtures/second-shift.config.json");

fn repository(files: &[(&str, &str)]) -> MemoryMachine {
    let machine = MemoryMachine::default();
    machine.put("/repo/.git/HEAD", "");
    files.iter().for_each(|(path, text)| machine.put(&format!("/repo/{path}"), *text));
    machine
}

#[test]
fn a_second_shift_config_with_every_key_loads_until_ours_exists() {
    let machine = repository(&[(".claude/second-shift.config.json", SECOND_SHIFT), ("api/a.js", "")]);
    let project = machine.run(Project::load(&machine, "/repo/api")).unwrap();
    let lines: Vec<String> = project.commands.as_ref().unwrap().checks().into_iter().map(|check| check.line).collect();
    assert_eq!(lines, ["yarn generate", "yarn lint", "yarn test", "yarn format", "yarn e2e"]);
    assert_eq!((project.config.run_budget().usd, project.config.branch_prefix()), (40.0, "garden/"));

    machine.put("/repo/.claude/thirdshift.json", "\u{feff}{\r\n}\r\n");
    assert_eq!(machine.run(Project::load(&machine, "/repo")).unwrap().config, Config::default());
}

#[test]
fn a_mistake_is_named_with_its_path_and_the_nearest_valid_word() {
    let cases = [
        (
            "{\n\"run\": { \"maxRound\": 2 } }",
            "c.json:2: run.maxRound: unknown key `maxRound`. The nearest valid key is `maxRounds`.",
        ),
        (
            r#"{ "commands": { "a": { "tests": "x" } } }"#,
            "commands.a.tests: unknown key `tests`. The nearest valid key is `test`",
        ),
        (r#"{ "tracker": { "type": "GitHub" } }"#, "The nearest valid value is `github`"),
        ("{\n\n\"rigor\": 2 }", r#"c.json:3: rigor: invalid type: integer `2`, expected one of "light", "standard""#),
        (r#"{ "run": { "maxRounds": 0 } }"#, "expected a whole number above 0"),
        (r#"{ "rigor": "light", "rigor": "light" }"#, "rigor: this key is written twice"),
        (
            r#"{ "run": { "maxRounds": "3" } }"#,
            "run.maxRounds: invalid type: string \"3\", expected a whole number above 0",
        ),
        (
            r#"{ "commands": { "test": "npm test" } }"#,
            "commands.test: invalid type: string \"npm test\", expected an object",
        ),
        (r#"{ "run": { "buildTimeoutSeconds": 5 } }"#, "60 or more"),
        (r#"{ "budgets": { "night": { "usd": 0 } } }"#, "budgets.night.usd: it must be more than 0"),
        (r#"{ "worktree": { "copy": ["../secret"] } }"#, "inside the project"),
        (
            r#"{ "tracker": { "branchPrefix": "my work/" } }"#,
            "tracker.branchPrefix: `my work/` cannot be part of a branch's name",
        ),
        (r#"{ "defaultBranch": "--all" }"#, "defaultBranch: `--all` cannot"),
        (r#"{ "notify": "say done" }"#, "a project cannot set this"),
        (r#"{ "configVersion": 2, "stages": {} }"#, "reads version 3, not 2"),
        ("{\n\"rigor\": \"light\",\n}", "c.json:3:1: trailing comma"),
        ("[]", "an object"),
        ("```json\n{}\n```", "c.json:1:1: a Markdown fence"),
        (r#"{ "commands": { "a": { "test": "npm\u00a0test" } } }"#, "commands: a command has a no-break space"),
        (r#"{ "worktree": { "install": "npm\u00a0ci" } }"#, "worktree.install: a command has a no-break space"),
    ];
    for (text, wanted) in cases {
        assert_has(&Config::parse("c.json", text).unwrap_err().to_string(), wanted);
    }
}

#[test]
fn the_schema_is_as_strict_as_the_loader_and_knows_each_key_without_effect() {
    let schema = Config::json_schema().to_value();
    assert_eq!(schema["additionalProperties"], false);
    for key in WITHOUT_EFFECT.iter().flat_map(|path| path.split('.')).filter(|key| *key != "*") {
        assert_has(&schema.to_string(), &format!("\"{key}\":"));
    }
    let idle = Config::keys_without_effect(&serde_json::from_str(SECOND_SHIFT).unwrap());
    assert!(idle.contains(&"commands.garden.extraLanes.0.failureClass".into()), "{idle:?}");
}

#[test]
fn knowledge_files_reach_their_readers_and_ours_win() {
    let machine = repository(&[
        (".claude/thirdshift/intake.md", "\u{feff}Ask about money.\r\n"),
        (".claude/thirdshift/security-rules.md", "ours"),
        (".claude/second-shift/security-rules.md", "theirs"),
        (".claude/second-shift/review-context/plots.md", "plots"),
        (".claude/thirdshift/securty.md", ""),
    ]);
    let knowledge = machine.run(Knowledge::load(&machine, "/repo")).unwrap();
    let texts = [Audience::Intake, Audience::Security, Audience::Reviewer("plots".into())]
        .map(|audience| knowledge.texts_for(&audience).collect::<String>());
    assert_eq!(texts, ["Ask about money.\n", "ours", "plots"]);
    assert_eq!(knowledge.strays, [".claude/thirdshift/securty.md", ".claude/second-shift/security-rules.md"]);
}

#[test]
fn either_config_as_windows_saves_it_or_past_a_limit_is_refused_by_cause() {
    let utf16 = "\u{feff}{}\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(Vec<u8>, &str); 5] = [
        (utf16, ".json:1: this file is not UTF-8: it has zero bytes, as in the UTF-16"),
        (Vec::new(), "the file is empty"),
        (b"{\n  // Ours\n}".into(), ".json:2:3: JSON has no comments"),
        (format!("{{}}{}", " ".repeat(4 << 20)).into(), "over the limit of 4 MiB"),
        (format!("{{\"night\":{}", "[".repeat(100_000)).into(), ".json:1:"),
    ];
    for (bytes, cause) in cases {
        let machine = repository(&[]);
        machine.put("/repo/.claude/thirdshift.json", bytes.clone());
        machine.put(&UserConfig::path(&machine), bytes);
        assert_has(&machine.run(Project::load(&machine, "/repo")).unwrap_err().to_string(), cause);
        assert_has(&machine.run(UserConfig::load(&machine)).unwrap_err().to_string(), cause);
    }
}

#[test]
fn of_two_limits_on_a_runs_cost_the_lower_holds() {
    for (ceiling, usd) in [(5, 50), (50, 5)] {
        let text =
            format!(r#"{{ "run": {{ "costCeilingUsd": {ceiling} }}, "budgets": {{ "run": {{ "usd": {usd} }} }} }}"#);
        assert_eq!(Config::parse("c.json", &text).unwrap().run_budget().usd, 5.0);
    }
}

#[test]
fn second_shifts_newer_keys_load_and_are_named_as_having_no_effect() {
    let text = r#"{ "paths": { "runtimeData": ["storage"] }, "commands": { "app": {
        "testRunners": [{ "when": ["*.check.sh"], "command": "sh {file}" }], "testSupport": ["helpers/*"] } } }"#;
    Config::parse("c.json", text).unwrap();
    let idle = Config::keys_without_effect(&serde_json::from_str(text).unwrap());
    assert_eq!(idle, ["commands.app.testRunners", "commands.app.testSupport", "paths.runtimeData"]);
}

#[test]
fn a_star_in_a_lanes_glob_crosses_folders() {
    for (glob, path, runs) in [
        ("*.sql", "db/steps/pears.sql", true),
        ("db/*", "db/steps/pears.sql", true),
        ("**/*.{sql,prisma}", "pears.sql", true),
        ("db/**/*.sql", "db/pears.sql", true),
        ("*.sql", "db.sql/notes.md", false),
        ("db/*.sql", "old/db/pears.sql", false),
    ] {
        let mut lane = Check::new("schema", "true", CheckKind::Verify);
        lane.when = vec![glob.into()];
        assert_eq!(lane.applies(&[path]), runs, "{glob} and {path}");
    }
}
