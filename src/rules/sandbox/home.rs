//! The home folder is hidden, with other homes and drives. This says which parts toolchains need, to read.

use super::bounds::is_within;
use super::places::{OTHERS_FOLDERS, expand};
use super::{SettingsFile, Variables, caches};
use crate::base::paths;

/// Version managers, what they and package managers install, and their settings that hold no login.
const TOOLCHAINS: &str = "
    .tool-versions .asdf .asdfrc .mise.toml $XDG_CONFIG_HOME/mise $XDG_DATA_HOME/mise $XDG_STATE_HOME/mise
    .proto .vfox .version-fox .anyenv .pkgx .pixi .linuxbrew .nix-profile $XDG_STATE_HOME/nix
    .local/lib .local/lib64 .local/include .local/libexec .fonts $XDG_DATA_HOME/fonts $XDG_CONFIG_HOME/fontconfig
    .nvm $XDG_CONFIG_HOME/nvm .nvmrc .node-version .fnm $XDG_DATA_HOME/fnm .volta .nodenv .node_modules
    .yarn/releases $XDG_CONFIG_HOME/yarn/global .bun/install/global $XDG_CONFIG_HOME/pnpm/config.yaml
    $XDG_CACHE_HOME/selenium
    .pyenv .python-version .rye .local/pipx $XDG_DATA_HOME/pipx $XDG_DATA_HOME/uv/python $XDG_DATA_HOME/uv/tools
    $XDG_DATA_HOME/pypoetry $XDG_DATA_HOME/pdm $XDG_CONFIG_HOME/pypoetry/config.toml $XDG_CONFIG_HOME/ruff
    $XDG_CONFIG_HOME/uv/.python-version miniconda3 anaconda3 miniforge3 mambaforge micromamba .conda/envs
    .rustup .rustfmt.toml $XDG_CONFIG_HOME/rustfmt
    sdk .goenv .gvm $GOPATH/bin
    .sdkman .jenv .jdks .m2/toolchains.xml Android/Sdk
    .rbenv .rvm .rubies .ruby-version .gem/ruby $XDG_DATA_HOME/gem/ruby
    .dotnet .mix .kiex .kerl .phpenv .swiftly $XDG_DATA_HOME/swiftly .ghcup .opam
    $XDG_CONFIG_HOME/git/ignore $XDG_CONFIG_HOME/git/attributes
    Library/Python Library/Java Library/Android/sdk Library/Developer/Toolchains Library/Fonts";

/// These name a folder that holds more than a toolchain, the user's projects, or a file of secrets.
const WIDE_VARIABLES: &str = "HOME PATH SHELL GOPATH CARGO_HOME GRADLE_USER_HOME BUN_INSTALL \
    XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME XDG_STATE_HOME \
    MISE_TRUSTED_CONFIG_PATHS MISE_IGNORED_CONFIG_PATHS MISE_CEILING_PATHS MISE_ENV_FILE UV_ENV_FILE";

/// They hold the files of many programs, or the user's own, so a program in one does not open it.
const GENERAL_FOLDERS: &str = ".local Library Desktop Documents Downloads $GOPATH \
    $XDG_CONFIG_HOME $XDG_CACHE_HOME $XDG_DATA_HOME $XDG_STATE_HOME";

/// A folder with one of these in it, beside its programs, is their installation.
pub const SIGNS_OF_INSTALLATION: [&str; 7] = ["lib", "lib64", "libexec", "pkg", "packages", "pyvenv.cfg", "_internal"];

/// All that programs get of a repository of dotfiles, beside their own folder.
pub const SCRIPT_LIBRARIES: [&str; 2] = ["lib", "libexec"];

/// The settings whose value is a file that the tool reads. Git's `path` is an include.
const PATH_SETTINGS: &str = "path excludesfile attributesfile templatedir sslcainfo \
    cafile cafilepath httpscafilepath cainfo cert yarnpath prefix nodedir find-links \
    linker rustc-wrapper directory org.gradle.java.home";

/// What may be a toolchain's, by its usual place or because a variable names it. `passed` are the user's variables
/// that commands get.
pub fn toolchain_places(home: &str, passed: &Variables) -> Vec<String> {
    let mut places: Vec<String> = TOOLCHAINS.split_whitespace().map(|entry| expand(entry, home, passed)).collect();
    for (name, value) in passed {
        if !WIDE_VARIABLES.split_whitespace().any(|wide| wide == name) && !caches::names_a_cache(name) {
            // It may be a list, or hold options such as `-L/home/me/lib`.
            let words = value.split([':', ' ', '=', ',']).map(|word| word.trim_start_matches(['-', 'I', 'L']));
            places.extend([value.as_str()].into_iter().chain(words).filter(|word| word.starts_with('/')).map(tidy));
        }
    }
    places
}

/// Whether opening this folder would open far more than one toolchain.
pub fn is_general(folder: &str, home: &str, variables: &Variables) -> bool {
    let mut general = GENERAL_FOLDERS.split_whitespace().map(|entry| expand(entry, home, variables));
    is_within(folder, home) || general.any(|general| general == folder) || is_top_of_others(folder)
}

/// Whether only what is opened can be seen there.
pub fn is_private(place: &str, home: &str) -> bool {
    is_within(home, place) || OTHERS_FOLDERS.iter().any(|folder| is_within(folder, place))
}

/// Such as `/mnt`, `/home/ada`, or WSL's `/mnt/c` and `/mnt/c/Users/ada`.
fn is_top_of_others(folder: &str) -> bool {
    let above = paths::parent(folder).unwrap_or_default();
    let is_a_home = above == "/home" || above.ends_with("/Users") || folder.ends_with("/Users");
    let is_a_windows_drive = above == "/mnt" && paths::file_name(folder).len() == 1;
    OTHERS_FOLDERS.contains(&folder) || is_a_home || is_a_windows_drive
}

/// The folder that may be the installation of the programs in `folder`.
pub fn possible_installation(folder: &str) -> &str {
    let outermost_modules = paths::ancestors(folder).filter(|above| paths::file_name(above) == "node_modules").last();
    match outermost_modules {
        Some(modules) => modules,
        None if ["bin", "sbin", "shims"].contains(&paths::file_name(folder)) => paths::parent(folder).unwrap_or(folder),
        None => folder,
    }
}

/// The files and folders that a settings file tells its tool to read.
pub fn places_named_in(file: &SettingsFile, home: &str) -> Vec<String> {
    let folder = paths::parent(&file.path).unwrap_or_default();
    let mut places = Vec::new();
    for section in file.sections().iter().filter(|section| section.title != "safe") {
        for (key, value) in section.lines.iter().filter_map(|line| line.split_once(['=', ':'])) {
            if PATH_SETTINGS.split_whitespace().any(|known| known.eq_ignore_ascii_case(key.trim())) {
                let value = value.trim().trim_matches(['"', '\'']).replace("${HOME}", "~");
                places.push(super::openings::locate(&value, home, folder));
            }
        }
    }
    places.retain(|place| place != folder);
    places
}

fn tidy(path: &str) -> String {
    paths::join("/", path)
}
