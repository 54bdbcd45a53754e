use thirdshift::project::detect;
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
    let cases: [Case; 10] = [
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
