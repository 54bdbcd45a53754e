//! A review of a document in memory, by agents that report what a test has planted in it.

use serde_json::{Value, json};
use thirdshift::base::failure::Result;
use thirdshift::engine::workflow::{Folder, Kind};
use thirdshift::project::Project;
use thirdshift::rules::config::{Budget, Rigor};
use thirdshift::rules::review::{ReviewOutcome, Subject};
use thirdshift::testing::{MemoryMachine, ScriptedAgent};
use thirdshift::work::review::{self, Brief, Target};

pub const FILE: &str = "/work/doc.md";
pub const AMPLE: Budget = Budget { usd: 1000.0, calls: 1000, minutes: 10_000 };

pub struct World {
    pub machine: MemoryMachine,
    pub folder: Folder,
    pub brief: Brief,
}

impl World {
    /// Each line of `document` that reads `KIND DIMENSION NAME…` is planted: see [`honest`].
    pub fn new(rigor: Rigor, document: &str) -> Self {
        Self::with_budget(rigor, document, AMPLE)
    }

    pub fn with_budget(rigor: Rigor, document: &str, budget: Budget) -> Self {
        let machine = MemoryMachine::default();
        let folder = machine.new_run(Kind::Review, budget);
        machine.put(FILE, format!("# Title\n{document}\n"));
        let target = Target::Document { path: "doc.md".into() };
        let load = async {
            Brief::load(&machine, &Project::load(&machine, "/repo").await?, Subject::Code, target, rigor).await
        };
        let brief = machine.run(load).unwrap();
        Self { machine, folder, brief }
    }

    /// At standard rigor, with the brief as release 0.1 stored it.
    pub fn begun_by_the_first_release(document: &str) -> Self {
        let mut world = Self::new(Rigor::Standard, document);
        let mut stored = json!(world.brief);
        stored.as_object_mut().unwrap().remove("mayRun");
        let rules = stored["rules"].as_object_mut().unwrap();
        rules.retain(|key, _| ["dimensions", "rigor", "maxFixes", "rows"].contains(&key.as_str()));
        for (dimension, panel) in rules["dimensions"].as_array_mut().unwrap().iter_mut().zip([0, 0, 1, 1, 1, 2, 2, 2]) {
            dimension["panel"] = panel.into();
        }
        world.brief = serde_json::from_value(stored).unwrap();
        world
    }

    /// Installs agents that are honest unless `instead` has a reply.
    pub fn agents(&self, instead: impl Fn(&Value) -> Option<Value> + 'static) -> ScriptedAgent {
        let machine = self.machine.clone();
        ScriptedAgent::install(&self.machine, move |request| {
            ScriptedAgent::reply(instead(request).unwrap_or_else(|| honest(request, &machine.text(FILE).unwrap())))
        })
    }

    pub fn review(&self) -> ReviewOutcome {
        self.attempt().expect("it was not killed").unwrap()
    }

    /// In a new process. `None` if that is killed.
    pub fn attempt(&self) -> Option<Result<ReviewOutcome>> {
        let process = self.machine.another_process();
        let outcome = process.clock.run(async {
            let run = process.open_run(&self.folder).await?;
            run.supervise(review::review(&run, "/work", &self.brief, &())).await
        });
        process.kill();
        outcome
    }
}

/// `BUG` is confirmed and fixed. `TRAP` is too, but its fix leaves a `BUG` for the dimension that is its name.
/// `FALSE` is refuted, `TASTE` is a judgement call, `OLD` is outside the agreement and `NIT` is minor.
pub fn honest(request: &Value, document: &str) -> Value {
    let list = |name: &str| request["task"][name].as_array().unwrap().clone();
    match request["role"].as_str().unwrap() {
        "skeptic" => json!({ "rulings": list("claims").iter().map(ruling).collect::<Vec<_>>() }),
        "fixer" => {
            let findings = list("findings");
            let summaries = findings.iter().map(|finding| finding["summary"].as_str().unwrap());
            let edit = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
                ["TRAP", _, other, ..] => {
                    json!({ "old": format!("{line}\n"), "new": format!("BUG {other} regression\n") })
                }
                _ => json!({ "old": format!("{line}\n"), "new": "mended\n" }),
            };
            let is_there = |line: &&str| document.matches(&format!("{line}\n")).count() == 1;
            repair(request, &summaries.filter(is_there).map(edit).collect::<Vec<_>>())
        }
        _ => {
            let planted = document.lines().zip(1..).filter(|(line, _)| line.contains(' '));
            ScriptedAgent::report(request, &planted.map(|(line, number)| claim(line, number)).collect::<Vec<_>>())
        }
    }
}

pub fn claim(line: &str, number: u32) -> Value {
    let severity = if line.starts_with("NIT") { "minor" } else { "blocking" };
    let dimension = line.split(' ').nth(1);
    json!({ "dimension": dimension, "file": "doc.md", "line": number, "severity": severity, "summary": line,
        "evidence": "See it." })
}

/// It says that every finding is fixed.
pub fn repair(request: &Value, edits: &[Value]) -> Value {
    let fixed = |finding: &Value| json!({ "finding": finding["id"], "fixed": true, "note": "Done." });
    let fixes: Vec<Value> = request["task"]["findings"].as_array().unwrap().iter().map(fixed).collect();
    json!({ "summary": "Mend it", "fixes": fixes, "edits": edits })
}

fn ruling(listed: &Value) -> Value {
    let kind = listed["claim"]["summary"].as_str().unwrap().split(' ').next().unwrap();
    let ruling = match kind {
        "FALSE" => "refuted",
        "TASTE" => "judgement-call",
        _ => "confirmed",
    };
    json!({ "finding": listed["finding"], "ruling": ruling, "withinAgreement": kind != "OLD", "reason": "I checked." })
}
