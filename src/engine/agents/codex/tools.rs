//! The tools that a Codex session gets. `js/codex/tools.ts` carries them out.

use serde::Serialize;
use serde_json::{Value, json};
use tsify::Tsify;

use super::guard::{Fence, Guard};
use crate::base::{json, paths};
use crate::engine::agents::{Call, Tools};
use crate::project::instructions::Library;
use crate::rules::sandbox::quoted;
use crate::system::machine::Machine;
use crate::system::process;

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ToolOrders {
    dir: String,
    /// The program and the arguments that a command line follows.
    shell: Vec<String>,
    shell_milliseconds: String,
    /// The program that is given a file tool's call. It runs inside the walls, if there are any.
    file_tool: Vec<String>,
    /// A [`Guard`], as JSON.
    guard: String,
}

pub fn orders(machine: &dyn Machine, call: &Call, checkout: &str) -> ToolOrders {
    let facts = machine.facts();
    let dir = call.request.dir.clone();
    let tools = &call.request.tools;
    let mut file_tool = vec![facts.node.clone(), paths::join(&facts.package_root, "lib/codex/files.cjs")];
    let mut shell = process::shell(machine, &dir, "").argv;
    shell.pop();
    if let Some(walls) = call.shell {
        let line = file_tool.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ");
        shell = vec![walls.wrapper.clone()];
        file_tool = vec![walls.wrapper.clone(), line];
    }
    let fence = call.shell.is_none().then(|| Fence {
        readable: vec![dir.clone(), Library::dir(machine, checkout)],
        writable: Vec::from_iter(tools.edits().then(|| dir.clone())),
        whole_lines: if let Tools::Edit { commands } = tools { commands.clone() } else { Vec::new() },
        line_starts: tools.allowed_without_walls(),
    });
    let tops = vec![dir.clone(), checkout.into()];
    let guard = json::to_json(&Guard { dir: dir.clone(), tops, denials: call.denials.to_vec(), fence });
    ToolOrders { dir, shell, shell_milliseconds: call.shell_milliseconds(), file_tool, guard }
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
