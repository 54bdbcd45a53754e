//! Finding the item that a person names. It is read from their checkout, so it may be uncommitted or ignored.

use super::tickets;
use crate::base::failure::{Failure, Reason, Result};
use crate::base::paths;
use crate::project::Project;
use crate::project::backlog::BacklogDir;
use crate::rules::backlog::{Backlog, Class, FindError, UnitId};
use crate::rules::config::TrackerKind;
use crate::rules::decisions::{BacklogItems, Item, Source};
use crate::system::context::Context;
use crate::system::machine::{FileKind, Machine};
use crate::system::{files, store};

/// An item goes whole into every prompt of its run.
const LARGEST_SPEC: u64 = 1 << 20;

/// A ticket, a spec file, a draft's key, or a backlog entry by key, title, breakout or `FILE:LINE`.
/// An entry's breakout brings its entry along. A name that leads to no one item is [`Reason::UnknownItem`].
pub async fn find(context: &Context, project: &Project, typed: &str) -> Result<Item> {
    let machine = &*context.machine;
    let typed = typed.trim();
    // Both hosts complete file names after an `@`.
    let path = context.path(typed.strip_prefix('@').unwrap_or(typed));
    let size = machine.stat(&path).await.ok().filter(|stat| stat.kind == FileKind::File).map(|stat| stat.size);
    if let (None, Some(draft)) = (size, draft(machine, project, typed).await?) {
        return Ok(draft);
    }
    let folder = BacklogDir::find(machine, &context.dir).await?;
    // With a backlog and no tracker, a number may be an entry's title.
    let takes_numbers = project.config.tracker.kind.map_or(folder.is_none(), |kind| kind == TrackerKind::Github);
    if size.is_none()
        && let Some(ticket) = Box::pin(tickets::find(context, project, typed, takes_numbers)).await?
    {
        return Ok(ticket);
    }
    let Some(folder) = folder else {
        let missing = || unknown(format!("There is no file {path}, and no backlog to look for \"{typed}\" in."));
        return spec(machine, project, &path, size.ok_or_else(missing)?).await;
    };
    let backlog = folder.load(machine).await?;
    let place = folder_of(project, &folder);
    let items = BacklogItems::new(&backlog, &place);
    let id = match (size, paths::below(&folder.dir, &path)) {
        (None, _) => match items.with_key(typed).map_or_else(|| backlog.find(typed), Ok) {
            Err(FindError::Unknown { .. }) if typed.ends_with(".md") => {
                return Err(unknown(format!("There is no file {path}.")));
            }
            found => found.map_err(|error| unknown(error.to_string()))?,
        },
        (Some(_), Some(file)) if backlog.sources.linked_breakouts().contains(&file) => backlog.find(file)?,
        (Some(_), Some(file)) if crate::rules::backlog::Index::of_file(file).is_some() => {
            return Err(Failure::usage(format!("{typed} is an index."))
                .hint(format!("Name one entry, by its title or as {file}:LINE.")));
        }
        (Some(size), _) => return spec(machine, project, &path, size).await,
    };
    sound(&backlog, id).map(|()| items.item(id))
}

/// The backlog's folder from the top of the worktree, for [`BacklogItems::new`].
pub fn folder_of(project: &Project, folder: &BacklogDir) -> String {
    from_top(project, &folder.dir).to_owned()
}

pub fn draft_path(project: &Project, key: &str) -> Result<String> {
    Ok(project.require_repository()?.state(&format!("drafts/{key}.md")))
}

/// Keeps a typed sentence, which is written nowhere else, so that [`find`] takes its key from now on.
pub async fn remember(machine: &dyn Machine, project: &Project, item: &Item) -> Result<()> {
    if item.source != Source::Words {
        return Ok(());
    }
    files::replace(machine, &words_path(project, &item.key)?, item.entry.as_bytes()).await
}

fn words_path(project: &Project, key: &str) -> Result<String> {
    Ok(project.require_repository()?.state(&format!("drafts/{key}.txt")))
}

fn unknown(message: String) -> Failure {
    Failure::new(Reason::UnknownItem, message)
}

/// The item of this session's latest intake, for a bare `agree` or `handover`.
pub async fn latest(context: &Context, project: &Project) -> Result<Option<Item>> {
    let Some(path) = latest_path(context, project)? else { return Ok(None) };
    match store::read_content_or_forget::<String>(&*context.machine, &path).await? {
        Some(typed) => find(context, project, &typed).await.map(Some),
        None => Ok(None),
    }
}

pub async fn set_latest(context: &Context, project: &Project, typed: &str) -> Result<()> {
    let Some(path) = latest_path(context, project)? else { return Ok(()) };
    store::write_content(&*context.machine, &path, &typed).await
}

pub async fn forget_latest(context: &Context, project: &Project) -> Result<()> {
    let Some(path) = latest_path(context, project)? else { return Ok(()) };
    files::remove_if_present(&*context.machine, &path).await
}

fn latest_path(context: &Context, project: &Project) -> Result<Option<String>> {
    let repository = project.require_repository()?;
    let name = context.session().map(|session| crate::base::text::sha256(session.id.as_bytes()));
    Ok(name.map(|name| repository.state(&format!("intake/{}.json", &name[..16]))))
}

async fn draft(machine: &dyn Machine, project: &Project, key: &str) -> Result<Option<Item>> {
    if project.repository.is_none() || key.len() > 64 || !key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        return Ok(None);
    }
    if let Some(words) = files::read_text(machine, &words_path(project, key)?).await? {
        return Ok(Some(Item::of_keyed_words(key, words)));
    }
    Ok(files::read_text(machine, &draft_path(project, key)?).await?.map(|text| Item::of_conversation(key, text)))
}

async fn spec(machine: &dyn Machine, project: &Project, path: &str, size: u64) -> Result<Item> {
    if size > LARGEST_SPEC {
        return Err(Failure::usage(format!("{path} is over 1 MiB, too large for a spec. Split it.")));
    }
    let item = Item::of_spec(from_top(project, path), files::read_edited(machine, path, 1).await?.unwrap_or_default());
    if item.text().trim().is_empty() {
        return Err(Failure::usage(format!("{path} is empty.")).hint("Write down what is to be built."));
    }
    Ok(item)
}

fn sound(backlog: &Backlog, id: UnitId) -> Result<()> {
    let name = backlog.name(id);
    let entry = backlog.entry(id);
    let fault = match &entry.breakout {
        _ if backlog.units[id].class == Class::Error => "has a structural error".to_owned(),
        Some(breakout) if backlog.breakout_text(id).is_none() => format!("links to {breakout}, which cannot be read"),
        _ => return Ok(()),
    };
    let place = format!("{}:{}", entry.kind.index().file(), backlog.line(id));
    Err(Failure::usage(format!("{place}: \"{name}\" {fault}.")).hint("`thirdshift ready` says how to fix it."))
}

fn from_top<'a>(project: &Project, path: &'a str) -> &'a str {
    let top = project.repository.as_ref().map_or(&project.root, |repository| &repository.root);
    paths::below(top, path).unwrap_or(path)
}
