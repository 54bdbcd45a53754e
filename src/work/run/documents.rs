//! The stages before the build: the spec's review, kept within the agreement, and the plan with its review.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::FollowUp;
use super::briefing::Briefing;
use super::commits::Committer;
use super::finishing::or_without;
use super::plan::Plan;
use super::setting::Setting;
use super::summary::Route;
use crate::base::diff::{self, Stretch};
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::base::text::{clip, one_line, section, short_id};
use crate::engine::agents::Request;
use crate::engine::workflow::Run;
use crate::engine::worktree::{SCRATCH, Worktree};
use crate::rules::decisions::{Source, Stage};
use crate::rules::review::{Conclusion, Finding, ReviewOutcome, Status, Subject, stamp};
use crate::rules::tier::Tier;
use crate::system::files;
use crate::work::review::{self, Brief, Hooks, Target};

/// In the run's folder: the spec that is built.
const KEPT_SPEC: &str = "spec.md";

// Doc comments on the fields of replies are read by the model.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
struct Citations {
    hunks: Vec<Citation>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Citation {
    /// The hunk's number.
    hunk: usize,
    within: bool,
    /// The words of the agreed work or of the record that cover it, copied exactly.
    #[serde(default)]
    quote: String,
    reason: String,
}

/// Shows a review's activity under its stage, and leaves the list of stages in view.
pub(super) struct Within(pub &'static str);

impl Hooks for Within {
    fn progress(&self, run: &Run, activity: String, _dimensions: Vec<(String, String)>) {
        run.update(|state| state.activity = format!("{}: {activity}", self.0));
    }
}

pub(super) struct Documents<'a> {
    pub setting: &'a Setting<'a>,
    pub worktree: &'a Worktree,
    pub briefing: &'a Briefing<'a>,
}

/// A document after its review.
pub(super) struct Reviewed {
    pub text: String,
    /// What the review found that the text does not settle.
    pub concerns: Vec<String>,
}

impl Documents<'_> {
    /// With every stage, the spec is edited until its review passes. Otherwise one reviewer only reads it.
    pub async fn review_spec(&self) -> Result<Reviewed> {
        let job = self.setting.job;
        let run = self.setting.run.scope("spec");
        let agreed = stamp::without_stamps(&job.terms.item.text());
        let mut brief = self.briefing.for_review(Subject::Spec);
        let may_edit = job.course().includes(Stage::PlanReview);
        brief.rules.max_fixes = if may_edit { self.setting.max_rounds() - 1 } else { 0 };
        let outcome = self.review(&run, brief, &agreed).await?;
        if !may_edit {
            return Ok(Reviewed { text: agreed, concerns: concerns_of(&outcome, false) });
        }
        self.leave_unresolved(Subject::Spec, &outcome);

        let edited = outcome.document.as_ref().unwrap_or(&agreed);
        let mut spec = match kept_by_first_release(&run).await? {
            Some(text) => Reviewed { concerns: concerns_between(&text, edited), text },
            None => {
                let hunks = diff::stretches(&agreed, edited);
                let citations = self.cite(&run, &agreed, &hunks).await?;
                self.keep_cited(&agreed, &hunks, &citations)
            }
        };
        let has_every_edit = spec.text == *edited;
        run.step("kept", async |_| self.keep_spec(&spec.text, outcome.passed() && has_every_edit).await).await?;
        spec.concerns.extend(concerns_of(&outcome, has_every_edit));
        Ok(spec)
    }

    pub async fn write_plan(&self) -> Result<String> {
        let Self { setting, worktree, briefing } = self;
        let request = Request {
            shared: briefing.background(&briefing.spec)
                + &briefing.describe_concerns()
                + &section("The checks", &briefing.commands().join("\n")),
            tier: Tier::Reasoning,
            task: json!({ "item": setting.job.terms.item.key }),
            ..Request::reader("planner", &worktree.root, include_str!("prompts/planner.md"))
        };
        let plan = setting.run.ask("plan/written", &request, Plan::validate).await?;
        Ok(plan.to_markdown())
    }

