//! All that detection knows of each toolchain. To teach it another, add a row.
//!
//! Lists are parted by spaces, and the names of files may be globs.

use self::Step::{Format, Install, Lint, Test, Typecheck};
use self::When::{Always, File, Text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Lint,
    Typecheck,
    Test,
    Format,
    Install,
}

pub struct Toolchain {
    /// A folder with one of these files uses it.
    pub manifests: &'static str,
    /// A command line that holds one of these runs it. The first stands for `{program}` in a rule.
    pub programs: &'static str,
    /// A script in the folder that takes the program's place.
    pub wrapper: &'static str,
    /// What it checks, as [`crate::rules::coverage`] names it. Empty for one that only runs other tools.
    pub languages: &'static str,
    /// With one of these files, a folder is a package of its own, which the tool does not reach from above.
    pub apart: &'static str,
    pub tasks: Tasks,
    pub commands: Commands,
    /// How a step looks in CI: a program, and words of which one follows it. `-` stands for none at all.
    pub in_ci: &'static [(Step, &'static str)],
    /// As in `mvn clean verify`. Otherwise only the first word after the program counts.
    pub takes_several_verbs: bool,
    /// The linter finds all that the type check would.
    pub lint_checks_types: bool,
    /// The forges that it downloads from. They also take uploads, so they open only for a project that needs them.
    pub forges: &'static [(When, &'static str)],
    /// Ends each check on macOS.
    pub on_macos: &'static str,
}

/// Where the project names commands of its own.
#[derive(Clone, Copy)]
pub enum Tasks {
    None,
    /// Targets that start a line of the manifest.
    Targets,
    /// The keys of this object in the manifest, and the word that runs one.
    Json {
        key: &'static str,
        verb: &'static str,
    },
}

pub enum Commands {
    /// For each step, the first rule that holds. `{manifest}` stands for the manifest's name.
    Rules(&'static [(Step, When, &'static str)]),
    /// The manifest must be read, since it picks among several package managers.
    Node,
    Python,
}

