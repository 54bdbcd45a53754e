//! Worlds with a virtual clock for native tests: one in memory, and one on real files and git. Neither is in the wasm.

mod agent;
mod clock;
mod console;
mod memory_machine;
#[cfg(unix)]
pub mod scene;

pub use self::agent::ScriptedAgent;
pub use self::clock::VirtualClock;
pub use self::console::RecordedConsole;
pub use self::memory_machine::{MemoryMachine, ScriptedRun};
