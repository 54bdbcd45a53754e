//! Changes that could make a green check prove less. Each is put to the reviewer and shown in the report.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::base::failure::Result;
use crate::base::json;
use crate::base::paths;
use crate::base::text::{count, without_bom};
use crate::engine::worktree::Worktree;
use crate::rules::prose::is_prose;
use crate::rules::review::patch::{self, FileChange, Paths};
use crate::system::git::{Git, Patch};

const MANIFEST: &str = "package.json";
const SKIPS: &[&str] = &[
    ".skip(",
    ".skip.",
    ".only(",
    ".todo(",
    "skip: true",
    "xit(",
    "xtest(",
    "xdescribe(",
    "mark.skip",
    "mark.xfail",
    "unittest.skip",
    "#[ignore",
    "t.Skip",
    "@Disabled",
    "@Ignore",
    "[Ignore",
    "markTestSkipped",
    "(Skip =",
    "XCTSkip",
    ".disabled(",
    "@tag :skip",
    "test.ignore(",
    "ignore: true",
];
const DECLARATIONS: &[&str] = &[
    "test(",
    "it(",
    "test.",
    "it.",
    "it \"",
    "it '",
    "def test",
    "async def test",
    "#[test]",
    "func Test",
    "@Test",
    "[Fact",
    "[Theory",
    "[Test",
    "func test",
    "test \"",
    "Deno.test",
    "public function test",
];
const CI: &[&str] = &[".github/workflows/", ".github/actions/", ".circleci/", ".buildkite/", ".husky/", ".gitlab-ci"];
/// How the names of files that configure checks begin, after any dot.
const CONFIGS: &str = "thirdshift.json second-shift.config eslint biome.json prettier tsconfig jest.config vitest.config \
    playwright.config mocharc nycrc pytest.ini tox.ini setup.cfg conftest.py mypy.ini ruff.toml flake8 coveragerc \
    golangci clippy.toml rustfmt.toml rubocop rspec phpunit.xml Makefile justfile Jenkinsfile azure-pipelines \
    pre-commit-config pyproject.toml Justfile Rakefile phpstan psalm.xml phpcs.xml credo.exs formatter.exs deno.json";

#[derive(Default, Deserialize)]
struct Package {
    #[serde(default)]
    scripts: Map<String, Value>,
}

/// One file's part of a patch.
struct ChangedFile<'a> {
    paths: &'a Paths,
    added: Vec<&'a str>,
    removed: Vec<&'a str>,
}

/// The flags of the work from `base` to the worktree's head.
pub async fn raise(worktree: &Worktree, base: &str) -> Result<Vec<String>> {
    let git = worktree.git();
    let head = worktree.head();
    let patch = git.diff(Patch { context_lines: 0, ..Patch::between(base, &head) }).await? + "\n";
    let own = paths::join(paths::below(&worktree.dir, &worktree.root).unwrap_or_default(), MANIFEST);
    let mut manifests = if patch.contains(MANIFEST) { worktree.changed_since(base).await? } else { Vec::new() };
    manifests.retain(|path| paths::file_name(path) == MANIFEST);

    let mut lines: Vec<String> = worktree.routine.checks.iter().map(|check| check.line.clone()).collect();
    let mut flags = Vec::new();
    // The project's own scripts come first, since they may call a package's.
    for manifest in std::iter::once(&own).chain(manifests.iter().filter(|path| **path != own)) {
        let before = scripts(git, base, manifest).await?;
        let used = follow_scripts(&before, &mut lines);
        if used.is_empty() || !manifests.contains(manifest) {
            continue;
        }
        let after = scripts(git, &head, manifest).await?;
        let with_hooks = used.iter().flat_map(|name| ["", "pre", "post"].map(|when| format!("{when}{name}")));
        for name in with_hooks.filter(|name| before.get(name) != after.get(name)) {
            flags.push(format!("{manifest}: the script `{name}`, which a check runs, was changed"));
        }
    }
    Ok([of_patch(&patch, &lines), flags].concat())
}

async fn scripts(git: Git<'_>, commit: &str, manifest: &str) -> Result<Map<String, Value>> {
    let text = git.read_file(commit, manifest).await?.unwrap_or_default();
    let package: Package = json::from_text(without_bom(&text)).unwrap_or_default();
    Ok(package.scripts)
}

/// The names of the scripts that `lines` run, or that those run in turn. Their own lines are added to `lines`.
fn follow_scripts<'a>(scripts: &'a Map<String, Value>, lines: &mut Vec<String>) -> Vec<&'a String> {
    let mut used = Vec::new();
    while let Some((name, line)) = scripts.iter().find(|(name, _)| !used.contains(name) && names(lines, name)) {
        used.push(name);
        lines.extend(line.as_str().map(Into::into));
    }
    used
}

/// `lines` are the command lines that the checks come to.
fn of_patch(patch: &str, lines: &[String]) -> Vec<String> {
    let flags_of = |file: &FileChange| match ChangedFile::of(file) {
        Some(changed) => changed.flags(lines),
        // What cannot be read must not pass for harmless.
        None => vec![format!("{}: this could not be searched for weakened checks", file.first_line())],
    };
    patch::files(patch.trim_start()).iter().flat_map(flags_of).collect()
}

impl<'a> ChangedFile<'a> {
    fn of(file: &'a FileChange) -> Option<Self> {
        Some(Self {
            paths: file.paths.as_ref()?,
            added: file.added.iter().map(|line| line.text.trim()).collect(),
            removed: file.removed.iter().map(|line| line.trim()).collect(),
        })
    }

