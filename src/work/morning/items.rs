//! Each item as it stands now: what its run left, and what git and the person have made of that since.

use super::Reported;
use super::naming::{Fit, Names};
use crate::base::failure::{Failure, Result};
use crate::base::order::Order;
use crate::base::text::one_line;
use crate::engine::workflow::screenshots::{self, Image};
use crate::engine::workflow::{Folder, Liveness, transcripts};
use crate::system::git::{Git, Patch};
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::branches::lineage::{self, HoldReasons, Lineage};
use crate::work::branches::order::{self, Stacked};
use crate::work::branches::{self, BranchFate, DeliveredBranch, aside};
use crate::work::review::follow_findings;
use crate::work::run::RunSummary;
use crate::work::run::change::ChangeSummary;
use crate::work::run::report::{ItemReport, Standing, resolved_conflict};

/// What has become of a repository's delivered branches, read once for any number of items.
pub struct Deliveries<'a> {
    machine: &'a dyn Machine,
    repository: &'a Repository,
    fates: Vec<(DeliveredBranch, BranchFate)>,
    hold_reasons: HoldReasons,
    lineages: Vec<Lineage>,
    stack: Vec<Stacked>,
}

impl<'a> Deliveries<'a> {
    pub async fn read(machine: &'a dyn Machine, repository: &'a Repository) -> Result<Self> {
        let fates = branches::fates(machine, repository).await?;
        let hold_reasons = lineage::hold_reasons(machine, repository, &fates).await?;
        let lineages = lineage::all(machine, repository).await?;
        // A base that is gone leaves the order unknown, and must not hide the rest.
        let stack = order::waiting(machine, repository, &fates).await.unwrap_or_default();
        Ok(Self { machine, repository, fates, hold_reasons, lineages, stack })
    }

    /// The items of these runs, and every other that waits for a merge. Those to merge come first, each after what it
    /// is built on, and otherwise in the order of `preferred`, which has keys.
    pub async fn items(&self, runs: &[Reported], preferred: &[&str]) -> Result<Vec<ItemReport>> {
        let mut items = Vec::new();
        for delivered in self.waiting().filter(|own| !runs.iter().any(|run| run.folder.id == own.run)) {
            if let Some(run) = Reported::load(self.machine, Folder::of(self.repository, &delivered.run)).await? {
                items.push(self.item(&run).await?);
            }
        }
        for run in runs {
            items.push(self.item(run).await?);
        }
        Ok(in_order(items, &order::preferring(self.stack.clone(), preferred)))
    }

    /// The newest run of the item with this key, branch, title or pull request, or else the run with this id.
    pub async fn find(&self, typed: &str, recent: &[Reported]) -> Result<ItemReport> {
        let fit = |run: &Reported| {
            let RunSummary { key, title, branch, url, .. } = &run.summary;
            Names { key, title, branch, run: &run.folder.id, url: url.as_deref() }.fit(typed)
        };
        let best = recent.iter().map(fit).max().filter(|best| *best > Fit::None);
        let mut alike: Vec<&Reported> = Vec::new();
        for run in recent.iter().rev().filter(|run| Some(fit(run)) == best) {
            let is_another_item = alike.iter().all(|known| known.summary.key != run.summary.key);
            if alike.is_empty() || (is_another_item && best < Some(Fit::Title)) {
                alike.push(run);
            }
        }
        let typed = one_line(typed);
        match alike[..] {
            [run] => self.item(run).await,
            [] => Err(Failure::usage(format!("No work on \"{typed}\" is known here."))
                .hint("`thirdshift report` lists the items.")),
            _ => {
                let keys: Vec<&str> = alike.iter().map(|run| run.summary.key.as_str()).collect();
                Err(Failure::usage(format!("\"{typed}\" could be any of {}.", keys.join(", "))))
            }
        }
    }

