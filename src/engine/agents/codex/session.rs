//! One conversation with `codex app-server`, in JSON-RPC. It is pure: `js/codex/driver.ts` carries out its effects.
//!
//! What it prints are the lines of [`super::events`].

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tsify::Tsify;

use super::price::Tokens;
use crate::VERSION;
use crate::base::json;
use crate::project::user_config::Price;

/// A response that breaks off never completes, and Codex tries again only once its tools have answered.
const LONGEST_HOLD_MS: u32 = 60_000;
const METHOD_NOT_FOUND: i32 = -32601;

#[derive(Serialize, Deserialize)]
pub enum Purpose {
    /// To print the merged answers to these.
    Ask(Vec<Question>),
    Work(Task),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Question {
    pub method: String,
    pub params: Value,
}

#[derive(Serialize, Deserialize)]
pub struct Task {
    /// The parameters of `thread/start`.
    pub thread: Value,
    /// Those of `turn/start`, less the thread's id.
    pub turn: Value,
    pub price: Price,
    /// No request to the model follows the one that reaches this.
    pub usd: f64,
}

#[derive(Serialize, Tsify)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum CodexEffect {
    /// To Codex.
    Send {
        line: String,
    },
    Print {
        line: String,
    },
    /// `input` is JSON. The result goes to [`Session::tool_ended`].
    UseTool {
        call: usize,
        tool: String,
        input: String,
    },
    /// After this long, [`Session::release`] is due.
    Hold {
        call: usize,
        ms: u32,
    },
    End,
}

#[derive(Default, Deserialize, Tsify)]
pub struct CodexToolResult {
    text: String,
    /// A data URL.
    #[serde(default)]
    image: Option<String>,
    #[serde(default)]
    failed: Option<bool>,
    #[serde(default)]
    denied: Option<bool>,
}

struct ToolCall {
    /// Of Codex's request.
    id: Value,
    tool: String,
    input: Value,
    /// An answer starts the next request to the model, so it waits here until the price of the last one is known.
    held_answer: Option<Value>,
}

pub struct Session {
    purpose: Purpose,
    effects: Vec<CodexEffect>,
    /// The method of each request of ours. Its place is the request's id.
    asked: Vec<String>,
    unanswered: usize,
    answers: Map<String, Value>,
    calls: Vec<ToolCall>,
    /// The response that is still coming has called a tool.
    is_calling_tools: bool,
    usd_of_responses: f64,
    usd: f64,
    has_ended: bool,
}

impl Session {
    pub fn start(purpose: Purpose) -> Self {
        let mut session = Self {
            purpose,
            effects: Vec::new(),
            asked: Vec::new(),
            unanswered: 0,
            answers: Map::new(),
            calls: Vec::new(),
            is_calling_tools: false,
            usd_of_responses: 0.0,
            usd: 0.0,
            has_ended: false,
        };
        let client = json!({ "name": "thirdshift", "version": VERSION });
        session.ask("initialize", json!({ "clientInfo": client, "capabilities": { "experimentalApi": true } }));
        session
    }

    pub fn take_effects(&mut self) -> Vec<CodexEffect> {
        std::mem::take(&mut self.effects)
    }

    /// A line that Codex printed.
    pub fn hear(&mut self, line: &str) {
        let Ok(message) = json::from_text::<Value>(line) else { return };
        if self.has_ended {
            return;
        }
        match message["method"].as_str() {
            Some(method) => self.follow(method, &message["params"], &message["id"]),
            None => self.take_answer(&message),
        }
    }

    pub fn tool_ended(&mut self, call: usize, result: CodexToolResult) {
        let CodexToolResult { text, image, failed, denied } = result;
        let denied = denied.unwrap_or_default();
        let ToolCall { tool, input, .. } = &self.calls[call];
        self.print(json!({ "type": "used", "tool": tool, "input": input, "denied": denied, "output": text }));
        let content = match image {
            Some(url) => json!({ "type": "inputImage", "imageUrl": url }),
            None => json!({ "type": "inputText", "text": text }),
        };
        self.calls[call].held_answer = Some(json!({ "success": failed != Some(true), "contentItems": [content] }));
        if self.is_calling_tools {
            self.effects.push(CodexEffect::Hold { call, ms: LONGEST_HOLD_MS });
        } else {
            self.release(call);
        }
    }

    /// Sends a tool's answer, if it is still held.
    pub fn release(&mut self, call: usize) {
        if let Some(answer) = self.calls[call].held_answer.take() {
            self.send(json!({ "id": self.calls[call].id, "result": answer }));
        }
    }

