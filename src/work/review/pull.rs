//! `review pr`: a verdict on anyone's pull request. Its files are read, and nothing in it is run or obeyed.

use serde::{Deserialize, Serialize};

use super::target::Chosen;
use super::{Source, Target};
use crate::base::failure::{Failure, Result};
use crate::engine::workflow::Run;
use crate::project::Project;
use crate::project::instructions::Library;
use crate::project::redact::Redactor;
use crate::rules::decisions::Record;
use crate::rules::review::{Conclusion, ReviewOutcome, Row};
use crate::system::context::Context;
use crate::system::git::{Git, Mode, RefName};
use crate::trackers::github::GitHub;
use crate::trackers::github::pulls::Pull;
use crate::trackers::github::references::{self, Reference};
use crate::trackers::github::verdict::PullVerdict;

/// What a host or we would act on, were it checked out.
const SETTINGS: [&str; 5] = [".claude/", ".opencode/", "opencode.json", "AGENTS.md", "CLAUDE.md"];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reviewed {
    pub number: u64,
    pub head: String,
    pub record: Record,
}

pub async fn choose(context: &Context, project: &Project, typed: &str) -> Result<(Chosen, Reviewed)> {
    let git = Git::new(&*context.machine, &project.require_repository()?.root);
    let github = GitHub::for_command(context, project).await?;
    let number = github.number_in(typed, "pull").await?;
    let number = number.ok_or_else(|| Failure::usage("Name a pull request by its number or its address."))?;
    let pull = github.pull(number).await?;
    if !pull.is_open {
        return Err(Failure::usage(format!("#{number} is closed.")));
    }
    let theirs = RefName::full(&format!("refs/pull/{number}/head"));
    let head = git.fetch("origin", &theirs, &RefName::ours(&format!("pulls/{number}"))).await?;
    let tip = git.fetch_branch("origin", &pull.base).await?;
    let (Some(head), Some(tip)) = (head, tip) else {
        return Err(Failure::usage(format!("origin does not have the commits of #{number}.")));
    };
    let unrelated =
        || Failure::usage(format!("#{number} shares no history with {} here. Is the clone shallow?", pull.base));
    let base: String = git.merge_base(&tip, &[&head]).await?.ok_or_else(unrelated)?.into();
    refuse_its_settings(git, project, &pull, &base, &head).await?;
    let record = match ticket_record(&github, &pull).await? {
        Some(record) => record,
        None => committed_record(git, &base, &head).await?.unwrap_or_default(),
    };
    let source = Source::Commit { commit: without_new_links(git, &base, &head).await? };
    // Rendering a screen would run its code.
    let record = Record { frames: Vec::new(), ..record };
    let title = format!("pull request #{number}, \"{}\"", pull.title);
    let chosen = Chosen { title, target: Target::Change { base, paths: Vec::new() }, source, item: None };
    Ok((chosen, Reviewed { number, head: head.into(), record }))
}

impl Reviewed {
    pub fn rows(&self) -> Vec<Row> {
        let decisions = self.record.decisions.iter();
        decisions.map(|row| Row { id: row.id.clone(), text: format!("{}: {}", row.decision, row.resolution) }).collect()
    }

    /// Posts the verdict, and returns a line that says so. An unfinished review has none.
    pub async fn post(&self, run: &Run, outcome: &ReviewOutcome) -> Result<String> {
        if matches!(outcome.conclusion, Conclusion::Halted { .. } | Conclusion::Undecided) {
            return Ok("No verdict was posted.\n".into());
        }
        let machine = run.machine();
        let project = Project::load(machine, &run.state().root).await?;
        let redactor = Redactor::knowing(machine, &project, &run.secrets())?;
        let github = GitHub::for_run(run, &project).await?;
        let verdict = PullVerdict::of(&self.head, &self.record, outcome);
        let receipt = verdict.publish(run, &github, self.number, &redactor, async || Ok(())).await?;
        Ok(format!("verdict: {}\n{}\n", verdict.word(), receipt.url))
    }
}

/// Agents take their settings from the user's checkout, so that must not be the pull request's.
async fn refuse_its_settings(git: Git<'_>, project: &Project, pull: &Pull, base: &str, head: &str) -> Result<()> {
    let Some(shared) = git.merge_base("HEAD", &[head]).await? else { return Ok(()) };
    if git.is_ancestor(&shared, base).await? {
        return Ok(());
    }
    let instructions = Library::read(git.machine, &project.root, None).await?.sources;
    let is_setting = |path: &str| SETTINGS.iter().any(|name| path.to_lowercase().contains(&name.to_lowercase()));
    let changed = git.changed_files(base, &shared).await?;
    let Some(path) = changed.iter().find(|path| is_setting(path) || instructions.contains(path)) else { return Ok(()) };
    let message = format!("Your checkout holds #{}, which changes {}.", pull.number, crate::base::text::one_line(path));
    Err(Failure::usage(message).hint(format!("Switch to {}, and review it from there.", pull.base)))
}

/// The record that someone with write access agreed to on the first ticket that it closes and that has one.
async fn ticket_record(github: &GitHub, pull: &Pull) -> Result<Option<Record>> {
    for Reference { repository, number } in references::closed_by(&pull.body, &github.place) {
        if github.is_named(&repository).await?
            && github.has_number(number).await?
            && let Ok(posted) = github.posted_record(&github.comments(number).await?).await?
        {
            return Ok(Some(posted.record));
        }
    }
    Ok(None)
}

/// As it was first committed, so that no later edit can lower the bar. Its author wrote it, so it excludes nothing.
async fn committed_record(git: Git<'_>, base: &str, head: &str) -> Result<Option<Record>> {
    for (commit, path) in git.files_added_in(&format!("{base}..{head}"), "*-decisions.md").await? {
        let Some(text) = git.read_file(&commit, &path).await? else { continue };
        let (record, violations) = Record::parse(&text);
        // Other documents have such names too.
        if violations.is_empty() || !record.decisions.is_empty() {
            return Ok(Some(Record { exclusions: Vec::new(), ..record }));
        }
    }
    Ok(None)
}

/// A link could lead a reviewer to any file of the user's, and from there into a public comment. Each link that the
/// pull request brings becomes a file that holds its target.
async fn without_new_links(git: Git<'_>, base: &str, head: &str) -> Result<String> {
    let changes = git.changes(base, head).await?;
    let links = changes.iter().filter(|change| change.new_mode == Mode::Link);
    let as_files: Vec<(String, &str)> = links.map(|link| (link.path.clone(), link.new_blob.as_str())).collect();
    if as_files.is_empty() {
        return Ok(head.into());
    }
    let tree = git.tree_with(head, &as_files).await?;
    Ok(git.commit_privately(&tree, Some(head), "Links as files, for a review").await?.into())
}
