//! What each host's output comes to.

use jiff::SignedDuration;
use serde_json::{Value, json};
use thirdshift::base::hosts::BackEndName;
use thirdshift::base::platform::Platform;
use thirdshift::base::quota::{self, Trouble};
use thirdshift::engine::agents::{Agents, Call, CallResult, Fault, Request};
use thirdshift::project::Project;
use thirdshift::project::user_config::UserConfig;
use thirdshift::rules::tier::Tier;
use thirdshift::system::files;
use thirdshift::system::machine::Command;
use thirdshift::system::process::{self, Output};
use thirdshift::testing::{MemoryMachine, ScriptedRun};

fn outcome(name: BackEndName, code: i32, lines: &[Value]) -> CallResult {
    let machine = MemoryMachine::default();
    let agents = machine.run(Agents::choose(&machine, &Project::default(), Some(name))).unwrap();
    let stdout = lines.iter().fold("A warning\n".to_owned(), |all, line| format!("{all}{line}\n"));
    agents.lineup.main().outcome(&Output { code: Some(code), stdout, ..Output::default() }, machine.clock.now())
}

#[test]
fn claude_codes_success_can_be_an_error_or_hold_no_reply() {
    let limit =
        json!({ "type": "rate_limit_event", "rate_limit_info": { "status": "rejected", "resetsAt": 1_800_000_000 } });
    let error =
        json!({ "type": "result", "subtype": "success", "is_error": true, "api_error_status": 429, "result": "No" });
    let Err(Fault::Provider(error)) = outcome(BackEndName::Claude, 1, &[limit, error]).reply else { panic!() };
    assert_eq!((error.status, error.resets_at.map(|at| at.as_second())), (Some(429), Some(1_800_000_000)));

    let prose =
        json!({ "type": "result", "subtype": "success", "is_error": false, "result": "{}", "total_cost_usd": 0.5 });
    let prose = outcome(BackEndName::Claude, 0, &[prose]);
    assert!(matches!(prose.reply, Err(Fault::Unusable(_))) && prose.usd == Some(0.5));
    assert!(matches!(outcome(BackEndName::Claude, 1, &[]).reply, Err(Fault::Unusable(_))));
}

#[test]
fn a_turn_that_a_background_command_starts_does_not_lose_the_reply() {
    let turn = |reply: Value, usd: f64| json!({ "type": "result", "subtype": "success", "structured_output": reply, "total_cost_usd": usd });
    let first = turn(json!({ "a": 1 }), 0.5);
    let refused = json!({ "type": "result", "is_error": true, "api_error_status": 529, "total_cost_usd": 0.75 });
    for (later, reply) in [(turn(Value::Null, 0.75), 1), (refused, 1), (turn(json!({ "a": 2 }), 0.75), 2)] {
        let both = outcome(BackEndName::Claude, 0, &[first.clone(), later]);
        assert_eq!((both.reply, both.usd), (Ok(json!({ "a": reply })), Some(0.75)));
    }
}

#[test]
fn a_subscriptions_limit_is_told_from_other_errors_and_from_one_models_limit() {
    let fault = |limit: Value, status: u16, said: &str| {
        let limit = json!({ "type": "rate_limit_event", "rate_limit_info": limit });
        let error = json!({ "type": "result", "is_error": true, "api_error_status": status, "result": said });
        outcome(BackEndName::Claude, 1, &[limit, error]).reply.unwrap_err()
    };
    let rejected = |window| json!({ "status": "rejected", "resetsAt": 1_800_000_000, "rateLimitType": window });
    assert!(matches!(fault(rejected("seven_day_opus"), 429, ""), Fault::ModelQuota { model, .. } if model == "Opus"));
    assert!(matches!(trouble(fault(rejected("seven_day"), 429, "")), Trouble::Quota { reset: Some(_) }));
    assert_eq!(trouble(fault(rejected("seven_day"), 529, "Overloaded")), Trouble::Transient);
    let no_credits = fault(json!({ "status": "rejected" }), 429, "API Error: Usage credits required for 1M context");
    assert_eq!(trouble(no_credits), Trouble::NeedsPerson);
}

