//! Reading and moving refs.

use super::{CommitId, Git, RefName, TreeId};
use crate::base::failure::{Failure, Reason, Result};
use crate::system::stale_locks;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Branch {
    pub tip: CommitId,
    /// The top of the worktree that has it checked out.
    pub checked_out_in: Option<String>,
}

/// A branch that was once called something else.
pub struct Rename {
    pub from: String,
    /// Its name today.
    pub to: String,
    /// Its tip at the time.
    pub tip: CommitId,
}

impl Git<'_> {
    /// The commit that `revision` leads to.
    pub async fn resolve(&self, revision: &str) -> Result<Option<CommitId>> {
        Ok(self.object_id(&format!("{revision}^{{commit}}")).await?.map(CommitId))
    }

    /// The same, where there must be one.
    pub async fn require_commit(&self, revision: &str) -> Result<CommitId> {
        let missing = || Failure::new(Reason::GitFailed, format!("git finds no commit {revision} in {}.", self.dir));
        self.resolve(revision).await?.ok_or_else(missing)
    }

    /// `None` before the first commit.
    pub async fn head_commit(&self) -> Result<Option<CommitId>> {
        self.resolve("HEAD").await
    }

    pub async fn tree_of(&self, revision: &str) -> Result<TreeId> {
        self.run(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{tree}}")]).await.map(TreeId)
    }

    /// A name that looks like a flag stays a name.
    pub(super) async fn object_id(&self, name: &str) -> Result<Option<String>> {
        self.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", name]).await
    }

    /// At least `digits` digits of the commit's id, and as many more as keep it unique.
    pub async fn short_id(&self, revision: &str, digits: usize) -> Result<Option<String>> {
        let short = format!("--short={digits}");
        let commit = format!("{revision}^{{commit}}");
        self.ask(&["rev-parse", &short, "--verify", "--quiet", "--end-of-options", &commit]).await
    }

    pub async fn find_branch(&self, name: &str) -> Result<Option<Branch>> {
        let name = RefName::branch(name);
        let list = ["for-each-ref", "--format=%(refname) %(objectname) %(worktreepath)", &name];
        let listed = match self.run(&list).await {
            Ok(listed) => listed,
            // git gives up at a worktree that is half made: by a kill, or by another job that has finished it since.
            Err(_) => {
                Box::pin(stale_locks::mend_torn_worktrees(self.machine, self.dir)).await?;
                self.run(&list).await?
            }
        };
        // git also lists the branches below that name.
        let own = listed.lines().find_map(|line| line.strip_prefix(&*name)?.strip_prefix(' ')?.split_once(' '));
        Ok(own.map(|(tip, place)| Branch {
            tip: CommitId(tip.into()),
            checked_out_in: (!place.is_empty()).then(|| place.into()),
        }))
    }

    /// Its name, such as `main`. `None` if HEAD is detached.
    pub async fn current_branch(&self) -> Result<Option<String>> {
        let target = self.ask(&["symbolic-ref", "--quiet", "HEAD"]).await?.map(RefName);
        Ok(target.and_then(|target| target.as_branch().map(Into::into)))
    }

    /// Origin's default branch, such as `main`, as this clone remembers it.
    pub async fn origin_head(&self) -> Result<Option<String>> {
        let target = self.ask(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]).await?;
        Ok(target.and_then(|target| target.strip_prefix("refs/remotes/origin/").map(Into::into)))
    }

    /// The local branches and origin's.
    pub async fn branch_tips(&self) -> Result<Vec<(RefName, CommitId)>> {
        let list = ["for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/remotes/origin"];
        let listed = self.run(&list).await?;
        let pairs = listed.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs.map(|(name, tip)| (RefName::full(name), CommitId(tip.into()))).collect())
    }

    /// The local branches, and origin's, that hold `commit`. None holds one that git has cleaned away.
    pub async fn branches_holding(&self, commit: &str) -> Result<Vec<RefName>> {
        let list = ["for-each-ref", "--format=%(refname)", "--contains", commit, "refs/heads", "refs/remotes/origin"];
        match self.run(&list).await {
            Err(_) if self.resolve(commit).await?.is_none() => Ok(Vec::new()),
            listed => Ok(listed?.lines().map(RefName::full).collect()),
        }
    }

    /// What the branches' reflogs tell.
    pub async fn renamed_branches(&self) -> Result<Vec<Rename>> {
        let log = ["log", "--no-show-signature", "-g", "--branches", "--grep-reflog=renamed", "--format=%H %gD %gs"];
        let rename = |line: &str| {
            let (tip, rest) = line.split_once(' ')?;
            let (to, _) = rest.trim_start_matches("refs/heads/").split_once("@{")?;
            let (from, _) = rest.split_once(" renamed refs/heads/")?.1.split_once(' ')?;
            Some(Rename { from: from.into(), to: to.into(), tip: CommitId(tip.into()) })
        };
        Ok(self.run(&log).await?.lines().filter_map(rename).collect())
    }

    /// Where the ref has pointed, as far back as git remembers, newest first. Nothing for a ref that is absent.
    pub async fn former_tips(&self, name: &str) -> Result<Vec<CommitId>> {
        match self.run(&["log", "--no-show-signature", "-g", "--format=%H", "--end-of-options", name, "--"]).await {
            Err(_) if self.resolve(name).await?.is_none() => Ok(Vec::new()),
            listed => Ok(super::ids::commit_ids(&listed?)),
        }
    }

    /// Where the last checkout put HEAD, if its reflog tells.
    pub async fn last_checkout(&self) -> Result<Option<CommitId>> {
        let log = ["log", "--no-show-signature", "-g", "-1", "--grep-reflog=^checkout: ", "--format=%H", "HEAD", "--"];
        let id = self.run(&log).await?;
        Ok((!id.is_empty()).then_some(CommitId(id)))
    }

    pub async fn set_ref(&self, name: &RefName, commit: &str) -> Result<()> {
        self.unlock(name).await?;
        self.run(&["update-ref", name, commit]).await.map(drop)
    }

    /// Moves all of them, or none.
    pub async fn set_refs(&self, names: &[RefName], commit: &str) -> Result<()> {
        for name in names {
            self.unlock(name).await?;
        }
        let updates: String = names.iter().map(|name| format!("update {name} {commit}\n")).collect();
        self.run_command(self.command(&["update-ref", "-m", "thirdshift", "--stdin"]).stdin(updates)).await.map(drop)
    }

    /// Moves it only if it is still at `from`, or with `None` still absent. Its reflog gets `why`.
    pub async fn move_ref(&self, name: &RefName, from: Option<&str>, to: &str, why: &str) -> Result<()> {
        self.unlock(name).await?;
        self.run(&["update-ref", "--create-reflog", "-m", why, name, to, from.unwrap_or_default()]).await.map(drop)
    }

    /// One that is absent is no failure.
    pub async fn delete_ref(&self, name: &RefName) -> Result<()> {
        self.unlock(name).await?;
        self.run(&["update-ref", "-d", name]).await.map(drop)
    }

    /// Only if it is still at `tip`. One that is absent is no failure.
    pub async fn delete_branch_at(&self, name: &str, tip: &str) -> Result<()> {
        let name = RefName::branch(name);
        if self.resolve(&name).await?.is_none() {
            return Ok(());
        }
        self.unlock(&name).await?;
        self.run(&["update-ref", "-d", &name, tip]).await.map(drop)
    }

    /// Makes or moves a branch. It fails for one that someone has checked out.
    pub async fn force_branch(&self, name: &str, commit: &str) -> Result<()> {
        self.unlock(&RefName::branch(name)).await?;
        self.run(&["branch", "--force", "--no-track", name, commit]).await.map(drop)
    }

    /// Comes before each change to a ref.
    pub(super) async fn unlock(&self, name: &RefName) -> Result<()> {
        Box::pin(stale_locks::clear_ref_lock(self.machine, self.dir, name)).await
    }
}
