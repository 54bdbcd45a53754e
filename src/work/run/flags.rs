//! Changes that could make a green check prove less. Each is put to the reviewer and shown in the report.

use serde_json::{Map, Value};

use crate::base::failure::Result;
use crate::base::paths;
use crate::base::text::count;
use crate::engine::worktree::Worktree;
use crate::system::git::Git;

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
];
const DECLARATIONS: &[&str] =
    &["test(", "it(", "test.", "it.", "it \"", "it '", "def test", "async def test", "#[test]", "func Test", "@Test"];
const CI: &[&str] = &[".github/workflows/", ".github/actions/", ".circleci/", ".buildkite/", ".husky/", ".gitlab-ci"];
/// How the names of files that configure checks begin, after any dot.
const CONFIGS: &str = "thirdshift.json second-shift.config eslint biome.json prettier tsconfig jest.config vitest.config \
    playwright.config mocharc nycrc pytest.ini tox.ini setup.cfg conftest.py mypy.ini ruff.toml flake8 coveragerc \
    golangci clippy.toml rustfmt.toml rubocop rspec phpunit.xml Makefile justfile Jenkinsfile azure-pipelines \
    pre-commit-config pyproject.toml";

/// The flags of the work from `base` to the worktree's head.
pub async fn raise(worktree: &Worktree, base: &str) -> Result<Vec<String>> {
    let (git, head) = (worktree.git(), worktree.head());
    let patch = git.patch(&["-M", "-U0", base, &head]).await?;
    let own = paths::join(paths::below(&worktree.dir, &worktree.root).unwrap_or_default(), MANIFEST);
    let mut changed = match patch.contains(MANIFEST) {
        true => worktree.changed_since(base).await?,
        false => Vec::new(),
    };
    changed.retain(|path| paths::file_name(path) == MANIFEST);
    let mut lines: Vec<String> = worktree.routine.checks.iter().map(|check| check.line.clone()).collect();
    let mut flags = Vec::new();
    // The project's own scripts come first, since they may call a package's.
    for manifest in std::iter::once(&own).chain(changed.iter().filter(|path| **path != own)) {
        let (before, mut used) = (scripts(git, base, manifest).await?, Vec::new());
        // One script may call another.
        while let Some((name, line)) = before.iter().find(|(name, _)| !used.contains(name) && names(&lines, name)) {
            used.push(name);
            lines.extend(line.as_str().map(Into::into));
        }
        if !used.is_empty() && changed.contains(manifest) {
            let after = scripts(git, &head, manifest).await?;
            let all = used.iter().flat_map(|name| ["", "pre", "post"].map(|when| format!("{when}{name}")));
            let edited = all.filter(|name| before.get(name) != after.get(name));
            flags
                .extend(edited.map(|name| format!("{manifest}: the script `{name}`, which a check runs, was changed")));
        }
    }
    Ok([of_patch(&patch, &lines), flags].concat())
}

async fn scripts(git: Git<'_>, commit: &str, manifest: &str) -> Result<Map<String, Value>> {
    let text = git.query(&["cat-file", "blob", &format!("{commit}:{manifest}")]).await?.unwrap_or_default();
    let package: Value = serde_json::from_str(crate::base::text::without_bom(&text)).unwrap_or_default();
    Ok(package["scripts"].as_object().cloned().unwrap_or_default())
}