#[test]
fn opencodes_errors_are_read_with_the_providers_own_body() {
    let refused = |error: Value| {
        let data =
            json!({ "message": "Too many", "statusCode": 429, "responseBody": json!({ "error": error }).to_string() });
        let event = json!({ "type": "error", "error": { "name": "APIError", "data": data } });
        trouble(outcome(BackEndName::Opencode, 1, &[event]).reply.unwrap_err())
    };
    assert_eq!(refused(json!({ "type": "insufficient_quota" })), Trouble::NeedsPerson);
    let reset = jiff::Timestamp::from_second(1_800_000_000).ok();
    assert_eq!(refused(json!({ "type": "usage_limit_reached", "resets_at": 1_800_000_000 })), Trouble::Quota { reset });
}

fn trouble(fault: Fault) -> Trouble {
    let Fault::Provider(error) = fault else { panic!("{fault:?} is no provider's error") };
    quota::classify(&error, jiff::Timestamp::constant(1_799_000_000, 0), &jiff::tz::TimeZone::UTC)
}

#[test]
fn opencodes_reply_is_the_object_that_ends_its_last_message() {
    let said = |text: &str| {
        let step = |text: &str| [json!({ "type": "step_start" }), json!({ "type": "text", "part": { "text": text } })];
        outcome(BackEndName::Opencode, 0, &[step("{\"early\":1}"), step(text)].concat())
    };
    for text in ["{\"a\":{\"b\":1}}", "Here {it} is:\n```json\n{\"a\": {\"b\": 1}}\n```\n"] {
        assert_eq!((said(text).reply, said(text).usd), (Ok(json!({ "a": { "b": 1 } })), None));
    }
    for text in ["The file says {\"clean\":true}, which is wrong.", "{\"a\":1", ""] {
        assert!(said(text).reply.is_err(), "{text}");
    }
}

#[test]
fn models_come_from_the_request_then_the_role_then_the_tier_and_a_role_can_have_its_own_command() {
    let machine = MemoryMachine::default();
    let reviewers = json!({ "modelOverrides": { "skeptic": "emit" }, "tierMap": { "reasoning": "fable" } });
    machine.put("/repo/.claude/thirdshift.json", json!({ "reviewers": reviewers }).to_string());
    machine
        .put(&UserConfig::path(&machine), json!({ "agents": { "roles": { "holistic": "other-model" } } }).to_string());
    let project = machine.run(Project::load(&machine, "/repo")).unwrap();
    let agents = machine.run(Agents::choose(&machine, &project, Some(BackEndName::Claude))).unwrap();
    let argv = |role, tier, model: Option<&str>| {
        let request = &Request { tier, model: model.map(Into::into), ..Request::reader(role, "/work", "") };
        let call = Call {
            request,
            schema: &json!({}),
            correction: None,
            was_cut_short: false,
            usd: 1.0,
            time: request.limit,
            scratch: "/scratch",
            shell: None,
            denials: &[],
        };
        machine
            .run(agents.command(&machine, agents.playing(request, machine.clock.now()), &call))
            .unwrap()
            .argv
            .join(" ")
    };
    assert!(argv("reviewer", Tier::Code, None).contains("--model=sonnet"));
    assert!(argv("reviewer", Tier::Reasoning, None).contains("--model=fable"));
    assert!(argv("skeptic", Tier::Code, None).contains("--model=haiku"));
    assert!(argv("skeptic", Tier::Code, Some("opus")).contains("--model=opus"));
    assert_eq!(argv("holistic", Tier::Code, None), "sh -c other-model");
}

