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
use crate::system::git::Git;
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

/// `command` is the one that asks, for a hint.
pub async fn change(context: &Context, project: &Project, typed: &[String], command: &str) -> Result<Chosen> {
    let (machine, top) = (&*context.machine, &project.require_repository()?.root);
    let git = Git::new(machine, top);
    let (mut paths, mut revisions) = (Vec::new(), Vec::new());
    for word in typed {
        let path =
            context.path(word.strip_prefix('@').filter(|rest| !rest.starts_with(['~', '^', '{'])).unwrap_or(word));
        let inside = paths::below(top, &path).filter(|_| word != "@");
        match (inside, files::exists(machine, &path).await?) {
            (Some(_), true) if git.commit(word).await?.is_some() => {
                return Err(Failure::usage(format!("{word} is both a path and a revision."))
                    .hint(format!("Write ./{word} or {word}^0.")));
            }
            (Some(inside), true) => paths.push(inside.to_owned()),
            (None, true) if word != "@" => return Err(Failure::usage(format!("{word} is outside the repository."))),
            _ => revisions.push(word.as_str()),
        }
    }
    if paths.iter().any(String::is_empty) {
        paths.clear();
    }
    let (name, base, head) = match revisions[..] {
        [] => default_base(git, project).await.map(|(name, base)| (format!("since {name}"), base, None))?,
        [typed] => {
            let (from, to) =
                typed.split_once("..").map_or((typed, None), |(from, to)| (from, Some(to.trim_start_matches('.'))));
            let (from, tip) = (required(git, from).await?, required(git, to.unwrap_or("HEAD")).await?);
            let unrelated = || Failure::usage(format!("{typed}: the two sides share no history."));
            let base = git.query(&["merge-base", &from, &tip]).await?.ok_or_else(unrelated)?;
            (format!("{} {typed}", if to.is_some() { "in" } else { "since" }), base, to.map(|_| tip))
        }
        [first, second, ..] => {
            required(git, first).await?;
            required(git, second).await?;
            return Err(Failure::usage(format!("Name one revision, or a range such as {first}..{second}.")));
        }
    };
    let under = if paths.is_empty() { String::new() } else { format!(" in {}", paths.join(", ")) };
    if head.is_none() && files::exists(machine, &paths::join(top, ".gitmodules")).await? {
        let status = git.run(&["status", "--porcelain=v2", "--no-renames", "--ignore-submodules=none"]).await?;
        for line in status.lines() {
            if let ["1", _, state, .., dir] = line.splitn(9, ' ').collect::<Vec<_>>()[..]
                && state.contains(['M', 'U'])
            {
                context
                    .console
                    .err(&format!("The changes inside the submodule {dir} are left out. Review them there.\n"));
            }
        }
    }
    if !differs(git, &base, head.as_deref(), &paths).await? {
        return Err(Failure::usage(format!("Nothing has changed{under} {name}."))
            .hint(format!("Name what to compare with, as in `{command} HEAD~1`.")));
    }
    let source = head.map_or(Source::WorkingTree, |commit| Source::Commit { commit });
    Ok(Chosen { title: format!("code{under} {name}"), target: Target::Change { base, paths }, source, item: None })
}

pub async fn document(context: &Context, project: &Project, subject: Subject, typed: &str) -> Result<Chosen> {
    let (machine, top, noun) = (&*context.machine, &project.require_repository()?.root, subject.name());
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
    let (file, real_top) = (machine.real_path(&file).await?, machine.real_path(top).await?);
    let inside = paths::below(&real_top, &file).filter(|path| !path.starts_with(".git/"));
    let title = format!("{noun} {}", inside.unwrap_or(&file));
    let path = inside.map_or_else(|| format!("outside-the-repository/{}", paths::file_name(&file)), Into::into);
    Ok(Chosen { title, target: Target::Document { path }, source: Source::File { file }, item })
}

/// The nearest commit that HEAD shares with the default branch, here or on the remote.
async fn default_base(git: Git<'_>, project: &Project) -> Result<(String, String)> {
    let Some(head) = git.head().await? else {
        return Ok(("the start".into(), git.run(&["hash-object", "-t", "tree", "--stdin"]).await?));
    };
    let remotes = git.query(&["symbolic-ref", "--short", "refs/remotes/origin/HEAD"]).await?;
    let known =
        project.config.default_branch.as_deref().or(remotes.as_deref().and_then(|name| name.strip_prefix("origin/")));
    let current = git.query(&["symbolic-ref", "--short", "HEAD"]).await?;
    for name in known.map_or(vec!["main", "master", "trunk"], |name| vec![name]) {
        let mut others = Vec::new();
        for other in [name.to_owned(), format!("origin/{name}")] {
            if Some(&other) != current.as_ref() && git.commit(&other).await?.is_some() {
                others.push(other);
            }
        }
        let args: Vec<&str> = ["merge-base", &head].into_iter().chain(others.iter().map(String::as_str)).collect();
        if let (Some(first), Some(base)) = (others.first(), git.query(&args).await?) {
            return Ok((first.clone(), base));
        }
        if current.as_deref() == Some(name) {
            break;
        }
    }
    Ok(("the last commit".into(), head))
}

async fn differs(git: Git<'_>, base: &str, head: Option<&str>, paths: &[String]) -> Result<bool> {
    let with_paths = async |args: &[&str]| {
        let args =
            [&["--literal-pathspecs"], args, &["--"]].concat().into_iter().chain(paths.iter().map(String::as_str));
        git.run(&args.collect::<Vec<_>>()).await.map(|names| !names.is_empty())
    };
    Ok(match head {
        Some(head) => with_paths(&["diff-tree", "--name-only", base, head]).await?,
        None => {
            with_paths(&["diff", "--name-only", "--ignore-submodules=dirty", base]).await?
                || with_paths(&["ls-files", "--others", "--exclude-standard"]).await?
        }
    })
}

async fn required(git: Git<'_>, name: &str) -> Result<String> {
    let unknown = || Failure::usage(format!("{name} is no file, folder, branch or commit here."));
    git.commit(if name.is_empty() { "HEAD" } else { name }).await?.ok_or_else(unknown)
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
