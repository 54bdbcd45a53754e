//! Whether Claude Code's settings let our mod load, and offer its tools.

use serde_json::Value;

use super::{Finding, Status};
use crate::project::claude_files::{Scope, SettingsFile, strongest};

/// The keys by which an administrator keeps a person's mods out, as JSON pointers.
const LOCKS: [&str; 2] =
    ["/pluginConfigs/cc-plugin-sec-default@builtin/options/allowManagedModsOnly", "/allowManagedHooksOnly"];
/// By these an administrator seats a plugin as the organisation's own.
const SEATS: [&str; 2] = ["/prependPlugins", "/appendPlugins"];

/// `is_mod` says that this code runs as one.
pub fn examine(files: Vec<SettingsFile>, is_mod: bool) -> Vec<Finding> {
    let switched_off = strongest(&files, "/disableAllHooks").filter(|(_, value)| **value == true);
    let switched_off = switched_off.map(|(file, _)| format!("{} sets disableAllHooks", file.path));
    let managed: Vec<SettingsFile> = files.into_iter().filter(|file| file.scope == Scope::Managed).collect();
    let without_mod = "until then there are no shifts or interviews, and other work starts at a terminal";
    let mut findings = vec![if is_mod {
        Finding::ok("mods", "allowed: this is running as one")
    } else if let Some(detail) = lock(&managed) {
        let fix = format!("ask your administrator to deploy Thirdshift as a managed plugin; {without_mod}");
        Finding::with_fix(Status::Fail, "mods", detail, fix)
    } else if let Some(detail) = switched_off {
        Finding::with_fix(Status::Fail, "mods", detail, format!("remove that key; {without_mod}"))
    } else {
        Finding::ok("mods", "no settings file on this machine turns them off")
    }];
    if let Some((file, _)) = strongest(&managed, "/allowedMcpServers") {
        let path = &file.path;
        let detail = format!("{path} sets allowedMcpServers, so the session's agent works without our tools");
        findings.push(Finding::note("tools", detail));
    }
    findings
}

fn lock(managed: &[SettingsFile]) -> Option<String> {
    let is_ours = |id: &Value| id.as_str().is_some_and(|id| id.starts_with("thirdshift@"));
    let seated = SEATS.iter().filter_map(|key| strongest(managed, key)?.1.as_array());
    if seated.flatten().any(is_ours) {
        return None;
    }
    LOCKS.iter().find_map(|pointer| {
        let (file, _) = strongest(managed, pointer).filter(|(_, value)| **value != false)?;
        Some(format!("{} sets {}", file.path, pointer.rsplit('/').next()?))
    })
}
