//! Which items a night takes, with the graph between them and why any is left out.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, Forecast, ItemFate, Past};
use crate::base::failure::{Failure, Reason, Result};
use crate::project::Project;
use crate::project::backlog::{BacklogDir, import};
use crate::rules::backlog::{Backlog, Class};
use crate::rules::config::TrackerKind;
use crate::rules::decisions::{BacklogItems, Choices, Item, Source, WORK_LIFE};
use crate::rules::night::{Limits, Progress, Task, reachable};
use crate::system::context::Context;
use crate::system::files;
use crate::work::branches;
use crate::work::branches::lineage::{self, HoldReasons};
use crate::work::consent::{self, AgreementStanding, Agreements, items};

/// A person is to read the digest of every item.
pub const MOST_ITEMS: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Pick {
    /// What is agreed or left over from an earlier night. If none of that can start, the recommendation.
    Agreed,
    /// What a rehearsal of the whole backlog delivers.
    Recommended,
    All,
    Named(Vec<Item>),
}

/// `items` and `entries` run in step.
#[derive(Default)]
pub struct Choice {
    pub items: Vec<Item>,
    pub entries: Vec<Entry>,
    /// The keys of those whose agreement can start work from here.
    pub agreed: FxHashSet<String>,
}

pub(super) struct Chooser<'a> {
    pub context: &'a Context,
    pub project: &'a Project,
    pub choices: &'a Choices,
    pub past: &'a Past,
    pub hold_reasons: HoldReasons,
    pub branch_prefix: String,
    /// The keys of the items that the person has named or agreed to.
    pub asked: FxHashSet<String>,
    pub takes_all: bool,
    /// The names of the decision records, so that a large backlog costs no file read for each entry.
    pub records: FxHashSet<String>,
}

impl Choice {
    /// It only reads.
    pub async fn make(
        context: &Context,
        project: &Project,
        (pick, choices): (&Pick, &Choices),
        past: &Past,
        limits: Limits,
    ) -> Result<Self> {
        let machine = &*context.machine;
        let named = if let Pick::Named(items) = pick { items.clone() } else { Vec::new() };
        let asked = named.iter().map(|item| item.key.clone()).collect();
        let takes_all = *pick == Pick::All;
        let (records, hold_reasons) = Default::default();
        let branch_prefix = branches::branch_prefix(machine, project).await?;
        let mut chooser =
            Chooser { context, project, choices, past, hold_reasons, branch_prefix, asked, takes_all, records };
        if let Some(repository) = &project.repository {
            chooser.hold_reasons = lineage::hold_reasons(machine, repository, &past.delivered).await?;
            chooser.records.extend(files::file_names(machine, &repository.state("records")).await?);
            chooser.asked.extend(Agreements::of(machine, project)?.standing_keys().await?);
            chooser.asked.extend(past.leftovers.iter().map(|left| left.entry.key.clone()));
        }
        let has_queue = project.config.tracker.kind == Some(TrackerKind::Github) && !matches!(pick, Pick::Named(_));
        let folder = BacklogDir::find(machine, &context.dir).await?;
        let mut all = Self::default();
        if let Some(folder) = &folder {
            chooser.add_backlog(&mut all, &folder.load(machine).await?, &items::folder_of(project, folder)).await?;
        }
        let mut wanted = Vec::new();
        for item in named {
            wanted.push(chooser.place(&mut all, item).await?);
        }
        let queued = if has_queue { chooser.add_queue(&mut all).await? } else { Vec::new() };
        let mut standing = chooser.add_agreed(&mut all, *pick == Pick::Agreed).await?;
        if queued.iter().any(|id| all.entries[*id].is_open()) {
            standing.extend(queued);
        }
        chooser.link_tickets(&mut all).await?;
        match pick {
            Pick::Named(_) => {}
            Pick::Agreed if standing.iter().any(|id| all.is_ready(*id)) => wanted = standing,
            _ if folder.is_none() && !has_queue => {
                let hint = "Say what to do with -m \"…\", or name the spec files to build.";
                let idle = Failure::new(Reason::NothingToDo, "There is no backlog here.").hint(hint);
                return Err(Box::pin(import::with_offer(machine, &context.dir, idle)).await);
            }
            _ if all.entries.is_empty()
                && let Some(offer) = Box::pin(import::offer(machine, &context.dir)).await =>
            {
                return Err(Failure::new(Reason::NothingToDo, "The backlog holds no work.").hint(offer));
            }
            Pick::All => wanted.extend(0..all.entries.len()),
            Pick::Agreed | Pick::Recommended => {
                let forecast = Forecast::of(&all.entries, &past.experience, limits, machine.now());
                wanted.extend(forecast.order.iter().take(MOST_ITEMS).map(|slot| slot.task));
                // The reasons why nothing fits are worth showing.
                wanted.extend((0..all.entries.len()).filter(|_| forecast.order.is_empty()));
            }
        }
        // A branch that is held needs the person, whatever else they have picked.
        let is_held = |entry: &Entry| entry.fate == ItemFate::Held && entry.branch.is_some();
        wanted.extend((0..all.entries.len()).filter(|id| is_held(&all.entries[*id])));
        Ok(all.narrowed(wanted))
    }

