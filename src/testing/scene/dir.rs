//! What a person, or an agent, does in a folder.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::rc::Rc;

use serde_json::Value;

use crate::base::paths;

/// Cheap to clone into a script. Any method panics if it fails.
#[derive(Debug, Clone)]
pub struct Dir {
    pub dir: String,
    env: Rc<BTreeMap<String, String>>,
}

impl Dir {
    pub(super) fn new(dir: String, env: BTreeMap<String, String>) -> Self {
        Self { dir, env: Rc::new(env) }
    }

    pub fn path(&self, name: &str) -> String {
        paths::join(&self.dir, name)
    }

    pub fn at(&self, name: &str) -> Self {
        Self { dir: self.path(name), env: self.env.clone() }
    }

    /// Text that starts with `#!` is executable.
    #[track_caller]
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(paths::join(&path, "..")).expect(&path);
        fs::write(&path, &content).expect(&path);
        if content.as_ref().starts_with(b"#!") {
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).expect(&path);
        }
    }

    #[track_caller]
    pub fn write_all(&self, files: &[(&str, &str)]) {
        for (name, content) in files {
            self.write(name, content);
        }
    }

    /// A file, a link or a whole folder, if it is there.
    #[track_caller]
    pub fn remove(&self, name: &str) {
        let path = self.path(name);
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_dir() => fs::remove_dir_all(&path).expect(&path),
            Ok(_) => fs::remove_file(&path).expect(&path),
            Err(_) => {}
        }
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).expect(name)).into_owned()
    }

    #[track_caller]
    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).expect(name)
    }

    pub fn exists(&self, name: &str) -> bool {
        Path::new(&self.path(name)).exists()
    }

    /// What a folder holds, sorted. A missing one is empty.
    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(name)).into_iter().flatten().flatten();
        let mut names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    /// Every file at any depth, sorted. Links are not followed.
    pub fn files(&self) -> Vec<String> {
        let mut files = Vec::new();
        for name in self.list(".") {
            if fs::symlink_metadata(self.path(&name)).is_ok_and(|found| found.is_dir()) {
                files.extend(self.at(&name).files().iter().map(|inner| format!("{name}/{inner}")));
            } else {
                files.push(name);
            }
        }
        files
    }

    /// What a program prints, trimmed.
    #[track_caller]
    pub fn exec(&self, program: &str, args: &[&str]) -> String {
        let mut command = std::process::Command::new(program);
        let output = command.args(args).current_dir(&self.dir).env_clear().envs(&*self.env).output().expect(program);
        let stdout = String::from_utf8_lossy(&output.stdout);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{program} {args:?} failed in {}:\n{stdout}{stderr}", self.dir);
        stdout.trim().to_owned()
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.exec("git", args)
    }

    /// Makes it a repository with these files committed on `main`.
    #[track_caller]
    pub fn init(&self, files: &[(&str, &str)]) {
        fs::create_dir_all(&self.dir).expect(&self.dir);
        self.write_all(files);
        self.git(&["init", "--quiet", "--initial-branch=main"]);
        self.commit("Start");
    }

    /// Commits everything.
    #[track_caller]
    pub fn commit(&self, message: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", message]);
    }

    /// Commits these files on another branch, as a person would, and goes back to `main`.
    #[track_caller]
    pub fn commit_on(&self, branch: &str, files: &[(&str, &str)]) {
        self.git(&["switch", "--quiet", branch]);
        self.write_all(files);
        self.commit("Mine");
        self.git(&["switch", "--quiet", "main"]);
    }

    /// Where a run, a review or a night keeps its state.
    pub fn run_folder(&self, id: &str) -> Self {
        self.at(&format!(".git/thirdshift/runs/{id}"))
    }

    #[track_caller]
    pub fn journal(&self, id: &str) -> Vec<Value> {
        self.run_folder(id).read("journal.jsonl").lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    #[track_caller]
    pub fn tip(&self, name: &str) -> String {
        self.git(&["rev-parse", name])
    }

    /// Of the commits that `branch` adds to `main`, oldest first.
    #[track_caller]
    pub fn subjects(&self, branch: &str) -> Vec<String> {
        lines(&self.git(&["log", "--reverse", "--format=%s", &format!("main..{branch}")]))
    }

    /// The files in which `branch` differs from `main`.
    #[track_caller]
    pub fn changed(&self, branch: &str) -> Vec<String> {
        lines(&self.git(&["diff", "--name-only", "main", branch]))
    }

    /// A file as `branch` has it, ending in one newline.
    #[track_caller]
    pub fn shown(&self, branch: &str, file: &str) -> String {
        self.git(&["show", &format!("{branch}:{file}")]) + "\n"
    }

    /// Every byte of the user's checkout, their index, HEAD and config, and every ref but our branches.
    #[track_caller]
    pub fn checkout(&self) -> Vec<String> {
        let is_theirs =
            |name: &String| !name.starts_with(".git/") || [".git/index", ".git/HEAD", ".git/config"].contains(&&**name);
        let digest = |name: String| {
            format!("{name} {}", crate::base::text::sha256(&fs::read(self.path(&name)).unwrap_or_default()))
        };
        let refs = lines(&self.git(&["for-each-ref"]));
        let refs = refs.into_iter().filter(|line| !line.contains("refs/heads/thirdshift/"));
        self.files().into_iter().filter(is_theirs).map(digest).chain(refs).collect()
    }
}

fn lines(text: &str) -> Vec<String> {
    text.lines().map(str::to_owned).collect()
}