    fn flags(&self, check_lines: &[String]) -> Vec<String> {
        let found = [self.lost_tests(), self.skipped_tests(), self.changed_check(check_lines)];
        found.into_iter().flatten().map(|what| format!("{}: {what}", self.paths.old)).collect()
    }

    fn lost_tests(&self) -> Option<String> {
        if is_test(&self.paths.old) && (self.paths.is_deleted || !is_test(&self.paths.new)) {
            return Some("a test file was removed".into());
        }
        let declared = |lines: &[&str]| lines.iter().filter(|line| declares_a_test(line)).count();
        let lost = declared(&self.removed).saturating_sub(declared(&self.added));
        (self.holds_tests() && lost > 0).then(|| format!("{} removed", count(lost, "test")))
    }

    fn skipped_tests(&self) -> Option<String> {
        let skips = |lines: &[&str]| lines.iter().filter(|line| skips_a_test(line)).count();
        let has_more = skips(&self.added) > skips(&self.removed);
        (self.holds_tests() && has_more).then(|| "a test is now skipped, or runs alone".into())
    }

    fn changed_check(&self, check_lines: &[String]) -> Option<String> {
        let name = paths::file_name(&self.paths.old);
        if CI.iter().any(|start| self.paths.old.starts_with(start)) {
            Some("CI was changed".into())
        } else if CONFIGS.split_whitespace().any(|start| name.trim_start_matches('.').starts_with(start)) {
            Some("the config of a check was changed".into())
        } else if !self.paths.is_created && names(check_lines, name) {
            Some("a file that a check names was changed".into())
        } else {
            None
        }
    }

    fn holds_tests(&self) -> bool {
        let is_rust_test = |line: &&str| line.contains("#[test]") || line.contains("#[ignore");
        is_test(&self.paths.old) || self.added.iter().chain(&self.removed).any(is_rust_test)
    }
}

fn declares_a_test(line: &str) -> bool {
    DECLARATIONS.iter().any(|start| line.starts_with(start))
}

fn skips_a_test(line: &str) -> bool {
    let starts_word = |at: usize| !line[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    SKIPS.iter().any(|skip| line.match_indices(skip).any(|(at, _)| skip.starts_with('.') || starts_word(at)))
}

/// Whether a command line names the file or the script.
fn names(lines: &[String], name: &str) -> bool {
    lines.iter().flat_map(|line| words(line)).any(|word| paths::file_name(word) == name)
}

/// The words of a command line, any of which may be a path.
pub(super) fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || ";&|()'\"=".contains(c)).filter(|word| !word.is_empty())
}

fn is_test(path: &str) -> bool {
    let is_word = |word: &str| {
        ["test", "tests", "spec", "specs", "e2e"].contains(&word) || word.ends_with("Test") || word.ends_with("Tests")
    };
    !is_prose(path) && path.split(['/', '.', '_', '-']).any(is_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(path: &str, header: &str, hunk: &str) -> Vec<String> {
        let old = if header.starts_with("new") { "/dev/null".into() } else { format!("a/{path}") };
        let new = if header.starts_with("deleted") { "/dev/null".into() } else { format!("b/{path}") };
        let [removed, added] = ['-', '+'].map(|sign| hunk.lines().filter(|line| line.starts_with(sign)).count());
        let names = format!("diff --git a/{path} b/{path}\n{header}\n--- {old}\n+++ {new}");
        let patch = format!("{names}\n@@ -1,{removed} +1,{added} @@\n{hunk}\n");
        of_patch(&patch, &["sh ./ci/check.sh && npm test".into()])
    }

    #[test]
    fn what_weakens_a_check_is_flagged() {
        for (path, header, hunk, flag) in [
            ("src/a.test.js", "deleted file mode 100644", "-x", "a test file was removed"),
            (
                "tests/test_a.py",
                "index 1..2",
                "-def test_one():\n-def test_two():\n+def test_one(x):",
                "1 test removed",
            ),
            ("src/lib.rs", "index 1..2", "+    #[ignore]", "a test is now skipped, or runs alone"),
            ("a b/a.spec.ts", "index 1..2", "-it('a')\n+it.skip('a')", "a test is now skipped, or runs alone"),
            (".github/workflows/ci.yml", "index 1..2", "+x", "CI was changed"),
            (".eslintrc.json", "new file mode 100644", "+x", "the config of a check was changed"),
            ("ci/check.sh", "index 1..2", "+exit 0", "a file that a check names was changed"),
        ] {
            let raised = flags(path, header, hunk);
            assert!(raised.len() == 1 && raised[0].ends_with(flag), "{path}: {raised:?}");
        }
    }

    #[test]
    fn headers_without_hunks_and_quoted_names_are_read() {
        let patch = "diff --git a/tests/a.js b/old/a.js\nsimilarity index 100%\nrename from tests/a.js\nrename to old/a.js\n\
            diff --git a/logo.png b/logo.png\nindex 1..2 100644\nBinary files a/logo.png and b/logo.png differ\n\
            diff --git a/run b/run\nold mode 100644\nnew mode 100755\n\
            diff --git \"a/tests/\\\"b\" \"b/tests/\\\"b\"\ndeleted file mode 100644\nindex e69de29..0000000\n";
        let removed = ["tests/a.js: a test file was removed", "tests/\"b: a test file was removed"];
        assert_eq!(of_patch(patch, &[]), removed);
    }

    #[test]
    fn ordinary_work_is_not() {
        assert!(flags("src/a.test.js", "index 1..2", "+test('more', () => process.exit(0))").is_empty());
        assert!(flags("src/latest.rs", "index 1..2", "+items.skip(1)").is_empty());
        assert!(flags("docs/spec.md", "deleted file mode 100644", "-x").is_empty());
    }
}
