//! The backlog, through its commands and its pure core.

mod adding;
mod cases;
mod crashes;
mod generated;
mod importing;
mod linting;
mod near_misses;
mod plain;
mod priorities;
mod properties;
mod reports;
mod scaffolding;
mod shipping;
mod support;
