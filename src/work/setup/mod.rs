//! Setting a project up, and checking that set-up.

pub mod correction;
pub mod doctor;
pub mod install;
pub mod onboard;
