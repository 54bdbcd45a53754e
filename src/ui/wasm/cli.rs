//! The entry point of the command line.

use std::rc::Rc;

use async_trait::async_trait;
use wasm_bindgen::prelude::*;

use super::machine::{JsMachine, MachineShim};
use super::values::{from_js, settle};
use crate::base::paths;
use crate::system::context::{self, Caller, Console, Context};
use crate::system::machine::{Machine, Signal};
use crate::ui::cli;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
export interface TerminalShim {
  /** UTF-8, in the wasm's own memory: valid only during the call. */
  out(bytes: Uint8Array): void;
  err(bytes: Uint8Array): void;
  isTerminal(): boolean;
  /** One line typed at the terminal. Undefined when input is not a terminal, or ends. */
  readLine(): Promise<string | undefined>;
  canRead(): boolean;
  signalled(): Promise<Signal>;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "TerminalShim")]
    pub type TerminalShim;
    #[wasm_bindgen(method, js_name = out)]
    fn write_out(this: &TerminalShim, bytes: &[u8]);
    #[wasm_bindgen(method, js_name = err)]
    fn write_err(this: &TerminalShim, bytes: &[u8]);
    #[wasm_bindgen(method, js_name = isTerminal)]
    fn writes_to_terminal(this: &TerminalShim) -> bool;
    #[wasm_bindgen(method, js_name = canRead)]
    fn can_read(this: &TerminalShim) -> bool;
    #[wasm_bindgen(method, catch, js_name = readLine)]
    fn read_line(this: &TerminalShim) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = signalled)]
    fn next_signal(this: &TerminalShim) -> Result<JsValue, JsValue>;
}

/// Runs one command line and returns its exit code.
#[cfg_attr(not(any(feature = "ready-only", feature = "page-only")), wasm_bindgen(js_name = runCli))]
pub async fn run_cli(
    machine: MachineShim,
    terminal: TerminalShim,
    cwd: String,
    args: Vec<String>,
) -> Result<u8, JsValue> {
    Ok(cli::run(context(JsMachine::new(machine)?, Rc::new(terminal), &cwd), &args).await as u8)
}

pub(super) fn context(machine: Rc<dyn Machine>, console: Rc<dyn Console>, cwd: &str) -> Context {
    Context { dir: paths::from_native(cwd, machine.facts().platform), machine, console, caller: Caller::Process }
}

#[async_trait(?Send)]
impl Console for TerminalShim {
    fn out(&self, text: &str) {
        self.write_out(text.as_bytes());
    }

    fn err(&self, text: &str) {
        self.write_err(text.as_bytes());
    }

    fn is_terminal(&self) -> bool {
        self.writes_to_terminal()
    }

    async fn ask(&self, question: &str, options: &[&str]) -> Option<String> {
        if !self.can_read() {
            return None;
        }
        let choices = if options.is_empty() { String::new() } else { format!(" [{}]", options.join("/")) };
        self.err(&format!("{question}{choices} "));
        let typed = settle(self.read_line()).await.ok()?.as_string()?;
        Some(context::picked_option(&typed, options).to_owned())
    }

    async fn signalled(&self) -> Signal {
        settle(self.next_signal()).await.and_then(from_js).unwrap_or(Signal::Terminate)
    }
}
