//! What every workflow builds from the [`Machine`](crate::system::machine::Machine) primitives, written once.

pub mod awake;
pub mod battery;
pub mod context;
pub mod files;
pub mod git;
pub mod host;
pub mod lock;
pub mod machine;
pub mod places;
pub mod process;
pub mod repairs;
pub mod search_paths;
pub mod stale_locks;
pub mod store;
pub mod tasks;
