//! Adding this package to the user's opencode. Version 2's own installer takes no folder, and writes a key that
//! version 1 ignores.

use crate::base::failure::Result;
use crate::project::hosts::{self, OpencodeConfig};
use crate::project::json_file::JsonFile;
use crate::system::files;
use crate::system::machine::Machine;

/// Lists the package in the user's config, in place of any other copy of it, and returns that file's path.
pub async fn into_opencode(machine: &dyn Machine) -> Result<String> {
    let package = &machine.facts().package_root;
    let mut configs = Vec::new();
    for name in ["opencode.json", "opencode.jsonc"] {
        configs.push(JsonFile::read(machine, &format!("{}/{name}", hosts::opencode_dir(machine))).await?);
    }
    let lists_package = |file: &&JsonFile| OpencodeConfig::of(file).plugins().any(|spec| spec == package);
    if let Some(config) = configs.iter().find(lists_package) {
        return Ok(config.path.clone());
    }
    let with_our_entry = configs.iter().find(|file| OpencodeConfig::of(file).pin().is_some());
    let config = with_our_entry.or(configs.iter().find(|file| file.original.is_some())).unwrap_or(&configs[0]);
    hosts::list_in_opencode(config, package)?;
    files::replace(machine, &config.path, config.text().as_bytes()).await?;
    Ok(config.path.clone())
}
