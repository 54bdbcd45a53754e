//! Running the builder's test with the change and without it.

use regex_lite::{NoExpand, Regex};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::builder::{Builder, Work};
use super::checking::Checker;
use super::flags;
use super::pass::Pass;
use super::setting::Setting;
use crate::base::failure::{Reason, Result};
use crate::base::text::{section, sha256};
use crate::base::{excerpt, paths};
use crate::engine::checks::{self, CheckResults, Inspection};
use crate::engine::workflow::Run;
use crate::engine::worktree::Worktree;
use crate::project::verify;
use crate::rules::checks::CheckKind;
use crate::rules::manifests::lists_dependencies;
use crate::rules::proof::{NamedTest, Proof, TestResult, TestRun, TriedTest};
use crate::rules::review::Row;
use crate::rules::test_conventions::{is_test_material, old_code_with_new_tests, ran_no_test};
use crate::system::files;
use crate::system::git::{Change, ChangeKind, Mode};
use crate::system::process::Output;

/// How much of each of a test's streams is kept: its faults and its end.
const OUTPUT_BYTES: usize = 3000;
/// A shell's exit codes for a command that it cannot start.
const CANNOT_START: [i32; 2] = [126, 127];
/// The key of the builder that a test goes back to.
const MEND: &str = "proof/mend";

#[derive(Clone, Copy)]
pub(super) struct Prover<'a> {
    builder: Builder<'a>,
    /// The pass's scope.
    pass: &'a Run,
}

/// The tests that a builder was sent back with, and then put something else in the place of.
#[derive(Serialize, Deserialize)]
struct Replaced {
    replaced: Vec<NamedTest>,
}

impl<'a> Prover<'a> {
    pub fn new(builder: Builder<'a>, pass: &'a Run) -> Self {
        Self { builder, pass }
    }

    /// For a head whose checks are green. A test that shows nothing goes back once.
    /// Returns the checks of the head that this leaves, with what the reviewer must know of the proof.
    pub async fn before_review(self, mut checked: CheckResults) -> Result<CheckResults> {
        let mut proof = self.prove("proof/first", &checked).await?;
        if proof.faulty_tests().next().is_some() {
            self.send_back(&proof).await?;
            checked = Checker::new(self.builder, self.pass).until_green("proof/checks").await?;
            proof = self.prove("proof/again", &checked).await?;
        }
        checked.inspections.push(for_the_reviewer(&proof));
        Ok(checked)
    }

    /// The review's fixes may have changed the work, or its test.
    pub async fn after_review(self) -> Result<()> {
        self.prove_again("proof/last").await?;
        Ok(())
    }

    /// For a head that has changed since its proof, and whose checks are green.
    pub async fn prove_again(self, key: &str) -> Result<Proof> {
        let runs = self.builder.setting.progress.summary().checks;
        self.prove(key, &CheckResults { runs, ..CheckResults::default() }).await
    }

    async fn prove(self, key: &str, checked: &CheckResults) -> Result<Proof> {
        let proof = self.pass.step(key, async |_| Box::pin(self.try_all(checked)).await).await?;
        self.builder.setting.progress.update(|summary| summary.proof = Some(proof.clone()));
        Ok(proof)
    }

    async fn send_back(self, proof: &Proof) -> Result<()> {
        self.pass.update(|state| state.activity = "mending the test".into());
        let faults: Vec<String> = proof.faulty_tests().map(TriedTest::explain).collect();
        let prompt = format!("{}\n{}", include_str!("prompts/unproven.md"), section("What happened", &faults.concat()));
        let request = self.builder.request(prompt, json!({ "unproven": faults }));
        if let Some(cause) = self.builder.edit(self.pass, MEND, &request).await? {
            self.builder.setting.progress.ask_later(&cause);
        }
        let reply = Work::ask_for(self.pass, MEND, &request).await?;
        let has_answered = reply.test().is_some() || reply.excuse().is_some();
        let mut replaced: Vec<NamedTest> = proof.faulty_tests().map(|tried| tried.test.clone()).collect();
        // A reply holds one test. If that is one of these, it says nothing of the others, which are tried again.
        let is_named_again = |test: &NamedTest| reply.test().is_some_and(|named| named.command == test.command);
        if replaced.iter().any(is_named_again) {
            replaced.retain(is_named_again);
        }
        replaced.retain(|test| has_answered && reply.test() != Some(test));
        self.pass.step("proof/replaced", async |_| Ok(Replaced { replaced })).await?;
        Ok(())
    }

