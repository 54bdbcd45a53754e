mod agents;
mod dimensions;
mod journal;
#[cfg(unix)]
mod lean;
mod lineup;
mod rounds;
mod shards;
mod signs;
mod simulation;
mod stamps;
mod support;
mod upkeep;
