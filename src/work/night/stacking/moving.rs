//! Putting one delivered branch on a new base, and checking it there.

use super::additions::keep_both_sides;
use super::joining::join_at;
use super::replay::Move;
use super::resolution::{Resolution, Resolved};
use super::{RestackResult, Restacked, join};
use crate::base::failure::Result;
use crate::base::order::Order;
use crate::engine::checks::{self, CheckResults};
use crate::engine::workflow::{Folder, Run};
use crate::engine::worktree::{Site, Workbench, Worktree};
use crate::rules::decisions::Base;
use crate::rules::night::additions::may_keep_both;
use crate::system::git::{Git, Merge, RefName};
use crate::system::places::Repository;
use crate::work::branches::lineage::{self, Lineage};
use crate::work::branches::{self, BranchFate, DeliveredBranch, Restacking};
use crate::work::run::{RunJob, RunSummary};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnConflict {
    Leave,
    /// Agents are called, within the run's limits.
    Resolve,
}

/// When a branch that has moved is checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Checking {
    Always,
    OnlyAfterAConflict,
}

/// Moves delivered branches onto one commit of their base.
pub struct Stacker<'a> {
    pub(super) run: &'a Run,
    pub(super) repository: &'a Repository,
    pub(super) onto: String,
    pub(super) on_conflict: OnConflict,
    /// They are kept up to date as branches move.
    pub(super) fates: Vec<(DeliveredBranch, BranchFate)>,
    /// What has been tried, in order.
    pub done: Vec<Restacked>,
}

/// The commits that a branch stands on, and those that it is to stand on.
pub(super) struct Footing {
    old: Vec<String>,
    new: Vec<String>,
    /// The keys of the items that it needs. It merely follows any other.
    needed: Vec<String>,
}

impl Footing {
    /// Whether the branch holds work of others that its new footing lacks.
    pub async fn has_lost_work(&self, git: Git<'_>) -> Result<bool> {
        git.has_work_beyond(&as_strs(&self.old), &as_strs(&self.new)).await
    }
}

fn as_strs(commits: &[String]) -> Vec<&str> {
    commits.iter().map(String::as_str).collect()
}

impl<'a> Stacker<'a> {
    pub async fn new(run: &'a Run, repository: &'a Repository, onto: &str, on_conflict: OnConflict) -> Result<Self> {
        let fates = branches::fates(run.machine(), repository).await?;
        Ok(Self { on_conflict, ..Self::knowing(run, repository, onto, fates) })
    }

    /// For a caller that has read the fates, which takes several git commands for each branch. It leaves conflicts.
    pub fn knowing(
        run: &'a Run,
        repository: &'a Repository,
        onto: &str,
        fates: Vec<(DeliveredBranch, BranchFate)>,
    ) -> Self {
        Self { run, repository, onto: onto.into(), on_conflict: OnConflict::Leave, fates, done: Vec::new() }
    }

