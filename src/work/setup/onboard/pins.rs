//! Pinning one version of Thirdshift in the hosts' settings, for the whole team.

use crate::VERSION;
use crate::base::failure::Result;
use crate::base::paths;
use crate::project::detect;
use crate::project::hosts::{self, ClaudeSettings, OpencodeConfig, Source, SourceKind};
use crate::project::json_file::JsonFile;
use crate::system::machine::Machine;

/// What the person has asked for.
#[derive(Debug, Clone, Default)]
pub struct Pins {
    pub skip: bool,
    /// Replace pins that exist.
    pub renew: bool,
    pub git_url: Option<String>,
}

/// A host's file, and what becomes of its pin.
pub(super) struct Pinned {
    pub file: JsonFile,
    pub outcome: String,
}

impl Pinned {
    /// Whether its file is about to change.
    pub fn is_new(&self) -> bool {
        self.file.value() != serde_json::json!({}) && self.file.original != Some(self.file.text())
    }
}

/// How one host stands.
struct HostPin<'a> {
    pin: Option<&'a str>,
    /// The user has Thirdshift from a folder of their own.
    is_local: bool,
    write: fn(&JsonFile, Option<&str>) -> Result<()>,
}

impl Pins {
    pub(super) async fn plan(&self, machine: &dyn Machine, top: &str) -> Result<Vec<Pinned>> {
        let claude_file = JsonFile::read(machine, &paths::join(top, hosts::CLAUDE_SETTINGS)).await?;
        let opencode_file = hosts::opencode_config(machine, top).await?;
        let claude = ClaudeSettings::of(&claude_file);
        let opencode = OpencodeConfig::of(&opencode_file);
        let installed = hosts::installed_source(machine).await?;
        let mut own_specs = Vec::new();
        for path in hosts::opencode_user_configs(machine) {
            own_specs.extend(OpencodeConfig::of(&JsonFile::read(machine, &path).await?).pin().map(str::to_owned));
        }
        let sources = || claude.source().into_iter().chain([&installed]);
        let git_url = match self.git_url.as_deref() {
            Some("npm") => None,
            given => given.map(detect::without_login).or_else(|| sources().find_map(Source::git_url)),
        };
        // A host installs and runs what is pinned, so npm is named only where someone has already chosen it.
        let has_source = git_url.is_some()
            || self.git_url.is_some()
            || sources().any(|source| source.kind == SourceKind::Settings)
            || own_specs.iter().map(String::as_str).chain(opencode.pin()).any(hosts::is_from_npm);
        let is_forced = has_source && (self.renew || self.git_url.is_some());
        let settle = |file: JsonFile, host: HostPin| {
            let outcome = match host.pin {
                Some(pin) if !is_forced => format!("keeps its pin {pin}").trim_end().to_owned(),
                None if !has_source => "gets no pin: --source URL says where your team installs Thirdshift from".into(),
                None if host.is_local && !is_forced => {
                    "gets no pin, which would clash with your local install (see --source)".into()
                }
                _ => {
                    (host.write)(&file, git_url.as_deref())?;
                    format!("pins {VERSION} from {}", git_url.as_deref().unwrap_or("npm"))
                }
            };
            Ok(Pinned { file, outcome })
        };
        let in_claude =
            HostPin { pin: claude.pin(), is_local: installed.kind == SourceKind::Local, write: hosts::pin_claude };
        let in_opencode = HostPin {
            pin: opencode.pin(),
            is_local: own_specs.iter().any(|spec| hosts::loads_twice(spec, "thirdshift")),
            write: hosts::pin_opencode,
        };
        [settle(claude_file, in_claude), settle(opencode_file, in_opencode)].into_iter().collect()
    }
}

/// The revision of a git repository that the team has pinned, as npm names it. These files may be unwritten yet.
pub(super) fn git_package(claude: &JsonFile, opencode: &JsonFile) -> Option<String> {
    if let Some(source) = ClaudeSettings::of(claude).source()
        && let (Some(url), Some(revision)) = (source.git_url(), &source.revision)
    {
        return Some(hosts::git_package(&url, revision));
    }
    let opencode = OpencodeConfig::of(opencode);
    let spec = opencode.pin()?.trim_start_matches("thirdshift@");
    (spec.starts_with("git+") && spec.contains('#')).then(|| spec.to_owned())
}
