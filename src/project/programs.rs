//! Where a back end's program is. Claude Code need not be on `PATH`: an editor or the desktop app brings its own.

use crate::base::hosts::{BackEndName, OWN_CLAUDE_VARIABLE};
use crate::base::paths;
use crate::base::platform::Platform;
use crate::system::machine::Machine;
use crate::system::process;

/// The folders, below the home folder, of the editors that take Claude Code's extension.
const EDITORS: [&str; 6] = [".vscode", ".vscode-server", ".vscode-insiders", ".vscode-oss", ".cursor", ".windsurf"];
const EXTENSION: &str = "anthropic.claude-code-";
/// From the folder of npm's `claude.cmd`.
const BEHIND_NPM_SCRIPT: &str = "node_modules/@anthropic-ai/claude-code/bin/claude.exe";

/// What to start. It is the bare name unless something better is known.
pub async fn of(machine: &dyn Machine, name: BackEndName) -> String {
    find(machine, name).await.unwrap_or_else(|| name.program().into())
}

/// `None` if it is not installed. It starts no process.
pub async fn find(machine: &dyn Machine, name: BackEndName) -> Option<String> {
    let on_path = process::find_on_path(machine, name.program()).await;
    if name != BackEndName::Claude {
        return on_path.map(|_| name.program().into());
    }
    let facts = machine.facts();
    let sessions_own = facts.var(OWN_CLAUDE_VARIABLE).map(|path| paths::from_native(path, facts.platform));
    // A script needs cmd.exe, which would cut a reply's schema short.
    let script_folder = on_path.as_deref().filter(|path| path.ends_with(".cmd")).and_then(paths::parent);
    let behind_script = script_folder.map(|folder| paths::join(folder, BEHIND_NPM_SCRIPT));
    for path in sessions_own.into_iter().chain(behind_script) {
        if machine.stat(&path).await.is_ok() {
            return Some(path);
        }
    }
    match on_path {
        Some(_) => Some(name.program().into()),
        None => newest_in_an_editor(machine).await,
    }
}

async fn newest_in_an_editor(machine: &dyn Machine) -> Option<String> {
    let facts = machine.facts();
    let file = if facts.platform == Platform::Windows { "claude.exe" } else { "claude" };
    let mut found = Vec::new();
    for editor in EDITORS {
        let folder = format!("{}/{editor}/extensions", facts.home);
        for entry in machine.list(&folder).await.unwrap_or_default() {
            let Some(version) = entry.name.strip_prefix(EXTENSION).and_then(version_in) else { continue };
            let path = format!("{folder}/{}/resources/native-binary/{file}", entry.name);
            if machine.stat(&path).await.is_ok() {
                found.push((version, path));
            }
        }
    }
    found.into_iter().max().map(|(_, path)| path)
}

/// The first `1.2.3` in the text.
pub fn version_in(text: &str) -> Option<[u32; 3]> {
    text.split(|c: char| !c.is_ascii_digit() && c != '.').find_map(|word| {
        let mut numbers = word.split('.').map(|number| number.parse().ok());
        Some([numbers.next()??, numbers.next()??, numbers.next()??])
    })
}
