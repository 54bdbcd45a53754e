//! `run`, and what follows it: `revise`, the morning's decisions and `ship --merged`.

pub mod merged;
pub mod morning;
pub mod revise;
pub mod start;
