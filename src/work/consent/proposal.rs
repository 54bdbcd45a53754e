//! Gathering the terms of an item from the checkout, the config and git.

use futures_util::future::join3;
use serde::Deserialize;

use super::{Agreements, Proposal, gate, items, jira_reads, records, tickets};
use crate::base::failure::{Failure, Reason, Result};
use crate::base::lenient;
use crate::base::{json, paths};
use crate::project::redact::Redactor;
use crate::project::{Project, detect};
use crate::rules::checks::{Check, Routine};
use crate::rules::config::Budget;
use crate::rules::decisions::{Base, Choices, Delivery, Destination, Item, Permissions, Record, Rigor, Source, Terms};
use crate::system::context::Context;
use crate::system::files;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::work::branches;

/// The terms for each item as things stand, with a minimal record for one that has none. It writes nothing.
/// Whoever puts them to a person adds the recipients.
pub async fn propose(
    context: &Context,
    project: &Project,
    items: Vec<Item>,
    choices: &Choices,
) -> Result<Vec<Proposal>> {
    let machine = &*context.machine;
    let store = Agreements::of(machine, project)?;
    let mut setting = Setting::read(machine, project).await?;
    let mut proposals = Vec::new();
    for item in items {
        let earlier = store.standing(&item.key).await?.filter(|earlier| gate::obstacle(context, earlier).is_none());
        let choices = earlier.map_or_else(|| choices.clone(), |earlier| choices.or(&earlier.choices));
        let posted = item.ticket().and_then(|ticket| ticket.posted());
        let choices = posted.map_or_else(|| choices.clone(), |posted| choices.or(&posted.seal.choices));
        tickets::require_text(&item)?;
        let loaded = records::load(machine, project, &item).await?;
        let mut proposal = setting.propose(item, loaded.record, choices).await?;
        if !loaded.unbacked.is_empty() {
            let rows = loaded.unbacked.join(", ");
            proposal.warnings.push(format!("The record credits you with {rows}, but no answer of yours backs that."));
        }
        proposal.warnings.extend(jira_reads::describe(machine, project, &proposal.terms.item).await?);
        proposals.push(proposal);
    }
    Ok(proposals)
}

/// What every item of one command shares, read once.
pub struct Setting<'a> {
    git: Git<'a>,
    project: &'a Project,
    routine: Routine,
    permissions: Permissions,
    uncommitted: Vec<String>,
    branch_prefix: String,
    bases: Vec<(Option<String>, Base)>,
    targets: Vec<Target>,
}

impl<'a> Setting<'a> {
    pub async fn read(machine: &'a dyn Machine, project: &'a Project) -> Result<Self> {
        let git = Git::new(machine, &project.require_repository()?.root);
        let (routine, permissions, uncommitted) =
            join3(project.routine(machine), permissions(machine), git.uncommitted_files()).await;
        let uncommitted = uncommitted?;
        Ok(Self {
            git,
            project,
            routine: routine?,
            permissions: permissions?,
            uncommitted,
            branch_prefix: branches::branch_prefix(machine, project).await?,
            bases: Vec::new(),
            targets: Vec::new(),
        })
    }

    /// For a record that the caller trusts, such as one that a tracker vouches for.
    pub async fn propose(&mut self, item: Item, mut record: Record, choices: Choices) -> Result<Proposal> {
        let config = &self.project.config;
        if choices.max_cost.is_some_and(|usd| !(usd.is_finite() && usd > 0.0)) {
            return Err(Failure::usage("An item's limit in dollars must be more than 0."));
        }
        let branch = format!("{}{}", self.branch_prefix, item.key);
        let usual = if item.ticket().is_some() { Some(Delivery::Pr) } else { config.deliver };
        let (destination, base) = match choices.deliver.or(usual).unwrap_or(Delivery::Branch) {
            Delivery::Branch => (Destination::Branch { branch }, self.base(choices.base.clone()).await?),
            Delivery::Pr => self.pull_request(branch, choices.base.as_deref()).await?,
        };
        let mut routine = self.routine.clone();
        routine.checks.extend(record.checks.iter().map(|line| Check::of_record(line)));
        routine.render =
            config.design.as_ref().and_then(|design| design.live_render.clone()).filter(|_| !record.frames.is_empty());
        // The app that is rendered runs outside the walls.
        if let Some(url) = routine.render.as_ref().and_then(|render| render.ready_probe.as_ref()) {
            routine.openings.open_address(url);
        }
        if choices.no_sandbox {
            routine.sandboxed = Some(false);
        }
        let mut warnings = Vec::new();
        if routine.render.is_some() {
            let bare = record.frames.iter().filter(|frame| super::frames::image_of(frame).is_none());
            warnings
                .extend(bare.map(|frame| format!("{} has no saved image, so its render is judged alone.", frame.id)));
        }
        if record.is_outdated_for(&item) {
            warnings.push("The item has changed since its record was written; an intake asks what that opens.".into());
        }
        if item.source == Source::Conversation {
            warnings
                .push(format!("An agent drafted the spec. Read it at {}", items::draft_path(self.project, &item.key)?));
        }
        if config.design.is_some() && !record.declares_design() {
            warnings.push("The record names no design frames, and does not say `Design: none`.".into());
        }
        let mut record_path = records::committed_path(self.project, &item);
        if let Destination::PullRequest { url, .. } = &destination {
            // Clones differ in the names of their folders.
            let name =
                url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', '\\', ':']).next().unwrap_or_default();
            record_path = paths::join(config.plans_dir(), &format!("{name}-{}-decisions.md", item.key));
        }
        if tickets::carries_agreement(self.project, &item) && !record.is_redacted_from(&item) {
            record.item_text = item.text();
        }
        if destination.remote().is_some() || tickets::listing(&item).is_some() {
            record = self.cleaned(&item, record).await?;
        }
        let usual = config.run_budget();
        let terms = Terms {
            rigor: Rigor::choose(choices.rigor, &record, config.rigor, &item),
            record_path,
            permissions: self.permissions.clone(),
            budget: Budget { usd: choices.max_cost.unwrap_or(usual.usd), ..usual },
            base,
            item,
            record,
            routine,
            destination,
            recipients: Vec::new(),
        };
        Ok(Proposal { terms, choices, left_behind: self.uncommitted.clone(), warnings })
    }

