//! We make the commits, and so decide what never gets into one.

use async_trait::async_trait;

use super::branch::ItemBranch;
use super::setting::Setting;
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::base::text::{clip, one_line};
use crate::engine::checks::Keeper;
use crate::engine::worktree::Worktree;
use crate::rules::backlog::{BREAKOUT_FOLDERS, Index};
use crate::rules::decisions::{Record, Source};
use crate::system::files;
use crate::system::git::{Change, ChangeKind, Mode, RefName};
use crate::work::branches;

pub(super) struct Committer<'a> {
    setting: &'a Setting<'a>,
    worktree: &'a Worktree,
    /// Each commit moves all of these.
    refs: Vec<RefName>,
}

impl<'a> Committer<'a> {
    /// For the run's own worktree, which has the item's branch.
    pub fn on_branch(setting: &'a Setting<'a>, worktree: &'a Worktree) -> Self {
        Self::moving(setting, worktree, ItemBranch::of(setting).refs())
    }

    pub fn moving(setting: &'a Setting<'a>, worktree: &'a Worktree, refs: Vec<RefName>) -> Self {
        Self { setting, worktree, refs }
    }

    /// Commits an agent's work under its own summary.
    pub async fn commit_work(&self, summary: &str) -> Result<()> {
        self.commit_all(&self.message(summary)).await
    }

    /// Commits all that an agent left, but for its edits to the record, the spec and the backlog, which are undone.
    pub async fn commit_all(&self, message: &str) -> Result<()> {
        self.worktree.nested().dissolve_new_repositories().await?;
        self.worktree.git().stage_all().await?;
        self.commit_staged(message).await
    }

    pub async fn commit_record(&self) -> Result<()> {
        let job = self.setting.job;
        let path = job.record_path();
        let record = job.terms.record.to_markdown();
        Record::parse_clean(&path, &record)?;
        self.commit_file(&path, Some(&record), &format!("Record the decisions for {}", job.title())).await
    }

    /// Our own plan is never in a commit. One that the person committed leaves with the work that it planned.
    pub async fn delete_plan(&self) -> Result<()> {
        let job = self.setting.job;
        match &job.plan {
            Some((path, _)) if self.worktree.git().has_file("HEAD", path).await? => {
                self.commit_file(path, None, &format!("Delete the plan of {}", job.title())).await
            }
            _ => Ok(()),
        }
    }

    /// Work that a person committed, or that a stop cut short, has no trailer yet.
    pub async fn ensure_trailer(&self) -> Result<()> {
        let job = self.setting.job;
        let git = self.worktree.git();
        if !matches!(job.terms.item.source, Source::Backlog { .. }) {
            return Ok(());
        }
        let trailers = branches::trailers(git, &format!("{}..HEAD", job.base().commit)).await?;
        let has_trailer = trailers.iter().any(|(title, _)| *title == job.title());
        if has_trailer || ItemBranch::of(self.setting).built_files(self.worktree).await?.is_empty() {
            return Ok(());
        }
        let head = self.worktree.head();
        let commit = git.commit_tree(&head, &head, &self.message(&format!("Complete {}", job.title()))).await?;
        self.worktree.advance(commit.into(), &self.refs).await?;
        self.note_head();
        Ok(())
    }

    /// Commits one file of our own, or with `None` its removal.
    pub async fn commit_file(&self, path: &str, text: Option<&str>, subject: &str) -> Result<()> {
        let machine = self.setting.run.machine();
        let file = paths::join(&self.worktree.dir, path);
        let real_folder = files::real_place(machine, &paths::join(&file, "..")).await?;
        let named_folder = paths::join(&machine.real_path(&self.worktree.dir).await?, &format!("{path}/.."));
        if real_folder != named_folder {
            return Err(Failure::usage(format!("{path} lies behind a symbolic link, so it cannot be committed."))
                .hint("Set paths.plansDir to a folder of the repository."));
        }
        files::remove_if_present(machine, &file).await?;
        if let Some(text) = text {
            // No builder may edit it, so a secret in it is not left for one to mend.
            files::replace(machine, &file, self.setting.run.secrets().redact(text).as_bytes()).await?;
        }
        self.worktree.git().stage(&[path.to_owned()]).await?;
        self.worktree.commit_index(&format!("{subject}\n"), &self.refs).await?;
        self.note_head();
        Ok(())
    }

    fn message(&self, summary: &str) -> String {
        let Setting { job, redactor, .. } = self.setting;
        let subject = clip(one_line(&redactor.clean(summary)).trim_end_matches('.'), 100);
        match job.terms.item.source {
            Source::Backlog { .. } => format!("{subject}\n\n{}{}\n", branches::TRAILER, job.title()),
            _ => subject + "\n",
        }
    }

    async fn commit_staged(&self, message: &str) -> Result<()> {
        let git = self.worktree.git();
        let head = self.worktree.head();
        let made_by_set_up = self.worktree.set_up().made().await?;
        let mut local = Vec::new();
        let mut barred = Vec::new();
        for change in git.staged_changes(&head).await? {
            if stays_local(&change, &made_by_set_up) {
                local.push(change.path);
            } else if self.is_barred(&change.path).await? {
                barred.push(change.path);
            }
        }
        if !local.is_empty() {
            git.unstage(&head, &local).await?;
        }
        if !barred.is_empty() {
            git.restore_files(&head, &barred).await?;
        }
        self.worktree.commit_index(message, &self.refs).await?;
        for path in barred {
            self.setting.progress.note(format!("An edit to {path} was undone."));
        }
        self.note_head();
        Ok(())
    }

    /// Whether the staged change of `path` is one that no agent may make.
    async fn is_barred(&self, path: &str) -> Result<bool> {
        let job = self.setting.job;
        if path == job.record_path() {
            // A formatter or a linter of Markdown may insist on another layout.
            let staged = self.worktree.git().read_staged(path).await?;
            return Ok(!staged.is_some_and(|text| job.is_its_record(&text)));
        }
        let in_backlog_folder = job.backlog.as_ref().and_then(|dir| paths::below(dir, path));
        Ok(in_backlog_folder.is_some_and(is_backlog_file) || job.spec_path() == Some(path))
    }

    fn note_head(&self) {
        if self.refs == ItemBranch::of(self.setting).refs() {
            self.setting.progress.update(|summary| summary.head = Some(self.worktree.head()));
        }
    }
}

#[async_trait(?Send)]
impl Keeper for Committer<'_> {
    async fn keep(&self, files: &[String], subject: &str) -> Result<()> {
        self.worktree.git().stage(files).await?;
        self.commit_staged(&format!("{subject}\n")).await
    }
}

fn stays_local(change: &Change, made_by_set_up: &[String]) -> bool {
    let is_set_ups = made_by_set_up.iter().any(|part| paths::below(part, &change.path).is_some());
    // A submodule stays at the commit that the set-up gave it, whichever the branch names.
    let moves_a_submodule = change.old_mode == Mode::Submodule && change.new_mode == Mode::Submodule;
    (change.kind == ChangeKind::Added && is_set_ups) || moves_a_submodule
}

/// `file` is from the backlog's folder.
fn is_backlog_file(file: &str) -> bool {
    let mut indexes = Index::ALL.iter().flat_map(|index| [Some(index.file()), index.history_file()]).flatten();
    indexes.any(|name| name.eq_ignore_ascii_case(file))
        || BREAKOUT_FOLDERS.iter().any(|folder| paths::below(folder, file).is_some())
}
