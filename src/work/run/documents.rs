//! The stages before the build: the spec's review, kept within the agreement, and the plan with its review.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use similar::TextDiff;

use super::FollowUp;
use super::flow::Pipeline;
use super::plan::Plan;
use super::summary::Route;
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::base::text::{clip, one_line, section, short_id};
use crate::engine::agents::Request;
use crate::engine::workflow::Run;
use crate::engine::worktree::{SCRATCH, Worktree};
use crate::rules::decisions::Source;
use crate::rules::review::{Conclusion, ReviewOutcome, Subject, stamp};
use crate::rules::tier::Tier;
use crate::system::files;
use crate::work::review::{self, Brief, Hooks, Target};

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

impl Pipeline<'_> {
    /// The text to build from: the agreed one, with those edits of its review that stay within the agreement.
    pub async fn review_spec(&self, worktree: &Worktree) -> Result<String> {
        let (run, item) = (self.run.scope("spec"), &self.job.terms.item);
        let agreed = stamp::without_stamps(&item.text());
        let outcome = self.review_document(&run, worktree, self.brief(Subject::Spec), &agreed).await?;
        let edited = outcome.document.clone().unwrap_or_else(|| agreed.clone());
        let hunks = hunks(&agreed, &edited);
        let changed: Vec<String> = hunks.iter().filter(|(old, new)| old != new).map(describe).collect();
        let mut citations = Vec::new();
        if !changed.is_empty() {
            let listed = changed.iter().zip(1..).map(|(hunk, number)| section(&format!("Hunk {number}"), hunk));
            let prompt = format!("{}\n{}", include_str!("prompts/citer.md"), listed.collect::<String>());
            let request = Request {
                shared: self.background(&agreed),
                tier: Tier::Reasoning,
                task: json!({ "hunks": changed }),
                ..Request::reader("citer", &worktree.root, prompt)
            };
            let cite = run.ask("citations", &request, |_: &Citations| Ok(()));
            citations = self.or_without("citing", worktree, cite).await?.hunks;
        }
        let agreement = one_line(&format!("{agreed} {}", self.job.terms.record.without_item_text())).to_lowercase();
        let (mut text, mut number) = (String::new(), 0);
        for hunk @ (old, new) in &hunks {
            number += usize::from(old != new);
            let rulings: Vec<&Citation> = citations.iter().filter(|citation| citation.hunk == number).collect();
            if old == new || matches!(rulings[..], [only] if only.holds_in(&agreement)) {
                text += new;
                continue;
            }
            text += old;
            let why = rulings.first().map_or("Nobody showed that the agreement covers it.", |ruling| &ruling.reason);
            let proposal = match new.trim() {
                "" => format!("Remove from the spec: {}", clip(old, 300)),
                new => format!("Make the spec say: {}", clip(new, 300)),
            };
            self.defer(FollowUp::new("proposal", &proposal, &format!("{}\n{why}", describe(hunk)), Route::Track));
        }
        run.step("kept", async |_| self.keep_spec(worktree, &text, outcome.passed() && text == edited).await).await?;
        Ok(text)
    }

    /// A spec that the base holds as it was agreed is updated on the branch. Any other would collide at the merge.
    async fn keep_spec(&self, worktree: &Worktree, text: &str, has_passed: bool) -> Result<()> {
        let (machine, item) = (self.run.machine(), &self.job.terms.item);
        files::replace_private(machine, &self.run.folder().path("spec.md"), text.as_bytes()).await?;
        let (Source::Spec, Some(spec)) = (&item.source, &item.spec) else { return Ok(()) };
        let Some(path) = &spec.path else { return Ok(()) };
        let base = &self.job.base().commit;
        let held = worktree.git().query(&["cat-file", "blob", &format!("{base}:{path}")]).await?;
        if held.is_none_or(|held| held.replace('\r', "").trim_end() != spec.text.replace('\r', "").trim_end()) {
            return Ok(());
        }
        let (body, now) = (stamp::with_body(&spec.text, text), machine.time_zone().to_datetime(machine.now()));
        let stamped = stamp::append(&body, "revise-spec graduated", now, short_id(base)).ok().filter(|_| has_passed);
        let subject = format!("Revise the spec of {}", self.title());
        let current = files::read_text(machine, &paths::join(&worktree.dir, path)).await?.unwrap_or_default();
        // A stamp holds the time, so after a crash a second one would be a second commit.
        let is_stamped = stamp::is_hardened(&current, "spec") && stamp::without_stamps(&current) == text;
        let text = if is_stamped { current } else { stamped.unwrap_or(body) };
        self.commit_file(worktree, path, Some(&text), &subject).await
    }

    pub async fn write_plan(&self, worktree: &Worktree, spec: &str) -> Result<String> {
        let request = Request {
            shared: self.background(spec) + &section("The checks", &self.commands().join("\n")),
            tier: Tier::Reasoning,
            task: json!({ "item": self.job.terms.item.key }),
            ..Request::reader("planner", &worktree.root, include_str!("prompts/planner.md"))
        };
        Ok(self.run.ask("plan/written", &request, Plan::validate).await?.to_markdown())
    }

    pub async fn review_plan(&self, worktree: &Worktree, spec: &str, plan: &str) -> Result<String> {
        let mut brief = self.brief(Subject::Plan);
        brief.background += &section("The spec that the plan is for", spec);
        let outcome = self.review_document(&self.run.scope("plan"), worktree, brief, plan).await?;
        let plan = outcome.document.unwrap_or_else(|| plan.into());
        files::replace_private(self.run.machine(), &self.run.folder().path("plan.md"), plan.as_bytes()).await?;
        Ok(plan)
    }

    /// Our own plan is never in a commit. One that the person committed leaves with the work that it planned.
    pub async fn delete_plan(&self, worktree: &Worktree) -> Result<()> {
        match &self.job.plan {
            Some((path, _)) if worktree.git().query(&["cat-file", "-e", &format!("HEAD:{path}")]).await?.is_some() => {
                self.commit_file(worktree, path, None, &format!("Delete the plan of {}", self.title())).await
            }
            _ => Ok(()),
        }
    }

    /// The frozen brief for this subject, held to the agreement.
    pub fn brief(&self, subject: Subject) -> Brief {
        let job = self.job;
        let mut brief = job.briefs.iter().find(|brief| brief.subject == subject).expect("frozen by rigor").clone();
        brief.hold_to(&job.terms.record);
        brief.model = job.options.review_model.clone();
        brief.allow = Some(job.terms.permissions.allow.clone());
        brief
    }

    /// What a review of a document leaves unresolved waits for the person: the agreed work can be built all the same.
    async fn review_document(
        &self,
        run: &Run,
        worktree: &Worktree,
        mut brief: Brief,
        text: &str,
    ) -> Result<ReviewOutcome> {
        let name = brief.subject.name();
        let path = format!("{SCRATCH}/{name}.md");
        let file = paths::join(&worktree.dir, &path);
        brief.target = Target::Document { path };
        brief.rules.max_fixes = self.orders.max_rounds.unwrap_or(self.job.max_rounds) - 1;
        let review = async |_| {
            files::replace(run.machine(), &file, text.as_bytes()).await?;
            let stage = if brief.subject == Subject::Spec { "spec review" } else { "plan review" };
            let outcome = review::review(&run.scope("review"), &worktree.dir, &brief, &Within(stage)).await?;
            files::remove_if_present(run.machine(), &file).await?;
            match outcome.conclusion {
                Conclusion::Halted { exit, message } => Err(Failure::of_stored(exit, message)),
                _ => Ok(outcome),
            }
        };
        let outcome = run.step("reviewed", review).await?;
        for finding in outcome.follow_ups().chain(outcome.remaining()) {
            self.defer(FollowUp { recommended: Route::Track, ..FollowUp::of_finding(name, finding) });
        }
        if !outcome.passed() {
            self.summary.borrow_mut().note(format!("The {name}'s review did not pass. {}", outcome.conclusion.cause()));
        }
        Ok(outcome)
    }
}

impl Citation {
    /// A word or two can be found in any agreement.
    fn holds_in(&self, agreement: &str) -> bool {
        let quote = one_line(&self.quote).to_lowercase();
        self.within && !self.reason.trim().is_empty() && quote.chars().count() >= 8 && agreement.contains(&quote)
    }
}

/// The two texts as pairs of runs of lines. An unchanged run is the same on both sides.
fn hunks(old: &str, new: &str) -> Vec<(String, String)> {
    let lines = |text: &str, range: std::ops::Range<usize>| -> String {
        text.split_inclusive('\n').skip(range.start).take(range.len()).collect()
    };
    let diff = TextDiff::from_lines(old, new);
    diff.ops().iter().map(|op| (lines(old, op.old_range()), lines(new, op.new_range()))).collect()
}

fn describe((old, new): &(String, String)) -> String {
    let signed = |sign: &str, text: &str| text.lines().map(|line| format!("{sign} {line}\n")).collect::<String>();
    signed("-", old) + &signed("+", new)
}
