//! From what a person typed after `run` or `night` to an item: one that it names, or new work in their own words.

use crate::base::failure::{Failure, Reason, Result};
use crate::base::text::{clip, one_line};
use crate::project::Project;
use crate::project::backlog::BacklogDir;
use crate::rules::backlog::Backlog;
use crate::rules::decisions::{BacklogItems, Item, Source, wording};
use crate::system::context::Context;
use crate::system::machine::Machine;
use crate::work::branches::{self, BranchFate};
use crate::work::consent::items;
use crate::work::run::RunSummary;

/// Claude Code's dialog has four options, and one of them is for none of these.
const MOST_OFFERED: usize = 3;
const LONGEST_OPTION: usize = 60;
const AS_TYPED: &str = "New work, as I typed it";
const NEITHER: &str = "No";

pub struct Named {
    pub item: Item,
    /// The argument that means this item again, with no question.
    pub argument: String,
}

impl Named {
    pub fn new(item: Item, typed: &str) -> Self {
        let argument = match item.source {
            Source::Words => format!("--message={}", item.entry),
            Source::Backlog { .. } => item.key.clone(),
            _ => typed.to_owned(),
        };
        Self { item, argument }
    }
}

pub struct Reader<'a> {
    pub context: &'a Context,
    pub project: &'a Project,
    /// False for a dry run or a script's `--accept`.
    pub may_ask: bool,
    /// To a script that names an entry, one that is gone stays an error. It says new work with `-m`.
    pub is_typed_by_hand: bool,
}

impl<'a> Reader<'a> {
    pub fn new(context: &'a Context, project: &'a Project, may_ask: bool) -> Self {
        let is_typed_by_hand = context.session().is_some() || context.console.is_terminal();
        Self { context, project, may_ask, is_typed_by_hand }
    }

    /// Each of `typed` is an item, unless together they are one title or one sentence, as after a slash command.
    pub async fn several(&self, typed: &[String]) -> Result<Vec<Named>> {
        let whole = typed.join(" ");
        if typed.len() > 1 && self.is_one_item(typed, &whole).await {
            return Ok(vec![Named::new(self.name_or_sentence(&whole).await?, &whole)]);
        }
        let mut all = Vec::new();
        for name in typed {
            all.push(Named::new(self.name_or_sentence(name).await?, name));
        }
        Ok(all)
    }

    async fn is_one_item(&self, typed: &[String], whole: &str) -> bool {
        if items::find(self.context, self.project, whole).await.is_ok() {
            return true;
        } else if typed.iter().any(|name| name.trim().contains(char::is_whitespace)) {
            return false;
        }
        // Some word of a sentence may start a title, and some name in a list may have a slip.
        let mut names = 0;
        for word in typed {
            let item = items::find(self.context, self.project, word).await;
            names += usize::from(item.is_ok());
        }
        2 * names < typed.len()
    }

    /// The item that `typed` names. Words that name none are new work, unless they come close to an entry.
    pub async fn name_or_sentence(&self, typed: &str) -> Result<Item> {
        let unknown = match items::find(self.context, self.project, typed).await {
            Err(failure) if failure.reason == Reason::UnknownItem => failure,
            found => return found,
        };
        let is_sentence = wording::is_sentence(typed);
        let Some(known) = self.known_entries().await? else {
            return if is_sentence { self.new_work(typed).await } else { Err(unknown) };
        };
        let refusal = |failure: Failure| match is_sentence {
            true => {
                Failure::new(Reason::UnknownItem, format!("{failure}\nTo start new work, put -m before the words."))
            }
            false => failure,
        };
        if known.backlog.shipped_titles()(typed) {
            return Err(refusal(Failure::new(Reason::UnknownItem, format!("\"{}\" has shipped.", one_line(typed)))));
        }
        let alike = known.alike(typed);
        if known.backlog.find_draft(typed).is_ok() || alike.len() > MOST_OFFERED {
            return Err(refusal(unknown));
        }
        if !alike.is_empty() {
            return self.ask_which(typed, alike, is_sentence).await?.ok_or_else(|| refusal(unknown));
        }
        if is_sentence && self.is_typed_by_hand { self.new_work(typed).await } else { Err(refusal(unknown)) }
    }

