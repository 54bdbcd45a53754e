use thirdshift::project::{Project, detect};
use thirdshift::rules::checks::Routine;
use thirdshift::rules::manifests::{is_installs_to_rewrite, lists_dependencies};
use thirdshift::system::machine::Machine;
use thirdshift::testing::MemoryMachine;

/// The files of a project, and its [`lines`].
type Case<'a> = (&'a [(&'a str, &'a str)], &'a [&'a str]);

/// The install and then each check, with pip's long paths cut short.
fn lines(files: &[(&str, &str)]) -> Vec<String> {
    let machine = MemoryMachine::default();
    files.iter().for_each(|(path, text)| machine.put(&format!("/repo/{path}"), *text));
    let detected = machine.run(detect::commands(&machine, "/repo")).unwrap();
    let checks = detected.as_commands().checks().into_iter().map(|check| check.line);
    let all = detected.install.map(|found| found.value).into_iter().chain(checks);
    all.map(|line| line.replace("python3 -m venv .venv && ", "").replace(".venv/bin/python -m ", "")).collect()
}

#[test]
fn a_python_tool_is_used_only_if_asked_for_and_the_install_brings_it() {
    let extra = ("pyproject.toml", "[project.optional-dependencies]\ndev = [\n  \"pytest>=8\",  # not mypy\n]\n");
    let talk = "[project]\nname = \"black-scholes\"\nkeywords = [\"black\"]\ndependencies = [\"mypy-extensions\"]\n\
        # we do not use mypy\n[dependency-groups]\ntest = ['pytest-cov']\n";
    let poetry = "[tool.poetry]\nname = \"ruff\"\n[tool.poetry.group.dev.dependencies]\npytest = \"^8\"\n";
    let dotted = ("pyproject.toml", "[project]\noptional-dependencies.tests = [\n  \"pytest\",\n]\n[tool.ruff]\n");
    let hooks = (".pre-commit-config.yaml", "repos:\n  - hooks:\n      - id: black\r\n");
    let cases: [Case; 11] = [
        (
            &[dotted, hooks],
            &["pip install -e \".[dev,test,tests]\" black ruff", "ruff check .", "pytest", "black --check ."],
        ),
        (&[extra, ("requirements.txt", "flask\n")], &["pip install -r requirements.txt -e \".[dev]\"", "pytest"]),
        (&[extra, ("requirements.txt", "pytest==8\r\n")], &["pip install -r requirements.txt", "pytest"]),
        (&[extra, ("uv.lock", "")], &["uv sync --locked --extra dev", "uv run --extra dev pytest"]),
        (&[extra, ("poetry.lock", "")], &["poetry install --extras dev", "poetry run pytest"]),
        (&[("pyproject.toml", talk)], &["pip install -e \".[dev,test]\" pytest", "pytest"]),
        (
            &[("pyproject.toml", talk), ("uv.lock", "")],
            &["uv sync --locked --group test", "uv run --group test pytest"],
        ),
        (&[("pyproject.toml", poetry), ("poetry.lock", "")], &["poetry install", "poetry run pytest"]),
        (&[("pyproject.toml", "[tool.mypy]\n"), ("uv.lock", "")], &["uv sync --locked", "uv run --with mypy mypy ."]),
        (
            &[("setup.cfg", "[options.extras_require]\nqa =\n    mypy>=1\n")],
            &["pip install -e \".[dev,test,qa]\"", "mypy ."],
        ),
        (&[("requirements.txt", "flask"), ("conftest.py", "")], &["pip install -r requirements.txt pytest", "pytest"]),
    ];
    for (files, wanted) in cases {
        assert_eq!(lines(files), wanted, "{files:?}");
    }
}

