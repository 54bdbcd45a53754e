//! After a person has merged some of what was delivered: putting the rest on their HEAD, and checking it again.

use serde::Serialize;

use super::proof::in_worktree;
use super::stack::{self, Joined};
use super::{NightSummary, Report};
use crate::base::failure::{Failure, Result};
use crate::base::text::first_few;
use crate::engine::checks::{self, CheckResults};
use crate::engine::workflow::{Folder, Run};
use crate::engine::worktree::{Site, Worktree};
use crate::rules::decisions::Base;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::remote::is_ancestor;
use crate::work::branches::lineage::{self, Lineage};
use crate::work::branches::{self, BranchFate, DeliveredBranch, TRAILER};
use crate::work::run::{self, RunJob};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Restacked {
    pub title: String,
    pub branch: String,
    pub outcome: RestackResult,
    /// The tip that it had, and has.
    pub before: String,
    pub head: String,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RestackResult {
    /// It was on top already.
    Unchanged,
    Green,
    /// Rebased, and a check fails.
    Red,
    /// Left as it was. `detail` says why.
    Left,
}

/// Every branch that waits for a merge into the user's, in the order to merge them, and the latest night after that.
pub async fn restack(run: &Run, repository: &Repository) -> Result<(Vec<Restacked>, Option<NightSummary>)> {
    let (machine, git) = (run.machine(), Git::new(run.machine(), &repository.root));
    let (fates, lineages) = (branches::fates(machine, repository).await?, lineage::all(machine, repository).await?);
    let marks = || fates.iter().map(|(mark, _)| mark);
    let is_ours = |name: &str| marks().any(|mark| mark.is_kin_of(name));
    let unmerged = || fates.iter().filter(|(_, fate)| *fate == BranchFate::Waiting).map(|(mark, _)| mark);
    let Some(first) = unmerged().next() else { return Ok(Default::default()) };
    let elsewhere = || {
        let name = local(&first.into);
        Failure::usage(format!("Switch to the branch that you merge into, {name}, and restack from there."))
    };
    let trunk = branches::trunk(git, marks()).await?.ok_or_else(elsewhere)?;
    // Work whose base was no branch of the user's, or is gone, follows them.
    let is_for_trunk = async |into: &str| {
        Ok::<_, Failure>(local(into) == trunk || is_ours(into) || git.branch(local(into)).await?.is_none())
    };
    let (onto, mut waiting) = (git.run(&["rev-parse", "HEAD"]).await?, Vec::new());
    for mark in unmerged() {
        if is_for_trunk(&mark.into).await? {
            let (beneath, mut mark) = (lineage::beneath(git, &lineages, mark, &onto).await?, mark.clone());
            if mark.url.is_none() {
                mark.into.clone_from(&trunk);
            }
            waiting.push((mark, beneath));
        }
    }
    if waiting.is_empty() {
        return Err(elsewhere());
    }
    // Whatever is beneath a blocker is beneath its dependant too.
    waiting.sort_by_key(|(_, beneath)| beneath.len());
    let mut done: Vec<Restacked> = Vec::new();
    for (mark, beneath) in &waiting {
        let head_of = |(other, _): &(&Lineage, _)| match fates.iter().find(|(mark, _)| mark.key == other.key) {
            _ if other.has_shipped() => Ok(onto.clone()),
            Some((mark, _)) if mark.seen.is_in_head => Ok(onto.clone()),
            Some((mark, BranchFate::Waiting | BranchFate::Merged(_))) => {
                let moved = done.iter().find(|it| it.branch == mark.branch && it.outcome != RestackResult::Left);
                moved.map(|it| it.head.clone()).ok_or(format!("it is built on {}, which is not restacked", other.title))
            }
            _ => Err(format!("it is built on {}, which is no longer delivered", other.title)),
        };
        let new = std::iter::once(Ok(onto.clone())).chain(beneath.iter().map(head_of)).collect();
        let old = beneath.iter().flat_map(|(_, heads)| heads.iter().copied()).collect();
        done.push(one(run, repository, mark, old, new).await?);
    }
    match Report::since(machine, repository, None).await?.pop() {
        // It is tried again, so that its report and its branch stay true.
        Some(Report { mut summary, state, .. }) if is_for_trunk(&summary.base.name).await? => {
            if !waiting.iter().any(|(mark, _)| mark.into == summary.base.name) {
                summary.base.name = trunk;
            }
            let folder = Folder::of(repository, &state.id);
            summary.gather(machine, repository, &onto).await?;
            summary.trial = stack::try_all(run, repository, (&folder, &summary), &onto).await?;
            summary.save(machine, &folder).await.map(|()| (done, Some(summary)))
        }
        _ => Ok((done, None)),
    }
}

fn local(base: &str) -> &str {
    base.strip_prefix("origin/").unwrap_or(base)
}

/// It stands on other items' heads `old`. `beneath` are the commits that it is to stand on, or why it cannot move.
async fn one<'a>(
    run: &Run,
    repository: &Repository,
    mark: &'a DeliveredBranch,
    mut old: Vec<&'a str>,
    beneath: Result<Vec<String>, String>,
) -> Result<Restacked> {
    let (git, name) = (Git::new(run.machine(), &repository.root), format!("refs/heads/{}", mark.branch));
    let (tip, place) = git.branch(&mark.branch).await?.unwrap_or_default();
    let tip = tip.as_str();
    let ended = |outcome, head: &str, detail: String| {
        let (title, branch) = (mark.title.clone(), mark.branch.clone());
        Ok(Restacked { title, branch, outcome, before: tip.into(), head: head.into(), detail })
    };
    let conflict = |files: Vec<String>| format!("it conflicts in {}", first_few(files.into_iter()).join(", "));
    let beneath: Vec<&str> = match &beneath {
        _ if mark.url.is_some() => {
            return ended(RestackResult::Left, tip, "it is a pull request: rebase it there".into());
        }
        Ok(commits) => commits.iter().map(String::as_str).collect(),
        Err(why) => return ended(RestackResult::Left, tip, why.clone()),
    };
    if is_ancestor(git, &mark.base, tip).await? {
        old.push(&mark.base);
    }
    let lacks = [&["rev-list", "-1"], &beneath[..], &["--not", tip, "--"]].concat();
    let outdated = [&["rev-list", "-1", "--no-merges"], &old[..], &["--not"], &beneath[..], &["--"]].concat();
    if git.run(&lacks).await?.is_empty() && git.run(&outdated).await?.is_empty() {
        mark.save(run.machine(), repository).await?;
        return ended(RestackResult::Unchanged, tip, String::new());
    } else if !place.is_empty() {
        return ended(RestackResult::Left, tip, format!("it is checked out in {place}"));
    }
    let base = match stack::join(run, repository, run.id(), &beneath, &mark.title).await? {
        Ok(base) => base,
        Err(files) => return ended(RestackResult::Left, tip, conflict(files)),
    };
    let old = old_base(run, repository, mark, old, [&base, tip]).await?;
    let job: RunJob = Folder::of(repository, &mark.run).input(run.machine()).await?;
    let site = Site { repository, root: &job.root, routine: &job.terms.routine };
    in_worktree(run, &site, run.id(), &base, async |worktree| {
        let head = match rebase(worktree, mark, [&old, &base], tip).await? {
            Ok(head) => head,
            Err(files) => return ended(RestackResult::Left, tip, conflict(files)),
        };
        let verdict = checks::prove(worktree, Some(&base), job.overlap_checks).await?;
        worktree.write(&["update-ref", "--create-reflog", "-m", "thirdshift restack", &name, &head, tip], "").await?;
        let mut moved = mark.clone();
        moved.base.clone_from(&base);
        // A person's commits must not come to pass for reviewed.
        moved.seen.moved_to.as_mut().unwrap_or(&mut moved.head).clone_from(&head);
        record(run.machine(), repository, &moved, job.clone(), &verdict).await?;
        match verdict.red.trim_end() {
            "" => ended(RestackResult::Green, &head, String::new()),
            log => ended(
                RestackResult::Red,
                &head,
                format!("{} failed. {}", verdict.red_names(), crate::base::text::tail(log, 400)),
            ),
        }
    })
    .await
}

