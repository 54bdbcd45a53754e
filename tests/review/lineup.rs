//! Which back end gets a call, with which model, and who is said to get the code.

use jiff::SignedDuration;
use serde_json::{Value, json};
use thirdshift::base::hosts::BackEndName::{self, Claude, Codex, Opencode};
use thirdshift::engine::agents::{Agents, Request, Usage};
use thirdshift::project::Project;
use thirdshift::project::user_config::UserConfig;
use thirdshift::rules::config::Budget;
use thirdshift::rules::night::Limits;
use thirdshift::rules::tier::Tier;
use thirdshift::testing::{MemoryMachine, ScriptedRun};

/// Its Codex is logged in to a ChatGPT plan.
fn machine_with(agents: Value, reviewers: Value) -> MemoryMachine {
    let machine = MemoryMachine::default();
    machine.put(&UserConfig::path(&machine), json!({ "agents": agents }).to_string());
    machine.put("/repo/.claude/thirdshift.json", json!({ "reviewers": reviewers }).to_string());
    machine.script(|command| {
        let answers = json!({ "config": {}, "account": { "type": "chatgpt" }, "requiresOpenaiAuth": true, "data": [] });
        let stdout = json!({ "type": "answers", "answers": answers }).to_string();
        command.stdin.contains("app-server").then(|| ScriptedRun { stdout, ..ScriptedRun::default() })
    });
    machine
}

fn agents_on(machine: &MemoryMachine, host: BackEndName) -> Agents {
    let project = machine.run(Project::load(machine, "/repo")).unwrap();
    machine.run(Agents::choose(machine, &project, Some(host))).unwrap()
}

fn described(agents: &Agents) -> Vec<String> {
    agents.recipients().iter().map(|recipient| recipient.describe()).collect()
}

#[test]
fn each_vendor_is_named_with_its_endpoint_and_payer_and_no_key() {
    let machine = machine_with(json!({ "review": "codex", "fallback": "codex" }), json!({}));
    assert_eq!(
        described(&agents_on(&machine, Claude)),
        [
            "Claude Code sends the code to Anthropic (api.anthropic.com), billed to your Claude Code login",
            "for reviews and when a quota is spent, Codex sends the code to OpenAI (chatgpt.com), billed to your ChatGPT plan",
        ]
    );
    let settings = json!({ "env": { "ANTHROPIC_BASE_URL": "https://me:key@llm.example:8443/v1?key=k" } });
    machine.put("/repo/.claude/settings.local.json", settings.to_string());
    assert!(described(&agents_on(&machine, Claude))[0].contains("to your gateway (llm.example:8443), billed"));
}

#[test]
fn a_model_that_the_project_names_is_another_vendor_on_opencode() {
    let machine = machine_with(json!({}), json!({ "tierMap": { "reasoning": "openrouter/big" } }));
    machine.put("/repo/opencode.json", json!({ "model": "anthropic/small" }).to_string());
    let agents = agents_on(&machine, Opencode);
    let endpoints: Vec<&str> = agents.recipients().iter().map(|recipient| recipient.endpoint.as_str()).collect();
    assert_eq!(endpoints, ["api.anthropic.com", "openrouter.ai"]);
}

#[test]
fn a_models_name_goes_only_to_the_back_end_that_it_is_meant_for() {
    let tiers = json!({ "tierMap": { "reasoning": "opus", "code": "gpt-6.2-sol" } });
    let agents = agents_on(&machine_with(json!({ "review": "codex" }), tiers), Claude);
    let model = |role, tier| {
        let request = Request { tier, ..Request::reader(role, "/work", "") };
        agents.model(agents.lineup.first_for(role), &request)
    };
    assert_eq!([model("builder", Tier::Reasoning), model("builder", Tier::Code)], ["opus", "code"]);
    assert_eq!([model("skeptic", Tier::Reasoning), model("skeptic", Tier::Code)], ["reasoning", "gpt-6.2-sol"]);
}

#[test]
fn the_fallback_takes_over_one_spent_model_and_the_mornings_reserve_but_no_outage() {
    let machine = machine_with(json!({ "fallback": "codex" }), json!({}));
    let agents = agents_on(&machine, Claude);
    let now = machine.clock.now();
    let next_week = now + SignedDuration::from_hours(7 * 24);
    let playing = |tier| agents.playing(&Request { tier, ..Request::reader("builder", "/work", "") }, now).name();
    let gate = &agents.lineup.main().gate;

    gate.refused_model("reasoning", next_week);
    assert_eq!([playing(Tier::Reasoning), playing(Tier::Code)], [Some(Codex), Some(Claude)]);
    gate.failed(&machine, "Overloaded");
    assert!(playing(Tier::Code) == Some(Claude) && agents.lineup.closure(now).is_some());

    let budget = Budget { usd: 1.0, calls: 1, minutes: 1 }.into();
    agents.lineup.keep_reserve(Limits { jobs: 1, end: now.as_second() + 3600, budget, reserve: 0.2 });
    gate.served(vec![Usage { used: 0.85, resets: Some(next_week) }]);
    assert!(playing(Tier::Code) == Some(Codex) && agents.lineup.usage(now).is_empty());
}