    /// The items that the night may work on.
    pub fn open(&self) -> impl Iterator<Item = (&Item, &Entry)> {
        self.items.iter().zip(&self.entries).filter(|(_, entry)| entry.is_open())
    }

    fn is_ready(&self, id: usize) -> bool {
        self.entries[id].blockers.iter().all(|blocker| self.entries[*blocker].is_built())
    }

    /// Keeps `wanted` and the delivered work beneath it. What waits for anything else is left out, with the reason.
    fn narrowed(mut self, mut wanted: Vec<usize>) -> Self {
        let mut is_kept = vec![false; self.entries.len()];
        while let Some(id) = wanted.pop() {
            if !std::mem::replace(&mut is_kept[id], true) {
                let is_done = |id: &&usize| self.entries[**id].is_built();
                wanted.extend(self.entries[id].blockers.iter().filter(is_done));
            }
        }
        let task = |(entry, is_kept): (&Entry, &bool)| {
            let task = entry.task(&Default::default());
            Task { progress: if *is_kept { task.progress } else { Progress::Out }, ..task }
        };
        let mut can_work: Vec<bool> = self.entries.iter().map(Entry::is_built).collect();
        let tasks: Vec<Task> = self.entries.iter().zip(&is_kept).map(task).collect();
        reachable(&tasks).into_iter().for_each(|id| can_work[id] = true);
        for id in (0..self.entries.len()).filter(|id| is_kept[*id] && !can_work[*id]) {
            if self.entries[id].is_open() {
                let missing = self.entries[id].blockers.iter().filter(|blocker| !can_work[**blocker]);
                let missing = crate::base::text::first_few(missing.map(|blocker| self.entries[*blocker].title.clone()))
                    .join(" + ");
                self.entries[id].hold(format!("it needs {missing}, which this night does not take"));
            }
        }
        let places: Vec<usize> =
            is_kept.iter().scan(0, |next, kept| Some(std::mem::replace(next, *next + usize::from(*kept)))).collect();
        let kept = self.items.into_iter().zip(self.entries).zip(&is_kept).filter(|(_, is_kept)| **is_kept);
        let renumbered = kept.map(|((item, mut entry), _)| {
            entry.blockers = entry.blockers.iter().filter(|id| is_kept[**id]).map(|id| places[*id]).collect();
            (item, entry)
        });
        let (items, entries) = renumbered.unzip();
        Self { items, entries, agreed: self.agreed }
    }
}