/// All that the branch holds and that is not its own: what it was built on, and what a person has since brought in.
async fn old_base(
    run: &Run,
    repository: &Repository,
    mark: &DeliveredBranch,
    old: Vec<&str>,
    [base, tip]: [&str; 2],
) -> Result<String> {
    let shared = Git::new(run.machine(), &repository.root).query(&["merge-base", "--all", base, tip]).await?;
    let commits: Vec<&str> = shared.iter().flat_map(|shared| shared.lines()).chain(old).collect();
    let Some(first) = commits.first() else { return Ok(mark.base.clone()) };
    // If those conflict, the person has settled that on the branch.
    Ok(stack::join(run, repository, run.id(), &commits, &mark.title).await?.unwrap_or_else(|_| (*first).into()))
}

/// Its run learns of the new base too, or a later fix would merge the old one back in.
async fn record(
    machine: &dyn Machine,
    repository: &Repository,
    mark: &DeliveredBranch,
    mut job: RunJob,
    verdict: &CheckResults,
) -> Result<()> {
    let (folder, base) =
        (Folder::of(repository, &mark.run), Base { name: "a restack".into(), commit: mark.base.clone() });
    mark.save(machine, repository).await?;
    job.options.on = Some(base.clone());
    folder.set_input(machine, &job).await?;
    let Some(mut summary) = run::RunSummary::load(machine, &folder).await? else { return Ok(()) };
    (summary.base, summary.head) = (Some(base), Some(mark.tip().into()));
    (summary.checks, summary.checked) = (verdict.runs.clone(), Some(mark.tip().into()));
    summary.note("It was rebased after its review.".into());
    summary.save(machine, &folder).await
}

/// A rebase drops merges and what they resolved, so a branch that has any moves as one commit.
async fn rebase(worktree: &Worktree, mark: &DeliveredBranch, [old, base]: [&str; 2], tip: &str) -> Result<Joined> {
    if worktree.git().run(&["rev-list", "-1", "--merges", &format!("{old}..{tip}")]).await?.is_empty() {
        // `updateRefs` would move the user's own branches.
        let plain = ["-c", "rebase.updateRefs=false", "-c", "rebase.autoSquash=false", "rebase", "--quiet"];
        return stack::attempt(worktree, &[&plain[..], &["--onto", base, old, tip]].concat(), "rebase").await;
    }
    let trailer = if mark.is_entry { format!("\n{TRAILER}{}\n", mark.title) } else { String::new() };
    let (tree, message) = (format!("{tip}^{{tree}}"), format!("{}\n{trailer}", mark.title));
    let whole = worktree.write(&["commit-tree", &tree, "-p", old], &message).await?;
    stack::attempt(worktree, &["cherry-pick", "--keep-redundant-commits", &whole], "cherry-pick").await
}
