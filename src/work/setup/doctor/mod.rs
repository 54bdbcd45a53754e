//! Checking a whole set-up. A probe that could not run is never a pass.

mod agents;
mod mods;
mod probe;
mod programs;
mod settings;
mod versions;

use futures_util::future::join3;
use serde::Serialize;
use serde_json::Value;

pub use self::probe::{MOST_USD, probe};
use crate::base::failure::{Failure, Result};
use crate::base::hosts::BackEndName;
use crate::base::json;
use crate::base::text::{count, one_line};
use crate::engine::agents::Agents;
use crate::engine::sandbox;
use crate::project::backlog::BacklogDir;
use crate::project::user_config::{Casting, UserConfig};
use crate::project::{Project, detect};
use crate::rules::backlog::Class;
use crate::rules::checks::CheckKind;
use crate::rules::config::{Config, TrackerKind, WITHOUT_EFFECT};
use crate::rules::knowledge::Knowledge;
use crate::system::files;
use crate::system::git::Git;
use crate::system::machine::Machine;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub topic: &'static str,
    pub status: Status,
    pub detail: String,
    pub fix: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// Absent, and not needed.
    Note,
    Warn,
    Fail,
    /// The probe could not run.
    Unknown,
}

/// `is_mod` says that this code runs as a mod, which proves that mods are allowed.
/// `wanted` is the back end that was asked for, or the session's host.
pub async fn examine(machine: &dyn Machine, dir: &str, is_mod: bool, wanted: Option<BackEndName>) -> Vec<Finding> {
    let loaded = Project::load(machine, dir).await;
    let user = UserConfig::load(machine).await;
    let project = match &loaded {
        Ok(project) => project.clone(),
        Err(_) => Project::find(machine, dir)
            .await
            .map_or_else(|_| Project { root: dir.into(), ..Project::default() }, |found| found.0),
    };
    let tracker = match project.config.tracker.kind {
        Some(kind) => Some(kind),
        None => detect::tracker(Git::inside(machine, &project.root)).await.ok().map(|found| found.value),
    };
    let has_own_agents = user.as_ref().is_ok_and(|user| user.agents.command.is_some());
    let cast = user.as_ref().map(|user| cast_by(user, wanted)).unwrap_or_default();
    let (hosts, git, gh) = join3(
        programs::back_ends(machine, dir, &cast, has_own_agents),
        programs::git(machine, &project),
        programs::gh(machine, &project, tracker),
    )
    .await;
    let has_claude = is_mod || hosts[0].status != Status::Note && hosts[0].status != Status::Fail;
    let mut findings = [hosts, git, vec![gh]].concat();
    findings.extend(programs::curl(machine, &project).await);
    if let Ok(user) = &user {
        match Box::pin(Agents::choose(machine, &project, wanted)).await {
            Ok(agents) => findings.extend(agents::examine(machine, &agents, user.wants_sandbox()).await),
            Err(failure) => findings.push(Finding::broken_file("agents", failure)),
        }
    }
    findings.extend(settings::examine(machine, &project, has_claude, is_mod).await);
    findings.push(match user {
        Ok(_) => Finding::ok("user config", UserConfig::path(machine)),
        Err(failure) => Finding::broken_file("user config", failure),
    });
    match loaded {
        Ok(project) => {
            findings.extend(
                config(machine, &project).await.unwrap_or_else(|failure| vec![Finding::unknown("config", failure)]),
            );
            findings
                .push(checks(machine, &project).await.unwrap_or_else(|failure| Finding::unknown("checks", failure)));
            findings.extend(sandbox(machine, &project).await);
        }
        Err(failure) => findings.push(Finding::broken_file("config", failure)),
    }
    findings
        .push(backlog(machine, dir, tracker).await.unwrap_or_else(|failure| Finding::broken_file("backlog", failure)));
    findings
}

/// The back ends that a run would use by name.
fn cast_by(user: &UserConfig, wanted: Option<BackEndName>) -> Vec<BackEndName> {
    let agents = &user.agents;
    let mut names = Vec::from_iter(wanted.or(agents.host).filter(|_| agents.command.is_none()));
    for casting in agents.roles.values().chain(&agents.review).chain(&agents.fallback) {
        if let Casting::BackEnd(name) = casting {
            names.push(*name);
        }
    }
    names
}

impl Finding {
    fn ok(topic: &'static str, detail: impl Into<String>) -> Self {
        Self { topic, status: Status::Ok, detail: detail.into(), fix: None }
    }

    pub fn note(topic: &'static str, detail: impl Into<String>) -> Self {
        Self { status: Status::Note, ..Self::ok(topic, detail) }
    }

    fn with_fix(status: Status, topic: &'static str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { topic, status, detail: detail.into(), fix: Some(fix.into()) }
    }

    pub fn broken_file(topic: &'static str, failure: Failure) -> Self {
        Self::with_fix(Status::Fail, topic, one_line(&failure.to_string()), "correct that, and run doctor again")
    }