    async fn base(&mut self, named: Option<String>) -> Result<Base> {
        if let Some((_, base)) = self.bases.iter().find(|(known, _)| *known == named) {
            return Ok(base.clone());
        }
        let commit = self.git.resolve(named.as_deref().unwrap_or("HEAD")).await?.map(String::from);
        let base = match (named.clone(), commit) {
            (Some(name), Some(commit)) => Base { name, commit },
            (None, Some(commit)) => {
                let branch = self.git.current_branch().await?;
                Base { name: branch.unwrap_or_else(|| "HEAD".into()), commit }
            }
            (Some(name), None) => {
                return Err(Failure::usage(format!("The base `{name}` is no commit or branch here.")));
            }
            (None, None) => {
                return Err(Failure::usage("This repository has no commit to start from.").hint("Make one first."));
            }
        };
        self.bases.push((named, base.clone()));
        Ok(base)
    }

    /// It starts from the remote's branch as that now stands, so that no unpushed commit of the user's goes along.
    async fn pull_request(&mut self, branch: String, named: Option<&str>) -> Result<(Destination, Base)> {
        let git = self.git;
        let named = named.map(|name| name.trim_start_matches("origin/").to_owned());
        if !self.targets.iter().any(|target| target.named == named) {
            let missing = || {
                Failure::usage("A pull request needs a remote named origin.")
                    .hint("Add one, or pass `--deliver branch`.")
            };
            let url = detect::origin_url(git).await?.ok_or_else(missing)?;
            let unreadable = |failure: Failure| failure.because(Reason::BaseUnreadable);
            let against = match named.clone().or(self.project.config.default_branch.clone()) {
                Some(name) => name,
                None => git.remote_default_branch("origin").await.map_err(unreadable)?.unwrap_or_else(|| "main".into()),
            };
            let absent = || Failure::usage(format!("origin has no branch {against} for a pull request to go against."));
            let tip = git.fetch_branch("origin", &against).await.map_err(unreadable)?;
            let commit = tip.ok_or_else(absent).map_err(unreadable)?.into();
            self.targets.push(Target { named: named.clone(), url, against, commit });
        }
        let Target { url, against, commit, .. } =
            self.targets.iter().find(|target| target.named == named).cloned().expect("it was just read");
        let base = Base { name: format!("origin/{against}"), commit };
        Ok((Destination::PullRequest { branch, remote: "origin".into(), url, against }, base))
    }

    /// A record that leaves the machine is cleaned before a person reads it, so what they agree to is what is posted.
    async fn cleaned(&self, item: &Item, record: Record) -> Result<Record> {
        if item.ticket().and_then(|ticket| ticket.posted()).is_some_and(|posted| posted.record == record) {
            return Ok(record);
        }
        let known =
            crate::project::secrets::gather(self.git.machine, &self.project.root, &self.routine, "HEAD").await?;
        let redactor = Redactor::knowing(self.git.machine, self.project, &known)?;
        if let Some(check) = record.checks.iter().find(|check| redactor.clean(check) != **check) {
            let check = redactor.clean(check);
            return Err(Failure::usage(format!(
                "The record would be published, and its check `{check}` holds a secret or a local path. Rewrite it."
            )));
        }
        Ok(record.redacted(|text| redactor.clean(text)))
    }
}

/// A branch of origin that pull requests go against, and the `--base` that led to it.
#[derive(Clone)]
struct Target {
    named: Option<String>,
    url: String,
    against: String,
    commit: String,
}

async fn permissions(machine: &dyn Machine) -> Result<Permissions> {
    let path = paths::join(&crate::project::hosts::claude_dir(machine), "settings.json");
    let Some(text) = files::read_text(machine, &path).await? else { return Ok(Permissions::default()) };
    let settings: ClaudeSettings = json::parse_json(&path, if text.trim().is_empty() { "{}" } else { &text })?;
    Ok(settings.permissions)
}

#[derive(Deserialize)]
struct ClaudeSettings {
    #[serde(default, deserialize_with = "lenient::field")]
    permissions: Permissions,
}
