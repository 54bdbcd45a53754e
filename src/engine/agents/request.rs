//! What is asked of an agent, and what comes back.

use jiff::SignedDuration;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::quota::ProviderError;
use crate::project::redact::Redactor;
use crate::rules::sandbox;
use crate::rules::tier::Tier;

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    /// Such as `reviewer`, `skeptic`, `fixer` or `builder`. Users name it to change its model or its command.
    pub role: String,
    /// The worktree that it works in.
    pub dir: String,
    /// Text that sibling sessions have in common, byte for byte. It goes where the host caches it.
    pub shared: String,
    pub prompt: String,
    pub tools: Tools,
    /// Claude Code allow rules that an agreement froze. Without any, those of the user's checkout apply.
    pub allow: Option<Vec<String>>,
    pub tier: Tier,
    /// A model or a tier that beats the project's config.
    pub model: Option<String>,
    /// How long one try may take.
    pub limit: SignedDuration,
    /// The task's particulars as data, for a command back end. The prompt says the same in words.
    pub task: Value,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "access", rename_all = "lowercase")]
pub enum Tools {
    /// Read and search the worktree. No shell.
    Read,
    /// Also run any command inside the walls, in a copy that is thrown away. Without walls it is [`Self::Read`].
    Shell,
    /// Also edit it, and run any command inside the walls. Without walls: these command lines, their usual
    /// neighbours, and what the user's own rules allow. Never git's writes, or gh.
    Edit { commands: Vec<String> },
    /// Read, search and edit it. No shell, whatever the user's own rules allow.
    EditOnly,
}

#[derive(Debug, Clone, PartialEq)]
pub struct CallResult {
    pub reply: Result<Value, Fault>,
    /// `None` is unpriced, which is not free.
    pub usd: Option<f64>,
    pub tools: Vec<ToolUse>,
    pub usage: Vec<Usage>,
}

/// A subscription's window, where the host reports it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Usage {
    /// From 0 to 1.
    pub used: f64,
    pub resets: Option<jiff::Timestamp>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Fault {
    Provider(ProviderError),
    /// A subscription's quota for one model is used up. Other models still serve.
    ModelQuota {
        model: String,
        reset: jiff::Timestamp,
    },
    /// Completes the words "the reply was refused:".
    Unusable(String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolUse {
    pub tool: String,
    /// A path, a pattern or the start of a command line. Secrets are taken out.
    pub target: String,
    pub denied: bool,
}

impl Request {
    pub fn reader(role: &str, dir: &str, prompt: impl Into<String>) -> Self {
        Self {
            role: role.into(),
            dir: dir.into(),
            shared: String::new(),
            prompt: prompt.into(),
            tools: Tools::Read,
            allow: None,
            tier: Tier::Code,
            model: None,
            limit: SignedDuration::from_mins(30),
            task: Value::Null,
        }
    }

    pub fn editor(role: &str, dir: &str, prompt: impl Into<String>, commands: &[String]) -> Self {
        let tools = Tools::Edit { commands: commands.to_vec() };
        Self { tools, limit: SignedDuration::from_mins(60), ..Self::reader(role, dir, prompt) }
    }
}

impl Tools {
    pub fn edits(&self) -> bool {
        matches!(self, Self::Edit { .. } | Self::EditOnly)
    }

    pub(super) fn may_have_shell(&self) -> bool {
        matches!(self, Self::Shell | Self::Edit { .. })
    }

    /// The starts of the command lines that it may run where there are no walls.
    pub(super) fn allowed_without_walls(&self) -> Vec<String> {
        match self {
            Self::Edit { commands } => sandbox::allowed_without_walls(commands),
            Self::Read | Self::Shell | Self::EditOnly => Vec::new(),
        }
    }
}

impl CallResult {
    pub(super) fn of(reply: Result<Value, Fault>) -> Self {
        Self { reply, usd: None, tools: Vec::new(), usage: Vec::new() }
    }
}

impl ToolUse {
    /// Whether it changed the file that is its target.
    pub fn is_edit(&self) -> bool {
        !self.denied && ["edit", "write"].iter().any(|name| self.tool.eq_ignore_ascii_case(name))
    }

    /// `input` is whatever the model wrote, so it has no shape to rely on.
    pub(super) fn new(tool: &str, input: &Value, denied: bool) -> Self {
        let keys = ["command", "file_path", "filePath", "pattern", "path", "url"];
        let target = keys.iter().find_map(|key| input[key].as_str()).unwrap_or_default();
        Self { tool: tool.into(), target: Redactor::default().target(target), denied }
    }
}

/// The schema of a reply, which must be a struct. It has no references, which some providers refuse.
pub fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    settings.into_generator().into_root_schema_for::<T>().to_value()
}
