//! The rules of a review, with no I/O. [`crate::work::review`] carries them out.

pub mod dimensions;
pub mod findings;
pub mod patch;
pub mod prompts;
pub mod replies;
mod rounds;
pub mod shards;
pub mod stamp;

pub use self::dimensions::{Dimension, Subject};
pub use self::findings::{Finding, Status};
pub use self::rounds::{Assignment, Conclusion, Next, Reading, Review, ReviewOutcome, Row, Rules, Signature};
