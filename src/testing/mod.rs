//! A world in memory with a virtual clock, for native tests and simulations. It is not in the wasm.

mod agent;
mod clock;
mod console;
mod memory_machine;

pub use self::agent::ScriptedAgent;
pub use self::clock::VirtualClock;
pub use self::console::RecordedConsole;
pub use self::memory_machine::{MemoryMachine, ScriptedRun};
