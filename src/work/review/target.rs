//! From what was typed to what is reviewed.

use super::{Source, Target};
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::project::Project;
use crate::project::backlog::BacklogDir;
use crate::rules::decisions::Item;
use crate::rules::review::{Subject, stamp};
use crate::system::context::Context;
use crate::system::files;
use crate::system::git::{CommitId, Git};
use crate::system::machine::{FileKind, Machine, found};
use crate::work::consent;

const LARGEST_DOCUMENT: u64 = 1 << 20;

pub struct Chosen {
    pub title: String,
    pub target: Target,
    pub source: Source,
    /// The item that a spec belongs to.
    pub item: Option<Item>,
}

/// The words after `review code`, sorted by what they name.
#[derive(Default)]
struct Words<'a> {
    /// From the top of the repository. None stands for all.
    paths: Vec<String>,
    revisions: Vec<&'a str>,
}

/// The two sides of a change.
struct Span {
    /// Such as `since main`.
    name: String,
    base: String,
    /// `None` is the working tree.
    head: Option<String>,
}

/// `command` is the one that asks, for a hint.
pub async fn change(context: &Context, project: &Project, typed: &[String], command: &str) -> Result<Chosen> {
    let machine = &*context.machine;
    let top = &project.require_repository()?.root;
    let git = Git::new(machine, top);
    let Words { paths, revisions } = sort_words(context, top, typed).await?;
    let Span { name, base, head } = match revisions[..] {
        [] => default_span(git, project).await?,
        [typed] => typed_span(git, typed).await?,
        [first, second, ..] => {
            required(git, first).await?;
            required(git, second).await?;
            return Err(Failure::usage(format!("Name one revision, or a range such as {first}..{second}.")));
        }
    };
    if head.is_none() && files::exists(machine, &paths::join(top, ".gitmodules")).await? {
        for dir in git.dirty_submodules().await? {
            context.console.err(&format!("The changes inside the submodule {dir} are left out. Review them there.\n"));
        }
    }
    let under = if paths.is_empty() { String::new() } else { format!(" in {}", paths.join(", ")) };
    if !git.differs(&base, head.as_deref(), &paths).await? {
        return Err(Failure::usage(format!("Nothing has changed{under} {name}."))
            .hint(format!("Name what to compare with, as in `{command} HEAD~1`.")));
    }
    let source = head.map_or(Source::WorkingTree, |commit| Source::Commit { commit });
    Ok(Chosen { title: format!("code{under} {name}"), target: Target::Change { base, paths }, source, item: None })
}

async fn sort_words<'a>(context: &Context, top: &str, typed: &'a [String]) -> Result<Words<'a>> {
    let machine = &*context.machine;
    let mut words = Words::default();
    for word in typed {
        // A host writes `@` before a file, and git reads `@` and `@~1` as revisions.
        let mentioned = word.strip_prefix('@').filter(|rest| !rest.starts_with(['~', '^', '{']));
        let path = context.path(mentioned.unwrap_or(word));
        if word == "@" || !files::exists(machine, &path).await? {
            words.revisions.push(word);
            continue;
        }
        let Some(inside) = paths::below(top, &path) else {
            return Err(Failure::usage(format!("{word} is outside the repository.")));
        };
        if Git::new(machine, top).resolve(word).await?.is_some() {
            return Err(Failure::usage(format!("{word} is both a path and a revision."))
                .hint(format!("Write ./{word} or {word}^0.")));
        }
        words.paths.push(inside.to_owned());
    }
    let names_the_top = words.paths.iter().any(String::is_empty);
    if names_the_top {
        words.paths.clear();
    }
    Ok(words)
}

/// `REV`, `A..B` or `A...B`.
async fn typed_span(git: Git<'_>, typed: &str) -> Result<Span> {
    let range = typed.split_once("..");
    let (from, to) = range.unwrap_or((typed, "HEAD"));
    let from = required(git, from).await?;
    let tip = required(git, to.trim_start_matches('.')).await?;
    let Some(base) = git.merge_base(&from, &[&tip]).await? else {
        return Err(Failure::usage(format!("{typed}: the two sides share no history.")));
    };
    Ok(match range {
        Some(_) => Span { name: format!("in {typed}"), base: base.into(), head: Some(tip.into()) },
        None => Span::since(typed, base),
    })
}

impl Span {
    fn since(name: &str, base: impl Into<String>) -> Self {
        Self { name: format!("since {name}"), base: base.into(), head: None }
    }
}

