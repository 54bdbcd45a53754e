//! The rules of a review, with no I/O. [`crate::work::review`] carries them out.

pub mod dimensions;
mod findings;
mod ledger;
pub mod lines;
mod outcome;
pub mod patch;
pub mod prompts;
mod readers;
pub mod replies;
mod reproduction;
mod rounds;
pub mod shards;
pub mod signs;
pub mod stamp;

pub use self::dimensions::{Dimension, Subject};
pub use self::findings::{Finding, Status};
pub use self::outcome::{Conclusion, ReviewOutcome, Signature};
pub use self::readers::{Assignment, Row, Rules};
pub use self::reproduction::{Attempt, Reproduced, Reproduction, Shown};
pub use self::rounds::{Next, Numbered, Reading, Review};
