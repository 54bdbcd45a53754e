//! What a project says about itself: its config, its checks and its knowledge files.

pub mod backlog;
pub mod checks;
pub mod claude_files;
pub mod detect;
pub mod hosts;
pub mod instructions;
pub mod json_file;
pub mod knowledge;
pub mod left_out;
mod load;
pub mod login_commands;
pub mod notify;
pub mod programs;
pub mod redact;
pub mod secrets;
pub mod trial;
pub mod user_config;
pub mod verify;

pub use self::load::{CONFIG_FILE, Project, SECOND_SHIFT_CONFIG_FILE};
