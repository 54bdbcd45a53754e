//! The entry point of our plugin inside an agent's own opencode.

use wasm_bindgen::prelude::*;

use crate::engine::agents::opencode::overseer::{self, Overseer};

#[wasm_bindgen]
pub struct OpencodeOverseer(Overseer);

#[wasm_bindgen]
impl OpencodeOverseer {
    #[wasm_bindgen(constructor)]
    pub fn new(max_usd: f64) -> Self {
        Self(Overseer::new(max_usd))
    }

    #[wasm_bindgen(js_name = noteCost)]
    pub fn note_cost(&mut self, id: String, usd: f64) {
        self.0.note_cost(id, usd);
    }

    pub fn hold(&self) -> Option<String> {
        self.0.hold()
    }

    #[wasm_bindgen(js_name = compactionBegins)]
    pub fn compaction_begins(&mut self) {
        self.0.compaction_begins();
    }

    #[wasm_bindgen(js_name = endCompaction)]
    pub fn end_compaction(&mut self) -> Option<f64> {
        self.0.end_compaction()
    }

    #[wasm_bindgen(js_name = isLongWait)]
    pub fn is_long_wait(&self, milliseconds: f64) -> bool {
        overseer::is_long_wait(milliseconds)
    }

    #[wasm_bindgen(js_name = mayOffer)]
    pub fn may_offer(&self, tool: &str) -> bool {
        overseer::may_offer(tool)
    }

    #[wasm_bindgen(js_name = isAddedInstructions)]
    pub fn is_added_instructions(&self, role: &str, text: &str) -> bool {
        overseer::is_added_instructions(role, text)
    }

    #[wasm_bindgen(js_name = withoutAddedInstructions)]
    pub fn without_added_instructions(&self, tool: &str, output: &str) -> String {
        overseer::without_added_instructions(tool, output).into()
    }
}
