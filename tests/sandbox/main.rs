//! The policy as a value. The Node tests beside this file put it to the real sandbox.

use thirdshift::base::platform::Platform;
use thirdshift::base::text::head_and_tail;
use thirdshift::rules::config::Config;
use thirdshift::rules::sandbox::loans::Lender;
use thirdshift::rules::sandbox::{
    Format, Layer, LayerKind, Link, Openings, Policy, PrivateFolder, Refusal, SettingsFile, Surroundings, Suspect,
    WallsCommand, allowed_without_walls, changes_without_walls, home, path_dependencies, suspects,
};

const WORKTREE: &str = "/home/me/app-worktrees/run-1";
const CACHES: &str = "/home/me/.cache/thirdshift/sandbox/1";

fn machine(variables: &[(&str, &str)], settings: &[(&str, Format, &str)]) -> Surroundings {
    let file = |(path, format, text): &(&str, Format, &str)| SettingsFile {
        path: path.to_string(),
        format: *format,
        text: text.to_string(),
    };
    Surroundings {
        platform: Platform::Linux,
        home: "/home/me".into(),
        variables: variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect(),
        checkouts: vec!["/home/me/app".into()],
        project: "/home/me/app".into(),
        git_dir: "/home/me/app/.git".into(),
        worktrees: vec![WORKTREE.into()],
        worktrees_folder: Some("/home/me/app-worktrees".into()),
        caches: CACHES.into(),
        programs: vec!["npm".into()],
        settings: settings.iter().map(file).collect(),
        ..Surroundings::default()
    }
}

fn policy(around: &Surroundings, openings: &str) -> Policy {
    let openings: Openings = serde_json::from_str(openings).unwrap();
    Policy::new(around, &openings, &PrivateFolder::new("/tmp", 1))
}

#[test]
fn the_worktree_is_writable_git_is_readable_and_the_rest_of_the_repository_is_hidden() {
    let around = Surroundings { sockets: vec!["/var/lib/vm/control.sock".into()], ..machine(&[], &[]) };
    let bounds = policy(&around, "{}").bounds;
    for path in [&format!("{WORKTREE}/.vscode/a"), CACHES, "/tmp/thirdshift-00000001/tmp/a"] {
        assert!(bounds.lets_write(path), "{path}");
    }
    for path in [&format!("{WORKTREE}/.git"), "/home/me/app/.git/HEAD", "/usr/lib"] {
        assert!(!bounds.lets_write(path) && !bounds.hides(path), "{path}");
    }
    let hidden = "/home/me/app/.env /home/me/app/.git/thirdshift/runs /home/me/app-worktrees/run-2 /home/me/.ssh/id \
        /home/me/notes.txt /home/me/.npm/a /run/docker.sock /tmp/ssh-1/agent /var/lib/vm/control.sock";
    for path in hidden.split_whitespace() {
        assert!(bounds.hides(path), "{path}");
    }
}