    /// Every test that a builder of this run has named and not replaced.
    async fn try_all(self, checked: &CheckResults) -> Result<Proof> {
        let Builder { setting, worktree, .. } = self.builder;
        let replies = self.replies_about_the_work()?;
        let mut seen: Vec<NamedTest> =
            setting.run.results().into_iter().flat_map(|one: Replaced| one.replaced).collect();
        let tree: String = worktree.git().tree_of(&worktree.head()).await?.into();
        let mut tried = Vec::new();
        for test in replies.iter().filter_map(Work::test) {
            if !seen.contains(test) {
                seen.push(test.clone());
                let one = self.try_one(test, &tree, &tried, checked).await?;
                tried.push(one);
            }
        }
        Ok(Proof::of(tree, tried, replies.iter().rev().find_map(Work::excuse)))
    }

    /// A builder that mends a red check is left out. The test of its edit is the one that the work had broken, which
    /// rightly passes on the base.
    fn replies_about_the_work(self) -> Result<Vec<Work>> {
        let run = self.builder.setting.run;
        let mut replies: Vec<Work> = run.scope("build").results();
        for pass in Pass::scopes_so_far(run)? {
            replies.extend(pass.recorded("amend")?);
            replies.extend(pass.recorded(MEND)?);
        }
        Ok(replies)
    }

    /// Neither side runs if the same command has run on the same files: earlier in the run, or `just_now`.
    async fn try_one(
        self,
        test: &NamedTest,
        tree: &str,
        just_now: &[TriedTest],
        checked: &CheckResults,
    ) -> Result<TriedTest> {
        let Builder { setting, worktree, .. } = self.builder;
        let Setting { run, job, .. } = setting;
        let changes = worktree.git().changes(&job.base().commit, &worktree.head()).await?;
        let manifests: Vec<Change> =
            changes.iter().filter(|change| lists_dependencies(&change.path)).cloned().collect();
        let laid_over = self.files_to_lay_over(test, changes);
        let blobs: Vec<_> = laid_over.iter().chain(&manifests).map(|change| (&change.path, &change.new_blob)).collect();
        let overlay = sha256(json!([job.base().commit, blobs]).to_string().as_bytes());
        let missing = self.missing_files(test).await?;
        let mut tried = TriedTest {
            test: test.clone(),
            missing,
            laid_over: laid_over.iter().map(|change| change.path.clone()).collect(),
            overlay,
            on_head: None,
            on_base: None,
        };
        if test.files.is_empty() || !tried.missing.is_empty() {
            return Ok(tried);
        }

        let proofs: Vec<Proof> = run.results();
        let mut earlier: Vec<(&str, &TriedTest)> = just_now.iter().map(|one| (tree, one)).collect();
        earlier.extend(proofs.iter().flat_map(|proof| proof.tests.iter().map(|one| (proof.tree.as_str(), one))));
        earlier.retain(|(_, one)| one.test.command == test.command);

        let on_head = match earlier.iter().filter(|(own, _)| *own == tree).find_map(|(_, one)| one.on_head.clone()) {
            Some(known) => known,
            None => self.run_on_head(&test.command, checked).await?,
        };
        if on_head.result == TestResult::Passed {
            let alike = earlier.iter().filter(|(_, one)| one.overlay == tried.overlay);
            tried.on_base = match alike.filter_map(|(_, one)| one.on_base.clone()).next() {
                Some(known) => Some(known),
                None => Some(self.run_on_base(&test.command, &laid_over, &manifests).await?),
            };
        }
        Ok(TriedTest { on_head: Some(on_head), ..tried })
    }

