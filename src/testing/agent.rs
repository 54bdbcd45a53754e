//! A scripted agent behind the command back end.

use std::cell::RefCell;
use std::rc::Rc;

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::{MemoryMachine, ScriptedRun};
use crate::engine::agents::Agents;
use crate::engine::workflow::{Folder, Kind, NewRun, Run};
use crate::project::Project;
use crate::project::user_config::UserConfig;
use crate::rules::config::Budget;
use crate::system::machine::Command;
use crate::system::places::Repository;

const LINE: &str = "scripted-agent";

type Script = dyn Fn(&Value) -> ScriptedRun;

#[derive(Clone)]
pub struct ScriptedAgent {
    /// Every request of `docs/agents.md`, oldest first.
    pub requests: Rc<RefCell<Vec<Value>>>,
    script: Rc<Script>,
}

impl ScriptedAgent {
    /// Makes `script` play every role, and the only program on `machine`. To have other programs too, call
    /// [`Self::play`] from a script of your own.
    pub fn install(machine: &MemoryMachine, script: impl Fn(&Value) -> ScriptedRun + 'static) -> Self {
        machine.put(&UserConfig::path(machine), json!({ "agents": { "command": LINE } }).to_string());
        let agent = Self { requests: Rc::default(), script: Rc::new(script) };
        let player = agent.clone();
        // Agents are told of the project's nested instructions, and git finds none.
        let lists_files = |command: &Command| command.argv.iter().any(|word| word == "ls-files");
        machine.script(move |command| player.play(command).or(lists_files(command).then(ScriptedRun::default)));
        agent
    }

    /// `None` if the command is not an agent's.
    pub fn play(&self, command: &Command) -> Option<ScriptedRun> {
        let request: Value =
            serde_json::from_str(&command.stdin).ok().filter(|_| command.argv.contains(&LINE.into()))?;
        self.requests.borrow_mut().push(request.clone());
        Some((self.script)(&request))
    }

    pub fn calls(&self, role: &str) -> usize {
        self.requests.borrow().iter().filter(|request| request["role"] == role).count()
    }

    /// A reply that takes a minute and costs ten cents.
    pub fn reply(reply: Value) -> ScriptedRun {
        Self::answer(json!({ "reply": reply, "costUsd": 0.1 }))
    }

    pub fn answer(answer: Value) -> ScriptedRun {
        ScriptedRun { takes: SignedDuration::from_mins(1), stdout: answer.to_string(), ..ScriptedRun::default() }
    }

    /// A reviewer's report with these findings, where they fall under its dimensions. Every row is honored.
    pub fn report(request: &Value, findings: &[Value]) -> Value {
        let list = |name: &str| request["task"][name].as_array().cloned().unwrap_or_default();
        let dimensions = list("dimensions");
        let findings: Vec<&Value> = findings.iter().filter(|found| dimensions.contains(&found["dimension"])).collect();
        let verdict = |dimension: &Value| {
            let clean =
                !findings.iter().any(|found| found["dimension"] == *dimension && found["severity"] == "blocking");
            json!({ "dimension": dimension, "clean": clean, "note": format!("Read every line for {dimension}.") })
        };
        let score = |id: &Value| json!({ "id": id, "score": "honored", "evidence": "The change follows it." });
        let (verdicts, rows): (Vec<_>, Vec<_>) =
            (dimensions.iter().map(verdict).collect(), list("rows").iter().map(score).collect());
        json!({ "verdicts": verdicts, "findings": findings, "rows": rows })
    }
}

impl MemoryMachine {
    /// The folder of a new run in a repository at `/repo`.
    pub fn new_run(&self, kind: Kind, budget: Budget) -> Folder {
        self.put("/repo/.git/HEAD", "ref: refs/heads/main\n");
        let repository = Repository { root: "/repo".into(), common_dir: "/repo/.git".into() };
        let new = NewRun { kind, title: "A test", root: "/repo", budget, host: None, session: None };
        self.run(Folder::create(self, &repository, new, &())).expect("memory takes every write")
    }

    /// Takes the run up in this process.
    pub async fn open_run(&self, folder: &Folder) -> crate::base::failure::Result<Run> {
        let agents = Agents::choose(self, &Project::load(self, "/repo").await?, None).await?;
        Run::open(Rc::new(self.clone()), folder.clone(), Rc::new(agents)).await
    }
}
