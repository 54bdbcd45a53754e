use serde_json::{Value, json};
use thirdshift::base::failure::Exit;
use thirdshift::testing::MemoryMachine;

pub const PROJECT: &str = "/work/app";

/// A project with these files, named from its root.
pub fn project<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> MemoryMachine {
    let machine = MemoryMachine::default();
    files.into_iter().for_each(|(path, text)| machine.put(&format!("{PROJECT}/{path}"), text));
    machine
}

pub fn report(machine: &MemoryMachine) -> Value {
    let (_, out, err) = machine.cli(PROJECT, &["ready", "--json"]);
    serde_json::from_str(&out).expect(&err)
}

/// What the report decides, without its wording. Empty groups are left out.
pub fn classification(machine: &MemoryMachine) -> Value {
    let report = report(machine);
    let each =
        |key: &str, pick: fn(&Value) -> Value| report[key].as_array().unwrap().iter().map(pick).collect::<Vec<_>>();
    let mut errors = each("structuralErrors", |error| error["title"].clone());
    errors.sort_by_key(Value::to_string);
    errors.dedup();
    let groups = [
        ("ready", each("ready", |unit| unit["title"].clone())),
        ("blocked", each("blocked", |unit| json!([unit["title"], unit["blockers"], unit["externals"]]))),
        ("external", each("external", |unit| json!([unit["title"], unit["primitives"]]))),
        ("exploring", each("exploring", |draft| draft["title"].clone())),
        ("errors", errors),
    ];
    groups.into_iter().filter(|(_, group)| !group.is_empty()).collect()
}

/// A project with these files in its backlog folder.
pub fn backlog<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> MemoryMachine {
    let machine = MemoryMachine::default();
    files.into_iter().for_each(|(path, text)| machine.put(&format!("{PROJECT}/.claude/{path}"), text));
    machine
}

pub fn file(machine: &MemoryMachine, name: &str) -> String {
    machine.text(&thirdshift::base::paths::join(PROJECT, &format!(".claude/{name}"))).expect(name)
}

/// What a command that must succeed prints.
#[track_caller]
pub fn run(machine: &MemoryMachine, args: &[&str]) -> String {
    let (exit, out, err) = machine.cli(PROJECT, args);
    assert_eq!(exit, Exit::Done, "{args:?}\n{out}{err}");
    out
}

/// The command must exit 2, say `why`, and change nothing.
#[track_caller]
pub fn refused(machine: &MemoryMachine, args: &[&str], why: &str) {
    let before = machine.files();
    let (exit, out, err) = machine.cli(PROJECT, args);
    assert!(exit == Exit::Usage && err.contains(why), "{args:?} gave {exit:?}\n{out}{err}");
    assert_eq!(machine.files(), before);
}
