//! The commands of the day: setting a project up, deciding, and agreeing.

mod agree;
mod doctor;
mod intake;
mod onboard;

use clap::Subcommand;

use crate::base::failure::{Exit, Result};
use crate::system::context::Context;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Detect the project's commands, and write its config and the team's version pins
    Onboard(onboard::OnboardArgs),
    /// Check the hosts, git, gh, the config and the backlog
    Doctor(doctor::DoctorArgs),
    /// Settle an item's open decisions, and put them on record
    Intake(intake::IntakeArgs),
    /// Read the digest of an item, and agree to unattended work on it
    Agree(agree::AgreeArgs),
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Onboard(args) => onboard::onboard(context, args).await,
            Self::Doctor(args) => doctor::doctor(context, args).await,
            Self::Intake(args) => intake::intake(context, args).await,
            Self::Agree(args) => agree::agree(context, args).await,
        }
    }
}
