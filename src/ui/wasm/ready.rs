//! The entry point of the small core. Whatever it can reach is compiled at every start, so it only reads and prints.

use std::rc::Rc;

use async_trait::async_trait;
use futures_util::FutureExt;
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use wasm_bindgen::prelude::*;

use super::cli::{TerminalShim, context};
use super::machine::{JsMachine, MachineShim};
use crate::system::context::Console;
use crate::system::machine::*;
use crate::system::repairs::Repairs;
use crate::ui::cli;

/// The exit code, or undefined if the command line is one for `runCli`. The machine must answer at once.
#[wasm_bindgen(js_name = runPlainReady)]
pub fn run_plain_ready(machine: MachineShim, terminal: TerminalShim, cwd: &str, args: Vec<String>) -> Option<u8> {
    let context = context(Rc::new(Only(JsMachine::new(machine).ok()?)), Rc::new(Only(terminal)), cwd);
    cli::plain_ready(&context, &args).now_or_never()?.map(|exit| exit as u8)
}

/// A trait object links all of its methods. This one leaves out those that `plain_ready` never calls.
struct Only<T>(T);

#[async_trait(?Send)]
impl Machine for Only<Rc<JsMachine>> {
    fn facts(&self) -> &Facts {
        self.0.facts()
    }

    async fn read(&self, path: &str) -> MachineResult<Vec<u8>> {
        self.0.read(path).await
    }

    async fn list(&self, dir: &str) -> MachineResult<Vec<DirEntry>> {
        self.0.list(dir).await
    }

    async fn stat(&self, path: &str) -> MachineResult<Stat> {
        self.0.stat(path).await
    }

    async fn real_path(&self, path: &str) -> MachineResult<String> {
        self.0.real_path(path).await
    }

    fn repairs(&self) -> &Repairs {
        unreachable!()
    }

    fn now(&self) -> Timestamp {
        unreachable!()
    }

    fn time_zone(&self) -> TimeZone {
        unreachable!()
    }

    fn random(&self) -> u64 {
        unreachable!()
    }

    async fn sleep(&self, _: SignedDuration) {
        unreachable!()
    }

    async fn write(&self, _: &str, _: &[u8], _: WriteOptions) -> MachineResult<()> {
        unreachable!()
    }

    async fn rename(&self, _: &str, _: &str) -> MachineResult<()> {
        unreachable!()
    }

    async fn remove(&self, _: &str) -> MachineResult<()> {
        unreachable!()
    }

    async fn spawn(&self, _: &Command) -> MachineResult<Box<dyn Child>> {
        unreachable!()
    }

    async fn spawn_detached(&self, _: &Command, _: &str) -> MachineResult<u32> {
        unreachable!()
    }

    async fn is_alive(&self, _: u32) -> bool {
        unreachable!()
    }

    async fn signal_tree(&self, _: u32, _: Signal) {
        unreachable!()
    }
}

#[async_trait(?Send)]
impl Console for Only<TerminalShim> {
    fn out(&self, text: &str) {
        self.0.out(text);
    }

    fn is_terminal(&self) -> bool {
        self.0.is_terminal()
    }

    fn err(&self, _: &str) {
        unreachable!()
    }

    async fn ask(&self, _: &str, _: &[&str]) -> Option<String> {
        unreachable!()
    }

    async fn signalled(&self) -> Signal {
        unreachable!()
    }
}