    pub fn break_off(&mut self, cause: &str) {
        self.print(json!({ "type": "broken", "message": cause }));
        self.end();
    }

    fn take_answer(&mut self, answer: &Value) {
        let Some(method) = answer["id"].as_u64().and_then(|id| self.asked.get(id as usize)).cloned() else { return };
        if let Some(cause) = answer["error"]["message"].as_str() {
            return self.break_off(&format!("{method} failed: {cause}"));
        }
        self.unanswered = self.unanswered.saturating_sub(1);
        let result = &answer["result"];
        match (method.as_str(), &self.purpose) {
            ("initialize", _) => self.begin(),
            ("thread/start", Purpose::Work(task)) => {
                let mut turn = task.turn.clone();
                turn["threadId"] = result["thread"]["id"].clone();
                self.ask("turn/start", turn);
            }
            (_, Purpose::Work(_)) => {}
            (_, Purpose::Ask(_)) => {
                self.answers.extend(result.as_object().cloned().unwrap_or_default());
                if self.unanswered == 0 {
                    self.print(json!({ "type": "answers", "answers": self.answers }));
                    self.end();
                }
            }
        }
    }

    fn begin(&mut self) {
        self.send(json!({ "method": "initialized" }));
        match &self.purpose {
            Purpose::Work(task) => self.ask("thread/start", task.thread.clone()),
            Purpose::Ask(questions) => {
                for Question { method, params } in questions.clone() {
                    self.ask(&method, params);
                }
            }
        }
    }

    /// A request of Codex's has an `id`, and a notice has none.
    fn follow(&mut self, method: &str, params: &Value, id: &Value) {
        let Purpose::Work(Task { price, usd: limit, .. }) = self.purpose else { return };
        let usd_of = |tokens: &Value| json::from_value::<Tokens>(tokens).map_or(0.0, |tokens| tokens.usd_at(price));
        let item_type = params["item"]["type"].as_str().unwrap_or_default();
        match method {
            "rawResponseItem/completed" => self.is_calling_tools |= item_type.ends_with("_call"),
            "rawResponse/completed" => {
                self.usd_of_responses += usd_of(&params["usage"]);
                self.count(self.usd_of_responses, limit);
                self.is_calling_tools = false;
                (0..self.calls.len()).for_each(|call| self.release(call));
            }
            // It comes later than a response's own count, and serves where Codex leaves that out.
            "thread/tokenUsage/updated" => self.count(usd_of(&params["tokenUsage"]["total"]), limit),
            "item/tool/call" => self.use_tool(params, id),
            "item/completed" if item_type == "agentMessage" => {
                self.print(json!({ "type": "said", "text": params["item"]["text"] }));
            }
            "account/rateLimits/updated" => self.print(json!({ "type": "limits", "limits": params["rateLimits"] })),
            "turn/completed" => {
                self.print(json!({ "type": "ended", "error": params["turn"]["error"] }));
                self.end();
            }
            _ if id.is_null() => {}
            _ => {
                let error = json!({ "code": METHOD_NOT_FOUND, "message": "Nobody is there to answer." });
                self.send(json!({ "id": id, "error": error }));
            }
        }
    }

    fn use_tool(&mut self, params: &Value, id: &Value) {
        let tool = params["tool"].as_str().unwrap_or_default().to_owned();
        let input = Value::Object(params["arguments"].as_object().cloned().unwrap_or_default());
        let call = self.calls.len();
        self.effects.push(CodexEffect::UseTool { call, tool: tool.clone(), input: input.to_string() });
        self.calls.push(ToolCall { id: id.clone(), tool, input, held_answer: None });
    }

    /// A response that calls no tool is the reply, which is kept although it reaches the limit.
    fn count(&mut self, total: f64, limit: f64) {
        // The two counts add the same prices in another order.
        if total <= self.usd + 1e-9 {
            return;
        }
        let was_at_limit = self.usd >= limit;
        self.usd = total;
        self.print(json!({ "type": "spent", "usd": total }));
        if total >= limit && (self.is_calling_tools || was_at_limit) {
            self.end();
        }
    }

    fn ask(&mut self, method: &str, params: Value) {
        self.send(json!({ "id": self.asked.len(), "method": method, "params": params }));
        self.asked.push(method.into());
        self.unanswered += 1;
    }

    fn send(&mut self, message: Value) {
        if !self.has_ended {
            self.effects.push(CodexEffect::Send { line: format!("{message}\n") });
        }
    }

    fn print(&mut self, event: Value) {
        self.effects.push(CodexEffect::Print { line: format!("{event}\n") });
    }

    fn end(&mut self) {
        self.has_ended = true;
        self.effects.push(CodexEffect::End);
    }
}
