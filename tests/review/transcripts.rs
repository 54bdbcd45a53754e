//! The transcript of an agent that is still at work.

use futures_channel::mpsc::unbounded;
use futures_util::FutureExt;
use thirdshift::engine::workflow::Folder;
use thirdshift::engine::workflow::transcripts::{LiveTranscript, Recorder};
use thirdshift::system::places::Repository;
use thirdshift::testing::MemoryMachine;

/// Makes each change, and returns the file as it is after each.
fn files_after(changes: &[String], change: impl Fn(&LiveTranscript, &str)) -> Vec<String> {
    let machine = MemoryMachine::default();
    machine.put("/repo/.git/HEAD", "");
    let folder = Folder::of(&machine.run(Repository::require(&machine, "/repo")).unwrap(), "run-1");
    let transcript =
        machine.run(LiveTranscript::begin(&machine, &folder, "builder", Recorder::new(Default::default())));
    let (tell, told) = unbounded();
    let mut writer = Box::pin(transcript.keep_up(told));
    let file_after = |text: &String| {
        change(&transcript, text);
        tell.unbounded_send(()).unwrap();
        assert!((&mut writer).now_or_never().is_none());
        machine.text(&folder.path("transcripts/0001-builder.txt")).unwrap()
    };
    changes.iter().map(file_after).collect()
}

#[test]
fn steps_are_appended_and_the_file_stays_bounded() {
    let steps: Vec<String> = (0..200).map(|number| format!("Step {number}.{}", " la".repeat(1500))).collect();
    let files = files_after(&steps, |transcript, step| transcript.record(|recorder| recorder.add("Said", step)));
    for (file, step) in files.iter().zip(&steps) {
        assert!(file.contains(&steps[0]) && file.trim_end().ends_with(step));
        assert!(file.len() <= 384 * 1024);
    }
    let rewrites = files.windows(2).filter(|pair| !pair[1].starts_with(&pair[0])).count();
    assert!((1..=5).contains(&rewrites), "{rewrites}");
}

#[test]
fn a_key_that_is_logged_line_by_line_never_reaches_the_file() {
    let lines =
        ["-----BEGIN RSA PRIVATE KEY-----", "first half", "second half", "-----END RSA PRIVATE KEY-----", "Done"];
    let lines = lines.map(|line| format!("{line}\n"));
    let files = files_after(&lines, |transcript, line| assert!(transcript.hear_log(line)));
    assert!(files.iter().all(|file| !file.contains("half")), "{files:?}");
    assert!(files[4].ends_with("Done\n\n"));
}