    /// The test's files, and every other changed file that is a test or that its command names. Without those it
    /// could fail on the base for the mere lack of one.
    fn files_to_lay_over(self, test: &NamedTest, mut changes: Vec<Change>) -> Vec<Change> {
        let named: Vec<String> = test.files.iter().filter_map(|file| self.path_from_top(file)).collect();
        let in_command: Vec<String> = flags::words(&test.command).filter_map(|word| self.path_from_top(word)).collect();
        changes.retain(|Change { path, kind, .. }| {
            // The command may start with a `cd`. Only a new file is known by its name alone: `lib/a.js` is not `test/a.js`.
            let is_namesake = |word: &String| paths::file_name(word) == paths::file_name(path);
            let is_new_namesake =
                *kind == ChangeKind::Added && in_command.iter().any(is_namesake) && !named.iter().any(is_namesake);
            named.iter().any(|file| file.is_empty() || paths::below(file, path).is_some())
                || is_test_material(path)
                || in_command.contains(path)
                || is_new_namesake
        });
        changes
    }

    async fn missing_files(self, test: &NamedTest) -> Result<Vec<String>> {
        let worktree = self.builder.worktree;
        let mut missing = Vec::new();
        for file in &test.files {
            match self.path_from_top(file) {
                Some(path) if worktree.git().has_file(&worktree.head(), &path).await? => {}
                _ => missing.push(file.clone()),
            }
        }
        Ok(missing)
    }

    /// `None` if the file, as a builder named it, lies outside the worktree.
    fn path_from_top(self, file: &str) -> Option<String> {
        let worktree = self.builder.worktree;
        let file = paths::from_native(file.trim(), worktree.run.machine().facts().platform);
        let file = self.moved_to(worktree, &file);
        paths::below(&worktree.dir, &paths::join(&worktree.root, &file)).map(Into::into)
    }

    /// A builder may write out the path of its own worktree, or of its task's. A test must only ever see `place`.
    fn moved_to(self, place: &Worktree, text: &str) -> String {
        let of_a_builder = format!(r"{}(-task-\d+)?", regex_lite::escape(&self.builder.worktree.dir));
        let of_a_builder = Regex::new(&of_a_builder).expect("the path is escaped");
        of_a_builder.replace_all(text, NoExpand(&place.dir)).into_owned()
    }

    /// Like a check, it does not see the ignored files that agents wrote.
    async fn run_on_head(self, command: &str, checked: &CheckResults) -> Result<TestRun> {
        let Builder { setting, worktree, .. } = self.builder;
        let as_a_check = worktree.routine.checks.iter().find(|check| {
            let is_green = checked.runs.iter().any(|run| run.green && run.line == check.line);
            check.line == command.trim() && check.dir.is_empty() && is_green
        });
        if let Some(check) = as_a_check {
            return Ok(TestRun {
                result: TestResult::Passed,
                output: format!("It passed as the check {}.", check.name),
            });
        }
        setting.require_time_left()?;
        worktree.shelf().put_away().await?;
        let command = self.moved_to(worktree, command);
        let ran = checks::in_turn(worktree, setting.job.overlap_checks, run_test(worktree, &command)).await;
        worktree.shelf().drop_output().await?;
        worktree.shelf().give_back().await?;
        ran
    }

    /// In a worktree of its own, where nothing that was built from the change is used.
    async fn run_on_base(self, command: &str, laid_over: &[Change], manifests: &[Change]) -> Result<TestRun> {
        let Builder { setting, worktree, .. } = self.builder;
        let Setting { run, job, .. } = setting;
        setting.require_time_left()?;
        let lay_over_and_run = async |base: &Worktree| {
            base.borrow_build_cache(&worktree.dir).await;
            lay_over(base, &worktree.head(), laid_over).await?;
            let command = self.moved_to(base, command);
            let ran = build_and_test(base, &command).await?;
            if ran.result != TestResult::Failed || manifests.is_empty() {
                return Ok(ran);
            }
            // It may have failed for the mere lack of a dependency, so it must fail with them too.
            setting.require_time_left()?;
            lay_over(base, &worktree.head(), manifests).await?;
            let again = Box::pin(install_and_test(base, &command)).await?;
            if again.result == TestResult::Failed {
                return Ok(again);
            }
            let output = format!("{}\nWith the dependencies of the change:\n{}", ran.output, again.output);
            Ok(TestRun { result: TestResult::LackedDependencies, output })
        };
        let in_its_turn =
            async |base: &Worktree| checks::in_turn(base, job.overlap_checks, lay_over_and_run(base)).await;
        let name = format!("{}-proof", run.id());
        match checks::in_worktree(run, &setting.site(), &name, &job.base().commit, in_its_turn).await {
            Err(failure) if failure.reason == Reason::SetUpFailed => Ok(did_not_run(failure.to_string())),
            ran => ran,
        }
    }
}

