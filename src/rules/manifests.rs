//! The files in which a project names its dependencies.

use crate::base::paths;

const MANIFESTS: &str = "package.json Cargo.toml go.mod go.work pyproject.toml setup.py requirements.txt \
    requirements-dev.txt Pipfile Gemfile composer.json mix.exs Package.swift settings.gradle settings.gradle.kts";
/// What an install reads beside a manifest: lockfiles, and the settings of a `setup.py`.
const COMPANIONS: &str = "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb setup.cfg \
    uv.lock poetry.lock pdm.lock Pipfile.lock Gemfile.lock go.sum Cargo.lock composer.lock mix.lock deno.lock";
/// Python's further lists of requirements, as patterns. An install reads one if it names a tool that we run.
pub const SIDE_LISTS: &str = "requirements-*.txt requirements_*.txt *-requirements.txt *_requirements.txt";

/// A folder that has one is a package.
pub fn is_manifest(path: &str) -> bool {
    is_among(MANIFESTS, path)
}

/// Whether a change to it calls for the install command again.
pub fn affects_install(path: &str) -> bool {
    is_manifest(path) || is_among(COMPANIONS, path) || is_among(SIDE_LISTS, path)
}

fn is_among(patterns: &str, path: &str) -> bool {
    patterns.split_whitespace().any(|pattern| fast_glob::glob_match(pattern, paths::file_name(path)))
}
