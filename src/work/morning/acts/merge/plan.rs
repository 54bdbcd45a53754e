//! What a merge takes, in what order, and what it leaves out.

use rustc_hash::FxHashMap;

use super::super::items::{Item, Items, Standing, titles_of};
use super::super::{Preview, quoted};
use super::ci::{self, Verdict};
use super::hook::PostMergeHook;
use super::{Merge, checkout, not_merged};
use crate::base::failure::{Failure, Result};
use crate::base::text::count;
use crate::project::Project;
use crate::rules::config::MergeMethod;
use crate::system::context::Context;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::branches::order::{self, Stacked};
use crate::work::branches::{self, BranchFate, DeliveredBranch};
use crate::work::night::{self, request};

pub struct MergePlan {
    /// With the config's method, if it names none.
    pub(super) request: Merge,
    /// The branch that the person is on, unless that is one of ours.
    pub(super) trunk: Option<String>,
    /// Each after those that are beneath it.
    pub(super) to_merge: Vec<Stacked>,
    /// Merged already: by hand, on GitHub, or by a `merge` that was cut short.
    pub(super) to_clear: Vec<DeliveredBranch>,
    /// A line for each that cannot be merged.
    pub(super) left_out: Vec<String>,
    /// Of every delivery, before the merge.
    pub(super) fates: Vec<(DeliveredBranch, BranchFate)>,
    /// The latest night's trial merge, if checks ran on that and passed.
    pub(super) green_trial: Option<String>,
    pub(super) hook: Option<PostMergeHook>,
    /// The keys of the items that were asked for. Any other is taken because it lies beneath one.
    asked_for: Vec<String>,
    /// A line for each that needs nothing more.
    finished: Vec<String>,
    /// How the CI of each pull request stands now, by its item's key.
    ci: FxHashMap<String, Verdict>,
}

impl MergePlan {
    pub async fn of(context: &Context, project: &Project, items: &Items, merge: &Merge) -> Result<Self> {
        let machine = &*context.machine;
        let repository = project.require_repository()?;
        let git = Git::new(machine, &repository.root);
        request::refuse_second(context, repository, "").await?;
        let mut plan = Self {
            request: Merge { method: merge.method.or(project.config.merge), ..merge.clone() },
            trunk: branches::trunk(git, items.fates.iter().map(|(delivered, _)| delivered)).await?,
            to_merge: Vec::new(),
            to_clear: Vec::new(),
            left_out: Vec::new(),
            fates: items.fates.clone(),
            green_trial: None,
            hook: PostMergeHook::find(machine, repository).await?,
            asked_for: Vec::new(),
            finished: Vec::new(),
            ci: FxHashMap::default(),
        };
        if merge.items.is_empty() {
            plan.asked_for = items.fates.iter().map(|(delivered, _)| delivered.key.clone()).collect();
        }
        for typed in &merge.items {
            plan.ask_for(items.find(typed)?, items)?;
        }
        for (delivered, fate) in &items.fates {
            if matches!(fate, BranchFate::Merged(_)) && plan.asked_for.contains(&delivered.key) {
                plan.to_clear.push(delivered.clone());
            }
        }
        let night = night::Report::since(machine, repository, None).await?.pop();
        let trial = night.as_ref().and_then(|night| night.summary.trial.as_ref());
        let green_trial = trial.filter(|trial| !trial.verdict.runs.is_empty() && trial.verdict.red.is_empty());
        plan.green_trial = green_trial.map(|trial| trial.verdict.head.clone());
        // The order is that of the report.
        let reported: Vec<&str> =
            night.iter().flat_map(|night| night.summary.to_merge()).map(|entry| &*entry.key).collect();
        let waiting = order::preferring(items.waiting.clone(), &reported);
        let wanted = with_all_beneath(&waiting, &plan.asked_for);
        plan.ci = Box::pin(ci::verdicts(context, project, &wanted)).await?;
        for stacked in wanted {
            match plan.obstacle(machine, repository, items, stacked).await? {
                Some(why) => plan.left_out.push(not_merged(&stacked.delivered.title, &why)),
                None => plan.to_merge.push(stacked.clone()),
            }
        }
        let mut changes = Vec::new();
        for Stacked { delivered, .. } in plan.branches() {
            changes.extend(git.changes(&delivered.base, delivered.tip()).await?);
        }
        checkout::refuse_uncommitted(git, &changes).await?;
        Ok(plan)
    }

    fn ask_for(&mut self, item: &Item, items: &Items) -> Result<()> {
        let Item { key, title, .. } = item;
        match (item.standing, items.delivery(key)) {
            (Standing::Waiting | Standing::Merged, _) => self.asked_for.push(key.clone()),
            (Standing::Shipped, _) => self.finished.push(format!("\"{title}\" has shipped already.")),
            (Standing::Dropped, Some(delivered)) => {
                let failure = Failure::usage(format!("\"{title}\" cannot be merged: {}.", delivered.why_dropped()));
                return Err(match delivered.is_rejected {
                    true => failure.hint(format!("`thirdshift restore {key}` brings it back.")),
                    false => failure,
                });
            }
            (Standing::Dropped | Standing::Undelivered, _) => {
                return Err(Failure::usage(format!("\"{title}\" has not passed its checks and its review."))
                    .hint("`thirdshift report` says how it stands."));
            }
        }
        Ok(())
    }

