//! What a project opens in the walls.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Address;
use crate::base::paths;

/// The sandbox's own proxy listens on these, inside the walls.
const PROXY_PORTS: [u16; 2] = [1080, 3128];

/// What installs, checks and agents may reach besides their worktree and the package registries.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct Openings {
    /// Hosts to reach, such as `*.example.com`. `*` is every host. A program must honour `HTTPS_PROXY`.
    pub domains: Vec<String>,
    /// Ports of servers on this machine, from 1024 up.
    pub ports: Vec<u16>,
    /// Unix sockets. Docker's gives access to the whole machine.
    pub sockets: Vec<String>,
    /// Hidden files and folders to read: absolute, from `~/`, or from the project's root in your checkout.
    pub read: Vec<String>,
    /// Files and folders to write. One that is missing is made as a folder.
    pub write: Vec<String>,
    /// The names of variables to pass in.
    pub variables: Vec<String>,
}

impl Openings {
    /// One line for each kind that has any, such as `ports: 5432, 6379`.
    pub fn lines(&self) -> Vec<String> {
        let ports: Vec<String> = self.ports.iter().map(u16::to_string).collect();
        let kinds = [
            ("domains", &self.domains),
            ("ports", &ports),
            ("sockets", &self.sockets),
            ("read", &self.read),
            ("write", &self.write),
            ("variables", &self.variables),
        ];
        let filled = kinds.into_iter().filter(|(_, values)| !values.is_empty());
        filled.map(|(kind, values)| format!("{kind}: {}", values.join(", "))).collect()
    }

    /// Lets commands reach the server at this web address.
    pub fn open_address(&mut self, url: &str) {
        match Address::parse(url) {
            Some(address) if address.is_local() => add_once(&mut self.ports, address.port),
            Some(address) => add_once(&mut self.domains, address.host),
            None => {}
        }
    }

    /// The config's key, and what is wrong with it.
    pub fn fault(&self) -> Option<(&'static str, String)> {
        if let Some(domain) = self.domains.iter().find(|domain| is_this_machine(domain)) {
            return Some(("sandbox.domains", format!("`{domain}` is this machine: list its port in sandbox.ports")));
        }
        if let Some(domain) = self.domains.iter().find(|domain| !is_domain(domain)) {
            let examples = "api.example.com or *.example.com";
            return Some(("sandbox.domains", format!("`{domain}` must be a host's name alone, such as {examples}")));
        }
        if let Some(port) = self.ports.iter().find(|port| **port < 1024 || PROXY_PORTS.contains(port)) {
            let usable = "Use one from 1024 up, other than 1080 and 3128";
            return Some(("sandbox.ports", format!("port {port} cannot be opened. {usable}")));
        }
        let places = [("sandbox.sockets", &self.sockets), ("sandbox.read", &self.read), ("sandbox.write", &self.write)];
        for (key, paths) in places {
            if let Some(path) = paths.iter().find(|path| !is_one_path(path)) {
                return Some((key, format!("`{path}` must be one path, without `*` or `$`. `~/` is your home folder")));
            }
        }
        let misnamed = self.variables.iter().find(|name| !is_variable_name(name))?;
        let name = misnamed.split('=').next().unwrap_or_default();
        Some((
            "sandbox.variables",
            format!("`{name}` must be a variable's name alone. Its value comes from your shell"),
        ))
    }
}

/// Where a path is that may start with `~`. A relative one starts in `from`.
pub fn locate(path: &str, home: &str, from: &str) -> String {
    match paths::below("~", path) {
        Some(in_home) => paths::join(home, in_home),
        None => paths::join(from, path),
    }
}

pub(super) fn add_once<T: PartialEq>(list: &mut Vec<T>, value: T) {
    if !list.contains(&value) {
        list.push(value);
    }
}

fn is_this_machine(domain: &str) -> bool {
    Address::parse(&format!("http://{domain}")).is_some_and(|address| address.is_local())
}

fn is_domain(pattern: &str) -> bool {
    let (host, port) = pattern.split_once(':').unwrap_or((pattern, "443"));
    let is_label =
        |label: &str| !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let name = host.strip_prefix("*.").unwrap_or(host);
    pattern == "*" || (port.parse::<u16>().is_ok() && name.split('.').all(is_label))
}

fn is_one_path(path: &str) -> bool {
    !path.trim().is_empty() && !path.contains(['*', '$']) && !path.contains(char::is_control)
}

fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
