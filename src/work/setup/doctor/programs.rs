//! The programs that Thirdshift starts.

use futures_util::future::join;
use jiff::SignedDuration;
use strum::IntoEnumIterator;

use super::versions::{CURL, GH, GIT, NODE, Program};
use super::{Finding, Status};
use crate::base::hosts::BackEndName;
use crate::base::text::{clip, one_line};
use crate::base::together::join_all;
use crate::engine::worktree;
use crate::project::programs::{self, version_in};
use crate::project::{Project, detect};
use crate::rules::config::TrackerKind;
use crate::system::git::Git;
use crate::system::machine::{Command, Machine, MachineErrorKind};
use crate::system::places::Repository;
use crate::system::process;
use crate::trackers::github::bot_needs_curl;

const PATIENCE: SignedDuration = SignedDuration::from_secs(30);
/// How a mod hears that a program is not there.
const NOT_FOUND: i32 = 127;

/// Each back end, then Node. `cast` are those that the user's config names. With none, one of them is enough.
pub async fn back_ends(machine: &dyn Machine, dir: &str, cast: &[BackEndName], has_own_agents: bool) -> Vec<Finding> {
    let look = async |name| Program::of(name).probe(machine, dir, &programs::of(machine, name).await).await;
    let (found, node) =
        join(join_all(BackEndName::iter().map(look)), NODE.probe(machine, dir, &machine.facts().node)).await;
    let has_none = found.iter().all(Option::is_none) && !has_own_agents;
    let mut findings = Vec::new();
    for (name, found) in BackEndName::iter().zip(found) {
        let is_cast = cast.contains(&name);
        // Codex is no host, so it matters only where it is to play agents.
        let matters = is_cast || name != BackEndName::Codex;
        findings.push(match found {
            None => Program::of(name).missing(is_cast || has_none && matters),
            Some(finding) if matters || finding.status == Status::Ok => finding,
            Some(finding) => Finding::note(finding.topic, format!("{}; not used here", finding.detail)),
        });
    }
    findings.push(node.unwrap_or_else(|| NODE.missing(true)));
    findings
}

pub async fn git(machine: &dyn Machine, project: &Project) -> Vec<Finding> {
    let Some(program) = GIT.probe(machine, &project.root, "git").await else { return vec![GIT.missing(true)] };
    let git = Git::inside(machine, &project.root);
    let failed = |detail: &str, fix: &str| Finding::with_fix(Status::Fail, "repository", detail, fix);
    let repository = async {
        if project.repository.is_none() {
            return Ok(failed("this folder is in none", "run `git init`, or pass -C DIR"));
        }
        Ok(if git.head_commit().await?.is_none() {
            failed("it has no commit for work to start from", "make a first commit")
        } else if !git.knows_who_commits().await? {
            failed("git does not know who commits", "set user.name and user.email with `git config`")
        } else {
            Finding::ok("repository", &project.root)
        })
    };
    let repository = repository.await.unwrap_or_else(|failure| Finding::unknown("repository", failure));
    let worktrees = match &project.repository {
        Some(found) if repository.status == Status::Ok => worktrees(machine, found).await,
        _ => Vec::new(),
    };
    [vec![program, repository], worktrees].concat()
}

/// Only what is wrong.
async fn worktrees(machine: &dyn Machine, repository: &Repository) -> Vec<Finding> {
    let finding = |obstacle| Finding::with_fix(Status::Fail, "worktrees", obstacle, "do that, and run doctor again");
    match worktree::obstacles(machine, repository).await {
        Ok(obstacles) => obstacles.into_iter().map(finding).collect(),
        Err(failure) => vec![Finding::unknown("worktrees", failure)],
    }
}

/// The login is tried only where tickets need it, since that goes over the network.
pub async fn gh(machine: &dyn Machine, project: &Project, tracker: Option<TrackerKind>) -> Finding {
    let is_needed = matches!(tracker, Some(TrackerKind::Github | TrackerKind::Jira));
    let program = GH.probe(machine, &project.root, "gh").await.unwrap_or_else(|| GH.missing(is_needed));
    if program.status != Status::Ok {
        return program;
    } else if !is_needed {
        return Finding::note(
            "gh",
            format!("{}; login not checked, since this project uses no tickets", program.detail),
        );
    }
    let url = detect::origin_url(Git::inside(machine, &project.root)).await.ok().flatten().unwrap_or_default();
    let server = machine.facts().var("GH_HOST").unwrap_or(detect::server_of(&url));
    if server.is_empty() {
        return Finding::with_fix(
            Status::Unknown,
            "gh",
            "there is no origin to check the login for",
            "git remote add origin URL",
        );
    }
    let login = format!("gh auth login --hostname {server}");
    match process::run(machine, &Command::new(&project.root, ["gh", "auth", "status", "--hostname", server]), PATIENCE)
        .await
    {
        Ok(output) if output.succeeded() => Finding::ok("gh", format!("{}, logged in to {server}", program.detail)),
        Ok(output) if !output.timed_out => {
            Finding::with_fix(Status::Fail, "gh", format!("no working login for {server}"), login)
        }
        _ => Finding::with_fix(
            Status::Unknown,
            "gh",
            format!("no answer about the login for {server}"),
            "check the network, then `gh auth status`",
        ),
    }
}

/// Only where it is needed.
pub async fn curl(machine: &dyn Machine, project: &Project) -> Option<Finding> {
    if !bot_needs_curl(machine, project).await {
        return None;
    }
    Some(CURL.probe(machine, &project.root, "curl").await.unwrap_or_else(|| CURL.missing(true)))
}

impl Program {
    /// `None` if it is not installed.
    async fn probe(&self, machine: &dyn Machine, dir: &str, program: &str) -> Option<Finding> {
        let unknown = |cause: &str| {
            let detail = format!("`{program} --version` {}", clip(&one_line(cause), 200));
            Some(Finding::with_fix(Status::Unknown, self.topic, detail, format!("run that yourself, or {}", self.fix)))
        };
        let output = match process::run(machine, &Command::new(dir, [program, "--version"]), PATIENCE).await {
            Err(error) if error.kind == MachineErrorKind::NotFound => return None,
            Err(error) => return unknown(&format!("could not start: {error}")),
            Ok(output) if output.code == Some(NOT_FOUND) && output.stderr.is_empty() => return None,
            Ok(output) if output.timed_out => return unknown("gave no answer"),
            Ok(output) if !output.succeeded() => return unknown(&format!("failed: {}", output.stderr)),
            Ok(output) => output,
        };
        let Some(version) = version_in(&output.stdout) else { return unknown("named no version") };
        Some(self.judge(version))
    }

    fn missing(&self, is_needed: bool) -> Finding {
        if is_needed {
            Finding::with_fix(Status::Fail, self.topic, "not on PATH", self.fix)
        } else {
            Finding::note(self.topic, "not on PATH, and not needed here")
        }
    }
}
