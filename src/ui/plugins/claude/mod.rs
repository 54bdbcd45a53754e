//! Claude Code: the hooks of our mod.

mod adapter;
pub mod hooks;
mod jobs;
mod replies;
mod shift;
mod written_calls;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use async_trait::async_trait;
use serde_json::{Value, json};

use self::adapter::ClaudeAdapter;
use self::hooks::{Hook, Prompt, SessionStart, ShiftHook, ToolCall};
use self::replies::{Asked, Dialog};
use self::shift::ClaudeShift;
use self::written_calls::{WrittenCall, WrittenCalls};
use super::{Answer, Place, Plugin, Reply, Voice, commands, wording};
use crate::base::failure::Exit;
use crate::base::lenient;
use crate::base::text;
use crate::system::context::AGENT_SHELL_VARIABLES;
use crate::system::host::{Adapter, Bridge};
use crate::system::machine::Machine;
use crate::system::tasks::Tasks;
use crate::work::audit::log::ToolOutcome;

/// The hooks beneath ours, and Claude Code's own handling.
#[async_trait(?Send)]
pub trait Next {
    /// Runs them, once however often it is called.
    async fn run(&self);
    /// What they answered.
    fn result(&self) -> Value;
    /// Whether that answer has this field, and not as false. It copies nothing: a tool's result may be large.
    fn result_has(&self, field: &str) -> bool;
    /// The plugin that raised the event, or `engine`.
    fn raised_by(&self) -> String;
}

pub struct Claude {
    plugin: Rc<Plugin>,
    adapter: Rc<ClaudeAdapter>,
    dir: RefCell<String>,
    /// `claude -p` prints a command's output as it is.
    draws_markdown: Cell<bool>,
    shift: OnceCell<ClaudeShift>,
    /// It goes to the model with the command that is on its way there.
    brief: Cell<Option<String>>,
    written_calls: WrittenCalls,
}

impl Claude {
    pub fn new(machine: Rc<dyn Machine>, bridge: Rc<dyn Bridge>, tasks: Tasks) -> Self {
        let adapter = Rc::new(ClaudeAdapter::new(bridge));
        Self {
            plugin: Plugin::new(machine, adapter.clone(), tasks),
            adapter,
            dir: RefCell::default(),
            draws_markdown: Cell::default(),
            shift: OnceCell::new(),
            brief: Cell::default(),
            written_calls: WrittenCalls::default(),
        }
    }

    /// Our answer to the event. With `None`, the answer is that of `next`.
    pub async fn hook(&self, hook: Hook, next: &dyn Next) -> Option<Value> {
        if let Hook::ToolCall(call) = &hook
            && let Some(refusal) = self.call_tool(call, next).await
        {
            return Some(refusal);
        }
        if let Hook::Shift(ShiftHook::TurnComplete(turn)) = &hook {
            self.plugin.state.auditor.flush().await;
            if turn.agent_id.is_none()
                && let Some(call) = self.written_calls.take_from(&turn.answer)
            {
                Box::pin(self.make_written_call(call)).await;
            }
        }
        match hook {
            Hook::Shift(hook) => return self.shift.get()?.hook(hook, next).await,
            Hook::SessionStart(start) => self.start(start).await,
            Hook::Unguarded => self.adapter.is_guarded.set(false),
            Hook::Command(command) => {
                let (session, dir) = self.whereabouts().await;
                let place = Place { session: &session, dir: &dir };
                let voice = match command.origin.voice() {
                    Voice::Script if self.was_started_by_an_agent(&session) => Voice::Machine,
                    voice => voice,
                };
                let reply = self.plugin.slash(place, &command.command, &command.args, voice).await?;
                return self.command_result(&command.command, reply, next).await;
            }
            Hook::OwnTool(input) => {
                let (session, dir) = self.whereabouts().await;
                let name = input["tool"].as_str()?.rsplit("__").next()?.to_owned();
                let reply = self.plugin.tool(Place { session: &session, dir: &dir }, &name, input).await;
                let field = if reply.exit == Some(Exit::Usage) { "deny" } else { "result" };
                return Some(json!({ field: reply.text }));
            }
            Hook::Prompt(prompt) => return self.prompted(prompt).await,
            Hook::ToolCall(call) if call.tool == "AskUserQuestion" && next.raised_by() == "engine" => {
                next.run().await;
                let Asked { result: dialog } = lenient::read(&next.result());
                // A dialog that timed out is sent as it stood, which the person never confirmed.
                if dialog.afk_timeout_ms.is_none() {
                    self.pass_on_answers(&dialog).await;
                }
            }
            Hook::ToolCall(_) => {}
        }
        None
    }

    async fn start(&self, start: SessionStart) {
        let Plugin { machine, tasks, state, .. } = &*self.plugin;
        // An editor and the desktop app drive Claude Code as a script does, and say that a person is there.
        let is_attended = start.is_interactive || machine.facts().var("CLAUDE_CODE_SESSION_ATTENDED") == Some("1");
        state.auditor.look(&start.cwd).await;
        self.dir.replace(start.cwd);
        self.draws_markdown.set(is_attended);
        self.adapter.learn_session().await;
        if is_attended {
            self.plugin.greet(Place { session: &self.adapter.session(), dir: &self.dir.borrow() });
        }
        let new_shift = || ClaudeShift::start(machine.clone(), self.adapter.clone(), tasks.clone(), !is_attended);
        state.supervisor.get_or_init(|| self.shift.get_or_init(new_shift).supervisor.clone());
    }

