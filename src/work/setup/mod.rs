//! Setting a project up, and checking that set-up.

pub mod doctor;
pub mod onboard;