    pub async fn review_plan(&self, plan: &str) -> Result<Reviewed> {
        let run = self.setting.run;
        let mut brief = self.briefing.for_review(Subject::Plan);
        brief.background += &section("The spec that the plan is for", &self.briefing.spec);
        brief.rules.max_fixes = self.setting.max_rounds() - 1;
        let outcome = self.review(&run.scope("plan"), brief, plan).await?;
        self.leave_unresolved(Subject::Plan, &outcome);
        let concerns = concerns_of(&outcome, true);
        let plan = outcome.document.unwrap_or_else(|| plan.into());
        files::replace_private(run.machine(), &run.folder().path("plan.md"), plan.as_bytes()).await?;
        Ok(Reviewed { text: plan, concerns })
    }

    /// Asks a fresh agent which agreed words cover each changed hunk.
    async fn cite(&self, run: &Run, agreed: &str, hunks: &[Stretch]) -> Result<Vec<Citation>> {
        let changed: Vec<String> = hunks.iter().filter(|hunk| hunk.is_change()).map(describe).collect();
        if changed.is_empty() {
            return Ok(Vec::new());
        }
        let listed = changed.iter().zip(1..).map(|(hunk, number)| section(&format!("Hunk {number}"), hunk));
        let prompt = format!("{}\n{}", include_str!("prompts/citer.md"), listed.collect::<String>());
        let request = Request {
            shared: self.briefing.background(agreed),
            tier: Tier::Reasoning,
            task: json!({ "hunks": changed }),
            ..Request::reader("citer", &self.worktree.root, prompt)
        };
        let ask = run.ask("cited-hunks", &request, |_: &Citations| Ok(()));
        Ok(or_without(self.setting, self.worktree, "citing", ask).await?.hunks)
    }

    /// The edited text, with each change that no citation covers reverted and put to the person.
    fn keep_cited(&self, agreed: &str, hunks: &[Stretch], citations: &[Citation]) -> Reviewed {
        let record = self.setting.job.terms.record.without_item_text();
        let agreement = one_line(&format!("{agreed} {record}")).to_lowercase();
        let mut text = String::new();
        let mut concerns = Vec::new();
        let mut number = 0;
        for hunk in hunks {
            number += usize::from(hunk.is_change());
            let rulings: Vec<&Citation> = citations.iter().filter(|citation| citation.hunk == number).collect();
            let is_covered = matches!(rulings[..], [only] if only.holds_in(&agreement));
            if !hunk.is_change() || is_covered {
                text += &hunk.new;
                continue;
            }
            text += &hunk.old;
            let why = rulings.first().map_or("Nobody showed that the agreement covers it.", |ruling| &ruling.reason);
            let detail = format!("{}\n{why}", describe(hunk));
            self.setting.progress.defer(FollowUp::new("proposal", &proposal(hunk), &detail, Route::Track));
            concerns.push(not_agreed(hunk));
        }
        Reviewed { text, concerns }
    }

    /// A spec that the base holds as it was agreed is updated on the branch. Any other would collide at the merge.
    async fn keep_spec(&self, text: &str, has_passed: bool) -> Result<()> {
        let Setting { run, job, .. } = self.setting;
        let machine = run.machine();
        files::replace_private(machine, &run.folder().path(KEPT_SPEC), text.as_bytes()).await?;
        let (Source::Spec, Some(spec)) = (&job.terms.item.source, &job.terms.item.spec) else { return Ok(()) };
        let Some(path) = &spec.path else { return Ok(()) };
        let base = &job.base().commit;
        let plain = |text: &str| text.replace('\r', "").trim_end().to_owned();
        let in_base = self.worktree.git().read_file(base, path).await?;
        if in_base.is_none_or(|in_base| plain(&in_base) != plain(&spec.text)) {
            return Ok(());
        }

        let body = stamp::with_body(&spec.text, text);
        let now = machine.time_zone().to_datetime(machine.now());
        let stamped = stamp::append(&body, "revise-spec graduated", now, short_id(base)).ok().filter(|_| has_passed);
        let current = files::read_text(machine, &paths::join(&self.worktree.dir, path)).await?.unwrap_or_default();
        // A stamp holds the time, so after a crash a second one would be a second commit.
        let is_stamped = stamp::is_hardened(&current, "spec") && stamp::without_stamps(&current) == text;
        let revised = if is_stamped { current } else { stamped.unwrap_or(body) };
        let subject = format!("Revise the spec of {}", job.title());
        Committer::on_branch(self.setting, self.worktree).commit_file(path, Some(&revised), &subject).await
    }