    /// As by `claude -p` in the shell of another session.
    fn was_started_by_an_agent(&self, own_session: &str) -> bool {
        let facts = self.plugin.machine.facts();
        AGENT_SHELL_VARIABLES.iter().filter_map(|name| facts.var(name)).any(|session| session != own_session)
    }

    /// Hears a prompt, and adds the brief to the command that it is for. No organisation's guard objects to that.
    async fn prompted(&self, mut prompt: Prompt) -> Option<Value> {
        let voice = prompt.origin.voice();
        match prompt.command {
            Some(command) if command.name.starts_with(commands::SLASH_PREFIX) => {
                prompt.context.push(self.brief.take()?);
                return Some(json!({ "passOn": { "context": prompt.context } }));
            }
            _ if prompt.origin.is_end_of_job() => self.shift.get()?.job_ended(&prompt.text),
            _ if voice == Voice::Machine => {}
            Some(_) => self.plugin.commanded(&self.whereabouts().await.0, voice),
            None => {
                let (session, dir) = self.whereabouts().await;
                self.plugin.typed(Place { session: &session, dir: &dir }, &prompt.text, voice).await;
            }
        }
        None
    }

    /// The person sees the result. The agent hears only of a fault that it can mend.
    async fn make_written_call(&self, call: WrittenCall) {
        let (session, dir) = self.whereabouts().await;
        let reply = match call.input {
            Ok(input) => self.plugin.tool(Place { session: &session, dir: &dir }, call.tool, input).await,
            Err(fault) => Reply { text: fault, exit: Some(Exit::Usage), ..Reply::default() },
        };
        if reply.exit == Some(Exit::Usage) && self.written_calls.may_retry(call.tool) {
            self.adapter.submit(&format!("{}\nMend that, and write the whole block again.", reply.text.trim_end()));
        } else {
            self.adapter.show(&session, &reply.text).await;
        }
    }

    /// Runs the call under the audit and the shift, and returns a refusal if it was not to run.
    async fn call_tool(&self, call: &ToolCall, next: &dyn Next) -> Option<Value> {
        let auditor = &self.plugin.state.auditor;
        let audited = call.audited(self.adapter.session());
        // The agent's shell may have moved.
        if auditor.is_on() && audited.target.contains("commit") {
            self.whereabouts().await;
        }
        let dir = self.dir.borrow().clone();
        if let Some(reason) = self.plugin.refusal(&audited, &dir).await {
            return Some(json!({ "deny": reason }));
        }
        let refusal = self.shift.get()?.guard(call, next).await;
        if refusal.is_some() {
            auditor.note(audited, ToolOutcome::Denied);
        } else if auditor.is_on() && (call.tool != "AskUserQuestion" || next.raised_by() == "engine") {
            // A plugin's dialog, such as ours, arrives as that tool, and is no call of the agent's.
            next.run().await;
            let outcome = if next.result_has("deny") {
                ToolOutcome::Denied
            } else if next.result_has("isError") {
                ToolOutcome::Failed
            } else {
                ToolOutcome::Ok
            };
            auditor.note(audited, outcome);
        }
        refusal
    }

    async fn whereabouts(&self) -> (String, String) {
        self.adapter.learn_session().await;
        if let Ok(Value::String(dir)) = self.adapter.bridge.call("session.cwd", Value::Null).await {
            self.dir.replace(dir);
        }
        (self.adapter.session(), self.dir.borrow().clone())
    }

    async fn command_result(&self, name: &str, reply: Reply, next: &dyn Next) -> Option<Value> {
        let mut context = Vec::new();
        if commands::is_shared_with_agent(name) {
            context.push(text::clip(&reply.text, Reply::SHARED_LIMIT));
        }
        if let Some(brief) = reply.brief {
            // Claude Code lets no command submit a prompt, so the command's skill runs, and the brief goes with it.
            self.adapter.show(&self.adapter.session(), &reply.text).await;
            let instruction = self.written_calls.instruction_for(&brief, &self.adapter.offered_tools().await);
            context.push(brief);
            context.extend(instruction);
            self.brief.set(Some(format!("Thirdshift brief:\n\n{}", context.join("\n\n"))));
            next.run().await;
            self.brief.take();
            return None;
        }
        context.retain(|note| !note.trim().is_empty());
        let exit = reply.exit.unwrap_or(Exit::Done) as u8;
        let text = reply.text.trim_end();
        let text =
            if self.draws_markdown.get() && !text.is_empty() { wording::as_code_block(text) } else { text.into() };
        Some(json!({ "text": text, "isTextDisplayOnly": true, "context": context, "exitCode": exit }))
    }

    async fn pass_on_answers(&self, dialog: &Dialog) {
        let answer = |(question, answer): (&String, &Value)| {
            Some(Answer { question: question.clone(), answer: answer.as_str()?.to_owned() })
        };
        let answers: Vec<Answer> = dialog.answers.iter().filter_map(answer).collect();
        let (session, dir) = self.whereabouts().await;
        self.plugin.answered(Place { session: &session, dir: &dir }, &answers).await;
    }
}
