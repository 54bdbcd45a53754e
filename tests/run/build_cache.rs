//! What a new worktree takes over of Cargo's work, with the real Cargo.

use serde_json::json;
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

const MANIFEST: &str = "[package]\nname = \"sums\"\nedition = \"2021\"\n\n[dependencies]\nzero = \"1\"\n";
/// Cargo treats a vendored crate as it does one from a registry.
const VENDORING: &str =
    "[source.crates-io]\nreplace-with = \"vendored\"\n\n[source.vendored]\ndirectory = \"vendor\"\n";
const TEST: &str = "#[test]\nfn adds() {\n    assert_eq!(sums::sum(2, 1), 3);\n}\n";

#[test]
fn the_proof_compiles_the_old_code_again_and_no_dependency() {
    let cargo = env!("CARGO");
    let rustc = std::path::Path::new(cargo).with_file_name("rustc");
    let test = format!("RUSTC='{}' '{cargo}' test --offline --tests", rustc.display());
    let scene = project(&[
        (".gitignore", "/target\n/Cargo.lock\n"),
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", "pub fn sum(a: u8, b: u8) -> u8 { a - b + zero::ZERO }\n"),
        (CONFIG, &config(json!({ "commands": { "app": { "test": test } } }))),
    ]);
    scene.write_all(&[
        ("../vendor/zero/Cargo.toml", "[package]\nname = \"zero\"\nversion = \"1.0.0\"\nedition = \"2021\"\n"),
        ("../vendor/zero/.cargo-checksum.json", r#"{ "files": {} }"#),
        ("../vendor/zero/src/lib.rs", "pub const ZERO: u8 = 0;\n"),
        ("../.cargo/config.toml", VENDORING),
    ]);
    let work = [("src/lib.rs", "pub fn sum(a: u8, b: u8) -> u8 { a + b + zero::ZERO }\n"), ("tests/sum.rs", TEST)];
    let named = json!({ "command": test, "files": ["tests/sum.rs"] });
    scene.cast(Cast::writing(&work).changing("builder", move |_, reply| reply["test"] = named.clone()));

    let summary = run(&scene, &[]);
    assert_eq!(summary["proof"]["proven"], true, "{summary}");
    let on_base = text(&summary["proof"]["tests"][0]["onBase"]["output"]);
    assert_matches(on_base, "(?s)left: 1.*Compiling sums");
    assert_lacks(on_base, "Compiling zero");
}
