//! Setting a project up, and checking that it is.

mod doctor;
mod onboard;

use std::rc::Rc;

use clap::Subcommand;

use crate::base::failure::{Exit, Result};
use crate::system::context::Context;
use crate::work::audit::Auditor;
use crate::work::setup::install;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Change the commands that are detected, or set the project up for a team
    Onboard(onboard::OnboardArgs),
    /// Check the hosts, git, gh, the config and the backlog
    Doctor(doctor::DoctorArgs),
    /// Add this copy of Thirdshift to your opencode, version 1 or 2
    // Hidden, since a host that could offer it as a slash command has no need of it.
    #[command(hide = true)]
    Install {
        /// The host to add it to
        #[arg(value_parser = ["opencode"])]
        host: String,
    },
}

impl Command {
    pub async fn run(self, context: &Context, auditor: Option<&Rc<Auditor>>) -> Result<Exit> {
        match self {
            Self::Onboard(args) => {
                let exit = onboard::onboard(context, args).await;
                // What to audit is in the config, which may be new.
                if let Some(auditor) = auditor {
                    auditor.look(&context.dir).await;
                }
                exit
            }
            Self::Doctor(args) => doctor::doctor(context, args).await,
            Self::Install { .. } => {
                context.only_a_person("add a plugin to opencode")?;
                let config = install::into_opencode(&*context.machine).await?;
                context
                    .console
                    .out(&format!("{config} lists Thirdshift. Start opencode, and type /thirdshift:help.\n"));
                Ok(Exit::Done)
            }
        }
    }
}
