//! Finding the backlog among dropped files.

use thirdshift::base::failure::Result;
use thirdshift::ui::preview::{Picked, Snapshot};

const INDEX: &[u8] = b"### [A](features/a.md)\n\n**Requires:** none.\n";

/// The snapshot, and the paths that were read for it.
fn pick(files: &[(&str, &[u8])]) -> Result<(Snapshot, Vec<String>)> {
    let (mut picked, mut read) = (Picked::new(files.iter().map(|(path, _)| path.to_string()).collect())?, Vec::new());
    while let wanted @ [_, ..] = &picked.wanted()[..] {
        for (name, path) in wanted {
            picked.give(name, files.iter().find(|(own, _)| own == path).unwrap().1.to_vec())?;
            read.push(path.clone());
        }
    }
    Ok((picked.snapshot(), read))
}

#[test]
fn of_a_whole_project_only_the_backlog_is_read() {
    let others = ["shop/FEATURES.md", "shop/.env", "shop/demo/.claude/BUGS.md", "shop/.claude/commands/x.md"];
    let mut files: Vec<(&str, &[u8])> = others.map(|path| (path, &b""[..])).into();
    files.extend([("shop/.claude/Features.md", INDEX), ("shop/.claude/features/a.md", b"Text")]);
    let (snapshot, read) = pick(&files).unwrap();
    assert_eq!(read, ["shop/.claude/Features.md", "shop/.claude/features/a.md"]);
    assert_eq!((snapshot.project.as_str(), snapshot.files["FEATURES.md"].as_bytes()), ("shop", INDEX));
}

#[test]
fn loose_files_find_their_breakouts_by_name() {
    assert_eq!(pick(&[("FEATURES.md", INDEX), ("a.md", b"Text")]).unwrap().0.files["features/a.md"], "Text");
}

#[test]
fn what_cannot_be_opened_is_named() {
    let refusal = |files: &[(&str, &[u8])]| pick(files).unwrap_err().to_string();
    assert!(refusal(&[("notes.md", b"")]).contains("no FEATURES.md"));
    assert!(refusal(&[("a/.claude/BUGS.md", b""), ("a/.nightshift/BUGS.md", b"")]).starts_with("Both a/.claude and"));
    assert!(refusal(&[("BUGS.md", b"ok\ncaf\xe9")]).starts_with("BUGS.md:2: this file is not UTF-8"));
    let (snapshot, _) = pick(&[("FEATURES.md", INDEX), ("a.md", b"caf\xe9")]).unwrap();
    assert!(snapshot.unread["features/a.md"].contains("not UTF-8"));
}