    /// Of its findings, only the choices that are the person's wait for the morning.
    async fn review(&self, run: &Run, mut brief: Brief, text: &str) -> Result<ReviewOutcome> {
        let name = brief.subject.name();
        let path = format!("{SCRATCH}/{name}.md");
        let file = paths::join(&self.worktree.dir, &path);
        brief.target = Target::Document { path };
        let review = async |_| {
            files::replace(run.machine(), &file, text.as_bytes()).await?;
            let stage = if brief.subject == Subject::Spec { "spec review" } else { "plan review" };
            let outcome = review::review(&run.scope("review"), &self.worktree.dir, &brief, &Within(stage)).await?;
            files::remove_if_present(run.machine(), &file).await?;
            match outcome.conclusion {
                Conclusion::Halted { exit, message } => Err(Failure::of_stored(exit, message)),
                _ => Ok(outcome),
            }
        };
        let outcome = run.step("reviewed", review).await?;
        let is_a_choice =
            |finding: &&Finding| matches!(finding.status, Status::JudgementCall | Status::OutsideAgreement);
        outcome.findings.iter().filter(is_a_choice).for_each(|finding| self.put_to_the_person(brief.subject, finding));
        Ok(outcome)
    }

    /// The agreed work can be built all the same. A plan is gone by the morning, so its faults go to the builder alone.
    fn leave_unresolved(&self, subject: Subject, outcome: &ReviewOutcome) {
        if subject == Subject::Spec {
            outcome.remaining().for_each(|finding| self.put_to_the_person(subject, finding));
        }
        if !outcome.passed() {
            let cause = outcome.conclusion.cause();
            self.setting.progress.note(format!("The {}'s review did not pass. {cause}", subject.name()));
        }
    }

    /// The reviewer read a copy that goes with the worktree, so the finding names the item instead.
    fn put_to_the_person(&self, subject: Subject, finding: &Finding) {
        let Setting { job, progress, .. } = self.setting;
        let file = format!("The {} of \"{}\"", subject.name(), job.title());
        let follow_up = FollowUp::of_finding(subject.name(), &Finding { file, line: 0, ..finding.clone() });
        let is_more_work = finding.status == Status::OutsideAgreement;
        progress.defer(FollowUp { recommended: if is_more_work { Route::Track } else { Route::Skip }, ..follow_up });
    }
}

/// Version 0.1.0 cut some edits into other hunks, so the numbers in its `citations` are never read. If it has acted on
/// them, the text that came of that stands. Otherwise they are asked for anew, under another key.
async fn kept_by_first_release(run: &Run) -> Result<Option<String>> {
    if run.recorded::<Citations>("citations")?.is_none() || run.recorded::<()>("kept")?.is_none() {
        return Ok(None);
    }
    files::read_text(run.machine(), &run.folder().path(KEPT_SPEC)).await
}

/// One for each edit that `kept` lacks.
fn concerns_between(kept: &str, edited: &str) -> Vec<String> {
    diff::stretches(kept, edited).iter().filter(|hunk| hunk.is_change()).map(not_agreed).collect()
}

fn not_agreed(hunk: &Stretch) -> String {
    format!("Proposed and not agreed, so not to be built. {}", one_line(&proposal(hunk)))
}

/// The findings that whoever builds from the document must hear of. One that was fixed counts if its edit may be gone.
fn concerns_of(outcome: &ReviewOutcome, has_every_edit: bool) -> Vec<String> {
    let still_stands = |finding: &&Finding| match finding.status {
        Status::Refuted => false,
        Status::Fixed => !has_every_edit,
        _ => true,
    };
    let describe = |finding: &Finding| one_line(&format!("{} {}", finding.summary, finding.evidence));
    outcome.findings.iter().filter(still_stands).map(describe).collect()
}

impl Citation {
    /// A word or two can be found in any agreement.
    fn holds_in(&self, agreement: &str) -> bool {
        let quote = one_line(&self.quote).to_lowercase();
        self.within && !self.reason.trim().is_empty() && quote.chars().count() >= 8 && agreement.contains(&quote)
    }
}

fn describe(hunk: &Stretch) -> String {
    hunk.signed_lines().join("\n") + "\n"
}

fn proposal(hunk: &Stretch) -> String {
    match hunk.new.trim() {
        "" => format!("Remove from the spec: {}", clip(&hunk.old, 300)),
        new => format!("Make the spec say: {}", clip(new, 300)),
    }
}
