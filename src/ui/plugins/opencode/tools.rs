//! The tool calls of opencode's agents, for the audit and its refusals.

use super::Opencode;
use super::at_work::may_leave_a_process;
use super::events::{ToolArguments, ToolStart};
use crate::base::paths;
use crate::work::audit::Call;
use crate::work::audit::log::ToolOutcome;

impl Opencode {
    /// Why the call may not run, if it may not.
    pub async fn before_tool(&self, start: ToolStart, arguments: ToolArguments) -> Option<String> {
        let agent = if self.adapter.is_subagent(&start.session_id) { "subagent" } else { "" };
        let session = start.session_id;
        let target = arguments.target().into();
        let call = Call { session, agent: agent.into(), tool: start.tool, target };
        let native = |path: &str| paths::from_native(path, self.plugin.machine.facts().platform);
        let dir = paths::join(&native(&self.dir), &native(arguments.workdir.as_str().unwrap_or_default()));
        let refusal = self.plugin.refusal(&call, &dir).await;
        if refusal.is_some() {
            return refusal;
        }
        if self.adapter.api.is_listening().await {
            self.agents.began(&start.call_id, &call.session, &self.dir, &call.tool);
            if call.tool == self.adapter.api.shell_tool() && may_leave_a_process(&call.target) {
                self.follow_leftovers(start.call_id.clone(), &call);
            }
        }
        if self.plugin.state.auditor.is_on() {
            self.running.borrow_mut().push((start.call_id, call));
        }
        None
    }

    fn follow_leftovers(&self, id: String, call: &Call) {
        let agents = self.agents.clone();
        let machine = self.plugin.machine.clone();
        let session = self.shift.top_of(&call.session);
        let line = call.target.clone();
        self.plugin.tasks.spawn(async move { agents.follow_leftovers(&*machine, &id, &session, &line).await });
    }

    pub fn after_tool(&self, id: &str, has_failed: bool) {
        self.agents.ended(id, self.plugin.machine.now());
        if let Some((_, call)) = self.running.borrow_mut().extract_if(.., |(own, _)| own == id).next() {
            self.plugin.state.auditor.note(call, if has_failed { ToolOutcome::Failed } else { ToolOutcome::Ok });
        }
    }

    /// A turn of this session has ended, or with `None` the folder is closing. What has not succeeded by now has failed.
    pub fn settle(&self, session: Option<&str>) -> impl Future<Output = ()> + use<> {
        if session.is_none() {
            self.agents.folder_closed(&self.dir);
        }
        let auditor = self.plugin.state.auditor.clone();
        let has_ended = |(_, call): &mut (String, Call)| session.is_none_or(|session| call.session == session);
        self.running
            .borrow_mut()
            .extract_if(.., has_ended)
            .for_each(|(_, call)| auditor.note(call, ToolOutcome::Failed));
        async move { auditor.flush().await }
    }
}
