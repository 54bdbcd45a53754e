//! Turning what went wrong into edits to the project's instruction files. They are only ever proposed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::FollowUp;
use super::summary::Route;
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::base::text::{clip, one_line, section, tail};
use crate::engine::agents::Request;
use crate::engine::workflow::journal::{self, Entry};
use crate::engine::workflow::{Folder, Run};
use crate::project::instructions::FILES;
use crate::rules::tier::Tier;
use crate::system::files;
use crate::system::machine::Machine;

const MOST_LESSONS: usize = 5;
pub const MOST_EVENTS: usize = 40;

// Doc comments on the fields of replies are read by the model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Lesson {
    /// CLAUDE.md, AGENTS.md or .claude/CLAUDE.md: the one that the project has.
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

/// What went wrong in a run, from its journal: red checks, findings, questions and denials.
pub async fn events(machine: &dyn Machine, folder: &Folder) -> Result<Vec<String>> {
    let mut events = Vec::new();
    for entry in journal::read(machine, &folder.journal()).await? {
        match entry {
            Entry::Done { value, .. } => {
                let red = value["red"].as_str().filter(|log| !log.is_empty());
                events.extend(red.map(|log| format!("A check was red: {}", tail(log, 1200))));
            }
            Entry::Called(call) => {
                let (role, reply) = (&call.role, call.reply.unwrap_or_default());
                let all = |field: &str| reply[field].as_array().cloned().unwrap_or_default();
                let said = [("questions", "asked"), ("problems", "found"), ("fixes", "answered a confirmed finding")];
                for (field, verb) in said {
                    let words = |one: serde_json::Value| one.as_str().or(one["note"].as_str()).map(str::to_owned);
                    events.extend(
                        all(field).into_iter().filter_map(words).map(|one| format!("The {role} {verb}: {one}")),
                    );
                }
                let confirmed = all("rulings").into_iter().filter(|ruling| ruling["ruling"] == "confirmed");
                events.extend(confirmed.map(|ruling| format!("A finding was confirmed: {}", ruling["reason"])));
                let denied = call.tools.iter().filter(|tool| tool.denied);
                events.extend(denied.map(|tool| format!("The {role} was denied {} {}", tool.tool, tool.target)));
            }
            _ => {}
        }
    }
    events.dedup();
    Ok(events.iter().take(MOST_EVENTS).map(|event| clip(event, 1500)).collect())
}

/// The lessons that one agent draws from `events` and another lets stand. With no events, no agent starts.
pub async fn propose(run: &Run, dir: &str, rules: &str, events: &[String]) -> Result<Vec<Lesson>> {
    if events.is_empty() {
        return Ok(Vec::new());
    }
    let request = |role, prompt: String, task| Request {
        shared: rules.to_owned() + &section("What happened", &events.join("\n\n")),
        tier: Tier::Reasoning,
        task,
        ..Request::reader(role, dir, prompt)
    };
    let validate = |Lessons { lessons }: &Lessons| match lessons.iter().find_map(|lesson| lesson.fault(rules)) {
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
        let edited = match () {
            () if text.contains(&rule) && (old.is_empty() || rule.contains(&old) || !text.contains(&old)) => {
                return Ok(());
            }
            () if old.is_empty() && text.trim().is_empty() => format!("{rule}{newline}"),
            () if old.is_empty() => format!("{}{newline}{newline}{rule}{newline}", text.trim_end()),
            () if text.matches(&old).count() == 1 => text.replacen(&old, &rule, 1),
            () => {
                return Err(Failure::failed(format!(
                    "{path} no longer says \"{}\" once. Edit it by hand.",
                    one_line(&old)
                )));
            }
        };
        files::replace(machine, &path, edited.as_bytes()).await
    }

    fn describe(&self) -> String {
        let old = if self.old.trim().is_empty() { String::new() } else { format!("Instead of: {}\n", self.old.trim()) };
        format!("In {}: {}\n{old}Why: {}", self.file, self.rule.trim(), self.why.trim())
    }

    fn fault(&self, rules: &str) -> Option<String> {
        match () {
            () if !FILES.contains(&self.file.as_str()) => Some(format!("`file` must be one of {}", FILES.join(", "))),
            () if self.rule.trim().is_empty() || self.why.trim().is_empty() => {
                Some("a lesson needs a rule and a why".into())
            }
            () if self.rule.chars().count() + self.old.chars().count() > 800 => Some("a lesson is too long".into()),
            () if !rules.contains(self.old.trim()) => Some("an `old` is not in the project's rules".into()),
            () => None,
        }
    }
}
