//! Which values of a file of settings are secrets, and how they are taken out.

use thirdshift::base::secrets::Secrets;
use thirdshift::project::secrets::gather;
use thirdshift::rules::checks::Routine;
use thirdshift::testing::{MemoryMachine, ScriptedRun};

fn of_file(name: &str, content: impl AsRef<[u8]>) -> Secrets {
    let mut secrets = Secrets::default();
    secrets.learn_file(name, content.as_ref());
    secrets
}

#[track_caller]
fn assert_knows(secrets: &Secrets, values: &[&str]) {
    for value in values {
        assert_eq!(secrets.redact(&format!("see {value} here")), "see [redacted] here", "{value}");
    }
}

#[test]
fn a_value_is_a_secret_whatever_its_name() {
    let values = ["dummyhorsebatt", "swordfish", "hunter2", "xKqPz", "correct horse battery", "482913", "pässwörter"];
    for value in values {
        assert_knows(&of_file(".env", format!("COLOUR={value}\n")), &[value]);
    }
    assert_knows(&of_file(".env", "DB_PW=tiger\n"), &["tiger"]);
}

#[test]
fn what_is_plainly_no_secret_is_left_out() {
    let plain = "DEBUG=true\nPORT=5432\nNODE_ENV=development\nMAILER=smtp\nAPP_NAME=Laravel\nHOST=127.0.0.1\n\
        TIMEOUT=600000\nMAX_TOKENS=4096\nLIMIT=1048576\nTTL=30s\nREGION=eu-central-1\nTZ=Europe/Berlin\nEMPTY=\n\
        QUOTED=\"\"\nDB_PASSWORD=postgres\nFILE=./data/dev.db\nSAME=${OTHER}\nAPI=https://api.example.com/v1\n\
        DATABASE_URL=postgres://postgres:postgres@localhost:5432/shop_development\nREDIS=redis://cache:6379/0\n\
        # Ask someone for the keys.\n\n[section]\n";
    assert_eq!(of_file(".env", plain).values(), [""; 0]);
}

#[test]
fn the_password_or_token_inside_a_value_is_a_secret_by_itself() {
    let file = "DATABASE_URL=postgres://app:dummy%40horse@db.invalid/app\nLOCAL=mysql://root:tiger@localhost/app\n\
        HOOK=https://hooks.invalid/services/T0/B0/Dummy0Hook44\nSTORE=Server=a;Password=dummyhorse;Port=1\n\
        DSN=https://0a1b2c3d4e5f6a7b@errors.invalid/1\n";
    let parts = ["dummy%40horse", "dummy@horse", "tiger", "Dummy0Hook44", "dummyhorse", "0a1b2c3d4e5f6a7b"];
    assert_knows(&of_file(".env", file), &parts);
}

