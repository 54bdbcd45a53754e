//! First contact: a repository that has never seen Thirdshift.
#![cfg(unix)]

mod night;
mod sentence;
mod support;