    /// The words of `-m`, which a script means as they stand.
    pub async fn message(&self, words: &str) -> Result<Item> {
        if !words.contains(char::is_alphanumeric) {
            let example = "Say what to do, as in -m \"Fix the crash on empty input\".";
            return Err(Failure::new(Reason::MissingItem, "The message is empty.").hint(example));
        }
        let mut alike = self.known_entries().await?.map(|known| known.alike(words)).unwrap_or_default();
        alike.truncate(MOST_OFFERED);
        match self.ask_which(words, alike, true).await? {
            Some(item) => Ok(item),
            None => self.new_work(words).await,
        }
    }

    /// Words that were built and merged before, such as "Update the dependencies", get a new key and a new branch.
    pub async fn new_work(&self, words: &str) -> Result<Item> {
        let machine = &*self.context.machine;
        let Some(repository) = &self.project.repository else { return Ok(Item::of_words(words, 1)) };
        let mut time = 1;
        loop {
            let item = Item::of_words(words, time);
            let earlier = RunSummary::latest_for(machine, repository, &item.key).await?;
            let was_delivered = earlier.is_some_and(|(_, summary)| summary.is_delivered());
            let fate = fate_of(machine, self.project, &item.key).await?;
            let is_spent = fate.map_or(was_delivered, |fate| matches!(fate, BranchFate::Merged(_)));
            if !is_spent {
                return Ok(item);
            }
            time += 1;
        }
    }

    /// `None` if there is nothing to ask, nobody to ask, or no answer that settles it.
    async fn ask_which(&self, typed: &str, mut alike: Vec<Item>, may_be_new: bool) -> Result<Option<Item>> {
        if alike.is_empty() || !self.may_ask {
            return Ok(None);
        }
        let titles: Vec<String> = alike.iter().map(|item| one_line(&item.title)).collect();
        let mut options: Vec<&str> = titles.iter().map(String::as_str).collect();
        options.push(if may_be_new { AS_TYPED } else { NEITHER });
        let typed_start = clip(&one_line(typed), LONGEST_OPTION);
        let question = format!("\"{typed_start}\" is close to what the backlog has. Which do you mean?");
        let Some(answer) = self.context.console.ask(&question, &options).await else { return Ok(None) };
        match titles.iter().position(|title| *title == answer) {
            Some(at) => items::find(self.context, self.project, &alike.swap_remove(at).key).await.map(Some),
            None if may_be_new && answer == AS_TYPED => self.new_work(typed).await.map(Some),
            None => Err(Failure::new(Reason::UnknownItem, "Nothing was chosen, so nothing starts.")),
        }
    }

    async fn known_entries(&self) -> Result<Option<KnownEntries>> {
        let machine = &*self.context.machine;
        let Some(folder) = BacklogDir::find(machine, &self.context.dir).await? else { return Ok(None) };
        let place = items::folder_of(self.project, &folder);
        Ok(Some(KnownEntries { backlog: folder.load_all(machine).await?, place }))
    }
}

struct KnownEntries {
    backlog: Backlog,
    /// The backlog's folder, from the top of the worktree.
    place: String,
}

impl KnownEntries {
    /// The closest first.
    fn alike(&self, typed: &str) -> Vec<Item> {
        let mut alike = Vec::new();
        for id in self.backlog.ids() {
            if let Some(likeness) = wording::likeness(typed, self.backlog.name(id)) {
                let place = alike.partition_point(|(closer, _)| *closer >= likeness);
                alike.insert(place, (likeness, id));
                alike.truncate(MOST_OFFERED + 1);
            }
        }
        let items = BacklogItems::new(&self.backlog, &self.place);
        alike.into_iter().map(|(_, id)| items.item(id)).collect()
    }
}

async fn fate_of(machine: &dyn Machine, project: &Project, key: &str) -> Result<Option<BranchFate>> {
    let fates = branches::fates(machine, project.require_repository()?).await?;
    Ok(fates.into_iter().find(|(delivered, _)| delivered.key == key).map(|(_, fate)| fate))
}
