use thirdshift::testing::scene::*;

pub const METHODS: [&str; 3] = ["merge", "rebase", "squash"];

pub fn merge(scene: &Scene, method: &str) -> Finished {
    scene.cli(&["merge", "--all", "--yes", "--method", method])
}

pub fn open_entries(scene: &Scene) -> Vec<String> {
    scene.read(".claude/FEATURES.md").lines().filter_map(|line| line.strip_prefix("### ")).map(Into::into).collect()
}

/// Nothing is uncommitted, and no branch or worktree of ours is left.
#[track_caller]
pub fn assert_tidy(scene: &Scene) {
    assert_eq!(scene.git(&["status", "--porcelain"]), "");
    assert_eq!(scene.git(&["branch", "--format=%(refname:short)"]), "main");
    assert_eq!(scene.git(&["worktree", "list"]).lines().count(), 1);
}
