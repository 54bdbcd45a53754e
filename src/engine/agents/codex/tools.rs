//! The tools that a Codex session gets, and their bounds. `js/codex/tools.ts` carries them out.

use serde::Serialize;
use serde_json::{Value, json};
use tsify::Tsify;

use crate::base::paths;
use crate::engine::agents::{Call, Denial, Tools};
use crate::project::instructions::Library;
use crate::rules::sandbox::quoted;
use crate::system::machine::Machine;
use crate::system::process;

/// Without walls a line is judged by its start, so it may hold nothing that a shell would read as a second command.
const PLAIN_ARGUMENTS: &str = r"( [^;&|<>$`()\n\r%^]*)?";
const SECRET_FILES: [&str; 3] = [".env", ".env.local", ".env.*.local"];
/// The programs whose arguments are held to the person's deny rules. As on the hosts, a script may still open a file.
const FILE_PRINTERS: &str =
    r"\b(cat|head|tail|sed|awk|nl|tac|less|more|grep|rg|diff|sort|cut|jq|od|xxd|strings|base64|cp|git)\s";

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ToolOrders {
    dir: String,
    /// The program and the arguments that a command line follows.
    shell: Vec<String>,
    shell_milliseconds: String,
    /// A regular expression that a command line must match, where no walls stand around it.
    allowed_lines: Option<String>,
    /// The program that is given a file tool's call. It runs inside the walls, if there are any.
    file_tool: Vec<String>,
    /// Where there are none, it keeps to these itself.
    fence: Option<Fence>,
    /// These hold with walls and without.
    denied: DeniedFiles,
}

/// The person's deny rules, as regular expressions for absolute paths.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct DeniedFiles {
    unreadable: Vec<String>,
    unchangeable: Vec<String>,
    /// One for the commands that may not name an unreadable file.
    file_printers: &'static str,
}

impl DeniedFiles {
    /// `tops` are the project's folders.
    fn new(denials: &[Denial], tops: &[&str]) -> Self {
        let regexes = |denial: &Denial| denial.regexes(tops);
        Self {
            unreadable: denials.iter().filter(|denial| !denial.may_read).flat_map(regexes).collect(),
            unchangeable: denials.iter().flat_map(regexes).collect(),
            file_printers: FILE_PRINTERS,
        }
    }
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Fence {
    readable: Vec<String>,
    writable: Vec<String>,
    /// Globs for the names of files and folders that are closed wherever they are.
    closed_names: Vec<&'static str>,
}

pub fn orders(machine: &dyn Machine, call: &Call, checkout: &str) -> ToolOrders {
    let facts = machine.facts();
    let dir = call.request.dir.clone();
    let file_tool = vec![facts.node.clone(), paths::join(&facts.package_root, "lib/codex/files.cjs")];
    let shell_milliseconds = call.shell_milliseconds();
    let denied = DeniedFiles::new(call.denials, &[&dir, checkout]);
    if let Some(walls) = call.shell {
        let line = file_tool.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ");
        let shell = vec![walls.wrapper.clone()];
        let file_tool = vec![walls.wrapper.clone(), line];
        return ToolOrders { dir, shell, shell_milliseconds, allowed_lines: None, file_tool, fence: None, denied };
    }
    let mut shell = process::shell(machine, &dir, "").argv;
    shell.pop();
    let fence = Fence {
        readable: vec![dir.clone(), Library::dir(machine, checkout)],
        writable: Vec::from_iter(call.request.tools.edits().then(|| dir.clone())),
        closed_names: [&SECRET_FILES[..], &[".git"]].concat(),
    };
    let allowed_lines = Some(allowed_lines(&call.request.tools));
    ToolOrders { dir, shell, shell_milliseconds, allowed_lines, file_tool, fence: Some(fence), denied }
}

/// As Codex's `dynamicTools`.
pub fn offered(call: &Call) -> Vec<Value> {
    let tools = &call.request.tools;
    let mut offered = vec![
        tool(
            "read",
            "Gives a file's text with line numbers, shows an image, or lists a folder.",
            json!({ "path": { "type": "string" }, "firstLine": { "type": "integer" } }),
            &["path"],
        ),
        tool(
            "search",
            "Finds the lines that match an extended regular expression, in the folder `path` and in files that fit \
             `glob`. With an empty pattern it lists the files.",
            json!({ "pattern": { "type": "string" }, "path": { "type": "string" }, "glob": { "type": "string" } }),
            &["pattern"],
        ),
    ];
    if tools.edits() {
        offered.push(tool(
            "write",
            "Creates or replaces a file.",
            json!({ "path": { "type": "string" }, "content": { "type": "string" } }),
            &["path", "content"],
        ));
        offered.push(tool(
            "edit",
            "Replaces `old`, which must occur exactly once in the file, with `new`.",
            json!({ "path": { "type": "string" }, "old": { "type": "string" }, "new": { "type": "string" } }),
            &["path", "old", "new"],
        ));
    }
    let starts = tools.allowed_without_walls();
    let shell = match call.shell {
        Some(_) => "Runs a bash command line, and gives its output and exit code.".to_owned(),
        None if starts.is_empty() => return offered,
        None => format!("Runs one command, with no pipe or redirection. It must start with: {}.", starts.join(", ")),
    };
    let input = json!({ "command": { "type": "string" }, "timeoutSeconds": { "type": "integer" } });
    offered.push(tool("shell", &shell, input, &["command"]));
    offered
}

fn tool(name: &str, description: &str, properties: Value, required: &[&str]) -> Value {
    let input = json!({ "type": "object", "properties": properties, "required": required });
    json!({ "type": "function", "name": name, "description": description, "inputSchema": input })
}

fn allowed_lines(tools: &Tools) -> String {
    let starts = tools.allowed_without_walls();
    let mut lines: Vec<String> = starts.iter().map(|start| regex_lite::escape(start) + PLAIN_ARGUMENTS).collect();
    if let Tools::Edit { commands } = tools {
        lines.extend(commands.iter().map(|check| regex_lite::escape(check)));
    }
    format!("^({})$", lines.join("|"))
}
