//! What the sandbox's caches take from the user's, so that an install that needs no network outside needs none inside.
//! Only what the project's lockfiles name is copied.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::Variables;
use super::caches::{Fallbacks, own_place};
use super::places::expand;
use crate::base::paths;

/// The files that [`Lender::for_lockfile`] knows.
pub const LOCKFILES: [&str; 7] = [
    "package-lock.json",
    "npm-shrinkwrap.json",
    "Cargo.lock",
    "go.sum",
    "uv.lock",
    "gradle-wrapper.properties",
    "maven-wrapper.properties",
];

/// Its other folders are records that an install must write to.
const PLAYWRIGHT_BROWSERS: [&str; 5] = ["chromium*", "firefox*", "webkit*", "ffmpeg*", "android*"];

#[derive(Clone)]
pub struct Loan {
    pub from: String,
    pub to: String,
    /// Paths below both. A `*` stands for any part of one name. A link that it finds is copied with its target.
    pub copied: Vec<String>,
    /// The same, for folders that are large and never written, or must stay up to date.
    pub linked: Vec<String>,
}

pub struct Lender<'a> {
    pub home: &'a str,
    pub users: &'a Variables,
    /// The sandbox's own folder.
    pub caches: &'a str,
}

impl Lender<'_> {
    /// The user's caches that tools read in place.
    pub fn fallbacks(&self) -> [String; 3] {
        Fallbacks::new(self.home, self.users).folders()
    }

    /// The package managers, JDKs and browsers that tools have fetched.
    pub fn for_any_project(&self) -> Vec<Loan> {
        let playwright = self.loan("$PLAYWRIGHT_BROWSERS_PATH", &[], &PLAYWRIGHT_BROWSERS);
        // Cypress writes beside its program that it has verified it.
        let cypress =
            self.loan("$CYPRESS_CACHE_FOLDER", &["*/binary_state.json".into()], &["*/Cypress", "*/Cypress.app"]);
        let playwright_on_macos =
            Loan { from: paths::join(self.home, "Library/Caches/ms-playwright"), ..playwright.clone() };
        let cypress_on_macos = Loan { from: paths::join(self.home, "Library/Caches/Cypress"), ..cypress.clone() };
        vec![
            self.loan("$COREPACK_HOME", &["lastKnownGood.json".into()], &["v1/*/*"]),
            self.loan("$GRADLE_USER_HOME/jdks", &[], &["*"]),
            self.loan("$PUPPETEER_CACHE_DIR", &["*/.metadata".into()], &["*/*"]),
            playwright,
            playwright_on_macos,
            cypress,
            cypress_on_macos,
        ]
    }

    pub fn for_lockfile(&self, name: &str, text: &str) -> Vec<Loan> {
        match name {
            "package-lock.json" | "npm-shrinkwrap.json" => {
                vec![self.loan("$npm_config_cache/_cacache/content-v2", &npm_tarballs(text), &[])]
            }
            "Cargo.lock" => vec![
                self.loan("$CARGO_HOME/registry", &crates(text), &[]),
                self.loan("$CARGO_HOME/git/db", &crates_repositories(text), &[]),
            ],
            "go.sum" => vec![self.loan("$GOMODCACHE/cache/download", &go_modules(text), &[])],
            "uv.lock" => vec![self.loan("$UV_CACHE_DIR", &wheels(text), &[])],
            "gradle-wrapper.properties" => {
                vec![self.loan("$GRADLE_USER_HOME/wrapper/dists", &["*/*/*.ok".into()], &["*/*/*"])]
            }
            "maven-wrapper.properties" => vec![self.loan("$MAVEN_USER_HOME/wrapper/dists", &[], &["*/*"])],
            _ => Vec::new(),
        }
    }

    /// `entry` starts with the variable that names the cache.
    fn loan(&self, entry: &str, copied: &[String], linked: &[&str]) -> Loan {
        Loan {
            from: expand(entry, self.home, self.users),
            to: own_place(self.caches, entry),
            copied: copied.iter().filter(|path| !path.contains("..")).cloned().collect(),
            linked: linked.iter().map(|path| path.to_string()).collect(),
        }
    }
}

/// npm files each under its hash.
fn npm_tarballs(lockfile: &str) -> Vec<String> {
    let place = |word: &str| {
        let hash = BASE64_STANDARD.decode(word.strip_prefix("sha512-")?).ok()?;
        let hex: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
        Some(format!("sha512/{}/{}/{}", hex.get(..2)?, hex.get(2..4)?, hex.get(4..)?))
    };
    lockfile.split(['"', ' ']).filter_map(place).collect()
}

fn crates(lockfile: &str) -> Vec<String> {
    let mut files = vec!["index/*/config.json".to_owned()];
    for package in packages(lockfile) {
        let (Some(name), Some(version)) = (field(package, "name"), field(package, "version")) else { continue };
        files.push(format!("cache/*/{name}-{version}.crate"));
        files.extend(index_entry(&name.to_ascii_lowercase()).map(|entry| format!("index/*/.cache/{entry}")));
    }
    files
}

/// Where a Cargo index keeps a name.
fn index_entry(name: &str) -> Option<String> {
    Some(match name.len() {
        1 | 2 => format!("{}/{name}", name.len()),
        3 => format!("3/{}/{name}", name.get(..1)?),
        _ => format!("{}/{}/{name}", name.get(..2)?, name.get(2..4)?),
    })
}

fn crates_repositories(lockfile: &str) -> Vec<String> {
    let folder = |package| {
        let address = field(package, "source")?.strip_prefix("git+")?.split(['?', '#']).next()?;
        Some(format!("{}-*", paths::file_name(address.trim_end_matches('/')).trim_end_matches(".git")))
    };
    packages(lockfile).filter_map(folder).collect()
}

fn go_modules(sums: &str) -> Vec<String> {
    let mut files = Vec::new();
    for line in sums.lines() {
        // The cache writes a capital as `!` and its small letter.
        let mut escaped = String::new();
        for character in line.chars() {
            escaped.extend(character.is_ascii_uppercase().then_some('!'));
            escaped.push(character.to_ascii_lowercase());
        }
        let [module, version, ..] = escaped.split(' ').collect::<Vec<_>>()[..] else { continue };
        let endings: &[&str] = if version.ends_with("/go.mod") { &["mod", "info"] } else { &["zip", "ziphash"] };
        let version = version.trim_end_matches("/go.mod");
        files.extend(endings.iter().map(|ending| format!("{module}/@v/{version}.{ending}")));
    }
    files
}

/// Among these are links to the unpacked wheels.
fn wheels(lockfile: &str) -> Vec<String> {
    let mut files = Vec::new();
    for package in packages(lockfile) {
        let (Some(name), Some(version)) = (field(package, "name"), field(package, "version")) else { continue };
        files.extend(["pypi", "index/*"].map(|index| format!("wheels-v*/{index}/{name}/{version}-*")));
    }
    files
}

fn packages(lockfile: &str) -> impl Iterator<Item = &str> {
    lockfile.split("[[package]]").skip(1)
}

fn field<'a>(package: &'a str, key: &str) -> Option<&'a str> {
    package.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(" = \"")?.strip_suffix('"'))
}
