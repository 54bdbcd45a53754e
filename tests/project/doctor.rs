use jiff::SignedDuration;
use thirdshift::base::failure::Exit;
use thirdshift::testing::{MemoryMachine, ScriptedRun};
use thirdshift::work::setup::doctor::{self, Status};

use crate::assert_has;

const USER_CONFIG: &str = "/home/user/.config/thirdshift/config.json";

/// A sound machine and GitHub project, but for the command that starts with `broken`.
fn machine(broken: &'static str, outcome: Option<ScriptedRun>) -> MemoryMachine {
    let machine = MemoryMachine::default();
    machine.put("/repo/.git/HEAD", "");
    // A real sandbox is tried in tests/sandbox.
    machine.put(USER_CONFIG, r#"{ "sandbox": false }"#);
    machine.put("/repo/Makefile", "test:\n\ttrue\n");
    machine.script(move |command| match command.argv.join(" ") {
        line if line.starts_with(broken) => outcome.clone(),
        line if line.ends_with("--version") => prints("version 30.1.2 (build 7)"),
        line if line.contains("get-url") => prints("git@github.com:o/r.git"),
        _ => prints(""),
    });
    machine
}

fn sound() -> MemoryMachine {
    machine("nothing", None)
}

fn prints(stdout: &str) -> Option<ScriptedRun> {
    Some(ScriptedRun { stdout: stdout.into(), ..ScriptedRun::default() })
}

#[track_caller]
fn check(machine: &MemoryMachine, topic: &str, status: Status, words: &str) {
    let findings = machine.run(doctor::examine(machine, "/repo", false));
    let found = findings.iter().find(|found| found.topic == topic && found.status == status);
    let found = found.unwrap_or_else(|| panic!("no {status:?} for {topic} in {findings:#?}"));
    assert_has(&format!("{} {}", found.detail, found.fix.as_deref().unwrap_or_default()), words);
    assert_eq!(found.fix.is_some(), !matches!(status, Status::Ok | Status::Note));
    let exit = if matches!(status, Status::Fail | Status::Unknown) { Exit::Failed } else { Exit::Done };
    assert_eq!(machine.cli("/repo", &["doctor"]).0, exit, "{findings:#?}");
}

#[test]
fn programs_that_are_missing_old_or_logged_out_each_name_their_fix() {
    check(&sound(), "gh", Status::Ok, "logged in to github.com");
    check(&machine("opencode", None), "opencode", Status::Note, "not on PATH");
    check(&machine("", None), "Claude Code", Status::Fail, "install");
    check(&machine("claude", prints("2.1.99 (Claude Code)")), "Claude Code", Status::Fail, "older than 2.1.287");
    check(&machine("node", prints("v18.20.0")), "Node", Status::Fail, "Node 20");
    check(&machine("gh", None), "gh", Status::Fail, "install the GitHub CLI");
    let refused = Some(ScriptedRun { code: 1, ..ScriptedRun::default() });
    check(&machine("gh auth", refused), "gh", Status::Fail, "gh auth login --hostname github.com");
}

#[test]
fn a_probe_that_could_not_run_is_no_pass() {
    let hangs = Some(ScriptedRun { takes: SignedDuration::from_hours(1), ..ScriptedRun::default() });
    check(&machine("gh auth", hangs.clone()), "gh", Status::Unknown, "no answer");
    check(&machine("claude", hangs), "Claude Code", Status::Unknown, "gave no answer");
    check(&machine("opencode", prints("hello")), "opencode", Status::Unknown, "named no version");
}

#[test]
fn settings_configs_and_the_backlog_are_examined() {
    let [user, team] = ["/home/user/.claude/settings.json", "/repo/.claude/settings.json"];
    let config = "/repo/.claude/thirdshift.json";
    let cases = [
        (user, r#"{ "disableAllHooks": true }"#, "mods", Status::Fail, "sets disableAllHooks"),
        (
            "/etc/claude-code/managed-settings.json",
            r#"{ "allowManagedModsOnly": true }"#,
            "mods",
            Status::Fail,
            "administrator",
        ),
        (team, "{ \"a\": ", "mods", Status::Unknown, "settings.json:1"),
        (
            team,
            r#"{ "extraKnownMarketplaces": { "thirdshift": { "source": { "ref": "v0.0.1" } } } }"#,
            "pins",
            Status::Fail,
            "pins 0.0.1",
        ),
        (
            "/repo/opencode.jsonc",
            "// ours\n{ \"plugin\": [[\"thirdshift@9.0.0\", {}],] }",
            "pins",
            Status::Fail,
            "--repin",
        ),
        ("/repo/opencode.json", r#"{ "plugin": ["thirdshift"] }"#, "pins", Status::Warn, "names no version"),
        (
            "/repo/opencode.json",
            r#"{ "plugin": ["opencode-night-shift@1"] }"#,
            "plugins",
            Status::Warn,
            "opencode-night-shift",
        ),
        (user, r#"{ "enabledPlugins": { "ralph-loop@x": true } }"#, "plugins", Status::Warn, "ralph-loop@x"),
        (user, r#"{ "enabledPlugins": { "ralph-loop@x": false } }"#, "plugins", Status::Ok, "no known"),
        (config, r#"{ "rigour": "light" }"#, "config", Status::Fail, "`rigor`"),
        (config, crate::config::SECOND_SHIFT, "config", Status::Warn, "failureClass"),
        (config, r#"{ "commands": { "a": {} } }"#, "checks", Status::Warn, "will refuse"),
        ("/home/user/.config/thirdshift/config.json", r#"{ "notfy": "" }"#, "user config", Status::Fail, "`notify`"),
        ("/repo/.claude/thirdshift/rules.md", "", "knowledge", Status::Warn, "rules.md"),
        ("/repo/.claude/BUGS.md", "### A\n\nB.\n\n**Requires:** [C](c.md).\n", "backlog", Status::Fail, "BUGS.md:5"),
    ];
    for (path, text, topic, status, words) in cases {
        let machine = sound();
        machine.put(path, text);
        check(&machine, topic, status, words);
    }
}

#[test]
fn a_sandbox_without_its_programs_names_the_packages() {
    let machine = sound();
    check(&machine, "sandbox", Status::Note, "off in your own config");
    machine.put(USER_CONFIG, "{}");
    check(&machine, "sandbox", Status::Fail, "sudo apt install bubblewrap socat");
}
