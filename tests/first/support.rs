use thirdshift::testing::scene::*;

pub const SENTENCE: &str = "Fix the crash on empty input";
pub const FIXED: &str = "echo \"${1:-nothing}\"\n";

/// Only its Makefile says how it is tested. Each builder writes a file that is named after its item.
pub fn fresh_project(files: &[(&str, &str)]) -> Scene {
    let usual = [("Makefile", "test:\n\tsh -n greet.sh\n"), ("greet.sh", "echo \"${1:?}\"\n")];
    let scene = Scene::new(&[&usual[..], files].concat());
    scene.cast(Cast::building(|call| call.write(&format!("{}.sh", call.item()), FIXED)));
    scene
}

pub fn branches(scene: &Scene) -> Vec<String> {
    let listed = scene.git(&["branch", "--list", "--format=%(refname:short)", "thirdshift/*"]);
    listed.lines().filter(|name| !name.starts_with("thirdshift/night-")).map(Into::into).collect()
}
