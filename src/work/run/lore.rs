//! Turning what went wrong into edits to the project's instructions and review knowledge. They are only ever proposed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::builder::Work;
use super::finishing::Trial;
use super::summary::Route;
use super::{FollowUp, RunSummary};
use crate::base::failure::{Failure, Result};
use crate::base::json;
use crate::base::paths;
use crate::base::text::{clip, one_line, section, tail};
use crate::engine::agents::Request;
use crate::engine::checks::CheckResults;
use crate::engine::workflow::journal::{self, CallRecord, Entry};
use crate::engine::workflow::{Folder, Run};
use crate::project::instructions::FILES;
use crate::rules::knowledge::{Audience, Knowledge, KnowledgeFile};
use crate::rules::review::{Finding, ReviewOutcome, Status};
use crate::rules::tier::Tier;
use crate::system::files;
use crate::system::machine::Machine;

const MOST_LESSONS: usize = 5;
pub const MOST_EVENTS: usize = 40;

// Doc comments on the fields of replies are read by the model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Lesson {
    /// One of the files that you were given to choose from.
    pub file: String,
    /// The text that the rule replaces, exactly. Empty to add the rule at the end.
    #[serde(default)]
    pub old: String,
    pub rule: String,
    /// What happened that it would have prevented.
    pub why: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Lessons {
    lessons: Vec<Lesson>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Vetting {
    verdicts: Vec<Vetted>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Vetted {
    /// The lesson's number.
    lesson: usize,
    keep: bool,
    reason: String,
}

/// What went wrong in a run: red checks, questions, denials, and the findings that stood.
pub async fn events(machine: &dyn Machine, folder: &Folder) -> Result<Vec<String>> {
    let mut events = Vec::new();
    for entry in journal::read(machine, &folder.journal()).await? {
        match entry {
            Entry::Done { value, .. } => events.extend(events_of_step(&value)),
            Entry::Called(call) => events.extend(events_of_call(&call)),
            _ => {}
        }
    }
    let code_review = RunSummary::load(machine, folder).await?.and_then(|summary| summary.review);
    events.extend(code_review.iter().flat_map(events_of_review));
    events.dedup();
    Ok(events.iter().take(MOST_EVENTS).map(|event| clip(event, 1500)).collect())
}

/// Only the results of checks, trials and document reviews tell of trouble.
fn events_of_step(result: &Value) -> Vec<String> {
    if let Ok(CheckResults { red, .. }) = json::from_value(result) {
        return if red.is_empty() { Vec::new() } else { vec![format!("A check was red: {}", tail(&red, 1200))] };
    }
    if let Ok(trial) = json::from_value::<Trial>(result) {
        return trial.problems.iter().map(|one| format!("The verifier found: {one}")).collect();
    }
    json::from_value::<ReviewOutcome>(result).map(|outcome| events_of_review(&outcome)).unwrap_or_default()
}

fn events_of_call(call: &CallRecord) -> Vec<String> {
    let role = &call.role;
    let work = call.reply.as_ref().and_then(|reply| json::from_value::<Work>(reply).ok());
    let asked =
        work.into_iter().flat_map(|work| work.questions).map(|question| format!("The {role} asked: {question}"));
    let denied = call.tools.iter().filter(|tool| tool.denied);
    asked.chain(denied.map(|tool| format!("The {role} was denied {} {}", tool.tool, tool.target))).collect()
}

fn events_of_review(outcome: &ReviewOutcome) -> Vec<String> {
    let describe = |finding: &Finding| {
        let Finding { summary, evidence, reason, .. } = finding;
        format!("A review found, at {} ({}): {summary} {evidence} {reason}", finding.place(), finding.status.words())
    };
    outcome.findings.iter().filter(|finding| finding.status != Status::Refuted).map(describe).collect()
}

/// The lessons that one agent draws from `events` and another lets stand. With no events, no agent starts.
pub async fn propose(run: &Run, dir: &str, rules: &str, events: &[String]) -> Result<Vec<Lesson>> {
    if events.is_empty() {
        return Ok(Vec::new());
    }
    let editable = Editable::load(run, rules).await?;
    let request = |role, prompt: String, task| Request {
        shared: editable.describe() + &section("What happened", &events.join("\n\n")),
        tier: Tier::Reasoning,
        task,
        ..Request::reader(role, dir, prompt)
    };
    let validate = |Lessons { lessons }: &Lessons| match lessons.iter().find_map(|lesson| lesson.fault(&editable)) {
        _ if lessons.len() > MOST_LESSONS => Err(format!("give at most {MOST_LESSONS} lessons")),
        fault => fault.map_or(Ok(()), Err),
    };
    let drafter = request("chronicler", include_str!("prompts/chronicler.md").into(), json!({ "events": events }));
    let Lessons { lessons } = run.ask("lessons", &drafter, validate).await?;
    if lessons.is_empty() {
        return Ok(lessons);
    }
    let listed =
        lessons.iter().zip(1..).map(|(lesson, number)| section(&format!("Lesson {number}"), &lesson.describe()));
    let prompt = format!("{}\n{}", include_str!("prompts/vetter.md"), listed.collect::<String>());
    let validate = |Vetting { verdicts }: &Vetting| {
        let lacks = (1..=lessons.len()).find(|number| verdicts.iter().filter(|v| v.lesson == *number).count() != 1);
        lacks.map_or(Ok(()), |number| Err(format!("lesson {number} needs exactly one verdict")))
    };
    let vetting = run.ask("vetting", &request("vetter", prompt, json!({ "lessons": lessons })), validate).await?;
    let is_kept = |number| vetting.verdicts.iter().any(|verdict| verdict.lesson == number && verdict.keep);
    Ok(lessons.into_iter().zip(1..).filter(|(_, number)| is_kept(*number)).map(|(lesson, _)| lesson).collect())
}

/// The files that a lesson may edit: the project's instructions, and what it tells its reviewers.
struct Editable<'a> {
    instructions: &'a str,
    for_reviewers: Vec<KnowledgeFile>,
}

impl<'a> Editable<'a> {
    async fn load(run: &Run, instructions: &'a str) -> Result<Self> {
        let mut files = Knowledge::load(run.machine(), &run.state().root).await?.files;
        files.retain(|file| match file.audience {
            Audience::AllReviewers | Audience::Reviewer(_) | Audience::Security | Audience::TestReviewers => true,
            Audience::Docs | Audience::Design | Audience::Intake => false,
        });
        // A new file of ours would hide one of the same name in second-shift's folder.
        if !files.iter().any(|file| file.audience == Audience::AllReviewers) {
            let path = ".claude/thirdshift/review-context.md".into();
            files.push(KnowledgeFile { path, audience: Audience::AllReviewers, text: String::new() });
        }
        Ok(Self { instructions, for_reviewers: files })
    }

    fn paths(&self) -> Vec<&str> {
        FILES.into_iter().chain(self.for_reviewers.iter().map(|file| file.path.as_str())).collect()
    }

    fn text_of(&self, path: &str) -> Option<&str> {
        let for_reviewers = self.for_reviewers.iter().find(|file| file.path == path);
        for_reviewers.map(|file| file.text.as_str()).or(FILES.contains(&path).then_some(self.instructions))
    }

    fn describe(&self) -> String {
        let texts = self.for_reviewers.iter().map(|file| section(&format!("For reviewers: {}", file.path), &file.text));
        let heading = "The files that a lesson may edit. Any whose text is not above is empty or missing";
        let choice = section(heading, &self.paths().join("\n"));
        format!("{}{}{choice}", self.instructions, texts.collect::<String>())
    }
}

impl Lesson {
    pub fn follow_up(self) -> FollowUp {
        let follow_up =
            FollowUp::new("lore", &format!("{}: {}", self.file, self.rule), &self.describe(), Route::FixNow);
        FollowUp { lesson: Some(self), ..follow_up }
    }

    /// Makes the edit in the user's checkout. Only on their word.
    pub async fn apply(&self, machine: &dyn Machine, root: &str) -> Result<()> {
        let path = paths::join(root, &self.file);
        let text = files::read_text(machine, &path).await?.unwrap_or_default();
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let [old, rule] = [&self.old, &self.rule].map(|text| text.trim().replace('\r', "").replace('\n', newline));
        let is_replaced = old.is_empty() || rule.contains(&old) || !text.contains(&old);
        if text.contains(&rule) && is_replaced {
            return Ok(());
        }
        let edited = if old.is_empty() && text.trim().is_empty() {
            format!("{rule}{newline}")
        } else if old.is_empty() {
            format!("{}{newline}{newline}{rule}{newline}", text.trim_end())
        } else if text.matches(&old).count() == 1 {
            text.replacen(&old, &rule, 1)
        } else {
            let message = format!("{path} no longer says \"{}\" once.", one_line(&old));
            return Err(Failure::failed(message).hint("Edit it by hand."));
        };
        files::replace(machine, &path, edited.as_bytes()).await
    }

    fn describe(&self) -> String {
        let old = if self.old.trim().is_empty() { String::new() } else { format!("Instead of: {}\n", self.old.trim()) };
        format!("In {}: {}\n{old}Why: {}", self.file, self.rule.trim(), self.why.trim())
    }

    fn fault(&self, editable: &Editable) -> Option<String> {
        let Some(text) = editable.text_of(&self.file) else {
            return Some(format!("`file` must be one of {}", editable.paths().join(", ")));
        };
        if self.rule.trim().is_empty() || self.why.trim().is_empty() {
            Some("a lesson needs a rule and a why".into())
        } else if self.rule.chars().count() + self.old.chars().count() > 800 {
            Some("a lesson is too long".into())
        } else if !text.contains(self.old.trim()) {
            Some("an `old` is not in the project's rules".into())
        } else {
            None
        }
    }
}
