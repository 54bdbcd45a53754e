//! What would keep a night from working, found without calling a model.

use strum::IntoEnumIterator;

use crate::base::failure::Result;
use crate::base::hosts::BackEndName;
use crate::engine::agents::back_end;
use crate::project::Project;
use crate::project::user_config::UserConfig;
use crate::rules::checks::{CheckKind, Routine};
use crate::system::machine::Machine;
use crate::system::process::is_on_path;

/// A missing host or login.
pub async fn of_agents(machine: &dyn Machine, wanted: Option<BackEndName>) -> Result<Option<String>> {
    let user = UserConfig::load(machine).await?.agents;
    if user.command.is_some() {
        return Ok(None);
    }
    let wanted = wanted.or(user.host);
    for name in BackEndName::iter().filter(|name| wanted.is_none_or(|wanted| wanted == *name)) {
        if is_on_path(machine, name.program()).await {
            return Ok(back_end::named(name, &machine.facts().home, user.extra_usage).missing_login(machine).await);
        }
        if wanted.is_some() {
            return Ok(Some(format!("`{}` is not on PATH. Install {}.", name.program(), name.title())));
        }
    }
    Ok(Some("Neither `claude` nor `opencode` is on PATH. Install one.".into()))
}

pub fn of_project(project: &Project, routine: &Routine) -> Vec<String> {
    let has_checks = routine.allow_unverified || routine.checks.iter().any(|check| check.kind != CheckKind::SetUp);
    let stalls = [
        (project.repository.is_none(), "This folder is in no git repository. Run `git init`, and commit."),
        (!has_checks, "There are no checks, so nothing would be delivered. `thirdshift onboard` sets them up."),
    ];
    stalls.into_iter().filter(|(is_so, _)| *is_so).map(|(_, stall)| stall.into()).collect()
}
