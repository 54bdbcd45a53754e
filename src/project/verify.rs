//! Running checks. Their exit codes are the evidence; nobody's word is.

use super::secrets;
use crate::base::{excerpt, paths, text};
pub use crate::rules::checks::LIMIT;
use crate::rules::checks::{Check, RedCheck};
use crate::system::machine::Machine;
use crate::system::process;

/// How much of a failed check's output is kept.
const LOG_BYTES: usize = 6000;

impl Check {
    /// `None` if it is green. A check that cannot run is red.
    pub async fn run(&self, machine: &dyn Machine, root: &str) -> Option<RedCheck> {
        let command =
            process::shell(machine, &paths::join(root, &self.dir), &self.line).with_whole_path().dying_with_us();
        let log = match process::run(machine, &command, LIMIT).await {
            Ok(output) if output.succeeded() => return None,
            Ok(output) => log_if_red(&output.without(&secrets::as_far_as_known(machine, root).await))?,
            Err(error) => format!("It could not start: {error}"),
        };
        Some(RedCheck { name: self.name.clone(), line: self.line.clone(), log })
    }
}

/// The start, the faults and the end of what a failed command printed, and how it ended.
pub fn log_if_red(output: &process::Output) -> Option<String> {
    let ending = match output.code {
        _ if output.succeeded() => return None,
        _ if output.timed_out => format!("It was stopped after {}.", text::span(LIMIT)),
        Some(code) => format!("It exited with {code}."),
        None => "A signal ended it.".to_owned(),
    };
    let streams =
        [&output.stdout, &output.stderr].map(|stream| excerpt::keep_with_start(stream.trim_end(), LOG_BYTES / 2));
    Some(format!("{}\n{ending}", streams.join("\n").trim()).trim_start().to_owned())
}
