use thirdshift::rules::review::shards::split;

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
