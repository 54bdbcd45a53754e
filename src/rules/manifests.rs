//! The files in which a project names its dependencies.

use crate::base::paths;

const MANIFESTS: &str = "package.json Cargo.toml go.mod go.work pyproject.toml setup.py requirements.txt \
    requirements-dev.txt Pipfile Gemfile composer.json mix.exs Package.swift settings.gradle settings.gradle.kts";
/// What an install reads beside a manifest: lockfiles, and the settings of a `setup.py`.
const COMPANIONS: &str = "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb setup.cfg \
    uv.lock poetry.lock pdm.lock Pipfile.lock Gemfile.lock go.sum Cargo.lock composer.lock mix.lock deno.lock";
/// These name dependencies too, but an install has no call to rewrite them.
const BUILD_FILES: &str = "pom.xml *.gradle *.gradle.kts libs.versions.toml deno.json* *.gemspec Package.resolved \
    *.sln *.slnx *.csproj *.fsproj *.vbproj Directory.Packages.props";
/// Python's further lists of requirements, as patterns. An install reads one if it names a tool that we run.
pub const SIDE_LISTS: &str = "requirements-*.txt requirements_*.txt *-requirements.txt *_requirements.txt";

/// A folder that has one is a package.
pub fn is_manifest(path: &str) -> bool {
    is_among(MANIFESTS, path)
}

/// Whether what an install writes to it is a part of the work, as a lockfile is.
pub fn is_installs_to_rewrite(path: &str) -> bool {
    is_manifest(path) || is_among(COMPANIONS, path) || is_among(SIDE_LISTS, path)
}

/// A change to such a file calls for the install command again, since what an agent downloads goes with its session.
pub fn lists_dependencies(path: &str) -> bool {
    let is_requirements = path.contains("requirements") && path.ends_with(".txt");
    is_installs_to_rewrite(path) || is_requirements || is_among(BUILD_FILES, path)
}

fn is_among(patterns: &str, path: &str) -> bool {
    patterns.split_whitespace().any(|pattern| fast_glob::glob_match(pattern, paths::file_name(path)))
}