#[derive(Clone, Copy)]
pub enum When {
    /// A mere convention.
    Always,
    File(&'static str),
    /// One of these files holds this text.
    Text(&'static str, &'static str),
}

const PLAIN: Toolchain = Toolchain {
    manifests: "",
    programs: "",
    wrapper: "",
    languages: "",
    apart: "",
    tasks: Tasks::None,
    commands: Commands::Rules(&[]),
    in_ci: &[],
    takes_several_verbs: false,
    lint_checks_types: false,
    forges: &[],
    on_macos: "",
};
const JVM: &str = "Java Kotlin Groovy Scala";
/// The build's folder ignores itself, so that no builder commits it.
const CTEST: &str = "cmake -B .cmake-build && cmake -E echo \"*\" > .cmake-build/.gitignore && cmake --build .cmake-build \
    && ctest --test-dir .cmake-build --output-on-failure";
const GEMS: &str = "Gemfile *.gemspec";

pub static TOOLCHAINS: [Toolchain; 15] = [
    Toolchain {
        manifests: "package.json",
        programs: "npm pnpm yarn bun npx node vitest jest tsc eslint",
        languages: "JavaScript TypeScript",
        apart: "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb",
        tasks: Tasks::Json { key: "scripts", verb: "run" },
        commands: Commands::Node,
        ..PLAIN
    },
    Toolchain { manifests: "justfile Justfile JUSTFILE .justfile", programs: "just", tasks: Tasks::Targets, ..PLAIN },
    Toolchain { manifests: "GNUmakefile makefile Makefile", programs: "make gmake", tasks: Tasks::Targets, ..PLAIN },
    Toolchain {
        manifests: "Cargo.toml",
        programs: "cargo",
        languages: "Rust",
        apart: "Cargo.lock",
        commands: Commands::Rules(&[
            (Install, File("Cargo.lock"), "cargo fetch --locked"),
            (Lint, Always, "cargo clippy --workspace --all-targets"),
            (Typecheck, Always, "cargo check --workspace --all-targets"),
            (Test, Always, "cargo test --workspace"),
            (Format, Always, "cargo fmt --all --check"),
        ]),
        in_ci: &[
            (Lint, "cargo clippy"),
            (Typecheck, "cargo check"),
            (Test, "cargo test nextest llvm-cov tarpaulin"),
            (Format, "cargo fmt"),
        ],
        lint_checks_types: true,
        ..PLAIN
    },
    Toolchain {
        manifests: "go.mod",
        programs: "go golangci-lint gotestsum",
        languages: "Go C",
        apart: "go.mod",
        commands: Commands::Rules(&[
            (Install, Always, "go mod download"),
            (Lint, File(".golangci.*"), "golangci-lint run"),
            (Lint, Always, "go vet ./..."),
            // A plain `go build` would leave a binary in the worktree.
            (Typecheck, Always, "go test -run=NONE ./..."),
            (Test, Always, "go test ./..."),
            (Format, Always, "go fmt ./..."),
        ]),
        in_ci: &[(Lint, "go vet"), (Lint, "golangci-lint run"), (Test, "go test")],
        ..PLAIN
    },
    Toolchain {
        manifests: "pyproject.toml setup.py setup.cfg Pipfile requirements.txt requirements-dev.txt",
        programs: "python python3 uv poetry pdm pipenv hatch tox nox pytest mypy pyright ruff flake8",
        languages: "Python",
        apart: "uv.lock poetry.lock pdm.lock Pipfile.lock",
        commands: Commands::Python,
        in_ci: &[
            (Lint, "ruff check"),
            (Lint, "flake8"),
            (Typecheck, "mypy"),
            (Typecheck, "pyright"),
            (Test, "pytest"),
            (Format, "black"),
            (Format, "ruff format"),
        ],
        ..PLAIN
    },
    Toolchain {
        manifests: "pom.xml",
        programs: "mvn mvnw",
        wrapper: "mvnw",
        languages: JVM,
        commands: Commands::Rules(&[
            (Test, Always, "{program} -B test"),
            (Format, Text("pom.xml", "spotless-maven-plugin"), "{program} -B spotless:check"),
        ]),
        in_ci: &[(Lint, "mvn checkstyle:check"), (Test, "mvn test verify package install")],
        takes_several_verbs: true,
        ..PLAIN
    },
    Toolchain {
        manifests: "settings.gradle settings.gradle.kts build.gradle build.gradle.kts",
        programs: "gradle gradlew",
        wrapper: "gradlew",
        languages: JVM,
        apart: "gradlew",
        commands: Commands::Rules(&[(Test, Always, "{program} check")]),
        in_ci: &[(Test, "gradle check build test")],
        takes_several_verbs: true,
        forges: &[(File("gradlew"), "github.com release-assets.githubusercontent.com")],
        ..PLAIN
    },
    Toolchain {
        manifests: "*.slnx *.sln *.csproj *.fsproj *.vbproj",
        programs: "dotnet",
        languages: ".NET",
        apart: "*.slnx *.sln",
        commands: Commands::Rules(&[
            (Install, Always, "dotnet restore {manifest}"),
            // `dotnet test` builds only what the tests use.
            (Typecheck, Always, "dotnet build {manifest}"),
            (Test, Text("global.json", "Microsoft.Testing.Platform"), "dotnet test"),
            (Test, Always, "dotnet test {manifest}"),
        ]),
        in_ci: &[(Typecheck, "dotnet build"), (Test, "dotnet test"), (Format, "dotnet format")],
        ..PLAIN
    },
    Toolchain {
        manifests: "Gemfile",
        programs: "bundle rake rspec rails ruby rubocop",
        languages: "Ruby",
        apart: "Gemfile",
        commands: Commands::Rules(&[
            (Install, Always, "bundle install"),
            (Lint, File(".standard.yml"), "bundle exec standardrb"),
            (Lint, File(".rubocop.yml"), "bundle exec rubocop"),
            (Test, File(".rspec"), "bundle exec rspec"),
            (Test, Text("Rakefile", "Rails.application.load_tasks"), "bundle exec rails test"),
            (Test, Text("Rakefile", "default"), "bundle exec rake"),
            (Test, Text("Rakefile", "TestTask"), "bundle exec rake test"),
            (Test, Text(GEMS, "rspec"), "bundle exec rspec"),
            (Test, Text("Rakefile", ":spec"), "bundle exec rake spec"),
            (Test, Text("Rakefile", ":test"), "bundle exec rake test"),
        ]),
        in_ci: &[(Lint, "rubocop"), (Test, "rake - test spec default"), (Test, "rspec"), (Test, "rails test")],
        takes_several_verbs: true,
        ..PLAIN
    },
    Toolchain {
        manifests: "composer.json",
        programs: "composer php phpunit pest phpstan psalm",
        languages: "PHP",
        apart: "composer.lock",
        tasks: Tasks::Json { key: "scripts", verb: "run-script" },
        commands: Commands::Rules(&[
            (Install, Always, "composer install --no-interaction"),
            (Lint, File("phpcs.xml* .phpcs.xml*"), "php vendor/bin/phpcs"),
            (Typecheck, Text("composer.json", "\"phpstan/phpstan\""), "php vendor/bin/phpstan analyse"),
            (Typecheck, Text("composer.json", "\"vimeo/psalm\""), "php vendor/bin/psalm"),
            (Test, Text("composer.json", "\"pestphp/pest\""), "php vendor/bin/pest"),
            (Test, File("phpunit.xml* phpunit.dist.xml"), "php vendor/bin/phpunit"),
            (Format, Text("composer.json", "\"laravel/pint\""), "php vendor/bin/pint --test"),
        ]),
        in_ci: &[(Lint, "phpcs"), (Typecheck, "phpstan"), (Typecheck, "psalm"), (Test, "phpunit"), (Test, "pest")],
        forges: &[(Always, "api.github.com codeload.github.com")],
        ..PLAIN
    },
    Toolchain {
        manifests: "mix.exs",
        programs: "mix elixir",
        languages: "Elixir Erlang",
        apart: "mix.lock",
        commands: Commands::Rules(&[
            (Install, Always, "mix deps.get"),
            (Lint, File(".credo.exs"), "mix credo"),
            (Test, Always, "mix test"),
            (Format, Always, "mix format --check-formatted"),
        ]),
        in_ci: &[(Lint, "mix credo"), (Typecheck, "mix compile"), (Test, "mix test coveralls"), (Format, "mix format")],
        ..PLAIN
    },
    Toolchain {
        manifests: "Package.swift",
        programs: "swift xcodebuild",
        languages: "Swift C C++ Objective-C",
        apart: "Package.swift",
        commands: Commands::Rules(&[
            (Test, Text("Package.swift", ".testTarget"), "swift test"),
            (Typecheck, Always, "swift build"),
        ]),
        in_ci: &[(Typecheck, "swift build"), (Test, "swift test")],
        forges: &[(Text("Package.swift", "github.com"), "github.com")],
        // Its own sandbox cannot start inside ours.
        on_macos: " --disable-sandbox",
        ..PLAIN
    },
    Toolchain {
        manifests: "deno.json deno.jsonc",
        programs: "deno",
        languages: "JavaScript TypeScript",
        apart: "deno.lock",
        tasks: Tasks::Json { key: "tasks", verb: "task" },
        commands: Commands::Rules(&[
            (Install, File("deno.lock"), "deno install --frozen"),
            (Lint, Always, "deno lint"),
            (Test, Always, "deno test --allow-all"),
            (Format, Always, "deno fmt --check"),
        ]),
        in_ci: &[(Lint, "deno lint"), (Typecheck, "deno check"), (Test, "deno test"), (Format, "deno fmt")],
        ..PLAIN
    },
    Toolchain {
        manifests: "CMakeLists.txt",
        programs: "cmake ctest",
        languages: "C C++ Objective-C",
        commands: Commands::Rules(&[
            (Test, Text("CMakeLists.txt", "enable_testing"), CTEST),
            (Test, Text("CMakeLists.txt", "include(CTest)"), CTEST),
        ]),
        ..PLAIN
    },
];

impl Step {
    pub const CHECKS: [Self; 4] = [Lint, Typecheck, Test, Format];

