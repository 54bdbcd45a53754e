//! From a name on the command line to terms that a person agreed to.
//!
//! ```text
//! let item = consent::items::find(context, &project, typed).await?;
//! let proposals = consent::propose(context, &project, vec![item], &choices).await?;
//! let terms = consent::require(context, &project, Request { proposals, work: run_id, accept, about }).await?;
//! // In a detached process, on a resume, and before each paid step:
//! let terms = Agreements::of(machine, &project)?.held(run_id, key).await?;
//! // On delivery:
//! Agreements::of(machine, &project)?.release(run_id, key).await?;
//! ```

mod agreements;
pub mod frames;
mod gate;
pub mod intake;
pub mod items;
pub mod jira_reads;
mod proposal;
pub mod records;
pub mod shown;
pub mod tickets;
mod witness;

pub use self::agreements::Agreements;
pub use self::gate::{AgreementStanding, Request, agree, require, require_a_persons_script, standing};
pub use self::proposal::{Setting, propose};
pub use self::witness::Witness;
pub use crate::rules::decisions::digest::{About, Proposal};
