//! What `js/codex/tools.ts` asks about a Codex session's tool calls.

use std::rc::Rc;

use wasm_bindgen::prelude::*;

use super::machine::{JsMachine, MachineShim};
use crate::base::{json, paths};
use crate::engine::agents::codex::guard::Guard;
use crate::system::machine::Machine;

#[wasm_bindgen]
pub struct CodexGuard {
    machine: Rc<dyn Machine>,
    guard: Guard,
}

#[wasm_bindgen]
impl CodexGuard {
    #[wasm_bindgen(constructor)]
    pub fn new(machine: MachineShim, orders: &str) -> Result<CodexGuard, JsValue> {
        let guard = json::parse_json("the tools' orders", orders).map_err(|failure| failure.to_string())?;
        Ok(Self { machine: JsMachine::new(machine)?, guard })
    }

    pub async fn refusal(&self, tool: String, input: String) -> Option<String> {
        self.guard.refusal(&*self.machine, &tool, &input).await
    }

    pub fn shows(&self, file: &str) -> bool {
        self.guard.shows(&paths::from_native(file, self.machine.facts().platform))
    }

    #[wasm_bindgen(js_name = withoutClosedMatches)]
    pub fn without_closed_matches(&self, output: &str) -> String {
        self.guard.without_closed_matches(output)
    }
}