#[test]
fn a_python_tool_is_installed_at_the_version_that_the_project_pins() {
    let settings = ("pyproject.toml", "[tool.ruff]\n[tool.mypy]\n");
    let hooks = "repos:\r\n  - repo: https://github.com/astral-sh/ruff-pre-commit\r\n    rev: 'v0.14.10'  # keep\r\n\
        -   repo: https://github.com/adamchainz/black-docs\n    rev: 1.0\n\
        -   repo: https://github.com/psf/black.git\n    rev: 0a1b2c3  # frozen: 25.12.0\n    hooks:\n    - id: black\n\
        -   repo: https://github.com/pre-commit/mirrors-mypy\n    rev: 1.0;reboot\n";
    let hooks = (".pre-commit-config.yaml", hooks);
    let for_mypy = ("requirements-mypy.txt", "mypy==1.19.1\ntypes-colorama\n");
    let for_docs = ("requirements-docs.txt", "sphinx\npytest\n");
    let rev_first = "repos:\n- rev: v0.14.10\n  repo: https://github.com/astral-sh/ruff-pre-commit\n- rev: 25.12.0\n";
    let cases: [Case; 6] = [
        (&[("pyproject.toml", ""), ("pytest.ini", ""), for_docs], &["pip install -e \".[dev,test]\" pytest", "pytest"]),
        (&[("pyproject.toml", ""), ("poetry.lock", ""), for_mypy], &["poetry install"]),
        (
            &[("pyproject.toml", "[tool.ruff]\n"), (".pre-commit-config.yaml", rev_first)],
            &["pip install -e \".[dev,test]\" ruff", "ruff check .", "ruff format --check ."],
        ),
        (
            &[settings, hooks, for_mypy, for_docs],
            &[
                "(pip install -e \".[dev,test]\" black==25.12.0 -r requirements-mypy.txt ruff==0.14.10 \
                 || pip install -e \".[dev,test]\" black mypy ruff)",
                "ruff check .",
                "mypy .",
                "black --check .",
            ],
        ),
        (
            &[("pyproject.toml", "[tool.mypy]\n"), hooks],
            &[
                "(pip install -e \".[dev,test]\" black==25.12.0 mypy || pip install -e \".[dev,test]\" black mypy)",
                "mypy .",
                "black --check .",
            ],
        ),
        (
            &[("pyproject.toml", ""), ("uv.lock", ""), hooks],
            &["uv sync --locked", "uv run --with black==25.12.0 black --check ."],
        ),
    ];
    for (files, wanted) in cases {
        assert_eq!(lines(files), wanted, "{files:?}");
    }
}

#[test]
fn a_change_to_what_an_install_reads_calls_for_it_again() {
    assert!(["Cargo.toml", "go.work", "api/requirements-test.txt"].into_iter().all(lists_dependencies));
    for path in ["pears.gemspec", "pom.xml", "app/build.gradle.kts", "src/App.csproj", "requirements/dev.txt"] {
        assert!(lists_dependencies(path) && !is_installs_to_rewrite(path), "{path}");
    }
    assert!(!lists_dependencies("docs/requirements.md"));
}

