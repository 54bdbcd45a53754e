//! One command of a CI workflow: what it does, and whether it can be run elsewhere.

use super::shipping;
use super::table::{TOOLCHAINS, Toolchain};
use super::tree::matches_any;
use crate::base::paths;

/// What only starts the program that follows it.
const LAUNCHERS: [&str; 9] =
    ["bundle exec", "php", "uv run", "poetry run", "pdm run", "pipenv run", "python -m", "python3 -m", "npx"];
/// These rely on an earlier step of the job, and a line is complete without them.
const NEEDLESS: [&str; 2] = ["--no-build", "--no-restore"];
/// A line with one of these runs no test, whatever else it says.
const SKIPS_TESTS: &str = "-DskipTests -DskipTests=true -Dmaven.test.skip* --no-run -x --exclude-task --version";
/// A line with one of these changes the machine, or needs what only the CI machine has.
const UNFIT: &str = "install site* nextest tarpaulin --target --target=* --collect* cov* *[-:.]cov* *jacoco* --watch";
/// What Maven, Gradle and Rake may do beside a check. Any plugin can add a goal that ships, under any name.
const HARMLESS_GOALS: &str = "clean compile test-compile assemble lint rubocop *:check spotlessCheck ktlintCheck";
/// The next word is the flag's value, and no goal.
const FLAGS_WITH_VALUE: &str = "-f --file -pl --projects -p --project-dir -P -T --threads --tests";
const CHECKS_NOTHING: &str = "install ci sync restore update require pip fetch download mod setup deps.get deps.compile \
    local.* *[pP]ublish* *deploy* *upload* --version";

pub struct Line {
    pub file: String,
    pub dir: String,
    /// As it is to be run.
    pub whole: String,
    /// Without a folder, and after any launcher.
    pub program: String,
    pub arguments: Vec<String>,
    /// Whether it means the same outside its job.
    pub is_portable: bool,
    /// It is a script of the project's, or a launcher starts it.
    is_the_projects: bool,
}

impl Line {
    pub fn read(file: &str, dir: &str, command: &str) -> Option<Self> {
        let command = command.split(" #").next()?;
        let words: Vec<&str> = command.split_whitespace().filter(|word| !NEEDLESS.contains(word)).collect();
        let settings = words.iter().take_while(|word| word.contains('=')).count();
        let started = words[settings..].join(" ");
        let launched = LAUNCHERS.iter().fold(started.as_str(), |rest, launcher| {
            rest.strip_prefix(launcher).and_then(|rest| rest.strip_prefix(' ')).unwrap_or(rest)
        });
        let is_the_projects =
            launched != started || ["./", "bash ", "sh "].iter().any(|start| started.starts_with(start));
        let mut launched = launched.split(' ').skip_while(|word| word.starts_with('-'));
        let program = paths::file_name(launched.next()?).to_owned();
        let arguments: Vec<String> = launched.map(Into::into).collect();

        let whole = words.join(" ");
        let is_one_command = whole.chars().all(|c| c.is_ascii_alphanumeric() || " -_./:=,@*'\"".contains(c));
        let leaves_the_project = |word: &str| word.starts_with('/') || word.contains("=/") || word.contains("../");
        let is_unfit = |word: &&str| leaves_the_project(word) || matches_any(UNFIT, &word.replace('/', "_"));
        let is_fit = !words.iter().any(is_unfit) && !shipping::is_named_in(&whole);
        let is_portable = settings == 0 && is_one_command && shlex::split(&whole).is_some() && is_fit;
        Some(Self { file: file.into(), dir: dir.into(), whole, program, arguments, is_portable, is_the_projects })
    }

    /// See [`Toolchain::in_ci`].
    pub fn shows(&self, sign: &str, toolchain: &Toolchain) -> bool {
        let (program, verbs) = sign.split_once(' ').unwrap_or((sign, ""));
        let is_wrapper = !toolchain.wrapper.is_empty() && self.program == toolchain.wrapper;
        // To pytest and its like, `-x` means to stop at the first failure.
        let skips_tests = |word: &String| matches_any(SKIPS_TESTS, word) && (word != "-x" || program == "gradle");
        // `mix deps.get --only test` and `cargo +nightly test` are not the tests.
        let places = if toolchain.takes_several_verbs { self.arguments.len() } else { 1 };
        let has_verb = |verb: &str| match verb {
            "" => true,
            "-" => self.arguments.is_empty(),
            _ => self.arguments.iter().take(places).any(|word| word.split('.').next() == Some(verb)),
        };
        (self.program == program || is_wrapper)
            && verbs.split(' ').any(has_verb)
            && !self.arguments.iter().any(skips_tests)
    }

    /// For a program that takes several goals: whether one of them, or a profile, is not known to only build or check.
    pub fn has_unknown_goal(&self, toolchain: &Toolchain) -> bool {
        let names_a_goal = toolchain.in_ci.iter().any(|(_, sign)| sign.contains(' ') && self.shows(sign, toolchain));
        if !toolchain.takes_several_verbs || !names_a_goal {
            return false;
        }
        let is_a_check = |goal: &str| toolchain.in_ci.iter().any(|(_, sign)| sign.split(' ').any(|verb| verb == goal));
        let mut previous = "";
        for word in &self.arguments {
            let is_goal = !word.starts_with('-') && !matches_any(FLAGS_WITH_VALUE, previous);
            let is_known = is_a_check(word) || matches_any(HARMLESS_GOALS, word);
            if is_goal && !is_known || word.to_lowercase().contains("release") {
                return true;
            }
            previous = word;
        }
        false
    }

    /// Whether it is a tool or a script that could find a fault, and no mere preparation or release.
    pub fn may_check(&self) -> bool {
        let is_a_tool = TOOLCHAINS.iter().any(|toolchain| toolchain.has_program(&self.program));
        let mut words = [&self.program].into_iter().chain(self.arguments.iter().take(2));
        (is_a_tool || self.is_the_projects) && !words.any(|word| matches_any(CHECKS_NOTHING, paths::file_name(word)))
    }

    /// Whether the script has its program with all of its arguments, flags for coverage and output aside.
    pub fn is_part_of(&self, script: &str) -> bool {
        let matters = |word: &&String| !matches_any("-v -q -B --verbos* --no-progress *cov*", word);
        let arguments = self.arguments.iter().take_while(|word| *word != "|").filter(matters);
        let wanted: Vec<&String> = arguments.collect();
        script.split(['\n', '&']).any(|command| {
            let has = |word: &str| command.split_whitespace().any(|own| own == word || paths::file_name(own) == word);
            has(&self.program) && wanted.iter().all(|word| has(word))
        })
    }
}
