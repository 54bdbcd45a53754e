//! We make the commits, and so decide what never gets into one.

use async_trait::async_trait;

use super::branch::ItemBranch;
use super::change::RECORD_SUBJECT;
use super::history::{History, Place};
use super::setting::Setting;
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::engine::checks::Keeper;
use crate::engine::worktree::Worktree;
use crate::rules::backlog::{BREAKOUT_FOLDERS, Index, Kind};
use crate::rules::commits;
use crate::rules::decisions::{Record, Source, Terms, layout};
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

    /// Commits an agent's work under its own summary and reason. Work that is folded into other work needs neither.
    pub async fn commit_work(&self, summary: &str, why: &str, place: Place) -> Result<()> {
        self.commit_all(&self.work_message(summary, why).await?, place).await
    }

    /// Keeps what an agent has written so far. The work that finishes it takes it in.
    pub async fn commit_unfinished(&self) -> Result<()> {
        let message = self.message(&self.setting.job.unfinished_subject(), "", None).await?;
        self.commit_all(&message, Place::OnTop).await
    }

    /// Commits the agreed record with what the person has decided since, unless that holds no decision.
    pub async fn commit_record(&self, place: Place) -> Result<()> {
        let Setting { job, orders, .. } = self.setting;
        let path = job.record_path();
        let on_branch = self.worktree.git().read_file("HEAD", &path).await?;
        let known = on_branch.as_deref().and_then(|text| job.own_record_in(text));
        let mut record = known.clone().unwrap_or_else(|| job.terms.record.clone());
        orders.decisions.iter().for_each(|row| record.add_decision(row.clone()));
        // One that is there already must not be left saying something else.
        let is_needless = on_branch.is_none() && !record.holds_a_decision(&job.terms.item);
        if is_needless || known.as_ref() == Some(&record) {
            return Ok(());
        }
        let text = record.to_markdown();
        Record::parse_clean(&path, &text)?;
        self.put_file(&path, Some(&text), &format!("{RECORD_SUBJECT} {}", job.title()), place).await
    }

    /// Our own plan is never in a commit. One that the person committed leaves with the work that it planned.
    pub async fn delete_plan(&self) -> Result<()> {
        let job = self.setting.job;
        match &job.plan {
            Some((path, _)) if self.worktree.git().has_file("HEAD", path).await? => {
                self.put_file(path, None, &format!("Delete the plan of {}", job.title()), Place::Folded).await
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
        let message = self.work_message(&format!("Complete {}", job.title()), "").await?;
        let commit = self.history().commit(&head, &head, &message).await?;
        self.worktree.advance(commit, &self.refs).await?;
        self.note_head();
        Ok(())
    }

    /// Commits one file of our own.
    pub async fn commit_file(&self, path: &str, text: Option<&str>, subject: &str) -> Result<()> {
        self.put_file(path, text, subject, Place::OnTop).await
    }

    /// `None` removes the file.
    async fn put_file(&self, path: &str, text: Option<&str>, subject: &str, place: Place) -> Result<()> {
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
        let subject = self.setting.job.commit_style.subject("docs", subject);
        self.commit_index(&self.message(&subject, "", None).await?, place).await
    }

    /// Without a reason from the builder, the agreed goal is the reason.
    async fn work_message(&self, summary: &str, why: &str) -> Result<String> {
        let job = self.setting.job;
        let Terms { item, record, .. } = &job.terms;
        let kind = if matches!(item.source, Source::Backlog { kind: Kind::Bug }) { "fix" } else { "feat" };
        let subject = job.commit_style.subject(kind, &self.setting.redactor.clean(summary));
        let why = if why.trim().is_empty() { &record.goal } else { why };
        let ships =
            matches!(item.source, Source::Backlog { .. }).then(|| format!("{}{}", branches::TRAILER, job.title()));
        self.message(&subject, &self.setting.redactor.clean(why), ships).await
    }

    async fn message(&self, subject: &str, why: &str, trailer: Option<String>) -> Result<String> {
        let mut trailers = Vec::from_iter(trailer);
        trailers.extend(self.worktree.git().sign_off(self.setting.job.commit_style.signs_off).await?);
        Ok(commits::message(subject, why, &trailers))
    }

    /// Commits all that an agent left, but for its edits to the record, the spec and the backlog, which are undone.
    async fn commit_all(&self, message: &str, place: Place) -> Result<()> {
        self.worktree.nested().dissolve_new_repositories().await?;
        self.worktree.git().stage_all().await?;
        self.commit_staged(message, place).await
    }

    /// With nothing new it commits nothing, so it may repeat.
    async fn commit_index(&self, message: &str, place: Place) -> Result<()> {
        let is_own_branch = self.refs == ItemBranch::of(self.setting).refs();
        let place = if is_own_branch { place } else { Place::OnTop };
        let tree = self.worktree.tree_to_commit().await?;
        let head = self.history().add(&tree, message, place).await?;
        self.worktree.advance(head, &self.refs).await?;
        self.note_head();
        Ok(())
    }

    fn history(&self) -> History<'_> {
        History { setting: self.setting, worktree: self.worktree }
    }

    async fn commit_staged(&self, message: &str, place: Place) -> Result<()> {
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
        self.commit_index(message, place).await?;
        for path in barred {
            self.setting.progress.note(format!("An edit to {path} was undone."));
        }
        Ok(())
    }

    /// Whether the staged change of `path` is one that no agent may make.
    async fn is_barred(&self, path: &str) -> Result<bool> {
        let job = self.setting.job;
        if path == job.record_path() {
            // A formatter or a linter of Markdown may insist on another layout.
            let git = self.worktree.git();
            let versions = git.read_staged(path).await?.zip(git.read_file("HEAD", path).await?);
            return Ok(versions.is_none_or(|(staged, before)| layout::canonical(&staged) != layout::canonical(&before)));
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
        let subject = self.setting.job.commit_style.subject("chore", subject);
        self.commit_staged(&self.message(&subject, "", None).await?, Place::Folded).await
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
