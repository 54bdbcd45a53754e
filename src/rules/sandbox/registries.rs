//! The registries that the user's tools are set to use, and their logins.
//!
//! A login never enters the walls. The proxy adds it to downloads, so nothing inside can read it or publish with it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use regex_lite::{Captures, Regex};
use serde::Serialize;

use super::openings::add_once;
use super::settings::{Format, Section, SettingsFile};
use super::{Openings, Variables};
use crate::base::order::Order;

/// For a tool that will not ask a registry without a token of its own.
pub(super) const STAND_IN: &str = "added-by-the-sandbox";

const REGISTRY_VARIABLES: &str = "
    npm_config_registry NPM_CONFIG_REGISTRY COREPACK_NPM_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER GOPROXY
    PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS UV_INDEX UV_DEFAULT_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL";
const PYTHON_TABLES: [&str; 6] =
    ["tool.uv", "tool.uv.index", "tool.uv.pip", "tool.poetry.source", "tool.pdm.source", "source"];
const REQUIREMENT_OPTIONS: [&str; 6] = ["-i ", "-f ", "--index-url", "--extra-index-url", "--find-links", "source "];

/// The server of a web address.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    is_secure: bool,
    pub host: String,
    pub port: u16,
    /// `name:password`, as written.
    login: Option<String>,
    path: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Login {
    pub host: String,
    /// It is for the addresses that start so.
    pub prefix: String,
    /// The value of the `Authorization` header.
    pub header: String,
}

#[derive(Default)]
pub(super) struct Registries {
    pub openings: Openings,
    /// The first that fits an address is used.
    pub logins: Vec<Login>,
    /// The variables that get [`STAND_IN`].
    pub stand_ins: Vec<String>,
    addresses: Vec<Address>,
}

impl Address {
    pub fn parse(url: &str) -> Option<Self> {
        let (scheme, rest) = url.split_once("://").filter(|(scheme, _)| ["http", "https"].contains(scheme))?;
        let is_secure = scheme == "https";
        let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let (login, server) = authority.rsplit_once('@').map_or((None, authority), |(login, rest)| (Some(login), rest));
        let (host, port) = match server.rsplit_once(':').filter(|_| !server.ends_with(']')) {
            Some((host, port)) => (host, port.parse().ok()?),
            None => (server, if is_secure { 443 } else { 80 }),
        };
        let is_plain = !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || "-_.[:]".contains(c));
        let host = host.to_ascii_lowercase();
        is_plain.then(|| Self { is_secure, host, port, login: login.map(Into::into), path: path.into() })
    }

    pub fn is_local(&self) -> bool {
        ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"].contains(&self.host.as_str())
    }

    fn origin(&self) -> String {
        match (self.is_secure, self.port) {
            (true, 443) => format!("https://{}", self.host),
            (false, 80) => format!("http://{}", self.host),
            (true, port) => format!("https://{}:{port}", self.host),
            (false, port) => format!("http://{}:{port}", self.host),
        }
    }
}

impl Registries {
    pub(super) fn read(files: &[SettingsFile], users: &Variables) -> Self {
        let mut registries = Self::default();
        let is_cargo_index = |name: &str| name.starts_with("CARGO_REGISTRIES_") && name.ends_with("_INDEX");
        for (name, value) in users {
            if is_cargo_index(name) || REGISTRY_VARIABLES.split_whitespace().any(|known| known == name) {
                registries.add_addresses_in(value);
            }
        }
        for file in files {
            for section in file.sections() {
                registries.add_section(file.format, &section, files, users);
            }
        }
        // A login is matched to an address, so all of those come first.
        for file in files {
            match file.format {
                Format::Npmrc => registries.add_npm_logins(file, users),
                Format::Netrc => registries.add_netrc_logins(&file.text),
                _ => {}
            }
        }
        registries.logins.order_by_key(|login| std::cmp::Reverse(login.prefix.len()));
        registries
    }

    fn add_section(&mut self, format: Format, section: &Section, files: &[SettingsFile], users: &Variables) {
        let names_registries = |line: &str| match format {
            Format::Npmrc => line.split('=').next().is_some_and(|key| key.trim_end().ends_with("registry")),
            Format::PipConfig | Format::RegistrySettings => !is_proxy_setting(line),
            Format::PythonProject => PYTHON_TABLES.contains(&section.title) && !line.starts_with("publish"),
            Format::Requirements => REQUIREMENT_OPTIONS.iter().any(|option| line.starts_with(option)),
            Format::Netrc | Format::Other => false,
        };
        let mut addresses = Vec::new();
        for line in section.lines.iter().filter(|line| names_registries(line)) {
            addresses.extend(self.add_addresses_in(&with_variables(line, users)));
        }
        let Some(address) = addresses.first() else { return };
        if let Some(name) = section.title.strip_prefix("registries.") {
            self.add_cargo_login(address, name, files, users);
        } else if let Some(name) = section.value("name") {
            self.add_python_login(address, name, files, users);
        }
    }

