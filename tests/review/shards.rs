use thirdshift::rules::review::patch;
use thirdshift::rules::review::shards::{split, without_secrets};

#[test]
fn parts_fit_and_add_up_to_the_whole() {
    let rng = &mut fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let pieces = ["\n", "\n", "夜间", "a long line of text ", "\ndiff --git a/x b/x\n"];
        let text: String = (0..rng.usize(..60)).map(|_| rng.choice(pieces).unwrap()).collect();
        let parts = split(&text, 50).into_iter().map(|part| part.replace("diff --git a/x b/x (continued)\n", ""));
        assert_eq!(parts.inspect(|part| assert!(part.len() <= 50)).collect::<String>(), text);
    }
}

#[test]
fn cuts_fall_between_files_and_a_cut_file_is_named_again() {
    let file = |name: &str, lines| format!("diff --git a/{name} b/{name}\n{}", "+line\n".repeat(lines));
    let parts = split(&(file("x", 2) + &file("y", 9)), 60);
    assert_eq!(parts, [file("x", 2), file("y", 6), format!("diff --git a/y b/y (continued)\n{}", "+line\n".repeat(3))]);
}

#[test]
fn paths_and_added_lines_are_read_as_git_writes_them() {
    let diff = concat!(
        "diff --git a/a b/c.js b/a b/c.js\nindex 1..2 100644\n--- a/a b/c.js\t\n+++ b/a b/c.js\t\n",
        "@@ -4,2 +4,3 @@ f()\n one\n--- gone\n+++ new\n+diff --git a/x b/x\n\\ No newline at end of file\n",
        "diff --git a/old.js b/src/new.js\nsimilarity index 100%\nrename from old.js\nrename to src/new.js\n",
        "diff --git \"a/q\\\"\\351.png\" \"b/q\\\"\\351.png\"\nnew file mode 100644\nindex 0..1\n",
        "Binary files /dev/null and \"b/q\\\"\\351.png\" differ\n",
        "diff --git a/run.sh b/run.sh\nold mode 100644\nnew mode 100755\n",
    );
    let files = patch::files(diff);
    let paths: Vec<_> = files.iter().filter_map(|file| file.path()).collect();
    assert_eq!(paths, ["a b/c.js", "src/new.js", "q\"\u{fffd}.png", "run.sh"]);
    assert_eq!(files[0].added.iter().map(|line| line.number).collect::<Vec<_>>(), [5, 6]);
    assert_eq!(without_secrets(diff), diff);
}

#[test]
fn an_environment_file_is_withheld_when_it_is_renamed_or_its_diff_is_damaged() {
    let renamed = "diff --git a/.env b/keys\nsimilarity index 60%\nrename from .env\nrename to keys\n\
        --- a/.env\n+++ b/keys\n@@ -1 +1 @@\n-KEY=hush\n+KEY=hush2\n";
    let damaged = "diff --git a/.env b/.env\n--- a/.env\n+++ b/.env\n@@ -1,7 +1,9 @@\n+KEY=hush\n";
    for diff in [renamed, damaged] {
        let shown = without_secrets(diff);
        assert!(shown.contains("withheld") && !shown.contains("hush"), "{shown}");
    }
}