impl Chooser<'_> {
    async fn add_backlog(&self, all: &mut Choice, backlog: &Backlog, folder: &str) -> Result<()> {
        let items = BacklogItems::new(backlog, folder);
        let located = branches::locate(backlog, &self.past.delivered);
        let urgencies = backlog.urgencies();
        for (id, unit) in backlog.units.iter().enumerate() {
            let item = items.item(id);
            let delivery = located.iter().find(|(own, ..)| *own == id).map(|(_, delivery, fate)| (*delivery, *fate));
            let mut entry = self.entry(&item, &unit.title, delivery).await;
            entry.priority = urgencies[id];
            entry.blockers = unit.blockers.iter().map(|blocker| blocker.unit).collect();
            entry.blockers.sort_unstable();
            entry.blockers.dedup();
            match &backlog.entry(id).breakout {
                _ if !entry.is_open() => {}
                _ if unit.class == Class::Error => entry.hold("it has an error, which `thirdshift ready` shows".into()),
                _ if !unit.externals.is_empty() => entry.hold(format!("it needs {}", unit.externals.join(", "))),
                Some(breakout) if item.spec.is_none() => entry.hold(format!("{breakout} cannot be read")),
                _ => {}
            }
            all.items.push(item);
            all.entries.push(entry);
        }
        Ok(())
    }

    /// Notes which items are agreed, and returns those and the leftovers. With `may_add`, specs and drafts count too.
    async fn add_agreed(&self, all: &mut Choice, may_add: bool) -> Result<Vec<usize>> {
        let Self { context, project, .. } = self;
        let mut found = Vec::new();
        let Ok(agreements) = Agreements::of(&*context.machine, project) else { return Ok(found) };
        let mut known: Vec<(Item, bool)> =
            self.past.leftovers.iter().map(|left| (left.terms.item.clone(), true)).collect();
        for key in agreements.standing_keys().await? {
            let lately = agreements.standing(&key).await?.filter(|it| context.machine.now() < it.given_at + WORK_LIFE);
            known.extend(lately.map(|agreement| (agreement.terms.item, false)));
        }
        let places: FxHashMap<String, usize> = all.items.iter().map(|item| item.key.clone()).zip(0..).collect();
        let mut standing = Vec::new();
        let mut items = Vec::new();
        for (then, is_leftover) in known {
            let is_elsewhere = may_add && !matches!(then.source, Source::Backlog { .. });
            let top = Context { dir: project.require_repository()?.root.clone(), ..(*context).clone() };
            let id = match places.get(&then.key) {
                Some(id) => *id,
                None if !is_elsewhere => continue,
                // Its file may be gone.
                None => match items::find(&top, project, then.argument()).await {
                    Ok(item) => self.place(all, item).await?,
                    Err(_) => continue,
                },
            };
            if is_leftover || all.entries[id].fate == ItemFate::Unfinished {
                found.push(id);
            } else if all.entries[id].is_open() {
                standing.push(id);
                items.push(all.items[id].clone());
            }
        }
        all.agreed.extend(all.entries.iter().filter(|e| e.fate == ItemFate::Unfinished).map(|entry| entry.key.clone()));
        if !items.is_empty() {
            for (id, proposal) in
                standing.into_iter().zip(consent::propose(context, project, items, self.choices).await?)
            {
                all.entries[id].agree_to(&proposal.terms);
                if matches!(consent::standing(context, project, &proposal).await?, AgreementStanding::Agreed(_)) {
                    all.agreed.insert(proposal.terms.item.key);
                }
                found.push(id);
            }
        }
        found.retain(|id| all.entries[*id].is_open());
        Ok(found)
    }

    /// Where the item is in `all`, which gains it if it is no backlog entry.
    pub(super) async fn place(&self, all: &mut Choice, item: Item) -> Result<usize> {
        if let Some(id) = all.items.iter().position(|known| known.key == item.key) {
            return Ok(id);
        }
        let delivery = self
            .past
            .delivered
            .iter()
            .find(|(delivery, _)| delivery.key == item.key)
            .map(|(delivery, fate)| (delivery, fate));
        let mut entry = self.entry(&item, &item.title, delivery).await;
        if entry.is_open() && !item.externals.is_empty() {
            entry.hold(format!("it needs {}", item.externals.join(", ")));
        }
        all.entries.push(entry);
        all.items.push(item);
        Ok(all.items.len() - 1)
    }
}