    /// Why it cannot be merged, given what is to be merged before it.
    async fn obstacle(
        &self,
        machine: &dyn Machine,
        repository: &Repository,
        items: &Items,
        stacked: &Stacked,
    ) -> Result<Option<String>> {
        let delivered = &stacked.delivered;
        if let Some(why) = &delivered.seen.held {
            return Ok(Some(why.clone()));
        }
        if branches::is_running(machine, repository, &delivered.run).await? {
            return Ok(Some("it is being worked on again".into()));
        }
        if let Some(Verdict::Red(jobs)) = self.ci.get(&delivered.key).filter(|_| !self.request.skips_checks) {
            return Ok(Some(format!(
                "its CI has failed in {jobs}. `thirdshift run {} --address` has a builder mend that, and --no-checks \
                 merges regardless",
                delivered.key
            )));
        }
        let git = Git::new(machine, &repository.root);
        let is_for_trunk = match &self.trunk {
            Some(trunk) => branches::is_for_trunk(git, trunk, &delivered.into, &items.fates).await?,
            None => false,
        };
        if delivered.url.is_none() && !is_for_trunk {
            return Ok(Some(format!(
                "it is for {}. Switch to that branch first",
                branches::local_name(&delivered.into)
            )));
        }
        let is_taken = |key: &&String| self.to_merge.iter().any(|earlier| earlier.delivered.key == **key);
        let missing = stacked.beneath.iter().find(|key| !is_taken(key)).and_then(|key| items.delivery(key));
        Ok(missing.map(|blocker| format!("it is built on \"{}\", which is not merged", blocker.title)))
    }

    /// The local ones among [`Self::to_merge`].
    pub(super) fn branches(&self) -> Vec<&Stacked> {
        self.to_merge.iter().filter(|stacked| stacked.delivered.url.is_none()).collect()
    }

    pub fn preview(&self) -> Preview {
        let mut lines = self.finished.clone();
        if !self.to_merge.is_empty() {
            let how = match self.request.method {
                Some(MergeMethod::Squash) => ", each squashed to one commit",
                Some(MergeMethod::Rebase) => ", each rebased",
                Some(MergeMethod::Merge) | None => "",
            };
            lines.push(format!("To merge into {}, in this order{how}:", self.bases().join(" and ")));
            let numbered = self.to_merge.iter().zip(1..);
            lines.extend(numbered.map(|(stacked, place)| format!("  {place}. {}", self.describe(stacked))));
            if self.request.skips_checks {
                lines.push("The result will not be checked.".into());
            }
        }
        if !self.to_clear.is_empty() {
            lines.push(format!("Merged already, and still to clear up: {}.", titles_of(&self.to_clear)));
        }
        lines.extend(self.left_out.iter().cloned());
        let leaves_some_out = !self.left_out.is_empty();
        let question = match self.to_merge.len() {
            0 if self.to_clear.is_empty() => {
                if lines.is_empty() {
                    lines.push("Nothing waits for a merge.".into());
                }
                return Preview { lines, leaves_some_out, ..Preview::default() };
            }
            0 => "Clear up?".into(),
            1 => "Merge it?".into(),
            many => format!("Merge these {}?", count(many, "item")),
        };
        lines.extend(self.hook.as_ref().filter(|_| self.may_move_the_checkout()).map(PostMergeHook::announce));
        let tips: String = self.to_merge.iter().map(|stacked| stacked.delivered.tip()).collect();
        Preview { leaves_some_out, ..Preview::asking(question, lines, &tips) }
    }

    /// A pull request that is merged already may still have to be pulled.
    fn may_move_the_checkout(&self) -> bool {
        !self.to_merge.is_empty() || self.to_clear.iter().any(|delivered| delivered.url.is_some())
    }

    fn bases(&self) -> Vec<&str> {
        let mut bases = Vec::new();
        for Stacked { delivered, .. } in &self.to_merge {
            let base = self.trunk.as_deref().filter(|_| delivered.url.is_none()).unwrap_or(&delivered.into);
            if !bases.contains(&base) {
                bases.push(base);
            }
        }
        bases
    }

    fn describe(&self, stacked: &Stacked) -> String {
        let delivered = &stacked.delivered;
        let mut line = format!("{} ({})", delivered.title, delivered.url.as_ref().unwrap_or(&delivered.branch));
        if !self.asked_for.contains(&delivered.key) {
            let on_top = self.to_merge.iter().filter(|other| other.beneath.contains(&delivered.key));
            let titles: Vec<&str> = on_top.map(|other| &*other.delivered.title).collect();
            line += &format!(", which is beneath {}", quoted(&titles));
        }
        if delivered.seen.moved_to.is_some() {
            line += ", with commits of yours that no reviewer has read";
        }
        match self.ci.get(&delivered.key) {
            Some(Verdict::Red(jobs)) => line += &format!(", although its CI has failed in {jobs}"),
            Some(Verdict::RedAsOnTheBase) => line += ", whose CI fails as its base's does",
            Some(Verdict::Unfinished) => line += ", whose CI has not finished",
            Some(Verdict::Unknown) => line += ", whose CI could not be read",
            Some(Verdict::Clear) | None => {}
        }
        line
    }
}

fn with_all_beneath<'a>(waiting: &'a [Stacked], keys: &[String]) -> Vec<&'a Stacked> {
    let mut wanted: Vec<&String> = keys.iter().collect();
    for stacked in waiting.iter().rev() {
        if wanted.contains(&&stacked.delivered.key) {
            wanted.extend(&stacked.beneath);
        }
    }
    waiting.iter().filter(|stacked| wanted.contains(&&stacked.delivered.key)).collect()
}
