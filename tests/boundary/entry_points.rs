use serde_json::json;
use thirdshift::ui::plugins::claude::hooks::Hook;
use thirdshift::ui::wasm::cli::run_cli;
use thirdshift::ui::wasm::plugins::{ClaudePlugin, OpencodePlugin, plugin_manifest};
use thirdshift::ui::wasm::values::settle;
use wasm_bindgen::JsValue;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::{js, json, shim};

const BRIDGE: &str = "{ call: (method) => ({ 'session.id': 's1', 'session.cwd': '/dir' })[method], crashed() {} }";
const NEXT: &str = "{ run: async () => 'beneath', raisedBy: () => 'engine' }";

/// A plugin installs a panic hook, which would hide the message of a later test that fails.
fn keeping_panic_hook<T>(start: impl FnOnce() -> T) -> T {
    let hook = std::panic::take_hook();
    let started = start();
    std::panic::set_hook(hook);
    started
}

fn claude() -> ClaudePlugin {
    keeping_panic_hook(|| ClaudePlugin::start(shim(""), js(BRIDGE))).unwrap().unwrap()
}

#[wasm_bindgen_test]
async fn the_command_line_gives_its_text_to_the_terminal_and_returns_the_exit_code() {
    let terminal = "globalThis.terminal = { printed: ['', ''], isTerminal: () => false,
        out(bytes) { this.printed[0] += Buffer.from(bytes) }, err(bytes) { this.printed[1] += Buffer.from(bytes) } }";
    let run = |word: &str| run_cli(shim(""), js(terminal), "/dir".into(), vec![word.into()]);
    assert_eq!(run("--version").await, Ok(0));
    assert_eq!(json(&js("terminal.printed")), json!([format!("thirdshift {}\n", thirdshift::VERSION), ""]));
    assert_eq!(run("夜🌙").await, Ok(2));
    assert_eq!(json(&js("[terminal.printed[0], terminal.printed[1].includes('夜🌙')]")), json!(["", true]));
}

#[wasm_bindgen_test]
async fn a_slash_command_is_answered_whatever_else_its_event_holds() {
    let event = "(event => (event.self = event))(
        { command: 'thirdshift:ready', args: '--help', origin: { kind: 'composer' }, future() {} })";
    let answer = json(&settle(Ok(claude().hook("command.run", js(event), js(NEXT)))).await.unwrap());
    assert!(answer["text"].as_str().unwrap().contains("Usage: /thirdshift:ready"), "{answer}");
    assert_eq!(answer["exitCode"], 0);
}

#[wasm_bindgen_test]
fn an_event_that_is_unknown_or_unreadable_is_left_to_the_host() {
    for (name, event) in [("brand.new", "{}"), ("command.run", "{ command: 7 }"), ("prompt.submit", "undefined")] {
        assert_eq!(claude().hook(name, js(event), js(NEXT)), JsValue::NULL);
    }
}

#[wasm_bindgen_test]
fn a_tools_input_may_be_nested_to_any_depth() {
    let event: JsValue =
        js("({ tool: 'Bash', command: 'ls', url: Array(1e5).fill().reduce((inner) => [{ inner }], 1) })");
    let hook = Hook::parse("tool.call", serde_wasm_bindgen::Deserializer::from(event));
    assert!(matches!(hook, Some(Hook::ToolCall(call)) if call.command == "ls" && call.url[0]["inner"].is_array()));
}

#[wasm_bindgen_test]
fn neither_plugin_starts_in_an_agent_of_ours() {
    let facts = "facts: { pid: 7, platform: 'linux', home: '/', packageRoot: '/', node: 'node',
        env: { THIRDSHIFT_AGENT: '1' } }";
    assert!(ClaudePlugin::start(shim(facts), js(BRIDGE)).unwrap().is_none());
    assert!(OpencodePlugin::start(shim(facts), js(BRIDGE), "/dir".into()).unwrap().is_none());
}

#[wasm_bindgen_test]
fn the_manifest_is_plain_data() {
    let manifest = json(&plugin_manifest());
    let ready = manifest["commands"].as_array().unwrap().iter().find(|command| command["name"] == "thirdshift:ready");
    assert_eq!(ready.unwrap()["skillPath"], "skills/ready/SKILL.md");
    assert!(manifest["tools"].as_array().unwrap().iter().all(|tool| tool["schema"]["type"] == "object"));
}
