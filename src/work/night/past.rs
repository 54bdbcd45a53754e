//! What earlier work means for a new night: estimates, what is left over, and what is delivered or taken.

use super::{Entry, ItemFate, NightSummary};
use crate::base::failure::{Exit, Result};
use crate::base::together::join_all;
use crate::engine::workflow::{Folder, Kind, Listing, Liveness};
use crate::project::Project;
use crate::rules::decisions::{Rigor, Stage, Terms, WORK_LIFE};
use crate::rules::night::Experience;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::branches::merges::Presence;
use crate::work::branches::{self, DeliveredBranch};
use crate::work::consent::Agreements;
use crate::work::run::{self, RunJob};

/// Enough for each rigor's estimate, however long the history is.
const SAMPLED: usize = 60;

#[derive(Default)]
pub struct Past {
    pub experience: Experience,
    pub delivered: Vec<(DeliveredBranch, branches::BranchFate)>,
    pub leftovers: Vec<Leftover>,
    /// The key of each item that a run is working on now, and that run.
    pub taken: Vec<(String, String)>,
}

/// An item that an earlier night did not finish, and whose agreement still holds.
pub struct Leftover {
    pub night: Folder,
    pub entry: Entry,
    pub terms: Terms,
}

impl Past {
    /// It only reads. Outside a repository there is no past.
    pub async fn read(machine: &dyn Machine, project: &Project) -> Result<Self> {
        let Some(repository) = &project.repository else { return Ok(Self::default()) };
        let runs = Listing::of(machine, repository).await?;
        let agreements = Agreements::of(machine, project)?;
        let experience = learn(machine, runs.clone()).await;
        let delivered = branches::fates(machine, repository).await?;
        let mut past = Self { experience, delivered, ..Self::default() };
        let runs = runs.since(machine.now() - WORK_LIFE).read(machine).await;
        for (folder, state) in runs.iter().filter(|(_, state)| machine.now() < state.updated + WORK_LIFE) {
            match (state.kind, folder.standing(machine, state).await?) {
                (Kind::Night, Liveness::Running) => {}
                (Kind::Run, Liveness::Running) => {
                    let summary = run::RunSummary::load(machine, folder).await?;
                    past.taken.extend(summary.map(|summary| (summary.key, folder.id.clone())));
                }
                (Kind::Night, _) => {
                    let Ok(summary) = NightSummary::load(machine, folder).await else { continue };
                    for entry in summary.items.into_iter().filter(Entry::is_open) {
                        if let Ok(terms) = agreements.held(entry.run.as_ref().unwrap_or(&folder.id), &entry.key).await
                            && can_go_on(machine, repository, &entry).await
                            && !entry.is_discarded(machine, repository).await?
                        {
                            past.leftovers.push(Leftover { night: folder.clone(), entry, terms });
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(past)
    }

    pub async fn experience(machine: &dyn Machine, repository: &Repository) -> Result<Experience> {
        Ok(learn(machine, Listing::of(machine, repository).await?).await)
    }

    /// Leaves a blocker's branch beneath other work only if the base of that work lacks it. The user's HEAD does not
    /// tell: a merge may be unpushed, or not pulled yet.
    pub async fn footings(
        &self,
        machine: &dyn Machine,
        repo: &Repository,
        entries: &mut [Entry],
        jobs: &[RunJob],
    ) -> Result<()> {
        for (delivery, _) in &self.delivered {
            let Some(id) = entries.iter().position(|own| own.key == delivery.key && own.is_built()) else { continue };
            let needs_it = |key: &str| entries.iter().any(|own| own.key == key && own.blockers.contains(&id));
            let mut is_lacking = false;
            for RunJob { terms, .. } in jobs.iter().filter(|job| needs_it(&job.terms.item.key)) {
                let git = Git::new(machine, &repo.root);
                is_lacking =
                    is_lacking || !matches!(delivery.presence(git, &terms.base.commit).await?, Presence::Merged(_));
            }
            if !is_lacking {
                entries[id].branch = None;
            } else if delivery.seen.moved_to.is_some() {
                // So that the tip is known as the blocker's, should a person drop it later.
                delivery.save(machine, repo).await?;
            }
        }
        Ok(())
    }

    /// Takes these items from the nights that left them, so that resuming one of those cannot build them again.
    pub async fn take_over(&self, machine: &dyn Machine, project: &Project, entries: &[Entry]) -> Result<()> {
        for Leftover { night, entry, .. } in &self.leftovers {
            let Some(taken) = entries.iter().find(|own| own.is_open() && own.key == entry.key) else { continue };
            if night.standing(machine, &night.state(machine).await?).await? == Liveness::Crashed {
                night.put_to_rest(machine).await?;
            }
            if let Some(run) = taken.run.as_ref().filter(|_| taken.budget != entry.budget) {
                let folder = Folder::of(project.require_repository()?, run);
                let mut state = folder.state(machine).await?;
                state.budget.usd = taken.budget.usd;
                folder.save(machine, &state).await?;
            }
            let mut summary = NightSummary::load(machine, night).await?;
            summary.items.iter_mut().filter(|own| own.key == entry.key).for_each(|own| own.fate = ItemFate::Moved);
            summary.save(machine, night).await?;
            Agreements::of(machine, project)?.release(&night.id, &entry.key).await?;
        }
        Ok(())
    }
}

/// A run that has lost its files is started anew, from what is on its branch.
async fn can_go_on(machine: &dyn Machine, repository: &Repository, entry: &Entry) -> bool {
    match &entry.run {
        Some(run) => Folder::of(repository, run).input::<RunJob>(machine).await.is_ok(),
        None => true,
    }
}

async fn learn(machine: &dyn Machine, runs: Listing) -> Experience {
    let mut runs = runs.of_kinds(&[Kind::Run]).latest(SAMPLED).read(machine).await;
    runs.retain(|(_, state)| state.ended.as_ref().is_some_and(|end| end.exit == Exit::Done));
    let summaries = join_all(runs.iter().map(|(folder, _)| run::RunSummary::load(machine, folder))).await;
    let mut experience = Experience::default();
    for ((_, state), summary) in runs.iter().zip(summaries).rev() {
        let Ok(Some(run::RunSummary { rigor: Some(rigor), stages, .. })) = summary else { continue };
        // Version 0.1.0 went through every stage at standard rigor, which is what thorough does now.
        let has_every_stage = stages.iter().any(|time| time.stage == Some(Stage::Verify));
        if rigor != Rigor::Standard || !has_every_stage {
            experience.add(rigor, state.spent);
        }
    }
    experience
}
