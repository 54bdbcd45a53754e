use jiff::SignedDuration;
use thirdshift::base::failure::Exit;
use thirdshift::base::hosts::BackEndName;
use thirdshift::project::programs;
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
        line if line == "claude --version" => prints("2.1.333 (Claude Code)"),
        line if line == "opencode --version" => prints("1.19.5"),
        line if line == "codex --version" => None,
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
    let findings = machine.run(doctor::examine(machine, "/repo", false, None));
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
    check(&machine("claude", prints("2.1.332 (Claude Code)")), "Claude Code", Status::Fail, "older than 2.1.333");
    check(&machine("node", prints("v18.20.0")), "Node", Status::Fail, "Node 20");
    check(&machine("gh", None), "gh", Status::Fail, "install the GitHub CLI");
    let refused = Some(ScriptedRun { code: 1, ..ScriptedRun::default() });
    check(&machine("gh auth", refused), "gh", Status::Fail, "gh auth login --hostname github.com");
}

#[test]
fn curl_is_needed_only_by_a_bot_that_is_an_app() {
    let with_an_app = |machine: MemoryMachine| {
        let app = r#"{ "clientId": "Iv1", "installationId": "7", "privateKeyFilename": "~/app.pem" }"#;
        let config = format!(r#"{{ "tracker": {{ "bot": {{ "enabled": true, "app": {app} }} }} }}"#);
        machine.put("/repo/.claude/thirdshift.json", config);
        machine.put("/home/user/app.pem", "a key");
        machine
    };
    check(&with_an_app(sound()), "curl", Status::Ok, "30.1.2");
    check(&with_an_app(machine("curl", None)), "curl", Status::Fail, "install curl");
    assert_eq!(machine("curl", None).cli("/repo", &["doctor"]).0, Exit::Done);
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

#[test]
fn each_back_end_has_its_range_of_versions() {
    let cases = [
        ("claude", "2.1.358 (Claude Code)", "Claude Code", Status::Ok, "2.1.358"),
        ("claude", "2.1.359 (Claude Code)", "Claude Code", Status::Warn, "newer than 2.1.358"),
        ("opencode", "1.18.9", "opencode", Status::Fail, "older than 1.19.0"),
        ("opencode", "1.20.0", "opencode", Status::Warn, "newer than 1.19.x"),
        ("opencode", "opencode v2.1.4", "opencode", Status::Fail, "older than 2.2.0"),
        ("opencode", "opencode v2.2.9", "opencode", Status::Ok, "2.2.9"),
        ("opencode", "opencode v3.0.0", "opencode", Status::Warn, "newer than 2.2.x"),
        ("codex", "codex-cli 0.177.4", "Codex", Status::Ok, "0.177.4"),
        ("codex", "codex-cli 0.90.0", "Codex", Status::Note, "not used here"),
    ];
    for (program, printed, topic, status, words) in cases {
        check(&machine(program, prints(printed)), topic, status, words);
    }
    let machine = sound();
    machine.put(USER_CONFIG, r#"{ "sandbox": false, "agents": { "review": "codex" } }"#);
    check(&machine, "Codex", Status::Fail, "not on PATH");
}

#[test]
fn what_an_administrator_forbids_is_named_wherever_it_is_set() {
    let managed = "/etc/claude-code/managed-settings.json";
    let drop_in = "/etc/claude-code/managed-settings.d/10-mods.json";
    let served = "/home/user/.claude/remote-settings.json";
    let mods_only =
        r#""pluginConfigs": { "cc-plugin-sec-default@builtin": { "options": { "allowManagedModsOnly": true } } }"#;
    let seated = format!(r#"{mods_only}, "appendPlugins": ["thirdshift@corp"]"#);
    let cases = [
        (managed, mods_only, "mods", Status::Fail, "sets allowManagedModsOnly"),
        (drop_in, mods_only, "mods", Status::Fail, "10-mods.json"),
        (served, mods_only, "mods", Status::Fail, "remote-settings.json"),
        (managed, &seated, "mods", Status::Ok, "no settings file"),
        ("/home/user/.claude/settings.json", mods_only, "mods", Status::Ok, "no settings file"),
        (managed, r#""allowManagedHooksOnly": true"#, "mods", Status::Fail, "administrator"),
        (managed, r#""allowedMcpServers": []"#, "tools", Status::Note, "without our tools"),
        (managed, r#""permissions": { "ask": ["Edit"] }"#, "agents", Status::Fail, "`Edit`"),
        (drop_in, r#""permissions": { "deny": ["Bash(*)"] }"#, "agents", Status::Warn, "`Bash(*)`"),
        ("/repo/.claude/settings.json", r#""apiKeyHelper": "./key.sh""#, "agents", Status::Warn, "./key.sh"),
        (drop_in, r#""env": { "ANTHROPIC_BASE_URL": "https://llm.example" }"#, "agents", Status::Ok, "llm.example"),
    ];
    for (path, keys, topic, status, words) in cases {
        let machine = sound();
        machine.put(path, format!("{{ {keys} }}"));
        check(&machine, topic, status, words);
    }
    for keys in [r#"{ "env": { "CLAUDE_CODE_SHELL_PREFIX": "log" } }"#, r#"{ "sandbox": { "enabled": true } }"#] {
        let machine = sound();
        machine.put(managed, keys);
        check(&machine, "agents", Status::Ok, "Claude Code");
        machine.put(USER_CONFIG, "{}");
        check(&machine, "agents", Status::Fail, "administrator");
    }
}

#[test]
fn claude_code_is_found_in_the_newest_extension_of_an_editor() {
    let machine = machine("claude", None);
    let binary = |folder: &str| format!("/home/user/{folder}-linux-x64/resources/native-binary/claude");
    let newest = binary(".cursor/extensions/anthropic.claude-code-2.1.350");
    machine.put(&binary(".vscode/extensions/anthropic.claude-code-2.1.99"), "");
    machine.put(&newest, "");
    assert_eq!(machine.run(programs::find(&machine, BackEndName::Claude)), Some(newest));
    check(&machine, "agents", Status::Ok, "Claude Code");
}
