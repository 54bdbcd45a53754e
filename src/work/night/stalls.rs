//! What would keep a night from working, found without calling a model.

use jiff::SignedDuration;

use crate::base::failure::Result;
use crate::base::hosts::HostName;
use crate::base::paths;
use crate::base::platform::Platform;
use crate::project::user_config::UserConfig;
use crate::project::{Project, hosts};
use crate::rules::checks::{CheckKind, Routine};
use crate::system::machine::{Command, Machine};
use crate::system::{files, process};

const CLAUDE_LOGINS: [&str; 6] = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_USE_FOUNDRY",
];

/// A missing host or login. A host takes long to start, so it is asked only if nothing else shows a login.
pub async fn of_agents(machine: &dyn Machine, wanted: Option<HostName>) -> Result<Option<String>> {
    let user = UserConfig::load(machine).await?.agents;
    if user.command.is_some() {
        return Ok(None);
    }
    let wanted = wanted.or(user.host);
    for (name, program) in [(HostName::Claude, "claude"), (HostName::Opencode, "opencode")] {
        match wanted {
            Some(wanted) if wanted != name => {}
            _ if is_on_path(machine, program).await => return Ok(missing_login(machine, name).await),
            Some(_) => return Ok(Some(format!("`{program}` is not on PATH. Install {}.", name.title()))),
            None => {}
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

async fn is_on_path(machine: &dyn Machine, program: &str) -> bool {
    let facts = machine.facts();
    let (separator, endings): (_, &[&str]) =
        if facts.platform == Platform::Windows { (';', &[".exe", ".cmd"]) } else { (':', &[""]) };
    for dir in facts.var("PATH").or(facts.var("Path")).unwrap_or_default().split(separator) {
        for ending in endings {
            let path = paths::join(&paths::from_native(dir, facts.platform), &format!("{program}{ending}"));
            if machine.stat(&path).await.is_ok() {
                return true;
            }
        }
    }
    false
}

/// It looks at whether files and variables exist, and reads no secret.
async fn missing_login(machine: &dyn Machine, name: HostName) -> Option<String> {
    let facts = machine.facts();
    if name == HostName::Claude {
        let is_shown = CLAUDE_LOGINS.iter().any(|name| facts.var(name).is_some())
            || machine.stat(&(hosts::claude_dir(machine) + "/.credentials.json")).await.is_ok();
        let status = Command::new(&facts.home, ["claude", "auth", "status"]);
        let says_no = async || {
            let output = process::run(machine, &status, SignedDuration::from_secs(30)).await.ok()?;
            Some(serde_json::from_str::<serde_json::Value>(&output.stdout).ok()?["loggedIn"] == false)
        };
        let is_missing = !is_shown && says_no().await == Some(true);
        return is_missing.then(|| "Claude Code is not logged in. Run `claude auth login`.".into());
    }
    let stored = paths::join(&crate::system::places::data_dir(machine), "../opencode/auth.json");
    let mut is_shown = facts.env.keys().any(|name| name.ends_with("_API_KEY") || name == "OPENCODE_CONFIG_CONTENT")
        || machine.stat(&stored).await.is_ok();
    for config in hosts::opencode_user_configs(machine) {
        is_shown |=
            files::read_text(machine, &config).await.ok().flatten().is_some_and(|text| text.contains("provider"));
    }
    (!is_shown).then(|| "opencode shows no login or provider. If it needs one, run `opencode auth login`.".into())
}
