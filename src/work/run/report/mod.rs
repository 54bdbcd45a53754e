//! All that a person sees of one item. The report in every form, `show`, the end of a run, a pull request's
//! description and the dashboard read this, so they cannot disagree.

mod card;
mod evidence;
mod standing;
pub mod to_do;

use serde::Serialize;
use tsify::Tsify;

pub use self::card::Detail;
pub use self::evidence::{CheckReport, FindingReport, ProofReport, ReviewReport, TestReport, TestSide};
pub use self::standing::Standing;
use super::change::{ChangeSummary, Explanation};
use super::summary::{Ci, FollowUp, Route, RunSummary, StageTime, describe_flakes};
use crate::base::excerpt;
use crate::base::failure::{Exit, Reason};
use crate::base::text::{first_few, one_line};
use crate::engine::workflow::screenshots::Screenshot;
use crate::engine::workflow::transcripts::Transcript;
use crate::rules::review::ReviewOutcome;
use crate::system::git::FileSize;

/// In its sentences, code stands between backticks.
#[derive(Clone, Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
#[tsify(missing_as_null)]
pub struct ItemReport {
    /// What `show`, `merge`, `rework` and `reject` take. Empty for a `revise` on its own.
    pub key: String,
    pub title: String,
    /// The id of its run. Empty if none began.
    pub run: String,
    pub standing: Standing,
    /// Why it is parked, held, unfinished or rejected, or what it is doing.
    pub cause: String,
    /// The output that parked it, and the lines of that which tell the failure.
    pub output: String,
    pub output_excerpt: String,
    /// The command that takes it up, if it stopped short.
    pub way_on: Option<String>,

    pub branch: String,
    /// The branch that it is to be merged into.
    pub into: String,
    /// Its pull request.
    pub url: Option<String>,
    /// Its diff is from `base` to `head`. `None` until the branch exists.
    pub base: Option<String>,
    pub head: Option<String>,
    /// The titles of the unmerged items that it is directly built on.
    pub on_top_of: Vec<String>,
    /// A person has changed the branch since its review.
    pub is_changed: bool,

    /// What changed and why, for each commit.
    pub changes: Vec<Explanation>,
    pub files: Vec<FileSize>,
    pub checks: Vec<CheckReport>,
    /// The commit that the checks ran on.
    pub checked: Option<String>,
    /// The changed source files that no check covers.
    pub unchecked: Vec<String>,
    pub proof: Option<ProofReport>,
    pub review: Option<ReviewReport>,
    pub ci: Option<Ci>,
    /// What to look at before a merge, such as a changed check, a flaky test or a commit that no reviewer saw.
    pub flags: Vec<String>,
    pub questions: Vec<ItemQuestion>,
    pub notes: Vec<String>,

    pub built_by: Option<String>,
    pub reviewed_by: Option<String>,
    /// `$1.20`.
    pub cost: String,
    /// `7 calls, $1.20, 4 min`.
    pub effort: String,
    /// `build 2 min ($0.90)`, for each stage.
    pub timings: Vec<String>,
    pub screenshots: Vec<Screenshot>,
    pub transcripts: Vec<Transcript>,
}

/// A decision that waits for the person.
#[derive(Clone, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ItemQuestion {
    /// Within its run.
    pub id: String,
    pub text: String,
    pub detail: String,
    pub recommended: Route,
    /// It proposes a rule for an instruction file. "Fix now" adds that, and no builder is needed.
    pub is_lesson: bool,
}

impl ItemReport {
    /// As its run left it. What has become of it since is for [`crate::work::morning`] to add.
    pub fn of(summary: &RunSummary) -> Self {
        let failure = summary.outcome.as_ref().filter(|end| end.exit != Exit::Done);
        let message = summary.outcome.as_ref().map_or("", |end| &end.message);
        let (cause, output) = message.split_once('\n').unwrap_or((message, ""));
        let output = excerpt::without_colours(output.trim());
        // The words for a failed trial hold its few lines already, and the way on.
        let is_raw_log =
            failure.is_some_and(|end| !matches!(end.reason(), Some(Reason::BaseRed | Reason::SetUpFailed)));
        let mut flags = summary.flags.clone();
        flags.extend((!summary.flaky.is_empty()).then(|| describe_flakes(&summary.flaky)));
        let mut notes = summary.growth.clone();
        notes.extend(summary.review.iter().flat_map(|review| review.growth.clone()));
        notes.extend(summary.notes.clone());
        let ChangeSummary { commits, files, .. } = summary.change.clone().unwrap_or_default();
        Self {
            key: summary.key.clone(),
            title: summary.title.clone(),
            run: summary.id.clone(),
            standing: Standing::of(summary),
            cause: cause.into(),
            output_excerpt: if is_raw_log { excerpt::failure(&output) } else { output.clone() },
            output,
            way_on: summary.way_on(),
            branch: summary.branch.clone(),
            into: summary.into.clone().or(summary.base.as_ref().map(|base| base.name.clone())).unwrap_or_default(),
            url: summary.url.clone(),
            base: summary.base.as_ref().map(|base| base.commit.clone()),
            head: summary.head.clone(),
            changes: commits,
            files,
            checks: summary.checks.iter().map(CheckReport::of).collect(),
            checked: summary.checked.clone(),
            unchecked: summary.unchecked.clone(),
            proof: summary.proof.as_ref().map(ProofReport::of),
            review: summary.review.as_ref().map(ReviewReport::of),
            ci: summary.ci.clone(),
            flags,
            questions: summary.waiting().map(ItemQuestion::of).collect(),
            notes,
            built_by: summary.built_by.clone(),
            reviewed_by: summary.reviewed_by.clone(),
            cost: summary.spent.cost(),
            effort: summary.spent.describe(),
            timings: summary.stages.iter().map(StageTime::describe).collect(),
            ..Self::default()
        }
    }

    /// `moved` is the run's `review` with its findings at other places.
    pub fn move_findings(&mut self, review: &ReviewOutcome, moved: &ReviewOutcome) {
        self.review = Some(ReviewReport::of(moved));
        for question in &mut self.questions {
            let mut pairs = review.findings.iter().zip(&moved.findings);
            if let Some((before, after)) = pairs.find(|(before, _)| one_line(&before.summary) == question.text)
                && let Some(rest) = question.detail.strip_prefix(&format!("{} ", before.place()))
            {
                question.detail = format!("{} {rest}", after.place());
            }
        }
    }
}

impl ItemQuestion {
    fn of(follow_up: &FollowUp) -> Self {
        Self {
            id: follow_up.id(),
            text: follow_up.text.clone(),
            detail: follow_up.detail.clone(),
            recommended: follow_up.recommended,
            is_lesson: follow_up.lesson.is_some(),
        }
    }
}

/// The flag of a branch that has been moved past a conflict in these files.
pub fn resolved_conflict(files: &[String]) -> String {
    let files = first_few(files.iter().cloned()).join(", ");
    format!("An agent resolved its conflict in {files}, and that was checked and reviewed")
}