#[test]
fn a_file_as_people_save_it_reads_as_a_clean_one() {
    let text = "A=dummy-first-välue\nexport B = \"dummy \\\"second\\\" value\" # Live\nC='dummy#third'\n\
        D=dummy-fourth # Old\n# E=dummy-retired-key\nF=\"dummy-line-one\ndummy-line-two\"\nG=dummy-last-value";
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect();
    let saved: [Vec<u8>; 6] = [
        text.into(),
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in saved {
        let secrets = of_file(".env", bytes);
        assert_knows(&secrets, &["dummy-first-välue", "dummy \"second\" value", "dummy#third", "dummy-fourth"]);
        assert_knows(&secrets, &["dummy-retired-key", "dummy-line-one", "dummy-line-two", "dummy-last-value"]);
    }
}

#[test]
fn other_formats_have_values_too() {
    let key = "-----BEGIN PRIVATE KEY-----\nDummyLineOfAKey+/x\nDummyEnd==\n-----END PRIVATE KEY-----\n";
    let account = serde_json::json!({ "port": 1, "keys": [{ "private": key }] }).to_string();
    for (name, content, values) in [
        ("key.pem", key, &["DummyLineOfAKey+/x", "DummyEnd=="][..]),
        ("account.json", &account, &["DummyLineOfAKey+/x", "DummyEnd=="]),
        ("database.yml", "development:\n  word: dummyhorsebatt\n", &["dummyhorsebatt"]),
        ("local.py", "import os\nSALT = 'dummy salt'\nBASE = os.getcwd()\n", &["dummy salt"]),
        (".npmrc", "//registry.invalid/:_authToken=dummy-registry\n", &["dummy-registry"]),
        ("master.key", "0a1b2c3d4e5f", &["0a1b2c3d4e5f"]),
    ] {
        let secrets = of_file(name, content);
        assert_knows(&secrets, values);
        assert_eq!(secrets.name_in("-----BEGIN PRIVATE KEY----- development: import os.getcwd()"), None, "{name}");
    }
    assert!(of_file("dev.sqlite", b"SQLite format 3\0\x01\nname=dummyhorsebatt").is_empty());
}

#[test]
fn no_end_of_a_secret_is_left_and_json_stays_json() {
    let secrets = of_file(".env", "A=dummy-left-middle\nB=middle-right-dummy\nC=abc12\nD='dummy\"quote\\d'\n");
    assert_eq!(secrets.redact("<dummy-left-middle-right-dummy>"), "<[redacted]>");
    assert_eq!(secrets.redact("fabc123 \x1b[31mabc12"), "fabc123 \x1b[31m[redacted]");
    let reply = serde_json::json!(["dummy\"quote\\d\nabc12"]).to_string();
    let event = serde_json::json!({ "text": reply }).to_string();
    assert_eq!(secrets.redact(&reply), r#"["[redacted]\n[redacted]"]"#);
    assert_eq!(secrets.redact(&event), r#"{"text":"[\"[redacted]\\n[redacted]\"]"}"#);
    assert_eq!(secrets.withhold(b"\xff abc12"), b"\xff [secret removed: C]");
    assert!(!format!("{secrets:?}").contains("dummy"));
}

#[test]
fn a_large_file_and_a_crowded_folder_give_up_their_secrets_and_not_their_data() {
    let machine = MemoryMachine::default();
    machine.script(|_| Some(ScriptedRun::default()));
    let rows = r#"{"key":"row-000123","city":"Saint-Petersburg"},"#.repeat(6000);
    machine.put("/repo/dump.json", format!(r#"[{rows}{{"apiKey":"dummy0-in-a-dump"}}]"#));
    for number in 0..101 {
        machine.put(&format!("/repo/tenants/{number}.yml"), "title: Northern Orchards\n");
    }
    machine.put("/repo/tenants/a/.env", "COLOUR=dummyhorsebatt\n");
    machine.put("/repo/tenants/b.yml", "db_password: dummy0-in-a-crowd\nurl: postgres://me:dummy0pw@db/app\n");
    machine.put("/repo/tenants/c.pem", "-----BEGIN PRIVATE KEY-----\nRHVtbXkwS2V5\n-----END PRIVATE KEY-----\n");
    machine.put("/repo/tenants/d", "q7Rk2LmZ9xTb4VwN8cYp\n");
    let routine = Routine { copy: vec!["dump.json".into(), "tenants".into()], ..Routine::default() };
    let secrets = machine.run(gather(&machine, "/repo", &routine, "HEAD")).unwrap();
    assert_knows(&secrets, &["dummy0-in-a-dump", "dummyhorsebatt", "dummy0-in-a-crowd", "dummy0pw", "RHVtbXkwS2V5"]);
    assert_knows(&secrets, &["q7Rk2LmZ9xTb4VwN8cYp"]);
    let data = "row-000123 Saint-Petersburg Northern Orchards";
    assert_eq!(secrets.redact(data), data);
}

#[test]
fn a_value_in_base64_is_taken_out_at_each_alignment_and_across_wrapped_lines() {
    use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE, Engine};
    let value = "dummy>>>horse???battery";
    let secrets = of_file(".env", format!("KEY='{value}'"));
    for length in 0..80 {
        let text = format!("{}{value}\nNEXT=1", "u".repeat(length));
        let encoded = BASE64_STANDARD.encode(&text);
        let lines: Vec<&str> = encoded.as_bytes().chunks(76).map(|line| str::from_utf8(line).unwrap()).collect();
        let in_an_address = encoded.replace('+', "%2B").replace('/', "%2F");
        let wrapped = ["\n", "\r\n", r"\n"].map(|line_end| lines.join(line_end));
        for printed in wrapped.iter().chain([&encoded, &BASE64_URL_SAFE.encode(&text), &in_an_address]) {
            let redacted = secrets.redact(printed);
            let (before, after) = redacted.split_once("[redacted]").expect(printed);
            assert!(printed.starts_with(before) && printed.ends_with(after), "{redacted}");
            assert!(printed.len() - before.len() - after.len() >= value.len() * 4 / 3 - 1, "{redacted}");
        }
    }
    let header = format!("Authorization: Basic {}\n", BASE64_STANDARD.encode(format!("me:{value}")));
    assert_eq!(secrets.redact(&header), "Authorization: Basic bWU6[redacted]k=\n");
}

#[test]
fn a_value_is_taken_out_however_an_address_or_json_escapes_it() {
    let secrets = of_file(".env", "KEY='dummy <hörse>/\"🐴\"'\nDB_PW=tiger\n");
    let printed = [
        "dummy%20%3Ch%C3%B6rse%3E%2F%22%F0%9F%90%B4%22",
        "dummy+%3ch%c3%b6rse%3e/%22%f0%9f%90%b4%22",
        r#"dummy <h\u00f6rse>/\"\ud83d\udc34\""#,
        r#"dummy \u003chörse\u003e\/\"🐴\""#,
        r#"dummy <h\\u00f6rse>/\\\"\\ud83d\\udc34\\\""#,
    ];
    assert_knows(&secrets, &printed);
    assert_eq!(secrets.redact("a\n\nme%3Atiger%40db\n"), "a\n\nme%3A[redacted]%40db\n");
    let harmless = "100% tig\ner %zz \\ \\u12 \\ud83d ö%C3 \\\\/ %";
    assert_eq!(secrets.redact(harmless), harmless);
}

#[test]
fn a_public_value_is_no_secret_in_any_encoding() {
    let mut secrets = of_file(".env", "KEY=dummyhorsebatt\n");
    assert!(secrets.forms().contains(&"ZHVtbXlob3JzZWJhdH"));
    secrets.forget_those_in("key: dummyhorsebatt");
    assert_eq!(secrets.redact("ZHVtbXlob3JzZWJhdHQ="), "ZHVtbXlob3JzZWJhdHQ=");
}

#[test]
fn no_mix_of_broken_escapes_hides_a_value_or_splits_a_character() {
    let value = "nö/dummy%41horseö";
    let secrets = of_file(".env", format!("KEY='{value}'"));
    let pieces = ["%", "%C3", "%B6", "\\", "\\u", "00f6", "\\ud83d", "\n", "n", "ö", "/", "/dummy%2541horse", value];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let text: String = (0..random.usize(..10)).filter_map(|_| random.choice(pieces)).collect();
        assert!(!secrets.redact(&text).contains(value), "{text}");
    }
}