    pub async fn item(&self, run: &Reported) -> Result<ItemReport> {
        let machine = self.machine;
        let mut item = ItemReport::of(&run.summary);
        self.add_standing(&mut item, run);
        self.add_rejection(&mut item).await?;
        if let Some(delivered) = self.waiting().find(|own| own.run == item.run) {
            self.follow_branch(&mut item, delivered).await?;
        }
        let is_known = run.summary.change.as_ref().map(|change| &change.head) == item.head.as_ref();
        if !is_known && let (Some(base), Some(head)) = (&item.base, &item.head) {
            // Git may have dropped the commits of a branch that is long gone.
            let change = ChangeSummary::read(self.git(), base, head).await.unwrap_or_default();
            item.changes = change.commits;
            item.files = change.files;
        }
        if let (Some(review), Some(head)) = (&run.summary.review, &item.head) {
            // A restack or a person may have moved their lines. If git has dropped what was reviewed, they stay.
            let mut moved = review.clone();
            if follow_findings(self.git(), &mut moved.findings, &review.fingerprint, head).await.is_ok() {
                item.move_findings(review, &moved);
            }
        }
        let reviewed = run.summary.review.as_ref().map_or("", |review| &review.fingerprint);
        item.screenshots = screenshots::list(machine, &run.folder, reviewed).await?;
        item.transcripts = transcripts::list(machine, &run.folder).await?;
        Ok(item)
    }

    /// Why the run's branch must be neither merged nor built on, if that is so.
    pub fn hold(&self, summary: &RunSummary) -> Option<String> {
        match self.waiting().find(|own| own.run == summary.id) {
            Some(delivered) => self.hold_reasons.get(&delivered.branch)?.hold(true),
            None if summary.is_delivered() => None,
            None => self.hold_reasons.get(&summary.branch)?.hold(false),
        }
    }

    /// Whether the run's branch waits for a merge, and a person has changed it since its review.
    pub fn is_changed(&self, summary: &RunSummary) -> bool {
        self.waiting().any(|own| own.run == summary.id && own.seen.moved_to.is_some())
    }

    fn add_standing(&self, item: &mut ItemReport, run: &Reported) {
        let delivery = self.fates.iter().find(|(delivered, _)| delivered.key == item.key);
        let is_unshipped = self.lineages.iter().any(|own| own.key == item.key && !own.has_shipped());
        match delivery {
            _ if run.standing == Liveness::Running => {
                item.standing = Standing::Running;
                item.cause = run.state.doing(self.machine);
            }
            Some((delivered, _)) if delivered.run != item.run && item.standing == Standing::ToMerge => {
                item.standing = Standing::Replaced;
            }
            Some((delivered, BranchFate::Merged(_))) if delivered.run == item.run => item.standing = Standing::Merged,
            Some((delivered, BranchFate::Dropped)) if delivered.run == item.run => {
                item.standing = Standing::Rejected;
                item.cause = delivered.why_dropped().into();
            }
            _ if run.summary.outcome.is_none() => {
                item.cause = "It was cut short.".into();
                item.way_on = Some(format!("thirdshift {} --resume {}", run.state.kind.name(), item.run));
            }
            // Both shipping and more work remove the delivery.
            None if item.standing == Standing::ToMerge => {
                item.standing = if is_unshipped { Standing::Replaced } else { Standing::Merged };
            }
            _ => {}
        }
        if let Some(why) = self.hold(&run.summary) {
            item.standing = Standing::Held;
            item.cause = why;
            item.way_on = None;
        }
    }

    /// It also covers work that was never delivered, and an attempt that a later one has followed.
    async fn add_rejection(&self, item: &mut ItemReport) -> Result<()> {
        if item.key.is_empty() || matches!(item.standing, Standing::ToMerge | Standing::Running) {
            return Ok(());
        }
        let attempts = aside::all(self.machine, self.repository, &item.key).await?;
        let Some(place) = attempts.iter().rposition(|attempt| attempt.run == item.run) else { return Ok(()) };
        item.standing = Standing::Rejected;
        item.cause = match one_line(&attempts[place].reason) {
            reason if reason.is_empty() => "you gave no reason".into(),
            reason => reason,
        };
        item.way_on = (place + 1 == attempts.len()).then(|| format!("thirdshift restore {}", item.key));
        Ok(())
    }

