//! What a session with Codex pays, and when it ends, whatever order Codex's messages come in.

use serde_json::{Value, json};
use thirdshift::engine::agents::codex::session::{CodexEffect, CodexToolResult, Purpose, Session, Task};
use thirdshift::project::user_config::Price;

fn session(usd: f64) -> Session {
    let price = Price { input: 10.0, output: 100.0 };
    let mut session = Session::start(Purpose::Work(Task { thread: json!({}), turn: json!({}), price, usd }));
    session.take_effects();
    session
}

/// A dollar: 20,000 fresh tokens, 200,000 cached ones, 40,000 written to the cache, and 1,000 of output.
fn tokens(times: u32) -> Value {
    json!({
        "inputTokens": 260_000 * times,
        "cachedInputTokens": 200_000 * times,
        "cacheWriteInputTokens": 40_000 * times,
        "outputTokens": 1000 * times,
    })
}

fn hear(session: &mut Session, method: &str, params: Value) -> Vec<String> {
    session.hear(&json!({ "method": method, "params": params }).to_string());
    effects(session)
}

fn effects(session: &mut Session) -> Vec<String> {
    let describe = |effect| match effect {
        CodexEffect::Send { .. } => "send".into(),
        CodexEffect::Print { line } => match serde_json::from_str::<Value>(&line).unwrap()["usd"].as_f64() {
            Some(usd) => format!("${usd:.2}"),
            None => "print".into(),
        },
        CodexEffect::UseTool { tool, .. } => tool,
        CodexEffect::Hold { .. } => "hold".into(),
        CodexEffect::End => "end".into(),
    };
    session.take_effects().into_iter().map(describe).collect()
}

/// The tool ends while its response is still coming.
fn call_tool(session: &mut Session, call: usize) {
    hear(session, "rawResponseItem/completed", json!({ "item": { "type": "function_call" } }));
    assert_eq!(hear(session, "item/tool/call", json!({ "tool": "read" })), ["read"]);
    session.tool_ended(call, CodexToolResult::default());
    assert_eq!(effects(session), ["print", "hold"]);
}

#[test]
fn a_tools_answer_waits_for_the_price_and_none_is_sent_past_the_limit() {
    let mut session = session(1.5);
    call_tool(&mut session, 0);
    assert_eq!(hear(&mut session, "rawResponse/completed", json!({ "usage": tokens(1) })), ["$1.00", "send"]);
    let same_again = json!({ "tokenUsage": { "total": tokens(1) } });
    assert!(hear(&mut session, "thread/tokenUsage/updated", same_again).is_empty());
    call_tool(&mut session, 1);
    assert_eq!(hear(&mut session, "rawResponse/completed", json!({ "usage": tokens(1) })), ["$2.00", "end"]);
}

#[test]
fn a_reply_that_reaches_the_limit_is_kept_and_a_further_request_is_the_last() {
    let mut session = session(0.5);
    assert_eq!(hear(&mut session, "rawResponse/completed", json!({ "usage": tokens(1) })), ["$1.00"]);
    let total = json!({ "tokenUsage": { "total": tokens(2) } });
    assert_eq!(hear(&mut session, "thread/tokenUsage/updated", total), ["$2.00", "end"]);
}

#[test]
fn a_response_that_breaks_off_gets_its_tools_answer_once() {
    let mut session = session(5.0);
    call_tool(&mut session, 0);
    session.release(0);
    assert_eq!(effects(&mut session), ["send"]);
    assert!(hear(&mut session, "rawResponse/completed", json!({ "usage": null })).is_empty());
}
