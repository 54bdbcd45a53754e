//! The programs that Thirdshift starts.

use futures_util::future::join3;
use jiff::SignedDuration;

use super::{Finding, Status};
use crate::base::text::{clip, one_line};
use crate::engine::worktree;
use crate::project::{Project, detect};
use crate::rules::config::TrackerKind;
use crate::system::git::Git;
use crate::system::machine::{Command, Machine, MachineErrorKind};
use crate::system::places::Repository;
use crate::system::process;

const PATIENCE: SignedDuration = SignedDuration::from_secs(30);

struct Program {
    topic: &'static str,
    oldest: [u32; 3],
    /// How to get it, and how to update it.
    fix: &'static str,
}

const CLAUDE: Program =
    Program { topic: "Claude Code", oldest: [2, 1, 287], fix: "install or update Claude Code (`claude update`)" };
const OPENCODE: Program =
    Program { topic: "opencode", oldest: [1, 19, 0], fix: "install or update opencode (`opencode upgrade`)" };
const NODE: Program = Program {
    topic: "Node",
    oldest: [20, 0, 0],
    fix: "install Node 20 or later, on PATH; review, run and night need it",
};
const GIT: Program = Program { topic: "git", oldest: [2, 30, 0], fix: "install git 2.30 or later, on PATH" };
const GH: Program = Program { topic: "gh", oldest: [2, 0, 0], fix: "install the GitHub CLI, on PATH" };

/// Claude Code, opencode, then Node. One host is enough.
pub async fn hosts(machine: &dyn Machine, dir: &str, has_own_agents: bool) -> Vec<Finding> {
    let (claude, opencode, node) = join3(
        CLAUDE.probe(machine, dir, "claude"),
        OPENCODE.probe(machine, dir, "opencode"),
        NODE.probe(machine, dir, &machine.facts().node),
    )
    .await;
    let is_needed = claude.is_none() && opencode.is_none() && !has_own_agents;
    vec![
        claude.unwrap_or_else(|| CLAUDE.missing(is_needed)),
        opencode.unwrap_or_else(|| OPENCODE.missing(is_needed)),
        node.unwrap_or_else(|| NODE.missing(true)),
    ]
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
            Ok(output) if output.timed_out => return unknown("gave no answer"),
            Ok(output) if !output.succeeded() => return unknown(&format!("failed: {}", output.stderr)),
            Ok(output) => output,
        };
        let Some(version) = version_in(&output.stdout) else { return unknown("named no version") };
        let dotted = |[major, minor, patch]: [u32; 3]| format!("{major}.{minor}.{patch}");
        Some(match version >= self.oldest {
            true => Finding::ok(self.topic, dotted(version)),
            false => Finding::with_fix(
                Status::Fail,
                self.topic,
                format!("{} is older than {}", dotted(version), dotted(self.oldest)),
                self.fix,
            ),
        })
    }

    fn missing(&self, is_needed: bool) -> Finding {
        match is_needed {
            true => Finding::with_fix(Status::Fail, self.topic, "not on PATH", self.fix),
            false => Finding::note(self.topic, "not on PATH, and not needed here"),
        }
    }
}

fn version_in(text: &str) -> Option<[u32; 3]> {
    text.split(|c: char| !c.is_ascii_digit() && c != '.').find_map(|word| {
        let mut numbers = word.split('.').map(|number| number.parse().ok());
        Some([numbers.next()??, numbers.next()??, numbers.next()??])
    })
}
