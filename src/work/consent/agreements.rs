//! The agreements of one repository: those that stand ready, and those that work holds.

use crate::base::failure::{Failure, Reason, Result};
use crate::base::order::Order;
use crate::project::Project;
use crate::rules::decisions::{Agreement, Item, Terms};
use crate::system::machine::{FileKind, Machine, found};
use crate::system::{files, lock, store};

pub struct Agreements<'a> {
    machine: &'a dyn Machine,
    dir: String,
}

impl<'a> Agreements<'a> {
    pub fn of(machine: &'a dyn Machine, project: &Project) -> Result<Self> {
        Ok(Self { machine, dir: project.require_repository()?.state("agreements") })
    }

    /// The terms that this run or night holds for the item. Exit 3 once they are revoked, released or 7 days old.
    /// Any process may ask: the work's id is what carries the agreement.
    pub async fn held(&self, work: &str, key: &str) -> Result<Terms> {
        Ok(self.held_agreement(work, key).await?.terms)
    }

    async fn held_agreement(&self, work: &str, key: &str) -> Result<Agreement> {
        let cause = match store::read_content::<Agreement>(self.machine, &self.held_path(work, key)).await? {
            Some(agreement) if agreement.holds_for_work(self.machine.now()) => return Ok(agreement),
            Some(_) => "ran out after 7 days",
            None => "was withdrawn, or never given",
        };
        Err(Failure::new(Reason::NotAgreed, format!("The agreement to {key} {cause}."))
            .hint("Start the work again to be asked."))
    }

    /// The keys of the items that `work` holds, sorted. Some may have run out.
    pub async fn keys_held_by(&self, work: &str) -> Result<Vec<String>> {
        self.keys_in(&format!("held/{work}")).await
    }

    pub async fn standing_keys(&self) -> Result<Vec<String>> {
        self.keys_in("standing").await
    }

    /// Lets a night's run, or the next night, hold the item too. The 7 days do not start again.
    pub async fn share(&self, work: &str, key: &str, with: &str) -> Result<Terms> {
        self.exclusively(async {
            let agreement = self.held_agreement(work, key).await?;
            store::write_content_with_spare(self.machine, &self.held_path(with, key), &agreement).await?;
            Ok(agreement.terms)
        })
        .await
    }

    /// Ends the work's hold on the item, at delivery.
    pub async fn release(&self, work: &str, key: &str) -> Result<()> {
        store::remove(self.machine, &self.held_path(work, key)).await?;
        // It goes only once it is empty.
        let _ = self.machine.remove(&format!("{}/held/{work}", self.dir)).await;
        Ok(())
    }

    /// Withdraws every agreement to the item. Returns whether one stood, and the work that held one.
    pub async fn revoke(&self, key: &str) -> Result<(bool, Vec<String>)> {
        self.exclusively(async {
            let stood = files::exists(self.machine, &self.standing_path(key)).await?;
            store::remove(self.machine, &self.standing_path(key)).await?;
            let mut stopped = Vec::new();
            for work in self.holders().await? {
                if files::exists(self.machine, &self.held_path(&work, key)).await? {
                    self.release(&work, key).await?;
                    stopped.push(work);
                }
            }
            Ok((stood, stopped))
        })
        .await
    }

    /// Every item with an agreement, standing or held, by key.
    pub async fn agreed_items(&self) -> Result<Vec<Item>> {
        Ok(self.agreed_terms().await?.into_iter().map(|terms| terms.item).collect())
    }

    /// One for each of those.
    pub async fn agreed_terms(&self) -> Result<Vec<Terms>> {
        let mut paths: Vec<String> = self.standing_keys().await?.iter().map(|key| self.standing_path(key)).collect();
        for work in self.holders().await? {
            paths.extend(self.keys_held_by(&work).await?.iter().map(|key| self.held_path(&work, key)));
        }
        let mut all = Vec::new();
        for path in paths {
            // A damaged agreement starts nothing, and must not stand in the way of withdrawing another.
            let agreement = store::read_content::<Agreement>(self.machine, &path).await.ok().flatten();
            all.extend(agreement.map(|agreement| agreement.terms));
        }
        all.order_by(|a, b| a.item.key.cmp(&b.item.key));
        all.dedup_by(|a, b| a.item.key == b.item.key);
        Ok(all)
    }

    /// The runs and nights that hold an agreement.
    pub async fn holders(&self) -> Result<Vec<String>> {
        let entries = found(self.machine.list(&format!("{}/held", self.dir)).await)?.unwrap_or_default();
        let folders = entries.into_iter().filter(|entry| entry.kind == FileKind::Dir);
        Ok(folders.map(|folder| folder.name).collect())
    }

    /// The latest agreement that no work has taken. It may not be usable from here.
    pub async fn standing(&self, key: &str) -> Result<Option<Agreement>> {
        store::read_content_or_forget(self.machine, &self.standing_path(key)).await
    }

    /// Hands an agreement to work. Outside the gate, only for one that a tracker vouches for.
    pub async fn bind(&self, work: &str, agreement: Agreement) -> Result<Terms> {
        let agreement = Agreement { started_at: Some(self.machine.now()), ..agreement };
        let key = &agreement.terms.item.key;
        store::write_content_with_spare(self.machine, &self.held_path(work, key), &agreement).await?;
        files::remove_if_present(self.machine, &self.standing_path(key)).await?;
        Ok(agreement.terms)
    }

    pub(super) async fn put(&self, agreement: &Agreement) -> Result<()> {
        store::write_content(self.machine, &self.standing_path(&agreement.terms.item.key), agreement).await
    }

    pub(super) async fn exclusively<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        lock::briefly(self.machine, &format!("{}/lock", self.dir), work).await
    }

    async fn keys_in(&self, folder: &str) -> Result<Vec<String>> {
        let names = files::file_names(self.machine, &format!("{}/{folder}", self.dir)).await?;
        Ok(names.iter().filter_map(|name| name.strip_suffix(".json")).map(Into::into).collect())
    }

    fn standing_path(&self, key: &str) -> String {
        format!("{}/standing/{key}.json", self.dir)
    }

    fn held_path(&self, work: &str, key: &str) -> String {
        format!("{}/held/{work}/{key}.json", self.dir)
    }
}
