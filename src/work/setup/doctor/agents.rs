//! Who would play the agents of a run from here, and what stands in their way. It calls no model.

use super::{Finding, Status};
use crate::engine::agents::Agents;
use crate::system::machine::Machine;

const TOPIC: &str = "agents";

pub async fn examine(machine: &dyn Machine, agents: &Agents, has_walls: bool) -> Vec<Finding> {
    let mut findings = Vec::from_iter(agents.recipients().iter().map(|one| Finding::ok(TOPIC, one.describe())));
    for player in agents.lineup.players() {
        if let Some(advice) = player.back_end.missing_login(machine).await {
            findings.push(Finding::with_fix(Status::Warn, TOPIC, "no login was found", advice));
        }
        match player.back_end.obstacles(machine, has_walls).await {
            Err(failure) => findings.push(Finding::broken_file(TOPIC, failure)),
            Ok(obstacles) => {
                for obstacle in obstacles {
                    let status = if obstacle.is_fatal { Status::Fail } else { Status::Warn };
                    findings.push(Finding::with_fix(status, TOPIC, obstacle.cause, obstacle.remedy));
                }
            }
        }
    }
    findings
}
