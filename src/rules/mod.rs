//! Everything that is pure: values in, values out.

pub mod backlog;
pub mod checks;
pub mod columns;
pub mod commits;
pub mod config;
pub mod coverage;
pub mod decisions;
pub mod import;
pub mod instructions;
pub mod knowledge;
pub mod manifests;
pub mod night;
pub mod notice;
pub mod priority;
pub mod proof;
pub mod prose;
pub mod review;
pub mod sandbox;
pub mod shift;
pub mod spent;
pub mod test_conventions;
pub mod tier;
