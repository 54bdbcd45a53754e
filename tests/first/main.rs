//! First contact: a repository that has never seen Thirdshift.
#![cfg(unix)]

mod night;
mod sentence;
mod setting_up;
mod support;
mod words;
