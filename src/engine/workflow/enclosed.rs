//! A run's command lines, inside the walls, and what those refused.

use std::rc::Rc;

use jiff::SignedDuration;

use super::Run;
use crate::base::failure::Result;
use crate::engine::sandbox::{Enclosed, Enclosure, Grounds, refusals};
use crate::rules::sandbox::Refusal;
use crate::system::machine::Command;
use crate::system::process::Output;

const REFUSALS_FILE: &str = "refusals.jsonl";

impl Run {
    /// While it is kept, agents that work in these folders have their shell inside it.
    pub async fn enclose(&self, grounds: Grounds<'_>) -> Result<Rc<Enclosure>> {
        let enclosure = Rc::new(Enclosure::new(self.machine(), grounds).await?);
        self.agents().enclosures.add(&enclosure);
        Ok(enclosure)
    }

    /// If it fails, its errors end with what the walls refused it. Without walls, it lacks the `withheld` variables.
    /// The result is not journalled: call it inside a [`Self::step`].
    pub async fn exec_enclosed(&self, enclosed: Enclosed, withheld: &[&str], limit: SignedDuration) -> Result<Output> {
        let Enclosed { command, walls } = enclosed;
        let Some(walls) = walls else {
            return self.exec(withheld.iter().copied().fold(command, Command::without_env), limit).await;
        };
        let mut output = self.exec(command, limit).await?;
        if output.succeeded() {
            // What a green command was refused, such as telemetry, it did not need.
            refusals::take_refused_hosts(self.machine(), &walls.private).await?;
            return Ok(output);
        }
        let printed = format!("{}\n{}", output.stdout, output.stderr);
        let refused = refusals::find(self.machine(), &walls.private, &printed).await?;
        if !refused.is_empty() {
            output.stderr.push('\n');
            output.stderr.extend(refused.iter().map(Refusal::explain));
        }
        self.note_refusals(&refused).await?;
        Ok(output)
    }

    /// All that the walls refused this run's commands and agents, each once.
    pub async fn refusals(&self) -> Result<Vec<Refusal>> {
        refusals::read(self.machine(), &self.folder().path(REFUSALS_FILE)).await
    }

    /// In a night, only the first item to meet a refusal reports it.
    pub(super) async fn note_refusals(&self, refused: &[Refusal]) -> Result<()> {
        if refused.is_empty() {
            return Ok(());
        }
        let known = self.lineage().last().unwrap_or(self).refusals().await?;
        let new: Vec<Refusal> = refused.iter().filter(|refusal| !known.contains(refusal)).cloned().collect();
        for run in self.lineage() {
            refusals::append(self.machine(), &run.folder().path(REFUSALS_FILE), &new).await?;
        }
        Ok(())
    }
}
