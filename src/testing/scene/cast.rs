//! Scripts that play every role of a run or a review, behind the command back end.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Deref, Index};

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::{Dir, text};
use crate::system::machine::Command;
use crate::testing::{ScriptedAgent, ScriptedRun};

/// Indexing reads the request of `docs/agents.md`. It has the methods of the agent's [`Dir`] too.
#[derive(Debug, Clone)]
pub struct AgentCall {
    pub request: Value,
    pub pid: u32,
    /// The variables that we set or removed for it.
    pub env: BTreeMap<String, Option<String>>,
    place: Dir,
}

impl AgentCall {
    pub(super) fn new(command: &Command, pid: u32, root: &Dir) -> Self {
        let request: Value = serde_json::from_str(&command.stdin).expect("a request is JSON");
        Self { place: root.at(text(&request["dir"])), request, pid, env: command.env.clone() }
    }

    pub fn role(&self) -> &str {
        text(&self["role"])
    }

    pub fn prompt(&self) -> &str {
        text(&self["prompt"])
    }

    pub fn shared(&self) -> &str {
        text(&self["shared"])
    }

    /// The key of the item that a builder works on.
    pub fn item(&self) -> &str {
        text(&self["task"]["item"])
    }

    /// What a builder is to do now: it holds `number` and `title`, or `redChecks`, `problems` or `fixes`.
    pub fn part(&self) -> &Value {
        &self["task"]["part"]
    }

    pub fn mends_checks(&self) -> bool {
        !self.part()["redChecks"].is_null()
    }

    fn listed(&self, name: &str) -> &[Value] {
        self["task"][name].as_array().map_or(&[], Vec::as_slice)
    }
}

impl Index<&str> for AgentCall {
    type Output = Value;

    fn index(&self, field: &str) -> &Value {
        &self.request[field]
    }
}

impl Deref for AgentCall {
    type Target = Dir;

    fn deref(&self) -> &Dir {
        &self.place
    }
}

/// What an agent's command prints. It takes a minute unless told otherwise.
#[derive(Debug, Clone)]
pub struct Answer(ScriptedRun);

impl Answer {
    /// It costs one cent.
    pub fn reply(reply: Value) -> Self {
        Self::costing(0.01, reply)
    }

    pub fn costing(usd: f64, reply: Value) -> Self {
        Self::whole(json!({ "reply": reply, "costUsd": usd }))
    }

    /// `{ reply, error, costUsd, tools }`, exactly as given.
    pub fn whole(fields: Value) -> Self {
        Self(ScriptedAgent::answer(fields))
    }

    pub fn printing(text: &str) -> Self {
        Self(ScriptedRun { stdout: text.into(), ..Self::whole(Value::Null).0 })
    }

    /// It works until it is ended.
    pub fn never() -> Self {
        Self::printing("").taking(SignedDuration::from_hours(1000))
    }

    pub fn taking(self, takes: SignedDuration) -> Self {
        Self(ScriptedRun { takes, ..self.0 })
    }
}

/// Its dimension's reviewer reports it while `file` holds `bad`, the skeptic rules on it, and the fixer puts `good` there.
#[derive(Debug, Clone, Copy)]
pub struct Defect {
    pub file: &'static str,
    pub bad: &'static str,
    pub good: &'static str,
    /// `None` is the first of any reviewer's.
    pub dimension: Option<&'static str>,
    pub severity: &'static str,
    pub ruling: &'static str,
    pub within_agreement: bool,
    /// It is reported only the first time that it is seen.
    pub once: bool,
}

impl Defect {
    pub const fn new(file: &'static str, bad: &'static str, good: &'static str) -> Self {
        let severity = "blocking";
        let ruling = "confirmed";
        Self { file, bad, good, dimension: None, severity, ruling, within_agreement: true, once: false }
    }

    fn summary(&self) -> String {
        format!("Wrong: {}", self.bad)
    }
}

type Role = dyn Fn(&AgentCall, &dyn Fn() -> Value) -> Answer;

/// Honest agents for every role, of which single ones can be replaced.
pub struct Cast {
    build: Box<dyn Fn(&AgentCall)>,
    defects: Vec<Defect>,
    reported: RefCell<BTreeSet<String>>,
    tasks: Value,
    roles: BTreeMap<String, Box<Role>>,
}

impl Cast {
    /// `build` makes a builder's edits.
    pub fn building(build: impl Fn(&AgentCall) + 'static) -> Self {
        let tasks = json!([{ "title": "All", "steps": "Build it." }]);
        Self {
            build: Box::new(build),
            defects: Vec::new(),
            reported: RefCell::default(),
            tasks,
            roles: BTreeMap::new(),
        }
    }

    /// Every builder writes these files.
    pub fn writing(files: &[(&str, &str)]) -> Self {
        let files: Vec<(String, String)> = files.iter().map(|&(name, text)| (name.into(), text.into())).collect();
        Self::building(move |call| files.iter().for_each(|(name, text)| call.write(name, text)))
    }

    pub fn finding(mut self, defect: Defect) -> Self {
        self.defects.push(defect);
        self
    }

    /// The planner's tasks.
    pub fn planning(self, tasks: Value) -> Self {
        Self { tasks, ..self }
    }