/// Gives the base these files as `head` has them. A Rust file with tests inside it gives only those.
async fn lay_over(base: &Worktree, head: &str, changes: &[Change]) -> Result<()> {
    let git = base.git();
    let mut whole_files = Vec::new();
    for Change { path, old_mode, new_mode, .. } in changes {
        let is_edited_file = *old_mode == Mode::File && *new_mode == Mode::File;
        if is_edited_file && path.ends_with(".rs") && !is_test_material(path) {
            let old = git.read_file(&base.head(), path).await?.unwrap_or_default();
            let new = git.read_file(head, path).await?.unwrap_or_default();
            if let Some(text) = old_code_with_new_tests(&old, &new) {
                files::replace(base.run.machine(), &paths::join(&base.dir, path), text.as_bytes()).await?;
                continue;
            }
        }
        whole_files.push(path.clone());
    }
    git.restore_files(head, &whole_files).await
}

async fn install_and_test(base: &Worktree, command: &str) -> Result<TestRun> {
    if let Some(line) = &base.routine.install
        && let Some(log) = base.set_up().run("", line).await?
    {
        return Ok(did_not_run(format!("install: {line}\n{log}")));
    }
    build_and_test(base, command).await
}

async fn build_and_test(base: &Worktree, command: &str) -> Result<TestRun> {
    for lane in base.routine.checks.iter().filter(|check| check.kind == CheckKind::SetUp) {
        if let Some(log) = base.set_up().run(&lane.dir, &lane.line).await? {
            return Ok(did_not_run(format!("{}: {}\n{log}", lane.name, lane.line)));
        }
    }
    run_test(base, command).await
}

async fn run_test(worktree: &Worktree, command: &str) -> Result<TestRun> {
    match worktree.shell().run("", command, verify::LIMIT).await {
        Ok(output) => {
            let ran = judge(&output);
            // The worktree will be gone, and its path only makes the lines long.
            Ok(TestRun { output: ran.output.replace(&format!("{}/", worktree.dir), ""), ..ran })
        }
        Err(failure) if failure.reason == Reason::Usage => Ok(did_not_run(failure.to_string())),
        Err(failure) => Err(failure),
    }
}

fn judge(output: &Output) -> TestRun {
    let is_empty_run = || ran_no_test(&format!("{}\n{}", output.stdout, output.stderr));
    let (result, ending) = match output.code {
        _ if output.succeeded() && is_empty_run() => (TestResult::DidNotRun, "It ran no test.".into()),
        _ if output.succeeded() => (TestResult::Passed, "It exited with 0.".into()),
        _ if output.timed_out => (TestResult::DidNotRun, "It ran out of time.".into()),
        Some(code) if CANNOT_START.contains(&code) => (TestResult::DidNotRun, format!("It exited with {code}.")),
        Some(code) => (TestResult::Failed, format!("It exited with {code}.")),
        None => (TestResult::DidNotRun, "A signal ended it.".into()),
    };
    let parts = [excerpt::keep(&output.stdout, OUTPUT_BYTES), excerpt::keep(&output.stderr, OUTPUT_BYTES), ending];
    let parts: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    TestRun { result, output: parts.join("\n") }
}

fn did_not_run(output: String) -> TestRun {
    TestRun { result: TestResult::DidNotRun, output }
}

/// Code sees that a test fails, and not why. That, and whether the work could have had a test, is for the reviewer.
fn for_the_reviewer(proof: &Proof) -> Inspection {
    let mut notes = vec![format!("Thirdshift's proof: {}", proof.describe())];
    notes.extend(proof.outputs().iter().map(|(heading, output)| format!("{heading}:\n{output}")));
    if proof.proven {
        notes.push("Judge from that output whether it failed for lack of the change, and nothing else.".into());
        return Inspection { notes, ..Inspection::default() };
    }
    let text = "A test shows this change, or it is work that no test can show, such as docs or a refactor.".into();
    Inspection { notes, rows: vec![Row { id: "P-1".into(), text }], ..Inspection::default() }
}
