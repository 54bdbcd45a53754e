mod agents;
#[cfg(unix)]
mod checking;
mod codex;
mod dimensions;
mod journal;
#[cfg(unix)]
mod lean;
mod lineup;
mod purse;
mod rounds;
mod shards;
mod signs;
mod simulation;
mod stamps;
mod support;
mod transcripts;
mod upkeep;