    /// The names that people give it as a task, the surest first. A form that changes no file comes before one that does.
    pub fn task_names(self) -> &'static str {
        match self {
            Lint => "lint",
            Typecheck => "typecheck type-check check-types check:types types tsc",
            Test => "test tests test:unit",
            Format => "format:check format-check fmt:check fmt-check format fmt",
            // `make install` installs the product on the machine.
            Install => "",
        }
    }

    /// Globs for names that mean it only where CI runs them.
    pub fn task_names_in_ci(self) -> &'static str {
        match self {
            Lint => "lint* *:lint check",
            Typecheck => "*:types *typecheck* analyse build",
            Test => "test:ci test-ci ci:test test:run unit ci",
            Format => "*format*check* *check*format* prettier*check*",
            Install => "",
        }
    }
}

impl Toolchain {
    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    /// Make and just check nothing by themselves.
    pub fn only_runs_others(&self) -> bool {
        self.languages.is_empty()
    }

    pub fn program(&self) -> &'static str {
        self.programs.split(' ').next().unwrap_or_default()
    }

    pub fn has_program(&self, name: &str) -> bool {
        self.programs.split(' ').any(|program| program == name)
    }

    /// The toolchains of languages whose programs a script names, outside its comments.
    pub fn named_in(script: &str) -> Vec<&'static Self> {
        let code = script.lines().filter(|line| !line.trim_start().starts_with('#'));
        let words = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)));
        let words: rustc_hash::FxHashSet<&str> = words.collect();
        let is_named = |toolchain: &&Self| toolchain.programs.split(' ').any(|program| words.contains(program));
        TOOLCHAINS.iter().filter(|toolchain| !toolchain.only_runs_others()).filter(is_named).collect()
    }

    /// The files whose text its row asks about.
    pub fn files_to_read(&self) -> impl Iterator<Item = &'static str> {
        let (rules, is_parsed): (&[_], bool) = match self.commands {
            Commands::Rules(rules) => (rules, !matches!(self.tasks, Tasks::None)),
            Commands::Node | Commands::Python => (&[], true),
        };
        let searched =
            rules.iter().filter_map(|(_, when, _)| if let Text(files, _) = when { Some(*files) } else { None });
        searched.chain(is_parsed.then_some(self.manifests))
    }
}
