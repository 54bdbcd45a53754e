//! GitHub tickets among a night's items, and the graph between them.

use super::choice::Chooser;
use super::{Choice, ItemFate};
use crate::base::failure::Result;
use crate::rules::decisions::Item;
use crate::work::consent::items;
use crate::work::consent::tickets::{self, Queued};

impl Chooser<'_> {
    /// Adds every queued ticket, and returns their places. One that could not start is held, with the reason.
    pub(super) async fn add_queue(&self, all: &mut Choice) -> Result<Vec<usize>> {
        let mut places = Vec::new();
        for Queued { item, obstacle } in tickets::queued(self.context, self.project).await? {
            let id = self.place(all, item).await?;
            // One that an earlier night began bears our own claimed label.
            if let Some(why) = obstacle.filter(|_| all.entries[id].fate == ItemFate::Waiting) {
                all.entries[id].hold(why);
            }
            places.push(id);
        }
        Ok(places)
    }

    /// Joins each ticket to the open ones that it waits for, and takes its terms from the agreement that it carries.
    pub(super) async fn link_tickets(&self, all: &mut Choice) -> Result<()> {
        let mut id = 0;
        while let Some(item) = all.items.get(id) {
            let Some(ticket) = item.ticket().cloned() else {
                id += 1;
                continue;
            };
            let key = item.key.clone();
            let blockers = item.blockers.clone();
            if let Some(posted) = ticket.posted().filter(|_| all.entries[id].fate == ItemFate::Waiting) {
                let choices = self.choices.or(&posted.seal.choices);
                let entry = &mut all.entries[id];
                entry.rigor = choices.rigor.unwrap_or(entry.rigor);
                entry.budget.usd = choices.max_cost.unwrap_or(entry.budget.usd);
                all.agreed.insert(key);
            }
            for name in blockers {
                let known = all.items.iter().position(|item| item.ticket().is_some_and(|other| other.name == name));
                let blocker = match known {
                    Some(place) => Ok(place),
                    None => match items::find(self.context, self.project, &name).await {
                        Ok(item) if item.ticket().is_some() => Ok(self.place_unasked(all, item).await?),
                        _ => Err(format!("it needs {name}")),
                    },
                };
                match blocker {
                    Ok(blocker) => all.entries[id].blockers.push(blocker),
                    Err(why) if all.entries[id].is_open() => all.entries[id].hold(why),
                    Err(_) => {}
                }
            }
            id += 1;
        }
        Ok(())
    }

    /// A blocker that is neither named nor queued counts only if it is delivered already.
    async fn place_unasked(&self, all: &mut Choice, item: Item) -> Result<usize> {
        let id = self.place(all, item).await?;
        if all.entries[id].is_open() {
            all.entries[id].hold("another ticket waits for it, and it is not in this night".into());
        }
        Ok(id)
    }
}