#[test]
fn a_node_package_is_installed_by_its_workspace_or_else_by_itself() {
    let web = ("web/package.json", r#"{ "scripts": { "test": "x" }, "dependencies": { "a": "1" } }"#);
    let (root, lock) = (("package.json", r#"{ "scripts": { "test": "x" } }"#), ("pnpm-lock.yaml", ""));
    let alone = ["cd web && npm install --no-package-lock && cd ..", "npm run test", "cd web && npm run test"];
    let yarn = ("package.json", r#"{ "workspaces": ["w*"], "packageManager": "yarn@4.1.0" }"#);
    let cases: [Case; 5] = [
        (&[root, web], &alone),
        (
            &[root, web, lock, ("pnpm-workspace.yaml", "packages:\n  - 'web'\n")],
            &["pnpm install --frozen-lockfile", "pnpm run test"],
        ),
        (&[yarn, web], &["yarn install --no-immutable", "cd web && yarn run test"]),
        (&[yarn, ("yarn.lock", "")], &["yarn install --immutable"]),
        (&[root, ("tools/tpl/package.json", "{ {{name}} }")], &["npm run test"]),
    ];
    for (files, wanted) in cases {
        assert_eq!(lines(files), wanted, "{files:?}");
    }
}

#[track_caller]
fn assert_all(cases: &[Case]) {
    for (files, wanted) in cases {
        assert_eq!(lines(files), *wanted, "{files:?}");
    }
}

/// A workflow with one job of these `run` steps.
fn workflow(steps: &[&str]) -> String {
    let steps: String = steps.iter().map(|step| format!("      - run: {step}\n")).collect();
    format!("on: [push, pull_request]\njobs:\n  check:\n    runs-on: ubuntu-latest\n    steps:\n{steps}")
}

const CI: &str = ".github/workflows/ci.yml";

#[test]
fn each_toolchain_has_its_commands() {
    let dotnet = ["dotnet restore Orchard.sln", "dotnet build Orchard.sln", "dotnet test Orchard.sln"];
    let composer = r#"{ "require-dev": { "phpstan/phpstan": "^2" }, "scripts": { "lint": ["a", "b"] } }"#;
    let php = [
        "composer install --no-interaction",
        "composer run-script lint",
        "php vendor/bin/phpstan analyse",
        "php vendor/bin/phpunit",
    ];
    let deno = "{\n  // Ours\n  \"tasks\": { \"test\": { \"command\": \"deno test -R\" }, },\n}";
    let recipes = "set shell := ['sh']\nlint file:\n  x\n@test *flags: build\n  fmt: x\nfmt mode='all':\n";
    assert_all(&[
        (&[("pom.xml", ""), ("mvnw", ""), ("core/pom.xml", "")], &["./mvnw -B test"]),
        (&[("api/pom.xml", "")], &["cd api && mvn -B test"]),
        (&[("build.gradle", ""), ("gradlew", ""), ("app/build.gradle.kts", "")], &["./gradlew check"]),
        (&[("Orchard.sln", ""), ("Trees/Trees.csproj", "")], &dotnet),
        (&[("a; b.csproj", "")], &["dotnet restore", "dotnet build", "dotnet test"]),
        (&[("Gemfile", ""), ("Rakefile", "task default: :spec\n")], &["bundle install", "bundle exec rake"]),
        (
            &[("Gemfile", ""), ("pear.gemspec", "add_development_dependency 'rspec'"), (".rubocop.yml", "")],
            &["bundle install", "bundle exec rubocop", "bundle exec rspec"],
        ),
        (&[("composer.json", composer), ("phpunit.xml.dist", "")], &php),
        (&[("mix.exs", ""), ("apps/a/mix.exs", "")], &["mix deps.get", "mix test", "mix format --check-formatted"]),
        (&[("Package.swift", ".testTarget(name: \"A\")")], &["swift build", "swift test"]),
        (&[("deno.jsonc", deno)], &["deno lint", "deno task test", "deno fmt --check"]),
        (&[("Justfile", recipes), ("Makefile", "test:\nlint:\n")], &["make lint", "just test", "just fmt"]),
    ]);
}

#[test]
fn mypy_keeps_to_the_files_that_its_settings_list() {
    let lock = ("uv.lock", "");
    let tool = ("pyproject.toml", "[dependency-groups]\ndev = [\"mypy\"]\n");
    let listed = format!("{}[tool.mypy]\nstrict = true\nfiles = [\"src\"]\n", tool.1);
    let elsewhere = format!("{}[tool.setuptools]\npackages = [\"a\"]\n", tool.1);
    assert_all(&[
        (&[("pyproject.toml", &listed), lock], &["uv sync --locked", "uv run mypy"]),
        (&[tool, ("mypy.ini", "[mypy]\r\npackages = a\r\n"), lock], &["uv sync --locked", "uv run mypy"]),
        (&[("pyproject.toml", &elsewhere), lock], &["uv sync --locked", "uv run mypy ."]),
    ]);
}

#[test]
fn what_ci_runs_comes_before_a_convention() {
    let cargo = ("Cargo.toml", "");
    let check = "cargo check --workspace --all-targets";
    let rust = workflow(&["cargo clippy -- -D warnings", "cargo test --all-features && cargo test --doc"]);
    let python = workflow(&["python -m pytest -x tests/unit", "mypy src", "pip install ruff"]);
    let dotnet = workflow(&["dotnet test -c Release --no-build"]);
    let scripts = r#"{ "scripts": { "test:ci": "x", "lint:css": "x", "build": "x" } }"#;
    let node = workflow(&["npm run test:ci\n        working-directory: web", "cd web && npm run build"]);
    assert_all(&[
        (&[cargo, (CI, &rust)], &["cargo clippy -- -D warnings", "cargo test --all-features && cargo test --doc"]),
        (&[cargo, ("Makefile", "test:\n\tdocker run x\n"), (CI, &workflow(&["cargo test"]))], &[check, "cargo test"]),
        (
            &[("requirements.txt", "pytest\nmypy"), (CI, &python)],
            &["pip install -r requirements.txt", "mypy src", "pytest -x tests/unit"],
        ),
        (&[("A.sln", ""), (CI, &dotnet)], &["dotnet restore A.sln", "dotnet build A.sln", "dotnet test -c Release"]),
        (&[("web/package.json", scripts), (CI, &node)], &["cd web && npm run build", "cd web && npm run test:ci"]),
        (&[("pom.xml", ""), (".gitlab-ci.yml", "check:\n  script:\n    - mvn -B verify\n")], &["mvn -B verify"]),
    ]);
}

#[test]
fn a_line_of_ci_that_ships_or_needs_its_job_is_never_taken() {
    let only_for_tags = workflow(&["mvn verify"]).replace("[push, pull_request]", "{ push: { tags: ['v*'] } }");
    for text in [
        workflow(&["mvn verify deploy"]),
        workflow(&["mvn install"]),
        workflow(&["mvn package jib:build"]),
        workflow(&["mvn verify -Prelease"]),
        workflow(&["mvn package -Dquarkus.container-image.push=true"]),
        workflow(&["mvn verify"]).replace("    steps:", "    environment: production\n    steps:"),
        workflow(&["mvn verify -DskipTests"]),
        workflow(&["mvn verify -P${{ matrix.profile }}", "mvn test -pl core"]),
        workflow(&["mvn verify | tee log; curl x"]),
        workflow(&["TOKEN=x mvn verify"]),
        workflow(&["mvn verify -s /home/runner/settings.xml"]),
        workflow(&["mvn verify\n        continue-on-error: true"]),
        workflow(&["mvn verify"]).replace("ubuntu", "windows"),
        only_for_tags,
        "jobs: [".into(),
    ] {
        assert_eq!(lines(&[("pom.xml", ""), (CI, &text)]), ["mvn -B test"], "{text}");
    }
}

#[test]
fn a_goal_or_a_task_of_ci_that_may_ship_is_never_taken() {
    let taken = |file: (&str, &str), line: &str| lines(&[file, (CI, &workflow(&[line]))]);
    for line in ["gradle build bintrayUpload", "gradle build jib", "gradle check --scan", "gradle test closeRepository"]
    {
        assert_eq!(taken(("build.gradle", ""), line), ["gradle check"], "{line}");
    }
    assert_eq!(taken(("build.gradle", ""), "gradle clean build -p app"), ["gradle clean build -p app"]);
    assert_eq!(taken(("Gemfile", ""), "bundle exec rake test gem:push"), ["bundle install"]);
    assert_eq!(taken(("Gemfile", ""), "rspec spec/unit"), ["bundle install", "rspec spec/unit"]);
    assert_eq!(taken(("Cargo.toml", ""), "cargo test --release")[1], "cargo test --release");

    let scripts = |scripts: &str, line| taken(("package.json", &format!(r#"{{ "scripts": {{ {scripts} }} }}"#)), line);
    assert_eq!(scripts(r#""build": "tsc", "deploy": "npm run build && x""#, "npm run build"), ["npm run build"]);
    for ships in [
        r#""build": "tsc && semantic-release""#,
        r#""build": "tsc", "postbuild": "gh-pages -d dist""#,
        r#""build": "run-s build:*", "build:site": "npm run build && ./scripts/release.sh""#,
    ] {
        assert!(scripts(ships, "npm run build").is_empty(), "{ships}");
    }
    assert!(scripts(r#""ci": "x""#, "npm ci").is_empty());

    let makefile = |image: &str| format!("ci: image\n\ttrue\nimage:\n\tdocker {image} a\ndeploy: ci\n\tscp a b:\n");
    assert_eq!(taken(("Makefile", &makefile("build")), "make ci"), ["make ci"]);
    assert!(taken(("Makefile", &makefile("push")), "make ci").is_empty());
}

#[test]
fn clippy_stands_for_cargo_check_unless_ci_checks_more_with_that() {
    let cargo = ("Cargo.toml", "");
    let clippy = "cargo clippy --all-targets";
    let with = |check: &str| lines(&[cargo, (CI, &workflow(&[check, clippy, "cargo test"]))]);
    assert_eq!(with("cargo check --all-targets --locked"), [clippy, "cargo test"]);
    assert_eq!(with("cargo check --no-default-features"), [clippy, "cargo check --no-default-features", "cargo test"]);
    assert!(!lines(&[cargo]).concat().contains("cargo check"));
}

fn routine(files: &[(&str, &str)]) -> Routine {
    let machine = MemoryMachine::default();
    files.iter().for_each(|(path, text)| machine.put(&format!("/repo/{path}"), *text));
    machine.run(routine_of(&machine, "/repo"))
}

async fn routine_of(machine: &dyn Machine, dir: &str) -> Routine {
    Project::load(machine, dir).await.unwrap().routine(machine).await.unwrap()
}

#[test]
fn a_part_that_no_check_reaches_is_named() {
    let web = [("web/package.json", r#"{ "scripts": { "test": "vitest" } }"#), ("web/a.ts", ""), ("README.md", "")];
    let unchecked = |more: &[(&str, &str)]| routine(&[&web, more].concat()).unchecked;
    let trees = [("Orchard.slnx", ""), ("src/Trees/Tree.cs", "")];
    let config = |line: &str| format!(r#"{{ "commands": {{ "a": {{ "test": "{line}" }} }} }}"#);
    let configured = |line: &str| unchecked(&[trees[0], trees[1], (".claude/thirdshift.json", &config(line))]);

    assert!(unchecked(&trees).is_empty());
    assert_eq!(configured("cd web && npm test"), ["src/ (.NET)"]);
    assert_eq!(configured("dotnet test"), ["web/ (TypeScript)"]);
    assert!(configured("./check-everything").is_empty());
    let strays = [("app/lib/a.dart", ""), ("gen.py", ""), ("vendor/a.c", ""), ("web/tools/a.py", "")];
    assert_eq!(unchecked(&strays), ["app/ (Dart)", "web/ (Python)", "gen.py (Python)"]);
    assert_eq!(unchecked(&[("go.mod", ""), ("a.go", ""), ("docs/go.mod", ""), ("docs/a.go", "")]), ["docs/ (Go)"]);
}

#[test]
fn a_makefile_checks_only_the_packages_that_it_names() {
    let web = ("web/package.json", r#"{ "scripts": { "test": "x" } }"#);
    assert_all(&[
        (&[("Makefile", "test:\n\tgo test\n"), web], &["make test", "cd web && npm run test"]),
        (&[("Makefile", "test:\n\tcd web && npm test\n"), web], &["make test"]),
    ]);
}

#[test]
fn a_forge_opens_only_for_a_toolchain_that_downloads_from_it() {
    let domains = |files: &[(&str, &str)]| routine(files).openings.domains;
    assert_eq!(domains(&[("composer.json", "{}"), ("phpunit.xml", "")]), ["api.github.com", "codeload.github.com"]);
    assert_eq!(domains(&[("Package.swift", ".package(url: \"https://github.com/o/r\")")]), ["github.com"]);
    assert!(domains(&[("Package.swift", ""), ("build.gradle", "")]).is_empty());
}

#[cfg(unix)]
#[test]
fn a_lockfile_that_a_fresh_checkout_lacks_does_not_choose_the_install() {
    let manifest = r#"{ "scripts": { "test": "x" }, "dependencies": { "a": "1" } }"#;
    for ignored in ["package-lock.json\n", ""] {
        let scene = thirdshift::testing::scene::Scene::new(&[("package.json", manifest), (".gitignore", ignored)]);
        scene.write("package-lock.json", "{}");
        let install = || scene.block_on(routine_of(&scene.machine(), &scene.path(""))).install.unwrap();
        assert_eq!(install(), "npm install --no-package-lock");
        scene.git(&["add", "--force", "package-lock.json"]);
        assert_eq!(install(), "npm ci");
    }
}

#[test]
fn ci_picks_among_build_tools_and_what_else_it_runs_is_named() {
    let maven = workflow(&["mvn clean test"]);
    assert_eq!(lines(&[("pom.xml", ""), ("build.gradle", ""), (CI, &maven)]), ["mvn clean test"]);
    let cmake = [("CMakeLists.txt", "enable_testing()"), ("Makefile", "test:\n"), (CI, &workflow(&["cmake .."]))];
    assert!(lines(&cmake)[0].ends_with("ctest --test-dir .cmake-build --output-on-failure && make test"));

    let mix = workflow(&["mix deps.get --only test", "mix test", "mix dialyzer", "./lint.sh", "echo done"]);
    let routine = routine(&[("mix.exs", ""), (CI, &mix)]);
    assert_eq!(routine.lines(), [("install".into(), "mix deps.get"), ("test".into(), "mix test")]);
    assert_eq!(routine.left_to_ci, ["mix dialyzer", "./lint.sh"]);
}

#[cfg(unix)]
#[test]
fn onboarding_writes_no_guess_that_would_overrule_the_forge_or_a_later_workflow() {
    let scene = thirdshift::testing::scene::Scene::new(&[("pom.xml", "")]);
    scene.cli(&["onboard", "--yes"]).assert_code(0);
    scene.write(CI, workflow(&["mvn verify"]));
    scene.commit("Add a workflow");
    let machine = scene.machine();
    let project = scene.block_on(Project::load(&machine, &scene.path(""))).unwrap();
    assert_eq!(project.config.default_branch, None);
    assert_eq!(scene.block_on(project.routine(&machine)).unwrap().checks[0].line, "mvn verify");
}