    /// A restack or a person may have moved or renamed the branch since its run.
    async fn follow_branch(&self, item: &mut ItemReport, delivered: &DeliveredBranch) -> Result<()> {
        let git = self.git();
        item.branch = delivered.branch.clone();
        item.into = delivered.into.clone();
        item.head = Some(delivered.tip().into());
        item.base = Some(delivered.base.clone());
        if !delivered.resolved.is_empty() {
            item.flags.push(resolved_conflict(&delivered.resolved));
        }
        if delivered.seen.moved_to.is_some() {
            item.is_changed = true;
            item.flags.push(branches::CHANGED.into());
            // They may have rebased it, and the base's new commits are no part of the item.
            if let Ok(Some(base)) = git.merge_base(delivered.tip(), &[&delivered.base, &delivered.into]).await {
                item.base = Some(base.into());
            }
        }
        let own = self.stack.iter().find(|stacked| stacked.delivered.key == delivered.key);
        let beneath = self.waiting().filter(|other| own.is_some_and(|own| own.beneath.contains(&other.key)));
        item.on_top_of = beneath.map(|other| other.title.clone()).collect();
        Ok(())
    }

    fn waiting(&self) -> impl Iterator<Item = &DeliveredBranch> {
        self.fates.iter().filter(|(_, fate)| *fate == BranchFate::Waiting).map(|(delivered, _)| delivered)
    }

    fn git(&self) -> Git<'a> {
        Git::new(self.machine, &self.repository.root)
    }
}

/// Each item comes with all that is beneath it in `on_top_of`, and leaves with only what is directly beneath it.
fn in_order(mut ordered: Vec<ItemReport>, stack: &[Stacked]) -> Vec<ItemReport> {
    let place = |item: &ItemReport| stack.iter().position(|stacked| stacked.delivered.key == item.key);
    ordered.order_by_key(|item| (item.standing as u8, place(item)));
    for at in (0..ordered.len()).rev() {
        let (earlier, rest) = ordered.split_at_mut(at);
        let own = &mut rest[0].on_top_of;
        let beneath = earlier.iter().filter(|other| own.contains(&other.title));
        let further_down: Vec<&String> = beneath.flat_map(|other| &other.on_top_of).collect();
        own.retain(|title| !further_down.contains(&title));
    }
    ordered
}

/// The item's own change as a unified diff, without the work that it is built on. Empty if it has no branch yet.
pub async fn diff(machine: &dyn Machine, repository: &Repository, item: &ItemReport) -> Result<String> {
    let (Some(base), Some(head)) = (&item.base, &item.head) else { return Ok(String::new()) };
    let git = Git::new(machine, &repository.root);
    if git.resolve(head).await?.is_none() {
        return Err(Failure::usage(format!("Git no longer has the commits of \"{}\".", item.title)));
    }
    let patch = git.diff(Patch::between(base, head)).await?;
    Ok(if patch.is_empty() { patch } else { patch + "\n" })
}

/// `name` is that of one of the item's [`ItemReport::transcripts`].
pub async fn transcript(
    machine: &dyn Machine,
    repository: &Repository,
    item: &ItemReport,
    name: &str,
) -> Result<String> {
    transcripts::read(machine, &Folder::of(repository, &item.run), name).await
}

/// `name` is that of one of the item's [`ItemReport::screenshots`].
pub async fn screenshot(
    machine: &dyn Machine,
    repository: &Repository,
    item: &ItemReport,
    name: &str,
) -> Result<Image> {
    screenshots::read(machine, &Folder::of(repository, &item.run), name).await
}
