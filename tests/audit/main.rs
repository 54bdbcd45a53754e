use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;
use futures_util::future::select;
use jiff::{SignedDuration, Timestamp};
use thirdshift::base::hosts::HostName;
use thirdshift::base::paths;
use thirdshift::project::redact::Redactor;
use thirdshift::system::host::{Adapter, Dialog};
use thirdshift::system::machine::Machine;
use thirdshift::system::places::Repository;
use thirdshift::system::tasks::Tasks;
use thirdshift::testing::{MemoryMachine, ScriptedRun};
use thirdshift::work::audit::log::{self, ToolOutcome};
use thirdshift::work::audit::scripts::commit_place;
use thirdshift::work::audit::{Auditor, Call};

#[derive(Default)]
struct Shown(RefCell<Vec<String>>);

#[async_trait(?Send)]
impl Adapter for Shown {
    fn name(&self) -> HostName {
        HostName::Claude
    }
    async fn show(&self, _: &str, text: &str) {
        self.0.borrow_mut().push(text.into());
    }
    async fn status(&self, _: &'static str, _: Option<&str>) {}
    async fn dialog(&self, _: &str, _: &str, _: &[&str]) -> Dialog {
        Dialog::Unanswered
    }
    async fn send(&self, _: &str, _: &str) -> Result<(), String> {
        Ok(())
    }
}

fn repository(is_onboarded: bool) -> MemoryMachine {
    let machine = MemoryMachine::default();
    machine.put("/repo/.git/HEAD", "");
    machine.put(if is_onboarded { "/repo/.claude/thirdshift.json" } else { "/repo/README.md" }, "{}");
    machine.script(|_| Some(ScriptedRun::default()));
    machine
}

/// Ten calls a second. Returns the file calls that they cost, and what the person was told.
fn session(machine: &MemoryMachine, calls: usize) -> (usize, Vec<String>) {
    let ((tasks, background), shown) = (Tasks::new(), Rc::new(Shown::default()));
    let auditor = Auditor::new(Rc::new(machine.clone()), shown.clone(), tasks);
    machine.run(auditor.look("/repo"));
    let before = machine.file_calls();
    let work = async {
        for number in 0..calls {
            let call =
                Call { session: "s".into(), tool: "Bash".into(), target: format!("ls {number}"), ..Call::default() };
            assert_eq!(auditor.commit_refusal("s", "/repo", &call.target).await, None);
            auditor.note(call, ToolOutcome::Ok);
            machine.sleep(SignedDuration::from_millis(100)).await;
        }
        auditor.flush().await;
    };
    machine.run(select(Box::pin(work), Box::pin(background)));
    (machine.file_calls() - before, shown.0.take())
}

fn targets(machine: &MemoryMachine) -> Vec<String> {
    let read = async { log::read(machine, &Repository::require(machine, "/repo").await?, Timestamp::UNIX_EPOCH).await };
    machine.run(read).unwrap().into_iter().flat_map(|trail| trail.rows).map(|row| row.target).collect()
}

#[test]
fn outside_an_onboarded_project_a_call_costs_no_file_access() {
    let machine = repository(false);
    assert_eq!(session(&machine, 100), (0, Vec::new()));
    assert!(machine.spawned().is_empty());
}

#[test]
fn a_long_session_is_written_in_batches_to_small_files_and_read_back_in_order() {
    let machine = repository(true);
    assert!(session(&machine, 3000).0 < 200);
    assert!(machine.files().values().all(|bytes| bytes.len() < 40_000));
    assert_eq!(targets(&machine), (0..3000).map(|number| format!("ls {number}")).collect::<Vec<_>>());
}

#[test]
fn a_value_from_the_projects_environment_file_goes_even_as_a_bare_argument() {
    let machine = repository(true);
    machine.put("/repo/.env", "PASSWORD=ls 1\n");
    machine.script(|command| {
        let lists_files = command.argv.iter().any(|word| word == "ls-files");
        Some(ScriptedRun { stdout: if lists_files { ".env\0".into() } else { String::new() }, ..Default::default() })
    });
    session(&machine, 2);
    assert_eq!(targets(&machine), ["ls 0", "[redacted]"]);
}

#[test]
fn a_torn_line_is_passed_over_and_old_files_go() {
    let machine = repository(true);
    session(&machine, 2);
    let (path, bytes) = machine.files().into_iter().find(|(path, _)| path.contains("/audit/")).unwrap();
    machine.put(&path, &bytes[..bytes.len() - 9]);
    assert_eq!(targets(&machine), ["ls 0"]);
    machine.clock.set(machine.now() + SignedDuration::from_hours(91 * 24));
    session(&machine, 0);
    session(&machine, 1);
    assert!(machine.text(&path).is_none());
}

#[test]
fn a_folder_that_cannot_be_made_private_gets_no_rows_and_one_notice() {
    let machine = repository(true);
    machine.script(|_| Some(ScriptedRun { code: 1, ..ScriptedRun::default() }));
    assert_eq!(session(&machine, 100).1.len(), 1);
    assert!(targets(&machine).is_empty());
}

#[test]
fn secrets_go_and_the_rest_stays() {
    let redactor = Redactor::of(&MemoryMachine::default().with_var("DEPLOY_KEY", "Zx81-plain"));
    for (line, kept) in [
        ("deploy q7Rk2LmZ9xTb4VwN8cYp now", "deploy [redacted] now"),
        ("ping 0a1b2c3d4e5f60718293a4b5c6d7e8f9 hf_dummy0dummy0dummy0", "ping [redacted] [redacted]"),
        ("git show 0a1b2c3d4e5f60718293a4b5c6d7e8f90a1b2c3d", "git show 0a1b2c3d4e5f60718293a4b5c6d7e8f90a1b2c3d"),
        ("jest -t parses2FilesWithoutHeaders", "jest -t parses2FilesWithoutHeaders"),
        ("deploy Zx81-plain now", "deploy [redacted] now"),
        ("PGPASSWORD='a b' psql", "PGPASSWORD=[redacted] psql"),
        ("git clone https://me:p@ss@a.example/r", "git clone https://me:[redacted]@a.example/r"),
        ("curl -H 'Authorization: Bearer abcdef' a", "curl -H 'Authorization: [redacted]' a"),
        ("curl -H \"X-Api-Key: abcd1234\" -u me:pw a", "curl -H \"X-Api-Key: [redacted]\" -u me:[redacted] a"),
        ("tool \\\n --api-key abc --fast", "tool --api-key [redacted] --fast"),
        ("mysql -u root -phunter2 db", "mysql -u root -p[redacted] db"),
        (r#"post '{"password": "hunter2"}'"#, r#"post '{"password": [redacted]}'"#),
        ("echo sk-ant-api03-abcdefghijklmnop AKIAABCDEFGHIJKLMNOP", "echo [redacted] [redacted]"),
        (
            "STRIPE_KEY=abc PASSWORD=1234 ADMIN_TOKEN=4096 x",
            "STRIPE_KEY=[redacted] PASSWORD=[redacted] ADMIN_TOKEN=[redacted] x",
        ),
        ("PASSWORD=$ecret1 x --resort-api-key=abc", "PASSWORD=[redacted] x --resort-api-key=[redacted]"),
        ("cat > .env <<EOF\nanything\nEOF", "cat > .env <<EOF"),
    ] {
        assert_eq!(redactor.target(line), kept);
    }
    for line in [
        "mkdir -p src/token",
        "grep -r password src",
        "npm run task-runner-for-everything",
        "git log -p login.js",
        "Use cache_key=user.id and MAX_TOKEN=4096.",
        "get /plots?page_token=abc",
        "API_TOKEN=$API_TOKEN USE_TOKEN=false npm test",
    ] {
        assert_eq!(redactor.target(line), line);
    }
}

#[test]
fn a_commit_is_found_as_agents_write_it_and_words_about_one_are_not() {
    for (line, dir) in [
        ("git commit -m x", ""),
        ("git add -A&&git -c a=b --no-pager commit -m \"$(cat <<'EOF'\nIt's done\nEOF\n)\"", ""),
        ("cd 'my app' && GIT_AUTHOR_NAME=x /usr/bin/git -C web commit", "my app/web"),
        ("# Let's commit\ngit commit -m '#1' # it's done", ""),
        ("(cd /w; bash -lc 'git commit -a')", "/w"),
        ("cat > a <<'EOF'\nit's\nEOF\ngit commit -a", ""),
    ] {
        assert_eq!(place_of(&repository(true), line), Some(paths::join("/repo", dir)), "{line}");
    }
    for line in [
        "echo 'git commit'",
        "git log --grep commit",
        "git commit --dry-run",
        "cat > a << EOF\ngit commit\nEOF",
        "git commit-tree x",
    ] {
        assert_eq!(place_of(&repository(true), line), None, "{line}");
    }
}

#[test]
fn a_commit_is_found_in_a_script_that_surely_makes_it() {
    let machine = repository(true);
    let scripts = r#"{ "save": "npm run lint && ./bin/save.sh", "lint": "eslint .", "spin": "npm run spin" }"#;
    machine.put("/repo/package.json", format!(r#"{{ "scripts": {scripts} }}"#));
    machine.put("/repo/bin/save.sh", "#!/bin/sh\r\ncd web\r\ngit \\\r\n  commit -am \"$1\"\r\n");
    machine.put("/repo/dev.sh", "if [ \"$1\" = save ]; then\n  git commit -a\nfi\n");
    machine.put("/repo/test.sh", "cd \"$(mktemp -d)\"\ngit init\ngit commit --allow-empty -m x\n");
    for line in ["npm run save", "yarn -s save", "bash -e bin/save.sh Done", "cd web/.. && ./bin/save.sh"] {
        assert_eq!(place_of(&machine, line).as_deref(), Some("/repo/web"), "{line}");
    }
    for line in ["npm run lint", "npm run spin", "./dev.sh check", "sh test.sh", "cat bin/save.sh", "./missing"] {
        assert_eq!(place_of(&machine, line), None, "{line}");
    }
}

#[test]
fn a_script_that_may_not_commit_is_let_run() {
    let place_with = |script: &str, line: &str| {
        let machine = repository(true);
        machine.put("/repo/x", script);
        place_of(&machine, line)
    };
    for script in [
        "if [ -n \"$SAVE\" ]; then git commit -a; fi\n",
        "[ \"$1\" = save ] && git add . && git commit\n",
        "[ -z \"$SAVE\" ] || {\ngit commit -a\n}\n",
        "save() { git commit -a; }\n",
        "case $1 in\nsave) git commit -a ;;\nesac\n",
        "usage() {\n  cat <<EOF\ngit commit -m 'is up to you'\nEOF\n}\n",
        "git -C \"$tmp\" init\ngit -C \"$tmp\" commit\n",
    ] {
        assert_eq!(place_with(script, "./x"), None, "{script}");
        assert_eq!(
            place_with(&format!("{}git commit -m init\n", script.replace(" init", " add")), "./x").as_deref(),
            Some("/repo"),
            "{script}"
        );
    }
    assert_eq!(place_with("#!/usr/bin/env node\n/*\ngit commit\n*/\n", "./x"), None);
    for line in ["bash -n x", "./x --help", "./x --dry-run"] {
        assert_eq!(place_with("git commit -a\n", line), None, "{line}");
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_is_not_read_as_a_script() {
    use std::process::Command;

    let scene = thirdshift::testing::scene::Scene::without_project();
    let pipe = format!("{}/pipe", scene.root.dir);
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    // Without a writer, a read would hang the test as it does a host.
    let mut writer = Command::new("sh").args(["-c", "echo 'git commit' > \"$0\"", &pipe]).spawn().unwrap();
    let place = scene.block_on(commit_place(&scene.machine(), &scene.root.dir, "echo | bash pipe"));
    writer.kill().unwrap();
    writer.wait().unwrap();
    assert_eq!(place, None);
}

fn place_of(machine: &MemoryMachine, line: &str) -> Option<String> {
    machine.run(commit_place(machine, "/repo", line))
}