    fn add_addresses_in(&mut self, text: &str) -> Vec<Address> {
        let Ok(url) = Regex::new(r#"https?://[^\s"',|]+"#) else { return Vec::new() };
        let mut addresses = Vec::new();
        for found in url.find_iter(text) {
            let Some(address) = Address::parse(found.as_str()) else { continue };
            self.openings.open_address(found.as_str());
            if let Some(login) = &address.login {
                let (name, password) = login.split_once(':').unwrap_or((login, ""));
                let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
                self.add_login(&address, "/", basic(&decoded(name), &decoded(password)));
            }
            addresses.push(address);
        }
        self.addresses.extend(addresses.clone());
        addresses
    }

    fn add_login(&mut self, address: &Address, path: &str, header: String) {
        add_once(&mut self.logins, Login { host: address.host.clone(), prefix: address.origin() + path, header });
    }

    fn add_cargo_login(&mut self, address: &Address, name: &str, files: &[SettingsFile], users: &Variables) {
        let variable = format!("CARGO_REGISTRIES_{}_TOKEN", as_variable(name));
        let stored = || stored_value(files, &format!("registries.{name}"), "token");
        if let Some(token) = users.get(&variable).cloned().or_else(stored) {
            self.add_login(address, "/", token);
            self.stand_ins.push(variable);
        }
    }

    fn add_python_login(&mut self, address: &Address, name: &str, files: &[SettingsFile], users: &Variables) {
        let part = |key: &str| {
            let variable = |tool: &str| users.get(&format!("{tool}_{}_{}", as_variable(name), as_variable(key)));
            let given = variable("UV_INDEX").or_else(|| variable("POETRY_HTTP_BASIC")).cloned();
            given.or_else(|| stored_value(files, &format!("http-basic.{name}"), key))
        };
        if let Some(password) = part("password") {
            self.add_login(address, "/", basic(&part("username").unwrap_or_default(), &password));
        }
    }

    /// Lines such as `//npm.example.com/path/:_authToken=${NPM_TOKEN}`.
    fn add_npm_logins(&mut self, file: &SettingsFile, users: &Variables) {
        for section in file.sections() {
            for (key, written) in section.entries() {
                let Some((place, kind)) = key.strip_prefix("//").and_then(|key| key.rsplit_once(':')) else { continue };
                let value = with_variables(written, users);
                let header = match kind {
                    "_authToken" => format!("Bearer {value}"),
                    "_auth" => format!("Basic {value}"),
                    "_password" => {
                        let name = section.value(&format!("//{place}:username")).unwrap_or_default();
                        let password = BASE64_STANDARD.decode(&value).unwrap_or_default();
                        basic(&with_variables(name, users), &String::from_utf8_lossy(&password))
                    }
                    _ => continue,
                };
                self.stand_ins.extend(variables_in(written));
                if let Some(address) = self.npm_address(place).filter(|_| !value.is_empty()) {
                    self.add_login(&address, &address.path, header.clone());
                    self.add_login(&address, "/", header);
                }
            }
        }
    }

    /// npm leaves out the scheme. A login goes in the clear only to a registry that is set up so.
    fn npm_address(&self, place: &str) -> Option<Address> {
        let plain = Address::parse(&format!("http://{place}"))?;
        if self.addresses.iter().any(|known| known.origin() == plain.origin()) {
            return Some(plain);
        }
        Address::parse(&format!("https://{place}"))
    }

    /// Only for the hosts that are registries.
    fn add_netrc_logins(&mut self, text: &str) {
        let words: Vec<&str> = text.split_whitespace().collect();
        for entry in words.split(|word| ["machine", "default"].contains(word)) {
            let after = |key: &str| entry.windows(2).find(|pair| pair[0] == key).map(|pair| pair[1]);
            let address = self.addresses.iter().find(|address| entry.first() == Some(&address.host.as_str())).cloned();
            if let (Some(address), Some(password)) = (address, after("password")) {
                self.add_login(&address, "/", basic(after("login").unwrap_or_default(), password));
            }
        }
    }
}

/// The text without the `name:password@` of any address in it.
pub(super) fn without_logins(text: &str) -> String {
    if !text.contains('@') {
        return text.to_owned();
    }
    Regex::new(r"(https?://)[^/\s]*@").map(|login| login.replace_all(text, "$1").into()).unwrap_or_default()
}

/// An `.npmrc` or a `pip.conf` with its other settings.
pub(super) fn without_secrets(text: &str) -> String {
    let is_secret = |line: &str| {
        let key = line.split('=').next().unwrap_or_default().trim();
        ["_authToken", "_auth", "_password", "key"].iter().any(|name| key.ends_with(name)) || is_proxy_setting(line)
    };
    text.lines().filter(|line| !is_secret(line)).map(|line| without_logins(line) + "\n").collect()
}

fn is_proxy_setting(line: &str) -> bool {
    let key = line.split(['=', ':', ' ']).next().unwrap_or_default();
    key != "GOPROXY" && key.to_ascii_lowercase().ends_with("proxy")
}

fn stored_value(files: &[SettingsFile], title: &str, key: &str) -> Option<String> {
    let mut sections = files.iter().flat_map(SettingsFile::sections).filter(|section| section.title == title);
    sections.find_map(|section| section.value(key).map(Into::into))
}

fn variable_pattern() -> Regex {
    Regex::new(r"\$\{(\w+)\??\}").expect("the pattern is valid")
}

/// With each `${NAME}` filled in.
fn with_variables(text: &str, users: &Variables) -> String {
    let value = |found: &Captures| users.get(&found[1]).cloned().unwrap_or_default();
    variable_pattern().replace_all(text, value).into()
}

fn variables_in(text: &str) -> Vec<String> {
    variable_pattern().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

fn as_variable(name: &str) -> String {
    name.to_ascii_uppercase().replace(['-', '.'], "_")
}

fn basic(name: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{name}:{password}")))
}
