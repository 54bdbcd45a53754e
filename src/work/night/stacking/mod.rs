//! Putting delivered branches together, so that they merge in the order that the report gives.
//!
//! | File | Its job |
//! |---|---|
//! | `additions` | Keeping both sides of a conflict in which both only added tests or prose |
//! | `joining` | One commit that holds several |
//! | `landing` | Putting one branch's work on its base |
//! | `moving` | Putting one branch on a new base |
//! | `restacked` | What came of that |
//! | `replay` | The commits that it gets there |
//! | `resolution` | An agent's resolution of a conflict, with its checks and its review |
//! | `trial` | Merging all that waits, in order |
//! | `restack` | Moving and checking all that waits, or what is built on a reworked or rejected item |
//! | `after_merge` | Moving only what a merge has left unable to merge cleanly |

mod additions;
mod after_merge;
mod joining;
mod landing;
mod moving;
mod replay;
mod resolution;
mod restack;
mod restacked;
mod trial;

pub use self::after_merge::restack_after_merge;
pub use self::joining::join;
pub use self::moving::{OnConflict, Stacker};
pub use self::restack::{Restack, restack, restack_dependants};
pub use self::restacked::{RestackResult, Restacked};
pub use self::trial::{Conflict, Trial, base_now, discard_trial, joint_routine};

/// What a person can do about a conflict that is left.
pub const RESOLVE: &str = "`thirdshift night --restack --resolve` has an agent resolve it";

fn some_files(files: &[String]) -> String {
    crate::base::text::first_few(files.iter().cloned()).join(", ")
}
