//! The config that our agents get, made from the user's.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::resolved::UserRule;
use crate::base::{json, paths};
use crate::engine::agents::{Denial, Tools};
use crate::engine::sandbox::AgentShell;
use crate::rules::sandbox::denied_without_walls;
use crate::system::machine::Command;

pub const INLINE_CONFIG: &str = "OPENCODE_CONFIG_CONTENT";
/// The name of the one agent in our config.
pub const AGENT: &str = "thirdshift";
/// opencode's own agents that read a session. The user's config may give each a model of another provider.
const HELPERS: [&str; 3] = ["compaction", "title", "summary"];
const ALLOW: &str = "allow";
const DENY: &str = "deny";

/// What we pass in [`INLINE_CONFIG`]. It beats every file but an administrator's. Version 2 reads this form too.
#[derive(Serialize)]
pub struct InlineConfig {
    /// The user's own inline config, less the keys below.
    #[serde(flatten)]
    inherited: Map<String, Value>,
    plugin: Vec<Value>,
    agent: BTreeMap<&'static str, Agent>,
    instructions: Vec<String>,
    experimental: Experimental,
    share: &'static str,
    snapshot: bool,
    autoupdate: bool,
    #[serde(flatten)]
    walls: Option<Walls>,
}

#[derive(Serialize)]
struct Walls {
    shell: String,
    /// Formatters and language servers would run the worktree's code outside.
    formatter: bool,
    lsp: bool,
}

#[derive(Serialize)]
struct Agent {
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission: Option<Permission>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<String>,
}

#[derive(Serialize)]
struct Experimental {
    continue_loop_on_deny: bool,
}

#[derive(Default, Deserialize)]
struct UsersInlineConfig {
    #[serde(default)]
    plugin: Vec<Value>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl InlineConfig {
    /// `opencode` is the command that gets it, whose inline config so far is kept. `instructions` are files for the
    /// system prompt.
    pub fn new(opencode: &Command, our_plugin: String, permission: Permission, instructions: Vec<String>) -> Self {
        let users = opencode.env.get(INLINE_CONFIG).and_then(|text| json::from_text(text.as_ref()?).ok());
        let UsersInlineConfig { mut plugin, rest: mut inherited } = users.unwrap_or_default();
        plugin.push(our_plugin.into());
        for ours in ["agent", "instructions", "experimental", "share", "snapshot", "autoupdate"] {
            inherited.shift_remove(ours);
        }
        Self {
            inherited,
            plugin,
            agent: [(AGENT, Agent { mode: Some("primary"), permission: Some(permission), model: None })].into(),
            instructions,
            experimental: Experimental { continue_loop_on_deny: true },
            share: "disabled",
            snapshot: false,
            autoupdate: false,
            walls: None,
        }
    }

    /// Keeps the code with the provider of `model`, which the person was shown. An empty one undoes the user's choice.
    pub fn give_helpers(&mut self, model: &str) {
        let without_variant = model.split('#').next().unwrap_or_default();
        for helper in HELPERS {
            self.agent.insert(helper, Agent { mode: None, permission: None, model: Some(without_variant.into()) });
            // Version 2's form would beat ours.
            if let Some(Value::Object(agents)) = self.inherited.get_mut("agents") {
                agents.shift_remove(helper);
            }
        }
    }

    pub fn use_shell(&mut self, shell: &AgentShell) {
        for ours in ["shell", "formatter", "lsp"] {
            self.inherited.shift_remove(ours);
        }
        self.walls = Some(Walls { shell: shell.wrapper.clone(), formatter: false, lsp: false });
    }
}

/// What our agent may do. The last rule that matches wins, so the order of the fields matters.
#[derive(Serialize)]
pub struct Permission {
    #[serde(rename = "*")]
    other_tools: &'static str,
    read: Patterns,
    grep: Patterns,
    glob: Patterns,
    list: Patterns,
    #[serde(skip_serializing_if = "Option::is_none")]
    edit: Option<Patterns>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bash: Option<Patterns>,
    #[serde(skip_serializing_if = "Option::is_none")]
    external_directory: Option<Patterns>,
}

impl Permission {
    pub fn new(tools: &Tools, users: &[UserRule]) -> Self {
        let has_listed_commands = matches!(tools, Tools::Edit { .. });
        let with_arguments = |starts: Vec<String>| starts.into_iter().map(|start| format!("{start} *"));
        let read = Patterns::all(ALLOW).then(DENY, ["*.env", "*.env.*"]).then(ALLOW, ["*.env.example"]);
        let edit = Patterns::all(ALLOW).then_users(users, "edit").then(DENY, [".git", "*/.git", ".git/*"]);
        let bash = Patterns::all(DENY).then(ALLOW, with_arguments(tools.allowed_without_walls()));
        let bash = bash.then_users(users, "bash").then(DENY, with_arguments(denied_without_walls()));
        Self {
            other_tools: DENY,
            read: read.then_users(users, "read"),
            grep: Patterns::unless_refused(users, "grep"),
            glob: Patterns::unless_refused(users, "glob"),
            list: Patterns::unless_refused(users, "list"),
            edit: tools.edits().then_some(edit),
            bash: has_listed_commands.then_some(bash),
            external_directory: None,
        }
    }