    fn unknown(topic: &'static str, failure: Failure) -> Self {
        Self { status: Status::Unknown, ..Self::broken_file(topic, failure) }
    }
}

async fn config(machine: &dyn Machine, project: &Project) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    match &project.config_path {
        None => findings
            .push(Finding::note("config", "none, so detection supplies the defaults; `thirdshift onboard` writes one")),
        Some(path) => {
            findings.push(Finding::ok("config", path));
            let written: Value = json::parse_json(path, &files::read_text(machine, path).await?.unwrap_or_default())?;
            let idle = Config::keys_without_effect(&written);
            if !idle.is_empty() {
                let detail = format!("without effect in this version: {}", idle.join(", "));
                findings.push(Finding::with_fix(
                    Status::Warn,
                    "config",
                    detail,
                    "remove them, unless another tool reads this file",
                ));
            }
        }
    }
    let strays = Knowledge::load(machine, &project.root).await?.strays;
    if !strays.is_empty() {
        let fix = "use one of review-context.md, review-context/NAME.md, security-rules.md, blocker-mutants.md, \
                   doc-routing.md, intake.md and design-tokens/*.md, in one folder";
        findings.push(Finding::with_fix(
            Status::Warn,
            "knowledge",
            format!("no agent reads {}", strays.join(", ")),
            fix,
        ));
    }
    Ok(findings)
}

/// It tries a command inside. A project whose commands cannot be read has that reported already.
async fn sandbox(machine: &dyn Machine, project: &Project) -> Option<Finding> {
    let routine = project.routine(machine).await.ok()?;
    if routine.is_unsandboxed() {
        return Some(Finding::note("sandbox", "off in your own config: commands run as you"));
    }
    project.repository.as_ref()?;
    Some(match sandbox::probe(machine, project, &routine).await {
        Ok(()) => {
            Finding::ok("sandbox", [vec!["works".to_owned()], routine.openings.lines()].concat().join("; opens "))
        }
        Err(failure) => {
            Finding::with_fix(Status::Fail, "sandbox", failure.to_string(), "do that, and run doctor again")
        }
    })
}

async fn checks(machine: &dyn Machine, project: &Project) -> Result<Finding> {
    let routine = project.routine(machine).await?;
    let mut names: Vec<&str> =
        routine.checks.iter().filter(|check| check.kind != CheckKind::SetUp).map(|check| &*check.name).collect();
    names.dedup();
    Ok(match names[..] {
        [] if routine.allow_unverified => {
            Finding::note("checks", "none, and allowUnverified lets work be delivered without")
        }
        [] => Finding::with_fix(
            Status::Warn,
            "checks",
            "none, so `run` will refuse to deliver",
            "`thirdshift onboard --set test=COMMAND`",
        ),
        _ => Finding::ok("checks", format!("{} (listed, not run)", names.join(", "))),
    })
}

async fn backlog(machine: &dyn Machine, dir: &str, tracker: Option<TrackerKind>) -> Result<Finding> {
    let Some(folder) = BacklogDir::find(machine, dir).await? else {
        let has_tickets = matches!(tracker, Some(TrackerKind::Github | TrackerKind::Jira));
        return Ok(Finding::note("backlog", if has_tickets { "none" } else { "none; `thirdshift init` starts one" }));
    };
    let backlog = folder.load(machine).await?;
    Ok(match backlog.errors().next() {
        None => Finding::ok(
            "backlog",
            format!("{} open, {} ready", backlog.units.len(), backlog.in_class(Class::Ready).count()),
        ),
        Some(first) => {
            let place = format!("{}:{}", folder.path_from(dir, &first.file), first.line);
            let detail = format!("{}, the first at {place}", count(backlog.errors().count(), "structural error"));
            Finding::with_fix(
                Status::Fail,
                "backlog",
                detail,
                "`thirdshift lint` explains each, and --fix repairs some",
            )
        }
    })
}

impl Config {
    /// The keys of [`WITHOUT_EFFECT`] that a config's JSON sets.
    pub fn keys_without_effect(written: &Value) -> Vec<String> {
        let mut found = Vec::new();
        for pattern in WITHOUT_EFFECT {
            let mut matches = vec![(String::new(), written)];
            for wanted in pattern.split('.') {
                let inner = matches.iter().flat_map(|(path, value)| {
                    let fields = value.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value));
                    let items =
                        value.as_array().into_iter().flatten().enumerate().map(|(at, value)| (at.to_string(), value));
                    let named =
                        fields.chain(items).filter(|(key, value)| (wanted == "*" || key == wanted) && !value.is_null());
                    named.map(move |(key, value)| (format!("{path}.{key}"), value))
                });
                matches = inner.collect();
            }
            found.extend(matches.into_iter().map(|(path, _)| path[1..].to_owned()));
        }
        found
    }
}
