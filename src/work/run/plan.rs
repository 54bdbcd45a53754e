//! A plan: tasks with dependencies, as a planner returns it and as Markdown. Doc comments on fields are read by the model.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::text::one_line;
use crate::rules::review::stamp::without_stamps;

/// Each task is a session that has to learn the code again.
const MOST_TASKS: usize = 12;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Plan {
    /// What all tasks need to know.
    pub approach: String,
    pub tasks: Vec<Task>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Task {
    pub title: String,
    /// The files to change, the change, and the tests that prove it.
    pub steps: String,
    /// The earlier tasks that it needs, by their place in the list, from 1.
    #[serde(default)]
    pub after: Vec<usize>,
}

impl Plan {
    pub fn validate(&self) -> Result<(), String> {
        if !(1..=MOST_TASKS).contains(&self.tasks.len()) {
            return Err(format!("a plan has 1 to {MOST_TASKS} tasks"));
        }
        for (task, number) in self.tasks.iter().zip(1..) {
            if task.title.trim().is_empty() || task.steps.trim().is_empty() {
                return Err(format!("task {number} needs a title and steps"));
            } else if task.after.iter().any(|other| !(1..number).contains(other)) {
                return Err(format!("task {number} can come after earlier tasks only"));
            }
        }
        Ok(())
    }

    pub fn to_markdown(&self) -> String {
        let mut text = format!("# Plan\n\n{}\n", self.approach.trim());
        for (task, number) in self.tasks.iter().zip(1..) {
            let after: Vec<String> = task.after.iter().map(ToString::to_string).collect();
            let after = if after.is_empty() { "none".into() } else { after.join(", ") };
            text +=
                &format!("\n## Task {number}: {}\n\nAfter: {after}\n\n{}\n", one_line(&task.title), task.steps.trim());
        }
        text
    }

    /// The tasks under `Task N` headings. One with no `After:` line follows the one before it. A text with no such
    /// headings, or with tasks that do not add up, has none, and is built as a whole.
    pub fn parse(text: &str) -> Option<Self> {
        let text = without_stamps(text);
        let headings = task_headings(&text);
        let approach = text[..headings.first()?.place.start].to_owned();
        let mut tasks = Vec::new();
        for (index, heading) in headings.iter().enumerate() {
            let end = headings.get(index + 1).map_or(text.len(), |next| next.place.start);
            tasks.push(Task::parse(index + 1, heading.numbered_title, &text[heading.place.end..end])?);
        }
        let plan = Self { approach, tasks };
        plan.validate().ok()?;
        Some(plan)
    }

    /// The tasks' numbers, in groups that need only earlier groups.
    pub fn waves(&self) -> Vec<Vec<usize>> {
        let mut depths: Vec<usize> = Vec::new();
        let mut waves: Vec<Vec<usize>> = Vec::new();
        for (task, number) in self.tasks.iter().zip(1..) {
            let depth = task.after.iter().map(|other| depths[other - 1] + 1).max().unwrap_or(0);
            depths.push(depth);
            waves.resize(waves.len().max(depth + 1), Vec::new());
            waves[depth].push(number);
        }
        waves
    }
}

impl Task {
    /// `None` if the heading has another number.
    fn parse(number: usize, numbered_title: &str, body: &str) -> Option<Self> {
        let title = numbered_title.strip_prefix(&number.to_string())?.trim_start_matches([':', '.', ' ', '-']).into();
        let body = body.trim();
        let Some(rest) = body.strip_prefix("After:") else {
            let after = if number > 1 { vec![number - 1] } else { Vec::new() };
            return Some(Self { title, steps: body.into(), after });
        };
        let (list, steps) = rest.split_once('\n').unwrap_or((rest, ""));
        let after = list.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect();
        Some(Self { title, steps: steps.trim().into(), after })
    }
}

struct TaskHeading<'a> {
    place: Range<usize>,
    /// What follows the word `Task`.
    numbered_title: &'a str,
}

fn task_headings(text: &str) -> Vec<TaskHeading<'_>> {
    let headings = Parser::new(text).into_offset_iter().filter_map(|(event, place)| match event {
        Event::Start(Tag::Heading { .. }) => Some(place),
        _ => None,
    });
    let of_a_task = |place: Range<usize>| {
        let words = text[place.clone()].lines().next()?.trim_start_matches('#').trim();
        let numbered_title = words.strip_prefix("Task ")?;
        numbered_title.starts_with(|c: char| c.is_ascii_digit()).then_some(TaskHeading { place, numbered_title })
    };
    headings.filter_map(of_a_task).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(after: &[&[usize]]) -> Plan {
        let task = |after: &&[usize]| Task { title: "A".into(), steps: "Do it.".into(), after: after.to_vec() };
        Plan { approach: "Simply.".into(), tasks: after.iter().map(task).collect() }
    }

    #[test]
    fn a_plan_survives_markdown_and_falls_into_waves() {
        let diamond = plan(&[&[], &[1], &[1], &[2, 3], &[]]);
        let read = Plan::parse(&diamond.to_markdown().replace('\n', "\r\n")).unwrap();
        assert_eq!(read.tasks, diamond.tasks);
        assert_eq!(read.waves(), [vec![1, 5], vec![2, 3], vec![4]]);
    }

    #[test]
    fn a_written_plan_runs_in_order() {
        let read = Plan::parse("### Task 1: A\nx\n```\n## Task 9: no\n```\n### Task 2. B\ny\n").unwrap();
        assert_eq!(read.waves(), [vec![1], vec![2]]);
        let fenced = Plan::parse("## Task 1: A\n~~~\n## Task 2: no\n~~~\n````\n```\n## Task 2: no\n````\n").unwrap();
        assert_eq!(fenced.tasks.len(), 1);
        assert_eq!(Plan::parse("Just prose."), None);
        assert_eq!(Plan::parse("## Task 1: A\nx\n## Task 3: C\ny\n"), None);
    }

    #[test]
    fn a_cycle_is_refused() {
        assert!(plan(&[&[2], &[1]]).validate().is_err());
        assert!(plan(&[&[0]]).validate().is_err());
        assert!(plan(&[]).validate().is_err());
    }
}
