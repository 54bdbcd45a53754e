use std::rc::Rc;

use futures_util::FutureExt;
use jiff::SignedDuration;
use serde_json::json;
use thirdshift::system::machine::{ChildEvent, Command, Machine, MachineErrorKind, WriteMode, WriteOptions};
use thirdshift::ui::wasm::machine::JsMachine;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::{js, json, shim};

fn machine(members: &str) -> Rc<JsMachine> {
    JsMachine::new(shim(members)).unwrap()
}

#[wasm_bindgen_test]
fn windows_folders_arrive_with_slashes_and_empty_variables_as_unset() {
    let machine = machine(
        r#"facts: { pid: 7, platform: "windows", home: "C:\\Users\\é", packageRoot: "C:\\pkg", node: "node",
                    env: { SET: "1", EMPTY: "", ABSENT: undefined } }"#,
    );
    let facts = machine.facts();
    assert_eq!((facts.home.as_str(), facts.package_root.as_str()), ("C:/Users/é", "C:/pkg"));
    assert_eq!(["SET", "EMPTY", "ABSENT"].map(|name| facts.var(name)), [Some("1"), None, None]);
}

#[wasm_bindgen_test]
fn facts_of_the_wrong_shape_are_an_error_and_no_panic() {
    assert!(JsMachine::new(shim("facts: { pid: 'seven' }")).is_err());
}

#[wasm_bindgen_test]
async fn a_shim_may_answer_at_once_or_with_a_promise() {
    for read in ["read: () => Uint8Array.of(0, 255)", "read: async () => Uint8Array.of(0, 255)"] {
        assert_eq!(machine(read).read("/a").await.unwrap(), [0, 255]);
    }
}

#[wasm_bindgen_test]
async fn errors_keep_their_kind_and_name_their_path() {
    let cases = [
        ("{ throw Object.assign(new Error('gone'), { code: 'ENOENT' }) }", MachineErrorKind::NotFound, "/a: gone"),
        ("Promise.reject(new Error('read /a: ENOTDIR'))", MachineErrorKind::NotFound, "read /a: ENOTDIR"),
        ("Promise.reject('/a: EEXIST')", MachineErrorKind::AlreadyExists, "/a: EEXIST"),
        ("Promise.reject(new Error('ENOENT.md: EACCES'))", MachineErrorKind::Other, "/a: ENOENT.md: EACCES"),
    ];
    for (failure, kind, message) in cases {
        let error = machine(&format!("read: () => {failure}")).read("/a").await.unwrap_err();
        assert_eq!((error.kind, error.message.as_str()), (kind, message));
    }
}

#[wasm_bindgen_test]
async fn written_bytes_are_a_copy_that_outlasts_the_call() {
    let machine = machine("write(...given) { globalThis.written = given }");
    let options = WriteOptions { mode: WriteMode::CreateNew, permissions: Some(0o600) };
    let mut bytes = [1, 2, 3];
    machine.write("/a", &bytes, options).await.unwrap();
    std::hint::black_box(&mut bytes).fill(0);
    let written = json(&js("[written[0], [...written[1]], written[2]]"));
    assert_eq!(written, json!(["/a", [1, 2, 3], { "mode": "createNew", "permissions": 0o600 }]));
}

#[wasm_bindgen_test]
async fn a_command_crosses_as_plain_data_with_null_for_a_removed_variable() {
    let machine = machine("spawnDetached(command) { globalThis.detached = command; return 42 }");
    let command = Command::new("/dir", ["git", "a b"]).env("SET", "1").without_env("TOKEN");
    assert_eq!(machine.spawn_detached(&command, "/log").await, Ok(42));
    let expected = json!({ "argv": ["git", "a b"], "cwd": "/dir", "env": { "SET": "1", "TOKEN": null }, "stdin": "", "diesWithUs": false });
    assert_eq!(json(&js("detached")), expected);
}

#[wasm_bindgen_test]
async fn an_adopted_environment_lies_beneath_a_commands_and_loses_its_relative_folders() {
    let machine = machine("spawnDetached(command) { globalThis.detached = command; return 42 }");
    let window = [("PATH", "./bin:/tools"), ("LD_LIBRARY_PATH", "/lib:"), ("PYTHONPATH", "."), ("SET", "0")];
    machine.use_environment(window.map(|(name, value)| (name.into(), Some(value.into()))).into());
    let command = Command::new("/dir", ["git"]).env("SET", "1");
    machine.spawn_detached(&command, "/log").await.unwrap();
    let expected = json!({ "PATH": "/tools", "LD_LIBRARY_PATH": "/lib", "PYTHONPATH": null, "SET": "1" });
    assert_eq!(json(&js("detached"))["env"], expected);
    machine.spawn_detached(&command.with_whole_path(), "/log").await.unwrap();
    assert_eq!(json(&js("detached"))["env"]["PATH"], "./bin:/tools");
}

#[wasm_bindgen_test]
async fn a_caller_that_stops_waiting_for_a_child_loses_no_event() {
    let machine = machine(
        "spawn() {
            const events = [{ type: 'stdout', text: '夜 🌙' }, { type: 'exit', code: 3 }];
            return { pid: 9, next: async () => events.shift() };
        }",
    );
    let child = machine.spawn(&Command::new("/", ["x"])).await.unwrap();
    assert_eq!(child.next().now_or_never(), None);
    assert_eq!(child.next().await, ChildEvent::Stdout { text: "夜 🌙".into() });
    for _ in 0..2 {
        assert_eq!(child.next().await, ChildEvent::Exit { code: Some(3) });
    }
}

#[wasm_bindgen_test]
fn a_sleep_of_months_fits_a_timer_and_dropping_it_cancels() {
    let machine = machine("after(ms) { globalThis.timer = { ms }; return () => { timer.cancelled = true } }");
    assert_eq!(machine.sleep(SignedDuration::from_hours(2000)).now_or_never(), None);
    assert_eq!(json(&js("timer")), json!({ "ms": i32::MAX, "cancelled": true }));
}

#[wasm_bindgen_test]
fn the_time_zone_comes_from_the_bundled_database() {
    let kolkata = machine("timeZone: () => 'Asia/Kolkata'");
    assert_eq!(kolkata.time_zone().to_offset_info(kolkata.now()).abbreviation(), "IST");
    assert!(machine("timeZone: () => 'Mars/Olympus'").time_zone().to_fixed_offset().is_ok());
}

#[wasm_bindgen_test]
async fn a_process_counts_as_alive_when_the_shim_cannot_tell() {
    assert!(machine("isAlive: () => Promise.reject('no shell')").is_alive(1).await);
    assert!(!machine("isAlive: () => false").is_alive(1).await);
}
