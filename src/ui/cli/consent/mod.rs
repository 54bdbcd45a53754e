//! Settling what is open about an item, and agreeing to it.

mod agree;
mod intake;

use clap::Subcommand;

use crate::base::failure::{Exit, Result};
use crate::system::context::Context;
use crate::work::consent::Witness;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Settle an item's open decisions, and put them on record
    Intake(intake::IntakeArgs),
    /// Read the digest of an item, and agree to unattended work on it
    Agree(agree::AgreeArgs),
}

impl Command {
    pub async fn run(self, context: &Context, witness: Option<&Witness>) -> Result<Exit> {
        match self {
            Self::Intake(args) => intake::intake(context, witness, args).await,
            Self::Agree(args) => agree::agree(context, args).await,
        }
    }
}
