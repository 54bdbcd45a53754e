//! The entry points of the plugins.

mod opencode_agent;

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::{AbortHandle, abortable};
use js_sys::{Function, JSON, Promise};
use serde_json::Value;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{future_to_promise, spawn_local};

use super::machine::{JsMachine, MachineShim};
use super::values::{describe, from_js, settle, to_js};
use crate::base::hosts::AGENT_VARIABLE;
use crate::base::json;
use crate::system::host::Bridge;
use crate::system::machine::Machine;
use crate::system::tasks::Tasks;
use crate::ui::plugins::claude::hooks::Hook;
use crate::ui::plugins::claude::{Claude, Next};
use crate::ui::plugins::manifest;
use crate::ui::plugins::opencode::events::Event;
use crate::ui::plugins::opencode::v1::Opencode1;
use crate::ui::plugins::opencode::v2::{self, Opencode2};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
export interface BridgeShim {
  call(method: string, argument: never): Eventually<unknown>;
  /** The core has panicked, and its promises will never settle. */
  crashed(message: string): void;
}

export interface NextShim {
  run(): Promise<unknown>;
  raisedBy(): string;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "BridgeShim")]
    pub type BridgeShim;
    #[wasm_bindgen(method, catch, js_name = call)]
    fn call_machine(this: &BridgeShim, method: &str, argument: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, getter)]
    fn crashed(this: &BridgeShim) -> Function;

    #[wasm_bindgen(typescript_type = "NextShim")]
    pub type NextShim;
    #[wasm_bindgen(method, catch)]
    fn run(this: &NextShim) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, js_name = raisedBy)]
    fn raised_by(this: &NextShim) -> String;
}

#[wasm_bindgen(js_name = pluginManifest, unchecked_return_type = "Manifest")]
pub fn plugin_manifest() -> JsValue {
    to_js(&manifest::manifest())
}