    /// Any command is allowed but those that the user denies. The file tools reach what the shell can write.
    pub fn inside_walls(tools: &Tools, users: &[UserRule], shell: &AgentShell) -> Self {
        let mut permission = Self::new(tools, users);
        permission.read = Patterns::all(ALLOW).then_users(users, "read");
        permission.bash = Some(Patterns::all(ALLOW).then_users(users, "bash"));
        shell.bounds().writable.iter().for_each(|dir| permission.reach(dir));
        shell.bounds().under_a_layer.iter().for_each(|dir| permission.reach_to_read(dir));
        permission
    }

    /// Adds what another host's settings deny to an agent that works in `dir`.
    pub fn deny(&mut self, denial: &Denial, dir: &str) {
        let Some(glob) = denial.in_project() else { return };
        // Here a star crosses folders. A path is from where opencode started, which may be outside `dir`.
        let pattern = glob.replace("**/", "*");
        let from_outside = format!("*/{}/{pattern}", paths::file_name(dir));
        let patterns = [format!("{pattern}/*"), format!("{from_outside}/*"), pattern, from_outside];
        self.edit = self.edit.take().map(|edit| edit.then(DENY, &patterns));
        if !denial.may_read {
            self.read = std::mem::take(&mut self.read).then(DENY, &patterns);
            // It shows any file's lines, whatever may be read.
            self.grep = Patterns::all(DENY);
        }
    }

    /// Opens a folder beside the one that opencode starts in.
    pub fn reach(&mut self, dir: &str) {
        let opened = self.external_directory.take().unwrap_or_else(|| Patterns::all(DENY));
        self.external_directory = Some(opened.then(ALLOW, [format!("{dir}/*")]));
    }

    /// The same, for reading only. An edit's path is relative, so the folder is known by its name, which is a hash.
    pub fn reach_to_read(&mut self, dir: &str) {
        self.reach(dir);
        self.edit = self.edit.take().map(|edit| edit.then(DENY, [format!("*/{}/*", paths::file_name(dir))]));
    }
}

/// One tool's patterns, in order, each with its action.
#[derive(Default, Serialize)]
struct Patterns(Map<String, Value>);

impl Patterns {
    fn all(action: &str) -> Self {
        Self::default().then(action, ["*"])
    }

    /// For a tool that an agent can do without.
    fn unless_refused(users: &[UserRule], tool: &str) -> Self {
        let for_all = users.iter().rfind(|rule| rule.tool == tool && rule.pattern == "*");
        Self::all(if for_all.is_none_or(|rule| rule.is_allowed) { ALLOW } else { DENY }).then_users(users, tool)
    }

    fn then(mut self, action: &str, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        for pattern in patterns {
            let pattern = pattern.into();
            self.0.shift_remove(&pattern);
            self.0.insert(pattern, action.into());
        }
        self
    }

    fn then_users(mut self, users: &[UserRule], tool: &str) -> Self {
        // A path or a command that is allowed for every tool is no leave to widen what this one may do.
        let applies = |rule: &&UserRule| rule.tool == tool || (rule.tool == "*" && !rule.is_allowed);
        for rule in users.iter().filter(applies).filter(|rule| rule.pattern != "*") {
            self = self.then(if rule.is_allowed { ALLOW } else { DENY }, [&rule.pattern]);
        }
        self
    }
}
