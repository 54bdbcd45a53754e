//! Drawing lessons once, from all that went wrong in a night.

use super::item::Night;
use crate::base::failure::Result;
use crate::base::paths;
use crate::engine::workflow::Folder;
use crate::engine::worktree::folders;
use crate::rules::decisions::Rigor;
use crate::system::places::Repository;
use crate::work::run::lore::{self, Lesson, MOST_EVENTS};
use crate::work::run::{RunJob, RunSummary};

const LEARNED: &str = "learned";

/// An item in whose run something went wrong.
struct Troubled {
    /// Its place among the night's items.
    id: usize,
    folder: Folder,
    events: Vec<String>,
}

impl Night<'_> {
    /// The lessons wait for the morning among the decisions of the last item that gave cause for them.
    pub(super) async fn learn(&self, repository: &Repository) -> Result<()> {
        let machine = self.run.machine();
        let troubled = self.troubled(repository).await?;
        let Some(last) = troubled.last() else { return Ok(()) };
        let propose = async |_| self.propose(repository, &troubled, &last.folder).await;
        let lessons = self.run.step(LEARNED, propose).await;

        // A person may have taken the run up on its own, and then its summary is theirs to write.
        let is_taken = last.folder.holder(machine).await?.is_some();
        let Some(mut summary) = RunSummary::load(machine, &last.folder).await?.filter(|_| !is_taken) else {
            return Ok(());
        };
        match lessons {
            Ok(_) if self.run.recorded::<()>("lessons-left")?.is_some() => return Ok(()),
            Ok(lessons) => lessons.into_iter().for_each(|lesson| summary.defer(lesson.follow_up())),
            Err(failure) if failure.reason.is_stop() => return Ok(()),
            Err(failure) => {
                let hint = format!("`thirdshift revise lore {}` does that.", last.folder.id);
                summary.note(format!("The night drew no lessons. {hint} {failure}"));
                return summary.save(machine, &last.folder).await;
            }
        }
        summary.save(machine, &last.folder).await?;
        self.summary.borrow_mut().items[last.id].take_in(&summary);
        self.save().await?;
        self.run.step("lessons-left", async |_| Ok(())).await
    }

    /// Light rigor pays for no lore.
    async fn troubled(&self, repository: &Repository) -> Result<Vec<Troubled>> {
        let items = self.summary.borrow().items.clone();
        let mut troubled = Vec::new();
        for (id, entry) in items.iter().enumerate() {
            let Some(run) = entry.run.as_ref().filter(|_| entry.has_worked() && entry.rigor != Rigor::Light) else {
                continue;
            };
            let folder = Folder::of(repository, run);
            // A run whose files are damaged has said so where it ended.
            let events = lore::events(self.run.machine(), &folder).await.unwrap_or_default();
            let events: Vec<String> = events.iter().map(|event| format!("In \"{}\": {event}", entry.title)).collect();
            if !events.is_empty() {
                troubled.push(Troubled { id, folder, events });
            }
        }
        Ok(troubled)
    }

    /// The agents read the work of the run in `last`.
    async fn propose(&self, repository: &Repository, troubled: &[Troubled], last: &Folder) -> Result<Vec<Lesson>> {
        let machine = self.run.machine();
        self.run.allowance()?;
        self.run.update(|state| state.activity = "drawing lessons".into());
        let share = (MOST_EVENTS / troubled.len()).max(1);
        let events: Vec<String> = troubled.iter().flat_map(|item| item.events.iter().take(share)).cloned().collect();
        let job: RunJob = last.input(machine).await?;
        let head = RunSummary::load(machine, last).await?.and_then(|summary| summary.head);
        let name = format!("{}-lore", self.run.id());
        let top = folders::ensure(machine, repository, &name, head.as_ref().unwrap_or(&job.base().commit)).await?;
        let lessons =
            lore::propose(&self.run.scope("lore"), &paths::join(&top, &job.within), &job.rules, &events).await;
        folders::remove(machine, repository, &name).await?;
        lessons
    }
}
