//! The versions of what is under review: git trees for a change, texts for a document.

use std::collections::BTreeMap;

use super::{Hooks, Target};
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::base::text::{section, sha256};
use crate::engine::workflow::Run;
use crate::engine::worktree::folders;
use crate::rules::review::shards::{self, SHARD_BYTES};
use crate::rules::review::stamp;
use crate::system::files;
use crate::system::git::Git;

pub struct Artifact<'a> {
    run: &'a Run,
    dir: &'a str,
    target: &'a Target,
    /// A document's file as the review found it.
    original: String,
    /// A document's text at each fingerprint.
    texts: BTreeMap<String, String>,
}

impl<'a> Artifact<'a> {
    /// With its first fingerprint.
    pub async fn open(run: &'a Run, dir: &'a str, target: &'a Target, hooks: &dyn Hooks) -> Result<(Self, String)> {
        let mut artifact = Self { run, dir, target, original: String::new(), texts: BTreeMap::new() };
        let found = run.step("start", async |_| artifact.capture(hooks).await).await?;
        if let Target::Document { .. } = target {
            artifact.original = found.clone();
        }
        let version = artifact.keep(found);
        Ok((artifact, version))
    }

    /// What is on disk: a tree's id, or a document's text.
    pub async fn capture(&self, hooks: &dyn Hooks) -> Result<String> {
        let git = Git::new(self.run.machine(), self.dir);
        match self.target {
            Target::Change { .. } if hooks.commits() => git.run(&["rev-parse", "HEAD^{tree}"]).await,
            Target::Change { .. } => git.snapshot_tree().await,
            Target::Document { path } => {
                let path = paths::join(self.dir, path);
                let text = files::read_text(self.run.machine(), &path).await?;
                text.ok_or_else(|| Failure::usage(format!("{path}: there is no such file to review.")))
            }
        }
    }

    /// The fingerprint of a capture.
    pub fn keep(&mut self, capture: String) -> String {
        if let Target::Change { .. } = self.target {
            return capture;
        }
        let text = stamp::without_stamps(&capture);
        let version = sha256(text.as_bytes());
        self.texts.insert(version.clone(), text);
        version
    }

    /// `None` for a change.
    pub fn text(&self, version: &str) -> Option<&str> {
        self.texts.get(version).map(String::as_str)
    }

    /// Puts a version on disk, whatever an agent has done there.
    pub async fn restore(&self, version: &str) -> Result<()> {
        match self.target {
            Target::Change { .. } => folders::restore(self.run.machine(), self.dir, version).await,
            Target::Document { path } => {
                let text = stamp::with_body(&self.original, &self.texts[version]);
                files::replace(self.run.machine(), &paths::join(self.dir, path), text.as_bytes()).await
            }
        }
    }

    /// What a reviewer reads, in parts that fit: all of `version`, or how it differs from each of `since`.
    pub async fn shards(&self, version: &str, since: &[String]) -> Result<Vec<String>> {
        let (heading, text) = match self.target {
            _ if !since.is_empty() => {
                let mut changes = String::new();
                for earlier in since {
                    changes += &self.difference(earlier, version, &[]).await?;
                }
                ("What has changed since it was found clean".into(), changes)
            }
            Target::Change { base, paths } => {
                // A fix may reach beyond the paths that were asked for, and is reviewed all the same.
                let first = self.run.recorded::<String>("start")?.unwrap_or_default();
                let mut text = self.difference(base, version, paths).await?;
                if !paths.is_empty() {
                    let others: Vec<String> = paths.iter().map(|path| format!(":(exclude,literal){path}")).collect();
                    text += &self.git_diff(&first, version, &others).await?;
                }
                ("The change".into(), text)
            }
            Target::Document { path } => (format!("The document, {path}"), self.texts[version].clone()),
        };
        let parts = shards::split(if text.is_empty() { "No file differs." } else { &text }, SHARD_BYTES);
        let heading = |number| match parts.len() {
            1 => heading.clone(),
            all => format!("{heading}: part {number} of {all}. Other reviewers have the other parts"),
        };
        Ok(parts.iter().zip(1..).map(|(part, number)| section(&heading(number), part)).collect())
    }

    async fn difference(&self, from: &str, to: &str, paths: &[String]) -> Result<String> {
        match self.target {
            Target::Change { .. } => {
                self.git_diff(from, to, &paths.iter().map(|path| format!(":(literal){path}")).collect::<Vec<_>>()).await
            }
            Target::Document { path } => {
                let diff = similar::TextDiff::from_lines(&self.texts[from], &self.texts[to]);
                Ok(diff.unified_diff().header(path, path).to_string())
            }
        }
    }

    async fn git_diff(&self, from: &str, to: &str, pathspecs: &[String]) -> Result<String> {
        let mut args = vec!["-M", "-U5", from, to, "--"];
        args.extend(pathspecs.iter().map(String::as_str));
        let diff = Git::new(self.run.machine(), self.dir).patch(&args).await?;
        Ok(if diff.is_empty() { diff } else { shards::without_secrets(&(diff + "\n")) })
    }
}
