//! What a run's agents are told about the work.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::design;
use super::setting::Setting;
use crate::base::text::section;
use crate::engine::agents::Request;
use crate::engine::worktree::Worktree;
use crate::rules::decisions::Rigor;
use crate::rules::review::Subject;
use crate::rules::tier::Tier;
use crate::work::review::Brief;

pub(super) struct Briefing<'a> {
    setting: &'a Setting<'a>,
    /// The text to build from: the agreed one, until its review has edited it.
    pub spec: String,
    /// What the reviews of the spec and the plan found, and their texts do not settle.
    pub concerns: Vec<String>,
}

impl<'a> Briefing<'a> {
    pub fn new(setting: &'a Setting<'a>) -> Self {
        Self { setting, spec: setting.job.terms.item.text(), concerns: Vec::new() }
    }

    /// What every agent is told, with `spec` as the agreed work.
    pub fn background(&self, spec: &str) -> String {
        let job = self.setting.job;
        let record = &job.terms.record;
        let record = if record.only_repeats(spec) { String::new() } else { record.without_item_text() };
        job.rules.clone()
            + &section("The agreed work", spec)
            + &section("The decision record", &record)
            + &self.describe_rejections()
    }

    fn describe_rejections(&self) -> String {
        section("Why the person rejected an earlier attempt", &self.setting.job.rejected_because.join("\n\n"))
    }

    pub fn describe_concerns(&self) -> String {
        let heading = "What a review found in the spec or the plan. Settle it within the agreement, or ask the person";
        section(heading, &self.concerns.join("\n"))
    }

    /// The checks' command lines.
    pub fn commands(&self) -> Vec<String> {
        self.setting.job.terms.routine.checks.iter().map(|check| check.line.clone()).collect()
    }

    /// `part` says as data what `prompt` says in words.
    pub fn for_builder(&self, worktree: &Worktree, prompt: String, part: Value) -> Request {
        let Setting { job, orders, .. } = self.setting;
        let commands = self.commands();
        let may_be_red = job.options.allow_red_base || orders.allow_red_base;
        let checks =
            if may_be_red { "The checks" } else { "The checks. The project's own passed before the work began" };
        Request {
            shared: self.background(&self.spec)
                + &self.describe_concerns()
                + &design::briefing(job, worktree)
                + &section(include_str!("prompts/subjects.md").trim(), &job.commit_style.examples.join("\n"))
                + &section("What the person has said since", &orders.fixes.join("\n\n"))
                + &section(checks, &commands.join("\n")),
            allow: Some(job.terms.permissions.allow.clone()),
            tier: if job.terms.rigor == Rigor::Light { Tier::Code } else { Tier::Reasoning },
            model: job.options.build_model.clone(),
            limit: SignedDuration::from_secs(job.build_seconds.into()),
            task: json!({ "item": job.terms.item.key, "title": job.terms.item.title, "part": part }),
            ..Request::editor(
                "builder",
                &worktree.root,
                prompt,
                &[commands, design::render_commands(job, worktree)].concat(),
            )
        }
    }

    /// The frozen brief for this subject, held to the agreement.
    pub fn for_review(&self, subject: Subject) -> Brief {
        let job = self.setting.job;
        let frozen = job.briefs.iter().find(|brief| brief.subject == subject);
        let mut brief = frozen.expect("each review among the job's stages has a brief").clone();
        brief.hold_to(&job.terms.record);
        brief.background += &self.describe_rejections();
        brief.model = job.options.review_model.clone();
        brief.allow = Some(job.terms.permissions.allow.clone());
        brief
    }
}
