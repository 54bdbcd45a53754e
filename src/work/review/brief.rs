//! Everything that a review is told, fixed before it starts.

use serde::{Deserialize, Serialize};

use crate::base::failure::{Failure, Result};
use crate::base::json;
use crate::base::paths;
use crate::base::text::section;
use crate::project::{Project, instructions};
use crate::rules::config::Rigor;
use crate::rules::decisions::Record;
use crate::rules::knowledge::{Audience, Knowledge};
use crate::rules::review::signs::{self, Specialists};
use crate::rules::review::{Rules, Subject, dimensions};
use crate::system::machine::Machine;

pub const DEFAULT_FIXES: u32 = 5;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Brief {
    pub subject: Subject,
    pub target: Target,
    pub rules: Rules,
    /// The project's instruction and knowledge files.
    pub background: String,
    /// What was agreed. Both may be empty.
    pub goal: String,
    pub exclusions: String,
    /// Facts that code has established, such as deleted tests. Never the author's account.
    pub notes: Vec<String>,
    /// The command lines that a fixer of code may run.
    pub commands: Vec<String>,
    /// As [`crate::engine::agents::Request::allow`].
    pub allow: Option<Vec<String>>,
    /// A model or a tier for every reviewer, which beats the project's config.
    pub model: Option<String>,
    /// How long one reviewer or skeptic may take.
    pub reader_seconds: u32,
    /// Whether reviewers may run a change, where there is a sandbox.
    #[serde(default)]
    pub may_run: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "lowercase")]
pub enum Target {
    /// How the worktree's files differ from the commit or tree `base`. With `paths`, only under those.
    Change { base: String, paths: Vec<String> },
    /// A file, from the top of the worktree. Fixers return edits, and we write them.
    Document { path: String },
}
json::tagged!(Target, "kind");

impl Brief {
    /// From the user's checkout, with no agreement, notes or commands yet.
    pub async fn load(
        machine: &dyn Machine,
        project: &Project,
        subject: Subject,
        target: Target,
        rigor: Rigor,
    ) -> Result<Self> {
        let reviewers = &project.config.reviewers;
        let mut knowledge = Knowledge::load(machine, &project.root).await?;
        knowledge.load_reviewers(machine, &project.root, |name| dimensions::is_added(subject, reviewers, name)).await?;
        let in_config =
            |failure| Failure::usage(format!("{}: {failure}", project.config_path.as_deref().unwrap_or("config")));
        let dimensions = dimensions::for_project(subject, reviewers, &knowledge).map_err(in_config)?;
        let specialists = match rigor {
            Rigor::Light => Specialists::default(),
            Rigor::Standard | Rigor::Thorough => specialists_of(project, subject, &knowledge),
        };
        let mut background = instructions::load(machine, &project.root).await?;
        background.extend(knowledge.texts_for(&Audience::AllReviewers).map(|text| section("For every reviewer", text)));
        Ok(Self {
            subject,
            target,
            rules: Rules {
                dimensions,
                rigor,
                max_fixes: DEFAULT_FIXES,
                rows: Vec::new(),
                specialists,
                in_panels: false,
            },
            background,
            goal: String::new(),
            exclusions: String::new(),
            notes: Vec::new(),
            commands: Vec::new(),
            allow: None,
            model: None,
            reader_seconds: project.config.run.review_timeout_seconds.unwrap_or(30 * 60),
            may_run: true,
        })
    }

    /// Takes the goal, the decisions, the exclusions and the review panel from a record. Scoring its rows is asked for apart.
    pub fn hold_to(&mut self, record: &Record) {
        let decisions =
            record.decisions.iter().map(|row| format!("\n- {}: {}: {}", row.id, row.decision, row.resolution));
        self.goal = format!("{}\n{}", record.goal, decisions.collect::<String>());
        self.exclusions = record.exclusions.join("\n");
        self.rules.specialists.asked_for = record.review_panel();
    }

    /// The base of a change that reviewers may run.
    pub(super) fn base_to_try(&self) -> Option<&str> {
        match &self.target {
            Target::Change { base, .. } if self.may_run => Some(base),
            _ => None,
        }
    }

    /// What every agent of the review shares, before the artifact.
    pub(super) fn preamble(&self) -> String {
        [
            self.background.clone(),
            section("The agreed goal", &self.goal),
            section("Agreed exclusions", &self.exclusions),
            section("Facts to weigh", &self.notes.join("\n")),
        ]
        .concat()
    }
}

fn specialists_of(project: &Project, subject: Subject, knowledge: &Knowledge) -> Specialists {
    let config = &project.config;
    // A diff's paths are from the top of the repository, and the project's globs from its own folder.
    let top = project.repository.as_ref().map_or(&project.root, |repository| &repository.root);
    let folder = paths::below(top, &project.root).unwrap_or_default();
    let globs = config.reviewers.web_component_globs.clone().unwrap_or_else(|| vec![signs::WEB_COMPONENTS.into()]);
    Specialists {
        dimensions: dimensions::specialists(subject, &config.reviewers, knowledge),
        web_components: globs.iter().map(|glob| paths::join(folder, glob)).collect(),
        has_design: config.design.is_some() || knowledge.texts_for(&Audience::Design).next().is_some(),
        asked_for: Vec::new(),
    }
}