#[test]
fn a_process_that_prints_past_the_limit_fails_and_gives_no_reply() {
    let machine = MemoryMachine::default();
    let stdout = || " ".repeat((128 << 20) + 1);
    machine.script(move |_| {
        Some(ScriptedRun { takes: SignedDuration::ZERO, stdout: stdout(), stderr: "lost".into(), code: 0 })
    });
    let output =
        machine.run(process::run(&machine, &Command::new("/", ["yes"]), SignedDuration::from_secs(9))).unwrap();
    assert!(!output.succeeded() && output.stderr.contains(process::FLOODED) && !output.stderr.contains("lost"));
    let agents = machine.run(Agents::choose(&machine, &Project::default(), Some(BackEndName::Claude))).unwrap();
    let output = Output { stdout: String::new(), stderr: output.stdout, ..output };
    let outcome = agents.lineup.main().outcome(&output, machine.clock.now());
    assert_eq!(outcome.reply, Err(Fault::Unusable(process::FLOODED.into())));
}

#[test]
fn on_windows_claude_code_starts_without_npms_script_and_may_use_powershell() {
    let mut machine = MemoryMachine::default().with_var("Path", r"C:\Windows;C:\npm");
    machine.facts.platform = Platform::Windows;
    let binary = "C:/npm/node_modules/@anthropic-ai/claude-code/bin/claude.exe";
    machine.put("C:/npm/claude.cmd", "");
    machine.put(binary, "");
    machine.put("C:/repo/README.md", "");
    let project = Project { root: "C:/repo".into(), ..Project::default() };
    let agents = machine.run(Agents::choose(&machine, &project, Some(BackEndName::Claude))).unwrap();
    let request = &Request::editor("builder", "C:/work", "", &["npm test".into()]);
    let call = Call {
        request,
        schema: &json!({}),
        correction: None,
        was_cut_short: false,
        usd: 1.0,
        time: request.limit,
        scratch: "C:/scratch",
        shell: None,
        denials: &[],
    };
    let argv = machine.run(agents.command(&machine, agents.lineup.main(), &call)).unwrap().argv;
    assert_eq!(argv[0], binary);
    assert!(argv.contains(&"--tools=Read,Grep,Glob,Edit,Write,Bash,PowerShell".to_owned()), "{argv:?}");
    let settings = argv.iter().find_map(|word| word.strip_prefix("--settings=")).unwrap();
    let settings = machine.run(files::read_text(&machine, settings)).unwrap().unwrap();
    assert!(settings.contains("PowerShell(npm test *)") && settings.contains("PowerShell(gh *)"), "{settings}");
}

fn recipient_of(machine: &MemoryMachine, name: BackEndName) -> String {
    let project = Project { root: "/repo".into(), ..Project::default() };
    machine.run(Agents::choose(machine, &project, Some(name))).unwrap().recipients()[0].identity()
}

#[test]
fn claude_codes_recipient_follows_every_cloud_and_the_organisations_policy() {
    let machine = MemoryMachine::default().with_var("CLAUDE_CODE_USE_MANTLE", "1");
    assert_eq!(recipient_of(&machine, BackEndName::Claude), "Amazon Bedrock ");

    let machine = MemoryMachine::default().with_var("CLAUDE_CONFIG_DIR", "/claude");
    let policy = json!({ "env": { "ANTHROPIC_BASE_URL": "https://gateway.example/v1" } });
    machine.put("/claude/remote-settings.json", policy.to_string());
    assert_eq!(recipient_of(&machine, BackEndName::Claude), "your gateway gateway.example");
}

#[test]
fn opencodes_recipient_follows_its_variables() {
    let machine = MemoryMachine::default()
        .with_var("ANTHROPIC_BASE_URL", "https://gateway.example/v1")
        .with_var("OPENCODE_CONFIG_DIR", "/mine");
    machine.put("/mine/opencode.json", json!({ "model": "anthropic/sonnet" }).to_string());
    machine.script(|_| {
        Some(ScriptedRun { takes: SignedDuration::ZERO, stdout: "1.19.5".into(), stderr: String::new(), code: 0 })
    });
    assert_eq!(recipient_of(&machine, BackEndName::Opencode), "anthropic gateway.example");
}
