//! Evidence, collected by code, that a change does something: its test passes with it and fails without it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::json;
use crate::base::text::{clip, one_line, section};

// Doc comments on the fields of replies are read by the model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct NamedTest {
    /// A shell command that runs this test alone, from your folder.
    pub command: String,
    /// The test's files and fixtures, and none that holds the change itself.
    #[serde(default)]
    pub files: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proof {
    pub proven: bool,
    /// One sentence.
    pub why: String,
    /// The files that it is about, as the id of a git tree.
    pub tree: String,
    pub tests: Vec<TriedTest>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TriedTest {
    #[serde(flatten, deserialize_with = "json::flattened")]
    pub test: NamedTest,
    /// Those of its files that the branch lacks.
    pub missing: Vec<String>,
    /// The changed files that the base was given.
    #[serde(default)]
    pub laid_over: Vec<String>,
    /// A hash of the base, of what was laid over it, and of the changed lists of dependencies.
    pub overlay: String,
    /// `None` where there was no point in running it.
    pub on_head: Option<TestRun>,
    pub on_base: Option<TestRun>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TestRun {
    pub result: TestResult,
    /// The end of what it printed.
    pub output: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TestResult {
    Passed,
    Failed,
    /// It could not start, was ended, or found no test to run. That is no failure of the test.
    DidNotRun,
    /// It failed on the base, but was not seen to fail there with the dependencies of the change.
    LackedDependencies,
}

impl Proof {
    /// `excuse` is the builder's reason for naming no test.
    pub fn of(tree: String, tests: Vec<TriedTest>, excuse: Option<&str>) -> Self {
        let commands: Vec<String> = tests.iter().map(TriedTest::label).collect();
        let fault = match excuse {
            _ if !tests.is_empty() => tests.iter().find_map(TriedTest::fault),
            Some(excuse) => Some(format!("The builder names no test, and says: {}", clip(&one_line(excuse), 300))),
            None => Some("No builder named a test.".into()),
        };
        let proven = fault.is_none();
        let why = fault
            .unwrap_or_else(|| format!("{} failed before the change, and passed after it.", commands.join(" and ")));
        Self { proven, why, tree, tests }
    }

    pub fn verdict(&self) -> &'static str {
        if self.proven { "proven" } else { "not proven" }
    }

    /// ``proven. `npm test` failed before …``
    pub fn describe(&self) -> String {
        format!("{}. {}", self.verdict(), self.why)
    }

    /// Those for a builder to mend. Where a new dependency makes the difference, that may be the very work.
    pub fn faulty_tests(&self) -> impl Iterator<Item = &TriedTest> {
        self.tests.iter().filter(|tried| tried.fault().is_some() && !tried.lacked_dependencies())
    }

    /// Each output that there is, under a heading that says where it ran.
    pub fn outputs(&self) -> Vec<(String, &str)> {
        self.tests.iter().flat_map(TriedTest::outputs).collect()
    }
}

impl TriedTest {
    /// Why it shows nothing about the change. `None` if it does.
    pub fn fault(&self) -> Option<String> {
        let result = |run: &Option<TestRun>| run.as_ref().map(|run| run.result);
        let fault = match (result(&self.on_head), result(&self.on_base)) {
            _ if self.test.files.is_empty() => "comes with no test file".into(),
            _ if !self.missing.is_empty() => {
                format!("needs {}, which the branch lacks", clip(&one_line(&self.missing.join(", ")), 200))
            }
            (Some(TestResult::Passed), Some(TestResult::Failed)) => return None,
            (Some(TestResult::Passed), Some(TestResult::Passed)) => "passes without the change too".into(),
            _ if self.lacked_dependencies() => {
                "may fail without the change only for lack of the dependencies that the change brings".into()
            }
            (Some(TestResult::Passed), _) => "could not be run without the change".into(),
            _ => String::from("does not pass with the change"),
        };
        Some(format!("{} {fault}.", self.label()))
    }

    /// For a builder: what is wrong with it, what the base was given, and both outputs.
    pub fn explain(&self) -> String {
        let outputs: String = self.outputs().iter().map(|(heading, output)| section(heading, output)).collect();
        let laid_over = match self.on_base {
            Some(_) if self.laid_over.is_empty() => "No file was laid over the old code.\n\n".into(),
            Some(_) => format!("Laid over the old code: {}\n\n", clip(&one_line(&self.laid_over.join(", ")), 2000)),
            None => String::new(),
        };
        format!("{}\n\n{laid_over}{outputs}", self.fault().unwrap_or_default())
    }

    fn lacked_dependencies(&self) -> bool {
        self.on_base.as_ref().is_some_and(|run| run.result == TestResult::LackedDependencies)
    }

    fn outputs(&self) -> Vec<(String, &str)> {
        let sides = [("before", &self.on_base), ("after", &self.on_head)];
        let ran = sides.into_iter().filter_map(|(side, run)| Some((side, run.as_ref()?)));
        ran.map(|(side, run)| (format!("{} {side} the change", self.label()), run.output.as_str())).collect()
    }

    fn label(&self) -> String {
        format!("`{}`", clip(&one_line(&self.test.command), 150))
    }
}