#[wasm_bindgen]
pub struct ClaudePlugin(Rc<Claude>, #[expect(dead_code, reason = "kept for its drop")] Running);

#[wasm_bindgen]
impl ClaudePlugin {
    /// Undefined in an agent that we started.
    pub fn start(machine: MachineShim, bridge: BridgeShim) -> Result<Option<ClaudePlugin>, JsValue> {
        start(machine, bridge, |machine, bridge, tasks, running| {
            Self(Rc::new(Claude::new(machine, bridge, tasks)), running)
        })
    }

    /// Our answer to the event. With null, the answer is that of `next`.
    #[wasm_bindgen(unchecked_return_type = "Promise<unknown> | null")]
    pub fn hook(&self, name: &str, event: JsValue, next: NextShim) -> JsValue {
        let Some(hook) = Hook::parse(name, serde_wasm_bindgen::Deserializer::from(event)) else { return JsValue::NULL };
        let claude = self.0.clone();
        let next = JsNext { shim: next, result: RefCell::default() };
        future_to_promise(async move { Ok(to_js(&claude.hook(hook, &next).await)) }).into()
    }
}

#[wasm_bindgen]
pub struct OpencodePlugin(Rc<Opencode1>, #[expect(dead_code, reason = "kept for its drop")] Running);

#[wasm_bindgen]
impl OpencodePlugin {
    /// Undefined in an agent that we started.
    pub fn start(machine: MachineShim, bridge: BridgeShim, dir: String) -> Result<Option<OpencodePlugin>, JsValue> {
        start(machine, bridge, |machine, bridge, tasks, running| {
            Self(Rc::new(Opencode1::new(machine, bridge, tasks, dir)), running)
        })
    }

    pub fn event(&self, kind: &str, properties: JsValue) {
        if let Some(event) = Event::parse(kind, serde_wasm_bindgen::Deserializer::from(properties)) {
            self.0.event(event);
        }
    }

    /// Why the call may not run, if it may not.
    #[wasm_bindgen(js_name = beforeTool, unchecked_return_type = "Promise<string | null | undefined>")]
    pub fn before_tool(&self, call: JsValue, args: JsValue) -> Promise {
        let opencode = self.0.clone();
        let call = from_js(call);
        let args = from_js(args).unwrap_or_default();
        future_to_promise(async move { Ok(to_js(&opencode.common.before_tool(call?, args).await)) })
    }

    #[wasm_bindgen(js_name = afterTool)]
    pub fn after_tool(&self, call: &str, exit: f64) {
        self.0.common.after_tool(call, exit != 0.0);
    }

    /// Writes what is still in memory.
    #[wasm_bindgen(unchecked_return_type = "Promise<void>")]
    pub fn settle(&self) -> Promise {
        let opencode = self.0.clone();
        future_to_promise(async move {
            opencode.common.settle(None).await;
            Ok(JsValue::UNDEFINED)
        })
    }

    #[wasm_bindgen(js_name = shellEnv, unchecked_return_type = "Record<string, string>")]
    pub fn shell_env(&self, session: Option<String>) -> JsValue {
        to_js(&self.0.common.shell_env(session))
    }

    #[wasm_bindgen(js_name = beforeCommand)]
    pub fn before_command(&self, session: String, name: String, typed: String) {
        self.0.before_command(session, name, typed);
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<MessageHandling>")]
    pub fn message(&self, output: JsValue) -> Promise {
        let opencode = self.0.clone();
        let message = from_js(output);
        future_to_promise(async move { Ok(to_js(&opencode.message(message?).await)) })
    }

    #[wasm_bindgen(unchecked_return_type = "Promise<{ Ok?: string, Err?: string }>")]
    pub fn tool(&self, session: String, name: String, input: JsValue) -> Promise {
        let opencode = self.0.clone();
        future_to_promise(async move { Ok(to_js(&opencode.common.tool(&session, &name, json_of(&input)).await)) })
    }
}

#[wasm_bindgen]
pub struct Opencode2Plugin(Rc<Opencode2>, #[expect(dead_code, reason = "kept for its drop")] Running);

#[wasm_bindgen]
impl Opencode2Plugin {
    /// Undefined in an agent that we started.
    pub fn start(
        machine: MachineShim,
        bridge: BridgeShim,
        dir: String,
        arguments: Vec<String>,
    ) -> Result<Option<Opencode2Plugin>, JsValue> {
        start(machine, bridge, |machine, bridge, tasks, running| {
            Self(Rc::new(Opencode2::new(machine, bridge, tasks, dir, &arguments)), running)
        })
    }

    /// Null for an event that we do not use.
    #[wasm_bindgen(unchecked_return_type = "Promise<HookResult> | null")]
    pub fn hook(&self, name: &str, payload: JsValue) -> JsValue {
        let payload = serde_wasm_bindgen::Deserializer::from(payload);
        let Some(hook) = v2::Hook::parse(name, payload) else { return JsValue::NULL };
        let opencode = self.0.clone();
        future_to_promise(async move { Ok(to_js(&opencode.hook(hook).await)) }).into()
    }
}

/// Loads a folder again for a shift, until it is freed.
#[wasm_bindgen]
pub struct Opencode2Sentinel(#[expect(dead_code, reason = "kept for its drop")] Running);

#[wasm_bindgen]
impl Opencode2Sentinel {
    pub fn start(machine: MachineShim, bridge: BridgeShim, dir: String) -> Result<Option<Opencode2Sentinel>, JsValue> {
        start(machine, bridge, |machine, bridge, tasks, running| {
            tasks.spawn(v2::sentinel::reload_for_a_shift(machine, bridge, dir));
            Self(running)
        })
    }
}

/// Ends the plugin's tasks when the shim frees it.
struct Running(AbortHandle);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.abort();
    }
}

thread_local! {
    static CRASHED: RefCell<Option<Function>> = RefCell::default();
}

fn start<P>(
    machine: MachineShim,
    bridge: BridgeShim,
    plugin: impl FnOnce(Rc<dyn Machine>, Rc<dyn Bridge>, Tasks, Running) -> P,
) -> Result<Option<P>, JsValue> {
    let machine = JsMachine::new(machine)?;
    if machine.facts().var(AGENT_VARIABLE).is_some() {
        return Ok(None);
    }
    CRASHED.set(Some(bridge.crashed()));
    std::panic::set_hook(Box::new(|panic| {
        CRASHED.take().map(|crashed| crashed.call1(&JsValue::UNDEFINED, &panic.to_string().into()));
    }));
    let (tasks, run) = Tasks::new();
    let (run, handle) = abortable(run);
    spawn_local(run.map(drop));
    Ok(Some(plugin(machine, Rc::new(bridge), tasks, Running(handle))))
}

#[async_trait(?Send)]
impl Bridge for BridgeShim {
    async fn call(&self, method: &str, argument: Value) -> Result<Value, String> {
        let answer = settle(self.call_machine(method, to_js(&argument))).await;
        answer.map(|answer| json_of(&answer)).map_err(|error| describe(&error))
    }
}

struct JsNext {
    shim: NextShim,
    result: RefCell<JsValue>,
}

#[async_trait(?Send)]
impl Next for JsNext {
    async fn run(&self) {
        // A failure beneath reaches Claude Code from the shim, which holds the same promise.
        let result = settle(self.shim.run()).await.unwrap_or_default();
        self.result.replace(result);
    }

    fn result(&self) -> Value {
        json_of(&self.result.borrow())
    }

    fn result_has(&self, field: &str) -> bool {
        js_sys::Reflect::get(&self.result.borrow(), &field.into()).is_ok_and(|value| value.is_truthy())
    }

    fn raised_by(&self) -> String {
        self.shim.raised_by()
    }
}

/// Through JSON, which drops the functions and class instances that hosts put in their objects.
fn json_of(value: &JsValue) -> Value {
    let text = JSON::stringify(value).ok().and_then(|text| text.as_string());
    text.and_then(|text| json::from_text(&text).ok()).unwrap_or_default()
}
