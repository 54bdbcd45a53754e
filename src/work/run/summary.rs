//! What came of a run, kept up to date as it goes. `report`, `night` and `--json` all read this.

use std::collections::BTreeSet;

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::RunJob;
use super::change::ChangeSummary;
use super::lore::Lesson;
use super::report::{Detail, ItemReport};
use crate::base::failure::{Exit, Reason, Result};
use crate::base::outline::Outline;
use crate::base::reason::APPROVED;
use crate::base::style::Style;
use crate::base::text::short_id;
use crate::base::text::{clip, one_line, sha256, span};
use crate::engine::checks::CheckRun;
use crate::engine::workflow::{Ending, Folder};
use crate::rules::decisions::{Base, Rigor, Stage};
use crate::rules::proof::Proof;
use crate::rules::review::{Conclusion, Finding, ReviewOutcome, Status};
use crate::rules::sandbox::Refusal;
use crate::rules::spent::{Limit, Spent};
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::store;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RunSummary {
    pub id: String,
    /// The item's key. Empty for a `revise` on its own.
    pub key: String,
    pub title: String,
    pub rigor: Option<Rigor>,
    /// `None` while it runs, and after a kill.
    pub outcome: Option<Terminal>,
    pub branch: String,
    /// What it is built on, which may be another item's branch, and the branch that it is to be merged into.
    pub base: Option<Base>,
    pub into: Option<String>,
    /// `None` until the branch exists.
    pub head: Option<String>,
    /// Where it was delivered, if not to the local branch.
    pub url: Option<String>,
    pub is_built: bool,
    /// The latest checks, and the commit that they ran on.
    pub checks: Vec<CheckRun>,
    pub checked: Option<String>,
    /// The changed source files that no check covers, from the top of the worktree.
    pub unchecked: Vec<String>,
    /// The checks that failed, and then passed on the same files.
    pub flaky: BTreeSet<String>,
    /// `None` until the checks are green.
    pub proof: Option<Proof>,
    /// The stages that signs in the work added, and why. The review says the same of its reviewers.
    pub growth: Vec<String>,
    pub review: Option<ReviewOutcome>,
    /// Changes that could make a check prove less.
    pub flags: Vec<String>,
    pub notes: Vec<String>,
    /// In the order that they began.
    pub stages: Vec<StageTime>,
    pub spent: Spent,
    pub follow_ups: Vec<FollowUp>,
    /// As it was when the run last ended.
    pub change: Option<ChangeSummary>,
    /// The agents, in words such as `Claude Code (opus)`.
    pub built_by: Option<String>,
    pub reviewed_by: Option<String>,
    /// Only for a pull request whose CI was looked at.
    pub ci: Option<Ci>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Ci {
    pub state: CiState,
    /// A sentence that says more, such as which jobs failed, and whether they fail on the base too. It may be empty.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Tsify, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum CiState {
    Pending,
    Green,
    Red,
    /// No job reported on the head.
    None,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Terminal {
    pub slug: String,
    pub exit: Exit,
    pub message: String,
    /// Which of the run's own limits on spending ended it, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<Limit>,
    /// Several reasons share a slug, so only the process that ended the run knows the precise one.
    #[serde(skip)]
    pub precise: Option<Reason>,
}

impl Terminal {
    pub fn of(outcome: &Result<()>) -> Self {
        match outcome {
            Ok(()) => {
                Self { slug: APPROVED.into(), exit: Exit::Done, message: String::new(), limit: None, precise: None }
            }
            Err(failure) => Self {
                slug: failure.reason.slug().into(),
                exit: failure.exit(),
                message: failure.to_string(),
                limit: None,
                precise: Some(failure.reason),
            },
        }
    }

    pub fn revised(exit: Exit, message: String) -> Self {
        Self { slug: "revised".into(), exit, message, limit: None, precise: None }
    }

    /// `None` if the run delivered.
    pub fn reason(&self) -> Option<Reason> {
        self.precise.or(Reason::of_slug(&self.slug, self.exit))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StageTime {
    /// `None` is the set-up. Checks after a fix count towards the code review.
    pub stage: Option<Stage>,
    pub spent: Spent,
}

/// A decision that waits for a person.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FollowUp {
    /// Such as `question`, `finding`, `denied`, `spec` or `lore`.
    pub source: String,
    pub text: String,
    pub detail: String,
    pub recommended: Route,
    pub decided: Option<Route>,
    /// The edit that "fix now" makes, for lore.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lesson: Option<Lesson>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Tsify, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    #[strum(serialize = "Fix now")]
    FixNow,
    Track,
    Skip,
}

/// Finds an item's newest run without reading any other.
#[derive(Serialize, Deserialize)]
struct Latest {
    run: String,
}

impl Latest {
    fn path(repo: &Repository, key: &str) -> String {
        repo.state(&format!("latest/{key}.json"))
    }
}

impl RunSummary {
    pub(super) fn of_job(id: &str, job: &RunJob) -> Self {
        Self {
            id: id.into(),
            key: job.terms.item.key.clone(),
            title: one_line(&job.terms.item.title),
            rigor: Some(job.terms.rigor),
            branch: job.branch().into(),
            base: Some(job.base().clone()),
            into: Some(job.terms.base.name.clone()),
            notes: job.options.model_basis.iter().map(|basis| format!("Choice of model: {basis}")).collect(),
            ..Self::default()
        }
    }

    pub async fn load(machine: &dyn Machine, folder: &Folder) -> Result<Option<Self>> {
        store::read(machine, &folder.path("summary.json")).await
    }

    pub async fn save(&self, machine: &dyn Machine, folder: &Folder) -> Result<()> {
        store::write(machine, &folder.path("summary.json"), self).await
    }

    /// The item's newest run.
    pub async fn latest_for(machine: &dyn Machine, repo: &Repository, key: &str) -> Result<Option<(Folder, Self)>> {
        let Some(Latest { run }) = store::read(machine, &Latest::path(repo, key)).await? else { return Ok(None) };
        let folder = Folder::of(repo, &run);
        Ok(Self::load(machine, &folder).await.ok().flatten().map(|summary| (folder, summary)))
    }

    /// Saves a new run's summary, and makes that run its item's newest.
    pub(super) async fn save_first(&self, machine: &dyn Machine, repo: &Repository, folder: &Folder) -> Result<()> {
        self.save(machine, folder).await?;
        store::write(machine, &Latest::path(repo, &self.key), &Latest { run: folder.id.clone() }).await
    }

    /// Comes before the run's folder is removed.
    pub async fn forget_latest(&self, machine: &dyn Machine, repo: &Repository) -> Result<()> {
        let path = Latest::path(repo, &self.key);
        match store::read(machine, &path).await? {
            Some(Latest { run }) if run == self.id => store::remove(machine, &path).await,
            _ => Ok(()),
        }
    }

    pub fn is_delivered(&self) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| outcome.slug == APPROVED)
    }

    /// The follow-ups that nobody has decided.
    pub fn waiting(&self) -> impl Iterator<Item = &FollowUp> {
        self.follow_ups.iter().filter(|follow_up| follow_up.decided.is_none())
    }

    /// Adding it twice is adding it once, as a resume does.
    pub fn defer(&mut self, follow_up: FollowUp) {
        if !self.follow_ups.iter().any(|known| (&known.source, &known.text) == (&follow_up.source, &follow_up.text)) {
            self.follow_ups.push(follow_up);
        }
    }

    /// Only those that an opening would allow.
    pub(super) fn defer_refusals(&mut self, refusals: &[Refusal]) {
        for refusal in refusals {
            let Some(opening) = refusal.opening() else { continue };
            let text = format!("{}. To allow it: {opening}", refusal.describe());
            let detail = "If the work needs it, add that to the project's config. Your next yes then covers it.";
            self.defer(FollowUp::new("sandbox", &text, detail, Route::Skip));
        }
    }

    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// The command that takes up a run which ended short. `None` where only a new run can, as its message says.
    pub fn way_on(&self) -> Option<String> {
        let end = self.outcome.as_ref().filter(|end| end.exit != Exit::Done && !self.key.is_empty())?;
        let resume = format!("thirdshift run --resume {}", self.id);
        let conclusion = self.review.as_ref().map(|review| &review.conclusion);
        let needs_rounds = matches!(conclusion, Some(Conclusion::FixesSpent | Conclusion::Reported));
        let flag = match end.reason() {
            Some(Reason::ChecksStayRed) => Some("--max-red"),
            Some(Reason::RoundsSpent) if needs_rounds => Some("--max-rounds"),
            _ => end.limit.map(Limit::flag),
        };
        match flag {
            _ if end.exit == Exit::NotAgreed || end.reason() == Some(Reason::Overtaken) => None,
            Some(flag) => Some(format!("{resume} {flag} N, with a higher limit as N")),
            None => Some(resume),
        }
    }

    /// How it ended, in one line.
    pub fn headline(&self) -> String {
        match &self.outcome {
            Some(_) if self.is_delivered() => format!("Delivered {}.", self.url.as_ref().unwrap_or(&self.branch)),
            Some(outcome) => clip(outcome.message.lines().next().unwrap_or_default(), 200),
            None => "It has not ended.".into(),
        }
    }

    pub fn ending(&self) -> Ending {
        let (slug, exit) = self.outcome.as_ref().map_or(("stopped", Exit::Interrupted), |end| (&end.slug, end.exit));
        let mut outline = Outline::default();
        ItemReport::of(self).outline_alone(&mut outline, Detail::Brief);
        outline.mark_code();
        let mut text = outline.to_text(Style::default());
        let mut json = store::versioned(self);
        json["terminal"] = slug.into();
        if !self.key.is_empty() {
            text += &format!("terminal: {slug}\n");
        }
        Ending { exit, summary: self.headline(), text, json, resumable: exit != Exit::Done }
    }
}

impl StageTime {
    pub fn name(&self) -> &'static str {
        self.stage.map_or("set-up", Stage::name)
    }

    pub fn describe(&self) -> String {
        let cost = if self.spent.calls == 0 { String::new() } else { format!(" ({})", self.spent.cost()) };
        format!("{} {}{cost}", self.name(), span(SignedDuration::from_secs(self.spent.seconds as i64)))
    }
}

impl FollowUp {
    pub fn new(source: &str, text: &str, detail: &str, recommended: Route) -> Self {
        let text = one_line(text);
        let detail = detail.trim().into();
        Self { source: source.into(), text, detail, recommended, decided: None, lesson: None }
    }

    /// It stays the same while others come and go.
    pub fn id(&self) -> String {
        short_id(&sha256(format!("{}\n{}", self.source, self.text).as_bytes())).into()
    }

    pub(super) fn of_finding(source: &str, finding: &Finding) -> Self {
        let route = match finding.status {
            Status::Minor | Status::OutsideAgreement => Route::Track,
            Status::JudgementCall => Route::Skip,
            _ => Route::FixNow,
        };
        let detail =
            format!("{} ({}): {} {}", finding.place(), finding.status.words(), finding.evidence, finding.reason);
        Self::new(source, &finding.summary, &detail, route)
    }
}

impl Route {
    pub const ALL: [Self; 3] = [Self::FixNow, Self::Track, Self::Skip];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

pub fn describe_flakes(names: &BTreeSet<String>) -> String {
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    format!("{} failed, and then passed on the same files.", names.join(" and "))
}
