//! The session's commands that run in the background.
//!
//! Claude Code lists them at each turn's end, but an organisation's guard keeps that list from us. So we follow them too.

use std::cell::RefCell;

use serde_json::Value;

use super::hooks::{BackgroundTask, ToolCall};

#[derive(Default)]
pub struct Jobs(RefCell<Vec<String>>);

impl Jobs {
    pub fn running(&self) -> Vec<String> {
        self.0.borrow().clone()
    }

    pub fn listed(&self, tasks: Vec<BackgroundTask>) {
        let running = tasks.into_iter().filter(|task| matches!(task.status.as_str(), "running" | "pending"));
        self.0.replace(running.map(|task| task.id).collect());
    }

    /// `answer` is asked for only if the call could have started a job.
    pub fn called(&self, call: &ToolCall, answer: &dyn Fn() -> Value) {
        if call.tool == "TaskStop" {
            self.0.borrow_mut().retain(|id| call.task_id != id.as_str());
        } else if call.is_shell()
            && let Some(id) = answer()["result"]["backgroundTaskId"].as_str()
        {
            self.0.borrow_mut().push(id.to_owned());
        }
    }

    /// Claude Code tells the model of a job's end in a prompt.
    pub fn notified(&self, prompt: &str) {
        self.0.borrow_mut().retain(|id| !prompt.contains(&format!("<task-id>{id}</task-id>")));
    }
}
