//! The boundary between Rust and JavaScript, run as wasm under Node with shims written for each test.
#![cfg(target_arch = "wasm32")]

mod entry_points;
mod heap;
mod machine;

use wasm_bindgen::{JsCast, JsValue};

/// The value of a JavaScript expression.
fn js<T: JsCast>(expression: &str) -> T {
    js_sys::eval(&format!("({expression})")).expect("the expression is valid").unchecked_into()
}

fn json(value: &JsValue) -> serde_json::Value {
    serde_json::from_str(&String::from(js_sys::JSON::stringify(value).unwrap())).unwrap()
}

/// A machine with no files, and with these members in place of its own.
fn shim(members: &str) -> thirdshift::ui::wasm::machine::MachineShim {
    js(&format!(
        r#"(absent => ({{
            facts: {{ pid: 7, platform: "linux", home: "/home", packageRoot: "/pkg", node: "node", env: {{}} }},
            timeZone: () => "UTC",
            after(ms, wake) {{ const timer = setTimeout(wake, ms); return () => clearTimeout(timer) }},
            read: absent, list: absent, stat: absent, realPath: absent, spawn: absent,
            {members}
        }}))(() => {{ throw Object.assign(new Error("no such file"), {{ code: "ENOENT" }}) }})"#
    ))
}
