//! Where work items come from.

pub mod claim;
pub mod github;
pub mod jira;