#[test]
fn other_homes_and_drives_are_hidden_but_for_their_toolchains() {
    let mut around = machine(&[], &[]);
    around.needs.readable.push("/home/linuxbrew/.linuxbrew".into());
    let bounds = policy(&around, r#"{ "read": ["/mnt/data"] }"#).bounds;
    let hidden = "/home/ada/a /root/a /Users/ada/a /mnt/c/Users/me/a /media/me/stick/a /Volumes/Backup/a /srv/www/a";
    for path in hidden.split(' ') {
        assert!(bounds.hides(path) && home::is_private(path, &around.home), "{path}");
    }
    assert!(!bounds.hides("/home/linuxbrew/.linuxbrew/bin/node") && !bounds.hides("/mnt/data/a.csv"));
    // A `bin` beside a `lib` opens none of these.
    let is_general = |folder| home::is_general(folder, &around.home, &around.variables);
    for folder in ["/mnt", "/mnt/c", "/mnt/c/Users", "/mnt/c/Users/me", "/home/ada", "/root"] {
        assert!(is_general(folder), "{folder}");
    }
    assert!(!is_general("/home/linuxbrew/.linuxbrew") && !is_general("/mnt/conda"));
}

#[test]
fn where_home_is_a_link_its_target_is_hidden_but_for_toolchains() {
    let link = |path: &str| Link { path: path.into(), target: format!("/var{path}") };
    let brew = "/home/linuxbrew/.linuxbrew";
    let mut around = Surroundings { linked_others: vec![link("/home"), link("/srv")], ..machine(&[], &[]) };
    around.needs.readable.push(brew.into());
    around.needs.links.push(link(brew));
    let bounds = policy(&around, r#"{ "read": ["/srv"] }"#).bounds;
    assert!(bounds.hides("/var/home/ada/a") && !bounds.hides("/var/srv/a"));
    assert!(bounds.shows("/var/home/linuxbrew/.linuxbrew/bin/node"));
    assert_eq!(around.by_usual_name("/var/home/ada"), "/home/ada");
}

#[test]
fn a_home_that_is_named_by_the_links_target_is_known_by_both_names() {
    let linked_others = vec![Link { path: "/home".into(), target: "/var/home".into() }];
    let around = Surroundings { home: "/var/home/me".into(), linked_others, ..machine(&[], &[]) };
    for folder in ["/home/me/.local", "/var/home/me/.local"] {
        assert!(home::is_general(&around.by_usual_name(folder), &around.home, &around.variables), "{folder}");
    }
    assert_eq!(around.by_usual_name("/var/home/ada"), "/home/ada");
}

#[test]
fn on_macos_the_proxys_password_is_in_no_argument() {
    let line = "env 'HTTP_PROXY=http://srt:pass@localhost:1' A=b=c /usr/bin/sandbox-exec -p '(x=y)' /bin/sh -c enter";
    let command = WallsCommand::of_line(line).unwrap();
    assert_eq!(command.argv, ["/usr/bin/sandbox-exec", "-p", "(x=y)", "/bin/sh", "-c", "enter"]);
    assert_eq!(command.variables[0], ("HTTP_PROXY".into(), "http://srt:pass@localhost:1".into()));
    assert_eq!(command.variables[1], ("A".into(), "b=c".into()));
}

#[test]
fn an_agent_writes_to_the_caches_only_through_its_layer() {
    let folder = "/home/me/.cache/thirdshift/sandbox/layer.1.1";
    let package = format!("{CACHES}/cargo_home/a");
    let with = |platform, kind| {
        let layer = Some(Layer { kind, folder: folder.into() });
        policy(&Surroundings { platform, layer, ..machine(&[], &[]) }, "{}")
    };
    let overlay = with(Platform::Linux, LayerKind::Overlay).bounds;
    assert!(overlay.lets_write(&package) && !overlay.lets_file_tools_write(&package) && overlay.hides(folder));
    assert!(overlay.shows(&package) && overlay.lets_file_tools_write(WORKTREE));
    for (platform, named) in [(Platform::Linux, CACHES), (Platform::Macos, folder)] {
        let copy = with(platform, LayerKind::Copy);
        assert!(!copy.bounds.lets_write(&package) && copy.bounds.lets_write(folder));
        assert_eq!(copy.variables["CARGO_HOME"], format!("{named}/cargo_home"));
    }
}

#[test]
fn each_opening_opens_its_own_place_and_no_more() {
    let openings = r#"{ "read": ["~/.aws", "data"], "write": ["~/.cache/pears"], "sockets": ["/run/pg/.s.5432"] }"#;
    let bounds = policy(&machine(&[], &[]), openings).bounds;
    for path in ["/home/me/.aws/config", "/home/me/app/data/a.csv", "/run/pg/.s.5432"] {
        assert!(!bounds.hides(path) && !bounds.lets_write(path), "{path}");
    }
    assert!(bounds.lets_write("/home/me/.cache/pears/a") && !bounds.lets_write("/home/me/.cache/other"));
    assert!(bounds.hides("/home/me/app/src") && bounds.hides("/run/docker.sock"));
}

#[test]
fn variables_hold_no_secret_and_lead_to_no_checkout_or_activated_environment() {
    let users = [
        ("PATH", "/home/me/envs/app/bin:/home/me/app/node_modules/.bin:/usr/bin"),
        ("VIRTUAL_ENV", "/home/me/envs/app"),
        ("PIP_INDEX_URL", "https://me:hush@pypi.example.com/simple"),
        ("UV_PUBLISH_TOKEN", "hush"),
        ("DATABASE_URL", "postgres://me:hush@db/app"),
        ("OPENED_KEY", "given"),
    ];
    let around = machine(&users, &[]);
    let inside = policy(&around, r#"{ "variables": ["OPENED_KEY"] }"#).variables;
    let path = format!("{WORKTREE}/node_modules/.bin:/usr/bin");
    assert!(inside["PATH"].ends_with(&format!("/own/bin:{path}")), "{}", inside["PATH"]);
    assert_eq!([&inside["CI"], &inside["OPENED_KEY"]], ["true", "given"]);
    assert_eq!(inside["PIP_INDEX_URL"], "https://pypi.example.com/simple");
    assert!(!format!("{inside:?}").contains("hush") && !inside.contains_key("VIRTUAL_ENV"));

    let changes = changes_without_walls(&around.variables, &[], &around.checkouts, WORKTREE);
    assert_eq!([&changes["PATH"], &changes["VIRTUAL_ENV"], &changes["CI"]], [&Some(path), &None, &Some("true".into())]);
}

#[test]
fn registries_come_from_the_tools_settings_however_they_were_saved() {
    let npmrc = "# registry=https://old.example.com\r\n@us:registry = https://npm.example.com/us/\r\n\
        //npm.example.com/us/:_authToken=${NPM_TOKEN}\r\nhttps-proxy=http://proxy.example.com:8080\r\n";
    let pyproject = "[project.urls]\nhome = \"https://home.example.com\"\n\n\
        [[tool.poetry.source]]\nname = \"our-own\" # ours\nurl = 'http://localhost:8081/simple'\n";
    let settings = [
        ("/home/me/.npmrc", Format::Npmrc, npmrc),
        ("/home/me/app/pyproject.toml", Format::PythonProject, pyproject),
        ("/home/me/app/requirements.txt", Format::Requirements, "-i https://pypi.example.com/simple\npear\n"),
        (
            "/home/me/.netrc",
            Format::Netrc,
            "machine bank.example.com password a\nmachine pypi.example.com\n login me password b",
        ),
    ];
    let users = [("NPM_TOKEN", "hush"), ("POETRY_HTTP_BASIC_OUR_OWN_PASSWORD", "c")];
    let policy = policy(&machine(&users, &settings), "{}");
    let named: Vec<_> = policy.bounds.domains.iter().filter(|domain| domain.ends_with("example.com")).collect();
    assert_eq!(named, ["npm.example.com", "pypi.example.com"]);
    assert_eq!(policy.bounds.ports, [8081]);
    let mut logins: Vec<_> = policy.logins.iter().map(|login| format!("{} {}", login.prefix, login.header)).collect();
    logins.sort();
    let expected = [
        "http://localhost:8081/ Basic OmM=",
        "https://npm.example.com/ Bearer hush",
        "https://npm.example.com/us/ Bearer hush",
        "https://pypi.example.com/ Basic bWU6Yg==",
    ];
    assert_eq!(logins, expected);
    assert!(!format!("{:?}", (&policy.variables, &policy.files, &policy.bounds)).contains("hush"));
}

#[test]
fn refusals_are_read_from_what_programs_print() {
    let bounds = policy(&machine(&[("DATABASE_URL", "x"), ("DEBUG", "1")], &[]), r#"{ "ports": [6379] }"#).bounds;
    let certain = |refusal| vec![Suspect::Certain(refusal)];
    let cases = [
        (
            "connection to server at \"localhost\" (::1), port 5432 failed: Connection refused",
            vec![Suspect::Port(5432)],
        ),
        ("Error: connect ECONNREFUSED 127.0.0.1:6379", vec![]),
        ("mkdir: ‘/opt/pear/a’: Read-only file system", certain(Refusal::Write("/opt/pear".into()))),
        ("Error: ~/models/pear.bin does not exist", vec![Suspect::Hidden("/home/me/models/pear.bin".into())]),
        ("Cannot connect to the daemon at unix:///run/docker.sock.", vec![Suspect::Hidden("/run/docker.sock".into())]),
        ("Unable to create '/home/me/app/.git/index.lock': Read-only file system", certain(Refusal::Git)),
        ("KeyError: 'DATABASE_URL' with DEBUG", certain(Refusal::Variable("DATABASE_URL".into()))),
        ("cat: /usr/share/pears: No such file or directory", vec![]),
    ];
    for (printed, expected) in cases {
        assert_eq!(suspects(printed, &bounds), expected, "{printed}");
    }
}

#[test]
fn a_project_lists_openings_and_cannot_turn_the_sandbox_off() {
    let cases = [
        ("false", "a project can only list openings"),
        (r#"{ "enabled": false }"#, "`enabled`"),
        (r#"{ "domains": ["https://api.example.com/"] }"#, "a host's name alone"),
        (r#"{ "domains": ["localhost:5432"] }"#, "list its port in sandbox.ports"),
        (r#"{ "ports": [80] }"#, "from 1024 up"),
        (r#"{ "write": ["$HOME/a"] }"#, "must be one path"),
        (r#"{ "variables": ["KEY=hush"] }"#, "`KEY` must be a variable's name alone"),
    ];
    for (sandbox, words) in cases {
        let failure = Config::parse("c.json", &format!(r#"{{ "sandbox": {sandbox} }}"#)).unwrap_err().to_string();
        assert!(failure.contains(words), "{failure}");
    }
    Config::parse("c.json", r#"{ "sandbox": { "domains": ["*.example.com", "a.example.com:8443", "*"] } }"#).unwrap();
}

#[test]
fn without_walls_a_builder_may_run_aliases_file_commands_and_reads_of_git() {
    let allowed = allowed_without_walls(&["npm run lint && npm run test".into()]);
    for start in ["npm run lint", "npm test", "npm run", "mv", "git log"] {
        assert!(allowed.iter().any(|line| line == start), "{start}");
    }
    assert!(!allowed.iter().any(|line| ["git", "git commit", "cargo test"].contains(&line.as_str())));
    assert!(allowed_without_walls(&[]).is_empty());
}

#[test]
fn a_long_log_keeps_its_cause_and_its_result() {
    let log = format!("npm error Missing: pear from lock file\n{}exit 1", "usage: é\n".repeat(2000));
    let kept = head_and_tail(&log, 3000);
    assert!(kept.starts_with("npm error Missing: pear") && kept.ends_with("exit 1") && kept.len() < 3100);
}

#[test]
fn each_toolchain_gets_its_registry_and_a_place_to_write_but_not_its_logins() {
    let tools = [
        ("bundle", "index.rubygems.org", "GEM_HOME"),
        ("composer", "repo.packagist.org", "COMPOSER_HOME"),
        ("mix", "repo.hex.pm", "HEX_HOME"),
        ("dotnet", "api.nuget.org", "DOTNET_CLI_HOME"),
        ("dotnet", "api.nuget.org", "NUGET_PACKAGES"),
    ];
    let users = machine(&[("GEM_HOME", "/home/me/gems")], &[]);
    for (program, domain, variable) in tools {
        let with_it = policy(&Surroundings { programs: vec![program.into()], ..users.clone() }, "{}");
        assert!(with_it.bounds.domains.contains(&domain.to_owned()), "{program}");
        assert!(with_it.bounds.lets_write(&with_it.variables[variable]), "{variable}");
        assert!(!with_it.bounds.lets_write("/home/me/gems") && !with_it.bounds.domains.contains(&"github.com".into()));
        assert!(program != "bundle" || with_it.variables["GEM_PATH"] == "/home/me/gems:");
    }
    let without = policy(&users, "{}");
    assert!(!without.bounds.domains.contains(&"repo.hex.pm".into()));
    assert!(
        without.bounds.hides("/home/me/.hex/hex.config") && without.bounds.hides("/home/me/.nuget/NuGet/NuGet.Config")
    );
}

#[test]
fn no_variable_leads_to_a_cache_of_the_users() {
    let users = [("NPM_CONFIG_CACHE", "/data/npm"), ("pnpm_config_store_dir", "/data/pnpm"), ("GOPATH", "/data/go")];
    for platform in [Platform::Linux, Platform::Macos] {
        let policy = policy(&Surroundings { platform, is_a_pnpm_project: true, ..machine(&users, &[]) }, "{}");
        assert!(!format!("{:?}", policy.variables).contains("/data"));
        assert_eq!(policy.bounds.writable, [WORKTREE, "/tmp/thirdshift-00000001/tmp", CACHES]);
    }
}

#[test]
fn lockfiles_manifests_and_settings_read_the_same_with_windows_line_ends() {
    let lender = Lender { home: "/home/me", users: &Default::default(), caches: CACHES };
    let package = "[[package]]\nname = \"pear\"\nversion = \"1.0.0\"\n";
    let lockfiles = [
        ("Cargo.lock", package, "cache/*/pear-1.0.0.crate"),
        ("uv.lock", package, "pypi/pear/1.0.0-*"),
        ("go.sum", "example.com/Pear v1.0.0 h1:a=\n", "example.com/!pear/@v/v1.0.0.zip"),
        ("package-lock.json", "{\n\"integrity\": \"sha512-AAECAw==\"\n}\n", "sha512/00/01/0203"),
    ];
    for line_end in ["\n", "\r\n"] {
        let saved = |text: &str| text.replace('\n', line_end);
        for (name, text, borrowed) in lockfiles {
            let copied = &lender.for_lockfile(name, &saved(text))[0].copied;
            assert!(copied.iter().any(|pattern| pattern.ends_with(borrowed)), "{copied:?}");
        }
        let named = path_dependencies::named_in("/code/app/go.mod", &saved("replace a => ../a\n"), "/home/me");
        assert_eq!(named, ["/code/a"]);
        let text = saved("[include]\n\tpath = ~/me\n");
        let settings = SettingsFile { path: "/home/me/.gitconfig".into(), format: Format::Other, text };
        assert_eq!(home::places_named_in(&settings, "/home/me"), ["/home/me/me"]);
    }
}
