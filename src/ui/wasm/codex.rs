//! The entry point of the process that drives Codex.

use wasm_bindgen::prelude::*;

use super::values::{from_js, to_js};
use crate::base::json;
use crate::engine::agents::codex::session::Session;

#[wasm_bindgen]
pub struct CodexSession(Session);

#[wasm_bindgen]
impl CodexSession {
    #[wasm_bindgen(constructor)]
    pub fn new(purpose: &str) -> Result<Self, JsValue> {
        let purpose = json::from_text(purpose).map_err(|mistake| mistake.to_string())?;
        Ok(Self(Session::start(purpose)))
    }

    #[wasm_bindgen(js_name = takeEffects, unchecked_return_type = "CodexEffect[]")]
    pub fn take_effects(&mut self) -> JsValue {
        to_js(&self.0.take_effects())
    }

    pub fn hear(&mut self, line: &str) {
        self.0.hear(line);
    }

    #[wasm_bindgen(js_name = toolEnded)]
    pub fn tool_ended(
        &mut self,
        call: usize,
        #[wasm_bindgen(unchecked_param_type = "CodexToolResult")] result: JsValue,
    ) -> Result<(), JsValue> {
        self.0.tool_ended(call, from_js(result)?);
        Ok(())
    }

    pub fn release(&mut self, call: usize) {
        self.0.release(call);
    }

    #[wasm_bindgen(js_name = breakOff)]
    pub fn break_off(&mut self, cause: &str) {
        self.0.break_off(cause);
    }
}