pub async fn document(context: &Context, project: &Project, subject: Subject, typed: &str) -> Result<Chosen> {
    let machine = &*context.machine;
    let top = &project.require_repository()?.root;
    let noun = subject.name();
    let mut file = context.path(typed.strip_prefix('@').unwrap_or(typed));
    if typed.is_empty() {
        let none = || Failure::usage(format!("Found no {noun}.")).hint(format!("Name its file: `review {noun} FILE`."));
        file = newest(context, project, subject).await?.ok_or_else(none)?;
    } else if !files::exists(machine, &file).await? {
        let missing = || Failure::usage(format!("{file}: there is no such file."));
        if subject == Subject::Plan || typed.ends_with(".md") {
            return Err(missing());
        }
        let item = consent::items::find(context, project, typed).await?;
        let no_file = || Failure::usage(format!("\"{}\" has no spec file. Write one, and name it.", item.title));
        file = paths::join(top, item.spec.as_ref().and_then(|spec| spec.path.as_ref()).ok_or_else(no_file)?);
    }
    let stat = machine.stat(&file).await?;
    if stat.kind != FileKind::File || stat.size > LARGEST_DOCUMENT {
        return Err(Failure::usage(format!("{file} is not a file of 1 MiB or less.")).hint(format!("Name one {noun}.")));
    }
    let text = files::read_text(machine, &file).await?.unwrap_or_default();
    stamp::read(&text).map_err(|fault| Failure::usage(format!("{file}:{}: {}.", fault.line, fault.cause)))?;
    if stamp::without_stamps(&text).trim().is_empty() {
        return Err(Failure::usage(format!("{file} is empty. There is nothing to review.")));
    }
    let item = match subject {
        Subject::Spec => consent::items::find(context, project, &file).await.ok(),
        _ => None,
    };
    // Through a link, a write in our worktree would reach the user's file.
    let file = machine.real_path(&file).await?;
    let real_top = machine.real_path(top).await?;
    let inside = paths::below(&real_top, &file).filter(|path| !path.starts_with(".git/"));
    let title = format!("{noun} {}", inside.unwrap_or(&file));
    let path = inside.map_or_else(|| format!("outside-the-repository/{}", paths::file_name(&file)), Into::into);
    Ok(Chosen { title, target: Target::Document { path }, source: Source::File { file }, item })
}

/// From the nearest commit that HEAD shares with the default branch, here or on the remote.
async fn default_span(git: Git<'_>, project: &Project) -> Result<Span> {
    let Some(head) = git.head_commit().await? else { return Ok(Span::since("the start", git.empty_tree().await?)) };
    let known = project.config.default_branch.clone().or(git.origin_head().await?);
    let current = git.current_branch().await?;
    for name in known.as_deref().map_or(vec!["main", "master", "trunk"], |name| vec![name]) {
        let on_origin = format!("origin/{name}");
        let mut others = Vec::new();
        for other in [name, &on_origin] {
            if Some(other) != current.as_deref() && git.resolve(other).await?.is_some() {
                others.push(other);
            }
        }
        if let Some(base) = git.merge_base(&head, &others).await? {
            return Ok(Span::since(others[0], base));
        }
        if current.as_deref() == Some(name) {
            break;
        }
    }
    Ok(Span::since("the last commit", head))
}

async fn required(git: Git<'_>, name: &str) -> Result<CommitId> {
    let unknown = || Failure::usage(format!("{name} is no file, folder, branch or commit here."));
    git.resolve(if name.is_empty() { "HEAD" } else { name }).await?.ok_or_else(unknown)
}

async fn newest(context: &Context, project: &Project, subject: Subject) -> Result<Option<String>> {
    let machine: &dyn Machine = &*context.machine;
    let backlog =
        BacklogDir::find(machine, &context.dir).await?.map_or_else(|| paths::join(&project.root, ".claude"), |b| b.dir);
    let dirs = match subject {
        Subject::Plan => [paths::join(&backlog, "plans"), paths::join(&project.root, project.config.plans_dir())],
        _ => [paths::join(&backlog, "features"), paths::join(&backlog, "bugs")],
    };
    let mut candidates = Vec::new();
    for dir in dirs {
        let names = files::file_names(machine, &dir).await?;
        for name in names.iter().filter(|name| name.ends_with(".md") && !name.ends_with("-decisions.md")) {
            let path = paths::join(&dir, name);
            candidates.extend(found(machine.stat(&path).await)?.map(|stat| (stat.mtime_ms as u64, path)));
        }
    }
    Ok(candidates.into_iter().max().map(|(_, path)| path))
}
