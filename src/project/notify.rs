//! Running the user's `notify` command.

use jiff::SignedDuration;

use crate::base::failure::{Failure, Result};
use crate::base::text;
use crate::project::user_config::UserConfig;
use crate::rules::notice::Occasion;
use crate::system::machine::Machine;
use crate::system::process;

const LIMIT: SignedDuration = SignedDuration::from_secs(30);

/// Does nothing if the user has no such command. The message travels as a variable and as input, never in the line.
pub async fn send(machine: &dyn Machine, occasion: Occasion, message: &str) -> Result<()> {
    let Some(line) = UserConfig::load(machine).await?.notify else { return Ok(()) };
    let event = match occasion {
        Occasion::Ended => "ended",
        Occasion::NeedsPerson => "needs-person",
    };
    let message = text::one_line(message);
    let command =
        process::shell(machine, &machine.facts().home, &line).with_whole_path().env("THIRDSHIFT_EVENT", event);
    let output =
        process::run(machine, &command.env("THIRDSHIFT_MESSAGE", &message).stdin(message + "\n"), LIMIT).await?;
    if !output.succeeded() {
        return Err(Failure::failed(format!("The notify command failed: {}", text::one_line(&output.stderr))));
    }
    Ok(())
}
