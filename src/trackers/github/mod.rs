//! GitHub, through `gh api`: tickets, the queue, pull requests, their CI and verdicts.

mod api;
mod bot;
mod comments;
pub mod duplicates;
mod issues;
mod job_log;
pub mod jobs;
pub mod markdown;
pub mod merging;
mod place;
mod posted;
pub mod pulls;
pub mod queue;
pub mod references;
mod renames;
mod replies;
mod response;
mod threads;
pub mod verdict;

pub use self::api::GitHub;
pub use self::bot::bot_needs_curl;
pub use self::comments::Comment;
pub use self::issues::{Issue, NewLabel};
pub use self::place::Place;
