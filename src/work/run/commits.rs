//! We make the commits, and so decide what never gets into one.

use super::flow::Pipeline;
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::base::text::{clip, one_line};
use crate::engine::worktree::Worktree;
use crate::engine::worktree::nested::GITLINK;
use crate::rules::backlog::{BREAKOUT_FOLDERS, Index};
use crate::rules::decisions::{Source, layout};
use crate::system::files;
use crate::work::branches;

impl Pipeline<'_> {
    /// A commit message for an agent's work.
    pub fn message(&self, summary: &str) -> String {
        let subject = clip(one_line(&self.redactor.clean(summary)).trim_end_matches('.'), 100);
        match self.job.terms.item.source {
            Source::Backlog { .. } => format!("{subject}\n\n{}{}\n", branches::TRAILER, self.title()),
            _ => subject + "\n",
        }
    }

    /// Commits all that an agent left, but for its edits to the record, the spec and the backlog, which are undone.
    pub async fn commit(&self, worktree: &Worktree, refs: &[String], message: &str) -> Result<()> {
        worktree.dissolve_new_repositories().await?;
        worktree.write(&["add", "--all", ":/"], "").await?;
        self.commit_staged(worktree, refs, message).await
    }

    /// Commits what a check did to these files.
    pub async fn commit_rewritten(&self, worktree: &Worktree, files: &[String], subject: &str) -> Result<()> {
        let names: String = files.iter().map(|path| format!("{path}\0")).collect();
        worktree.write(&["update-index", "--remove", "-z", "--stdin"], &names).await?;
        self.commit_staged(worktree, &self.refs(), &format!("{subject}\n")).await
    }

    /// Work that a person committed, or that a stop cut short, has no trailer yet.
    pub async fn ensure_trailer(&self, worktree: &Worktree) -> Result<()> {
        let range = format!("{}..HEAD", self.job.base().commit);
        if !matches!(self.job.terms.item.source, Source::Backlog { .. })
            || branches::trailers(worktree.git(), &range).await?.iter().any(|(title, _)| *title == self.title())
            || self.built(worktree).await?.is_empty()
        {
            return Ok(());
        }
        let (head, message) = (worktree.head(), self.message(&format!("Complete {}", self.title())));
        let commit = worktree.write(&["commit-tree", &format!("{head}^{{tree}}"), "-p", &head], &message).await?;
        worktree.advance(commit, &self.refs()).await?;
        self.summary.borrow_mut().head = Some(worktree.head());
        Ok(())
    }

    /// The files that the branch changes, leaving out the record, the spec and the plan.
    pub async fn built(&self, worktree: &Worktree) -> Result<Vec<String>> {
        let job = self.job;
        let spec = job.terms.item.spec.as_ref().and_then(|spec| spec.path.clone());
        let papers = [Some(job.record_path()), spec, job.plan.clone().map(|(path, _)| path)];
        let changed = worktree.changed_since(&job.base().commit).await?;
        Ok(changed.into_iter().filter(|path| !papers.iter().flatten().any(|paper| paper == path)).collect())
    }

    /// Whether `text` differs from the agreed record in its layout at most.
    pub fn is_the_record(&self, text: &str) -> bool {
        layout::canonical(text) == layout::canonical(&self.job.terms.record.to_markdown())
    }

    async fn commit_staged(&self, worktree: &Worktree, refs: &[String], message: &str) -> Result<()> {
        let head = worktree.head();
        let (changes, prepared) =
            (worktree.names(&["diff-index", "--cached", "-z", &head]).await?, worktree.prepared().await?);
        let (mut barred, mut local) = (Vec::new(), String::new());
        for [modes, path] in changes.as_chunks().0 {
            let is_prepared = modes.ends_with('A') && prepared.iter().any(|part| paths::below(part, path).is_some());
            // A submodule stays at the commit that the set-up gave it, whichever the branch names.
            if is_prepared || modes.starts_with(&format!(":{GITLINK} {GITLINK}")) {
                local += &format!("{path}\0");
            } else if self.is_barred(path) {
                barred.push(path.as_str());
            }
        }
        // A formatter or a linter of Markdown may insist on another layout.
        let record = self.job.record_path();
        if barred.contains(&record.as_str())
            && worktree
                .git()
                .query(&["cat-file", "blob", &format!(":{record}")])
                .await?
                .is_some_and(|text| self.is_the_record(&text))
        {
            barred.retain(|path| *path != record);
        }
        let undone: String = barred.iter().map(|path| format!("{path}\0")).collect();
        for (paths, places) in [(&local, &["--staged"][..]), (&undone, &["--staged", "--worktree"])] {
            if !paths.is_empty() {
                let restore = ["--literal-pathspecs", "restore", "--source", &head];
                let listed = ["--pathspec-from-file=-", "--pathspec-file-nul"];
                worktree.write(&[&restore[..], places, &listed].concat(), paths).await?;
            }
        }
        worktree.commit_index(message, refs).await?;
        let mut summary = self.summary.borrow_mut();
        barred.iter().for_each(|path| summary.note(format!("An edit to {path} was undone.")));
        if refs == self.refs() {
            summary.head = Some(worktree.head());
        }
        Ok(())
    }

    /// Commits one file of our own, or with `None` its removal.
    pub async fn commit_file(&self, worktree: &Worktree, path: &str, text: Option<&str>, subject: &str) -> Result<()> {
        let (machine, file) = (self.run.machine(), paths::join(&worktree.dir, path));
        if files::real_place(machine, &paths::join(&file, "..")).await?
            != paths::join(&machine.real_path(&worktree.dir).await?, &format!("{path}/.."))
        {
            return Err(Failure::usage(format!("{path} lies behind a symbolic link, so it cannot be committed."))
                .hint("Set paths.plansDir to a folder of the repository."));
        }
        files::remove_if_present(machine, &file).await?;
        if let Some(text) = text {
            files::replace(machine, &file, text.as_bytes()).await?;
        }
        worktree.write(&["update-index", "--add", "--remove", "--", path], "").await?;
        worktree.commit_index(&format!("{subject}\n"), &self.refs()).await?;
        self.summary.borrow_mut().head = Some(worktree.head());
        Ok(())
    }

    fn is_barred(&self, path: &str) -> bool {
        let job = self.job;
        let in_backlog = job.backlog.as_ref().and_then(|dir| paths::below(dir, path)).is_some_and(|file| {
            let mut indexes = Index::ALL.iter().flat_map(|index| [Some(index.file()), index.history_file()]).flatten();
            indexes.any(|name| name.eq_ignore_ascii_case(file))
                || BREAKOUT_FOLDERS.iter().any(|folder| paths::below(folder, file).is_some())
        });
        let spec = job.terms.item.spec.as_ref().and_then(|spec| spec.path.as_deref());
        in_backlog || path == job.record_path() || Some(path) == spec
    }
}
