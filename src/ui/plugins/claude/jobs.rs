//! The session's commands that run in the background.
//!
//! Claude Code lists them at each turn's end, but an organisation's guard keeps that list from us. So we follow them too.

use std::cell::RefCell;

use super::Next;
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

    /// Notes the job that a call starts or stops.
    pub async fn follow(&self, call: &ToolCall, next: &dyn Next) {
        if call.tool == "TaskStop" {
            self.0.borrow_mut().retain(|id| call.task_id != id.as_str());
        } else if call.is_shell() {
            next.run().await;
            let answer = next.result();
            self.0.borrow_mut().extend(answer["result"]["backgroundTaskId"].as_str().map(String::from));
        }
    }

    /// Claude Code tells the model of a job's end in a prompt.
    pub fn notified(&self, prompt: &str) {
        self.0.borrow_mut().retain(|id| !prompt.contains(&format!("<task-id>{id}</task-id>")));
    }
}
