//! What would keep a night from working, found without calling a model.

use strum::IntoEnumIterator;

use crate::base::failure::Result;
use crate::base::hosts::BackEndName;
use crate::engine::agents::Lineup;
use crate::project::user_config::{Casting, UserConfig};
use crate::project::{Project, programs};
use crate::rules::checks::{CheckKind, Routine};
use crate::system::machine::Machine;

/// A back end that is missing, or a login.
pub async fn of_agents(machine: &dyn Machine, checkout: &str, wanted: Option<BackEndName>) -> Result<Vec<String>> {
    let user = UserConfig::load(machine).await?.agents;
    let main = match user.main_casting(wanted) {
        Some(casting) => casting,
        None => match first_installed(machine).await {
            Some(name) => Casting::BackEnd(name),
            None => return Ok(vec!["None of `claude`, `opencode` and `codex` is on PATH. Install one.".into()]),
        },
    };
    let mut stalls = Vec::new();
    for player in Lineup::new(main, checkout, &user).players() {
        let Some(name) = player.name() else { continue };
        if programs::find(machine, name).await.is_some() {
            stalls.extend(player.back_end.missing_login(machine).await);
        } else {
            stalls.push(format!("`{}` is not on PATH. Install {}.", name.program(), name.title()));
        }
    }
    Ok(stalls)
}

async fn first_installed(machine: &dyn Machine) -> Option<BackEndName> {
    for name in BackEndName::iter() {
        if programs::find(machine, name).await.is_some() {
            return Some(name);
        }
    }
    None
}

pub fn of_project(project: &Project, routine: &Routine) -> Vec<String> {
    let has_checks = routine.allow_unverified || routine.checks.iter().any(|check| check.kind != CheckKind::SetUp);
    let stalls = [
        (project.repository.is_none(), "This folder is in no git repository. Run `git init`, and commit."),
        (!has_checks, "There are no checks, so nothing would be delivered. `thirdshift onboard` sets them up."),
    ];
    stalls.into_iter().filter(|(is_so, _)| *is_so).map(|(_, stall)| stall.into()).collect()
}
