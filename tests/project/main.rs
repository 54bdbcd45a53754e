//! A project's config, its knowledge files, and the doctor.

mod config;
mod detection;
mod doctor;
#[cfg(unix)]
mod instructions;
mod secrets;

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