/// `lines` are the command lines that the checks come to.
fn of_patch(patch: &str, lines: &[String]) -> Vec<String> {
    let mut flags = Vec::new();
    for file in format!("\n{patch}").split("\ndiff --git ").skip(1) {
        let (header, hunks) = file.split_once("\n@@").unwrap_or((file, ""));
        let field = |name| header.lines().find_map(|line| line.strip_prefix(name));
        let first = header.lines().next().unwrap_or_default();
        let path = first.rsplit_once("b/").filter(|_| first.ends_with('"')).or(first.rsplit_once(" b/"));
        let path = path.map_or(first, |(_, path)| path).trim_end_matches('"');
        let (old, is_new) = (field("rename from ").unwrap_or(path), field("new file").is_some());
        let tally = |sign: char, test: &dyn Fn(&str) -> bool| {
            hunks.lines().filter_map(|line| line.strip_prefix(sign)).filter(|line| test(line.trim())).count()
        };
        let declares = |line: &str| DECLARATIONS.iter().any(|start| line.starts_with(start));
        let skips = |line: &str| {
            let starts_word = |at: usize| !line[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
            SKIPS.iter().any(|skip| line.match_indices(skip).any(|(at, _)| skip.starts_with('.') || starts_word(at)))
        };
        let holds_tests = is_test(old) || hunks.contains("#[test]") || hunks.contains("#[ignore");
        let lost = tally('-', &declares).saturating_sub(tally('+', &declares));
        let name = paths::file_name(old).trim_start_matches('.');
        let mut flag = |what: String| flags.push(format!("{old}: {what}"));
        if is_test(old) && (field("deleted file").is_some() || !is_test(path)) {
            flag("a test file was removed".into());
        } else if holds_tests && lost > 0 {
            flag(format!("{} removed", count(lost, "test")));
        }
        if holds_tests && tally('+', &skips) > tally('-', &skips) {
            flag("a test is now skipped, or runs alone".into());
        }
        if CI.iter().any(|start| old.starts_with(start)) {
            flag("CI was changed".into());
        } else if CONFIGS.split_whitespace().any(|start| name.starts_with(start)) {
            flag("the config of a check was changed".into());
        } else if !is_new && names(lines, paths::file_name(old)) {
            flag("a file that a check names was changed".into());
        }
    }
    flags
}

fn names(lines: &[String], name: &str) -> bool {
    let mut words = lines.iter().flat_map(|line| line.split(|c: char| c.is_whitespace() || ";&|()'\"=".contains(c)));
    words.any(|word| paths::file_name(word) == name)
}

fn is_test(path: &str) -> bool {
    let is_prose = [".md", ".txt", ".rst"].iter().any(|ending| path.ends_with(ending));
    let is_word = |word: &str| {
        ["test", "tests", "spec", "specs", "e2e"].contains(&word) || word.ends_with("Test") || word.ends_with("Tests")
    };
    !is_prose && path.split(['/', '.', '_', '-']).any(is_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(path: &str, header: &str, hunk: &str) -> Vec<String> {
        let patch = format!("diff --git a/{path} b/{path}\n{header}\n@@ -1 +1 @@\n{hunk}");
        of_patch(&patch, &["sh ./ci/check.sh && npm test".into()])
    }

    #[test]
    fn what_weakens_a_check_is_flagged() {
        for (path, header, hunk, flag) in [
            ("src/a.test.js", "deleted file mode 100644", "-x", "a test file was removed"),
            ("tests/test_a.py", "index", "-def test_one():\n-def test_two():\n+def test_one(x):", "1 test removed"),
            ("src/lib.rs", "index", "+    #[ignore]", "a test is now skipped, or runs alone"),
            ("a b/a.spec.ts", "index", "-it('a')\n+it.skip('a')", "a test is now skipped, or runs alone"),
            (".github/workflows/ci.yml", "index", "+x", "CI was changed"),
            (".eslintrc.json", "new file mode 100644", "+x", "the config of a check was changed"),
            ("ci/check.sh", "index", "+exit 0", "a file that a check names was changed"),
        ] {
            let raised = flags(path, header, hunk);
            assert!(raised.len() == 1 && raised[0].ends_with(flag), "{path}: {raised:?}");
        }
    }

    #[test]
    fn ordinary_work_is_not() {
        assert!(flags("src/a.test.js", "index", "+test('more', () => process.exit(0))").is_empty());
        assert!(flags("src/latest.rs", "index", "+items.skip(1)").is_empty());
        assert!(flags("docs/spec.md", "deleted file mode 100644", "-x").is_empty());
    }
}