    /// `script` plays this role, or with `"*"` every role that has none. Its second argument does what the honest
    /// agent would, and gives that reply.
    pub fn role(mut self, role: &str, script: impl Fn(&AgentCall, &dyn Fn() -> Value) -> Answer + 'static) -> Self {
        self.roles.insert(role.into(), Box::new(script));
        self
    }

    /// The role does its honest work, and `change` edits its reply.
    pub fn changing(self, role: &str, change: impl Fn(&AgentCall, &mut Value) + 'static) -> Self {
        self.role(role, move |call, honest| {
            let mut reply = honest();
            change(call, &mut reply);
            Answer::reply(reply)
        })
    }

    pub(super) fn play(&self, call: &AgentCall) -> ScriptedRun {
        let answer = match self.roles.get(call.role()).or(self.roles.get("*")) {
            Some(script) => script(call, &|| self.honest(call)),
            None => Answer::reply(self.honest(call)),
        };
        answer.0
    }

    fn honest(&self, call: &AgentCall) -> Value {
        match call.role() {
            "planner" => json!({ "approach": "Keep it small.", "tasks": self.tasks }),
            "builder" => self.build(call),
            "verifier" => json!({ "evidence": "I ran it." }),
            "documenter" => json!({ "summary": "Update the docs" }),
            "citer" => json!({ "hunks": [] }),
            "chronicler" => json!({ "lessons": [] }),
            "vetter" => {
                let keep = |lesson| json!({ "lesson": lesson, "keep": true, "reason": "True." });
                json!({ "verdicts": (1..=call.listed("lessons").len()).map(keep).collect::<Value>() })
            }
            "reviewer" | "holistic" => self.review(call),
            "skeptic" => self.rule(call),
            "fixer" => self.fix(call),
            "resolver" => keep_both_sides(call),
            "resolution-reviewer" => json!({ "approved": true, "reason": "Both sides are there." }),
            role => panic!("no script plays the {role}"),
        }
    }

    fn build(&self, call: &AgentCall) -> Value {
        (self.build)(call);
        if call.mends_checks() {
            return json!({ "summary": "Mend the checks" });
        }
        let title = call.part()["title"].as_str().or(call["task"]["title"].as_str()).unwrap_or_default();
        json!({ "summary": format!("Build {title}") })
    }

    fn review(&self, call: &AgentCall) -> Value {
        let findings: Vec<Value> = self.defects.iter().filter_map(|defect| self.look_for(defect, call)).collect();
        ScriptedAgent::report(&call.request, &findings)
    }

    fn look_for(&self, defect: &Defect, call: &AgentCall) -> Option<Value> {
        let dimensions = call.listed("dimensions");
        let dimension = dimensions.iter().find(|name| defect.dimension.is_none_or(|own| *name == own))?;
        let content = call.exists(defect.file).then(|| call.read(defect.file))?;
        let (before, _) = content.split_once(defect.bad)?;
        let is_new = self.reported.borrow_mut().insert(defect.summary());
        (is_new || !defect.once).then(|| {
            json!({
                "dimension": dimension,
                "file": defect.file,
                "line": before.split('\n').count(),
                "severity": defect.severity,
                "summary": defect.summary(),
                "evidence": "The file says so.",
            })
        })
    }

    fn rule(&self, call: &AgentCall) -> Value {
        let ruling = |claim: &Value| {
            let defect = self.defect_behind(&claim["claim"]).expect("a claim is one of the cast's defects");
            json!({
                "finding": claim["finding"],
                "ruling": defect.ruling,
                "withinAgreement": defect.within_agreement,
                "reason": "I followed it through.",
            })
        };
        json!({ "rulings": call.listed("claims").iter().map(ruling).collect::<Value>() })
    }

    /// A document's fixer may only read, so it replies with its edits.
    fn fix(&self, call: &AgentCall) -> Value {
        let findings = call.listed("findings");
        let mut edits = Vec::new();
        for defect in findings.iter().filter_map(|finding| self.defect_behind(finding)) {
            if call["tools"]["access"] == "read" {
                edits.push(json!({ "old": defect.bad, "new": defect.good }));
            } else {
                call.write(defect.file, call.read(defect.file).replacen(defect.bad, defect.good, 1));
            }
        }
        let fixed = |finding: &Value| json!({ "finding": finding["id"], "fixed": true, "note": "Replaced it." });
        let fixes: Value = findings.iter().map(fixed).collect();
        json!({ "summary": "Mend what the review found", "fixes": fixes, "edits": edits })
    }

    fn defect_behind(&self, finding: &Value) -> Option<&Defect> {
        self.defects.iter().find(|defect| finding["summary"] == defect.summary())
    }
}

/// Takes out the conflict markers, and what both sides began from.
fn keep_both_sides(call: &AgentCall) -> Value {
    let markers = regex_lite::Regex::new(r"(?m)^(<{7}|>{7}).*\n|^\|{7}(?s:.*?)^={7}\n").expect("it is a pattern");
    for file in call.listed("files").iter().map(text) {
        call.write(file, markers.replace_all(&call.read(file), "").as_bytes());
    }
    json!({ "summary": "Kept both." })
}
