//! What all long work runs on: agents, the journal and budgets, worktrees and checks.

pub mod agents;
pub mod checks;
pub mod sandbox;
pub mod workflow;
pub mod worktree;
