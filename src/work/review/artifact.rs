//! The versions of what is under review: git trees for a change, texts for a document.

use std::collections::BTreeMap;

use super::{Hooks, Target, follow_findings};
use crate::base::diff;
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::base::text::{section, sha256};
use crate::engine::workflow::Run;
use crate::rules::review::shards::{self, SHARD_BYTES};
use crate::rules::review::{Finding, lines, stamp};
use crate::system::files;
use crate::system::git::{Git, Patch};

const CONTEXT_LINES: u32 = 5;

pub struct Artifact<'a> {
    run: &'a Run,
    dir: &'a str,
    target: &'a Target,
    /// The capture that the review began with.
    original: String,
    /// A document's text at each fingerprint.
    texts: BTreeMap<String, String>,
}

impl<'a> Artifact<'a> {
    pub async fn open(run: &'a Run, dir: &'a str, target: &'a Target, hooks: &dyn Hooks) -> Result<Self> {
        let mut artifact = Self { run, dir, target, original: String::new(), texts: BTreeMap::new() };
        artifact.original = run.step("start", async |_| artifact.capture(hooks).await).await?;
        Ok(artifact)
    }

    pub fn first_version(&mut self) -> String {
        self.keep(self.original.clone())
    }

    /// What is on disk: a tree's id, or a document's text.
    pub async fn capture(&self, hooks: &dyn Hooks) -> Result<String> {
        match self.target {
            Target::Change { .. } if hooks.commits() => Ok(self.git().tree_of("HEAD").await?.into()),
            Target::Change { .. } => Ok(self.git().snapshot().await?.into()),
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
    pub fn document(&self, version: &str) -> Option<&str> {
        self.texts.get(version).map(String::as_str)
    }

    /// Puts a version on disk, whatever an agent has done there.
    pub async fn restore(&self, version: &str) -> Result<()> {
        match self.target {
            Target::Change { .. } => self.git().reset_and_clean(version).await,
            Target::Document { path } => {
                let text = stamp::with_body(&self.original, &self.texts[version]);
                files::replace(self.run.machine(), &paths::join(self.dir, path), text.as_bytes()).await
            }
        }
    }

    /// All that is under review at `version`: the diff of a change, or the text of a document.
    pub async fn whole(&self, version: &str) -> Result<String> {
        let Target::Change { base, paths } = self.target else { return Ok(self.texts[version].clone()) };
        let mut diff = self.git_diff(base, version, paths).await?;
        if !paths.is_empty() {
            // A fix may reach beyond the paths that were asked for, and is reviewed all the same.
            let mut beyond = self.git().changed_files(&self.original, version).await?;
            beyond.retain(|file| !paths.iter().any(|path| paths::below(path, file).is_some()));
            if !beyond.is_empty() {
                diff += &self.git_diff(&self.original, version, &beyond).await?;
            }
        }
        Ok(diff)
    }

    /// [`Self::whole`] for a prompt, in parts that each fit a reviewer.
    pub fn parts_of(&self, whole: &str) -> Vec<String> {
        match self.target {
            Target::Change { .. } => in_parts("The change", whole),
            Target::Document { path } => in_parts(&format!("The document, {path}"), whole),
        }
    }

    /// The same for how `version` differs from each of `since`.
    pub async fn parts_since(&self, since: &[String], version: &str) -> Result<Vec<String>> {
        let mut changes = String::new();
        for earlier in since {
            changes += &match self.target {
                Target::Change { .. } => self.git_diff(earlier, version, &[]).await?,
                Target::Document { path } => diff::unified(path, path, &self.texts[earlier], &self.texts[version]),
            };
        }
        Ok(in_parts("What has changed since it was found clean", &changes))
    }

    /// Moves the findings' places from one version to another.
    pub async fn follow(&self, findings: &mut [Finding], from: &str, to: &str) -> Result<()> {
        let Target::Document { path } = self.target else {
            return follow_findings(self.git(), findings, from, to).await;
        };
        for finding in findings.iter_mut().filter(|finding| finding.file == *path) {
            finding.line = lines::line_after(&self.texts[from], &self.texts[to], finding.line);
        }
        Ok(())
    }

    async fn git_diff(&self, from: &str, to: &str, paths: &[String]) -> Result<String> {
        let diff = self.git().diff(Patch { paths, context_lines: CONTEXT_LINES, ..Patch::between(from, to) }).await?;
        Ok(if diff.is_empty() { diff } else { shards::without_secrets(&(diff + "\n")) })
    }

    fn git(&self) -> Git<'_> {
        Git::new(self.run.machine(), self.dir)
    }
}

fn in_parts(heading: &str, text: &str) -> Vec<String> {
    let parts = shards::split(if text.is_empty() { "No file differs." } else { text }, SHARD_BYTES);
    let heading = |number| match parts.len() {
        1 => heading.to_owned(),
        all => format!("{heading}: part {number} of {all}. Other reviewers have the other parts"),
    };
    parts.iter().zip(1..).map(|(part, number)| section(&heading(number), part)).collect()
}