    pub(super) fn git(&self) -> Git<'a> {
        Git::new(self.run.machine(), &self.repository.root)
    }

    pub fn waiting(&self, key: &str) -> Option<&DeliveredBranch> {
        let found = self.fates.iter().find(|(delivered, fate)| delivered.key == key && *fate == BranchFate::Waiting);
        found.map(|(delivered, _)| delivered)
    }

    /// Moves the branches that wait for a merge into `base` and hold a commit which that has lost.
    pub async fn leave_lost_commits_behind(&mut self, base: &str) -> Result<()> {
        let on_lost = lineage::on_rewritten_bases(self.git(), &self.fates).await?;
        let deliveries = on_lost.into_iter().filter(|delivered| delivered.into == base).cloned().collect();
        self.move_all(deliveries).await
    }

    pub(super) async fn move_all(&mut self, deliveries: Vec<DeliveredBranch>) -> Result<()> {
        let bench = Workbench::new(self.run, self.repository, &format!("{}-restack", self.run.id()));
        let move_each = async {
            for delivered in self.lowest_first(deliveries).await? {
                match self.on_conflict {
                    OnConflict::Leave => self.move_with(&bench, delivered, &[], Checking::Always).await?,
                    // What an agent leaves in a worktree must not reach another branch's checks.
                    OnConflict::Resolve => self.move_one(delivered, &[]).await?,
                };
            }
            Ok(())
        };
        let moved = move_each.await;
        bench.close().await?;
        moved
    }

    /// Each comes after those that it is built on.
    pub(super) async fn lowest_first(&self, deliveries: Vec<DeliveredBranch>) -> Result<Vec<DeliveredBranch>> {
        let lineages = lineage::all(self.run.machine(), self.repository).await?;
        let mut by_depth = Vec::new();
        for delivered in deliveries {
            // Whatever is beneath a blocker is beneath its dependant too.
            by_depth.push((lineage::beneath(self.git(), &lineages, &delivered, &self.onto).await?.len(), delivered));
        }
        by_depth.order_by_key(|(depth, _)| *depth);
        Ok(by_depth.into_iter().map(|(_, delivered)| delivered).collect())
    }

    /// Puts the branch on our commit, on what it is built on as that now stands, and on the items `after`.
    pub async fn move_one(&mut self, delivered: DeliveredBranch, after: &[&str]) -> Result<Restacked> {
        let bench = Workbench::new(self.run, self.repository, &self.worktree_name(&delivered));
        let restacked = self.move_with(&bench, delivered, after, Checking::Always).await;
        bench.close().await?;
        restacked
    }

    pub(super) async fn move_with(
        &mut self,
        bench: &Workbench<'_>,
        mut delivered: DeliveredBranch,
        after: &[&str],
        checking: Checking,
    ) -> Result<Restacked> {
        let restacked = match self.footing(&delivered, after).await? {
            _ if delivered.url.is_some() => Restacked::left(&delivered, "it is a pull request: rebase it there"),
            Err(why) => Restacked::left(&delivered, &why),
            Ok(footing) => Box::pin(self.put_on(bench, &mut delivered, footing, checking)).await?,
        };
        if restacked.outcome != RestackResult::Left
            && let Some((known, _)) = self.fates.iter_mut().find(|(known, _)| known.key == delivered.key)
        {
            *known = delivered;
        }
        self.done.push(restacked.clone());
        Ok(restacked)
    }

    /// The inner error says why it cannot move.
    pub(super) async fn footing(&self, delivered: &DeliveredBranch, after: &[&str]) -> Result<Result<Footing, String>> {
        let lineages = lineage::all(self.run.machine(), self.repository).await?;
        let beneath = lineage::beneath(self.git(), &lineages, delivered, &self.onto).await?;
        let old = self.old_footing(delivered, &beneath).await?;
        let mut footing = Footing { old, new: vec![self.onto.clone()], needed: Vec::new() };
        for (other, _) in beneath {
            let is_needed = !delivered.follows.contains(&other.key);
            footing.needed.extend(is_needed.then(|| other.key.clone()));
            match self.tip_to_build_on(other) {
                Ok(tip) => footing.new.push(tip.into()),
                Err(why) if is_needed => return Ok(Err(why)),
                Err(_) => {}
            }
        }
        footing.new.extend(after.iter().filter_map(|key| self.waiting(key)).map(|other| other.tip().into()));
        Ok(Ok(footing))
    }

    /// The commits that the branch stands on now.
    async fn old_footing(&self, delivered: &DeliveredBranch, beneath: &[(&Lineage, Vec<&str>)]) -> Result<Vec<String>> {
        let mut old: Vec<String> = beneath.iter().flat_map(|(_, heads)| heads).map(|head| head.to_string()).collect();
        for commit in delivered.ground.iter().chain([&delivered.base]) {
            if self.git().is_ancestor(commit, delivered.tip()).await? {
                old.push(commit.clone());
            }
        }
        Ok(old)
    }

    fn worktree_name(&self, delivered: &DeliveredBranch) -> String {
        format!("{}-{}", self.run.id(), delivered.run)
    }

    fn tip_to_build_on(&self, other: &Lineage) -> Result<&str, String> {
        let last_try = |branch: &str| self.done.iter().rfind(|tried| tried.branch == branch).map(|tried| tried.outcome);
        match self.fates.iter().find(|(delivered, _)| delivered.key == other.key) {
            _ if other.has_shipped() => Ok(&self.onto),
            Some((_, BranchFate::Merged(_))) => Ok(&self.onto),
            Some((delivered, BranchFate::Waiting)) if last_try(&delivered.branch) != Some(RestackResult::Left) => {
                Ok(delivered.tip())
            }
            Some((_, BranchFate::Waiting)) => Err(format!("it is built on {}, which is not restacked", other.title)),
            _ => Err(format!("it is built on {}, which is no longer delivered", other.title)),
        }
    }

    async fn put_on(
        &self,
        bench: &Workbench<'_>,
        delivered: &mut DeliveredBranch,
        footing: Footing,
        checking: Checking,
    ) -> Result<Restacked> {
        let git = self.git();
        let machine = self.run.machine();
        let new = as_strs(&footing.new);
        let lacks_nothing = git.commits_beyond(&new, &[delivered.tip()]).await?.is_empty();
        if lacks_nothing && !footing.has_lost_work(git).await? {
            delivered.ground = Some(self.onto.clone());
            delivered.save(machine, self.repository).await?;
            return Ok(Restacked::unchanged(delivered));
        }
        if let Some(place) = git.find_branch(&delivered.branch).await?.and_then(|branch| branch.checked_out_in) {
            return Ok(Restacked::left(delivered, &format!("it is checked out in {place}")));
        }
        if branches::is_running(machine, self.repository, &delivered.run).await? {
            return Ok(Restacked::left(delivered, "it is being worked on again"));
        }
        let mut job: RunJob = Folder::of(self.repository, &delivered.run).input(machine).await?;
        let new_base = match join_at(bench, git, &new, &job).await? {
            Merge::Clean(commit) => commit,
            Merge::Conflict(files) => return Ok(Restacked::conflicting(delivered, files, None)),
        };
        let old_base = self.old_base(delivered, &job, &new_base).await?;
        let step = Move { delivered, job: &job, old_base: &old_base, new_base: &new_base };
        let (restacked, results) = Box::pin(self.replay(bench, &step, checking)).await?;
        if restacked.outcome != RestackResult::Left {
            if delivered.seen.moved_to.is_none() {
                let restacking = Some(Restacking { head: restacked.head.clone(), base: new_base.to_string() });
                let mut about_to_move = delivered.clone();
                about_to_move.restacking = restacking;
                about_to_move.save(machine, self.repository).await?;
            }
            let branch = RefName::branch(&delivered.branch);
            git.move_ref(&branch, Some(&restacked.before), &restacked.head, "thirdshift restack").await?;
            delivered.resolved.retain(|path| !restacked.conflicts.contains(path));
            delivered.resolved.extend(restacked.conflicts.iter().cloned());
            self.note_move(delivered, &restacked.head, &new_base, &footing.needed).await?;
            self.tell_its_run(delivered, &mut job, &restacked, results).await?;
        }
        Ok(restacked)
    }

    /// All that the branch holds and that is not its own: what it was built on, and what a person has since brought in.
    pub(super) async fn old_base(&self, delivered: &DeliveredBranch, job: &RunJob, new_base: &str) -> Result<String> {
        let lineages = lineage::all(self.run.machine(), self.repository).await?;
        let beneath = lineage::beneath(self.git(), &lineages, delivered, &self.onto).await?;
        let old = self.old_footing(delivered, &beneath).await?;
        let shared = self.git().merge_bases(new_base, delivered.tip()).await?;
        let commits: Vec<&str> =
            shared.iter().map(|commit| commit.as_str()).chain(old.iter().map(String::as_str)).collect();
        let Some(first) = commits.first() else { return Ok(delivered.base.clone()) };
        let name = format!("{}-base", self.worktree_name(delivered));
        Ok(match join(self.run, self.repository, &name, &commits, job).await? {
            Merge::Clean(commit) => commit.into(),
            // The person has settled that on the branch.
            Merge::Conflict(_) => (*first).into(),
        })
    }

    async fn replay(
        &self,
        bench: &Workbench<'_>,
        step: &Move<'_>,
        checking: Checking,
    ) -> Result<(Restacked, CheckResults)> {
        if checking == Checking::OnlyAfterAConflict {
            let worktree = bench.bare(step.new_base).await?;
            match worktree.follow(step.rebase(worktree.git()).await?) {
                Merge::Clean(head) => return Ok((Restacked::rebased(step.delivered, &head), CheckResults::default())),
                // Nothing is installed for a conflict that only an agent could resolve.
                Merge::Conflict(files) if !files.iter().all(|file| may_keep_both(file)) => {
                    return Ok((Restacked::conflicting(step.delivered, files, None), CheckResults::default()));
                }
                Merge::Conflict(_) => {}
            }
        }
        let site = Site { repository: self.repository, root: &step.job.root, routine: &step.job.terms.routine };
        let worktree = bench.set_up(&site, step.new_base).await?;
        self.replay_and_check(&worktree, step).await
    }

    /// The worktree is at the new base.
    async fn replay_and_check(&self, worktree: &Worktree, step: &Move<'_>) -> Result<(Restacked, CheckResults)> {
        let delivered = step.delivered;
        let files = match worktree.follow(step.rebase(worktree.git()).await?) {
            Merge::Conflict(files) => files,
            Merge::Clean(head) => {
                let results = checks::prove(worktree, Some(step.new_base), step.job.overlap_checks).await?;
                return Ok((Restacked::checked(delivered, &head, &results), results));
            }
        };
        if keep_both_sides(worktree, step).await? {
            let results = checks::prove(worktree, Some(step.new_base), step.job.overlap_checks).await?;
            if results.red.is_empty() {
                return Ok((Restacked::checked(delivered, &worktree.head(), &results), results));
            }
        }
        if self.on_conflict == OnConflict::Leave {
            return Ok((Restacked::conflicting(delivered, files, None), CheckResults::default()));
        }
        Ok(match Box::pin(Resolution { run: self.run, worktree, step }.carry()).await? {
            Err(why) => (Restacked::conflicting(delivered, files, Some(&why)), CheckResults::default()),
            Ok(Resolved { head, results }) => {
                let restacked = Restacked::checked(delivered, &head, &results);
                (Restacked { outcome: RestackResult::Resolved, conflicts: files, ..restacked }, results)
            }
        })
    }

    async fn note_move(&self, delivered: &mut DeliveredBranch, tip: &str, base: &str, needed: &[String]) -> Result<()> {
        let machine = self.run.machine();
        let old_base = std::mem::replace(&mut delivered.base, base.into());
        match &mut delivered.seen.moved_to {
            // A person's commits must not come to pass for reviewed.
            Some(moved_to) => {
                *moved_to = tip.into();
                delivered.reviewed_base.get_or_insert(old_base);
            }
            None => delivered.head = tip.into(),
        }
        delivered.ground = Some(self.onto.clone());
        delivered.restacking = None;
        delivered.seen.is_base_rewritten = false;
        let lineages = lineage::all(machine, self.repository).await?;
        let beneath = lineage::beneath(self.git(), &lineages, delivered, &self.onto).await?;
        delivered.follows =
            beneath.iter().map(|(other, _)| other.key.clone()).filter(|key| !needed.contains(key)).collect();
        delivered.save(machine, self.repository).await
    }

    /// Its run learns of the new base too, or a later fix would merge the old one back in.
    async fn tell_its_run(
        &self,
        delivered: &DeliveredBranch,
        job: &mut RunJob,
        restacked: &Restacked,
        results: CheckResults,
    ) -> Result<()> {
        let (machine, folder) = (self.run.machine(), Folder::of(self.repository, &delivered.run));
        let base = Base { name: "a restack".into(), commit: delivered.base.clone() };
        job.options.on = Some(base.clone());
        job.options.follows.clone_from(&delivered.follows);
        folder.set_input(machine, job).await?;
        let Some(mut summary) = RunSummary::load(machine, &folder).await? else { return Ok(()) };
        summary.base = Some(base);
        summary.head = Some(restacked.head.clone());
        if restacked.outcome != RestackResult::Rebased {
            summary.checked = Some(restacked.head.clone());
            summary.checks = results.runs;
        }
        // The report flags a conflict that an agent has resolved.
        if restacked.outcome != RestackResult::Resolved {
            summary.note("It was rebased after its review.".into());
        }
        summary.save(machine, &folder).await
    }
}
