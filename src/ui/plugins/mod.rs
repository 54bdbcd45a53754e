//! Thirdshift inside a host's process. [`claude`] and [`opencode`] translate their host's events;
//! [`Plugin`] is what they share.

pub mod claude;
pub mod commands;
mod conversation;
pub mod manifest;
pub mod opencode;
mod plugin;
mod shallow;
mod wording;

pub use self::conversation::Reply;
pub use self::plugin::{Answer, Place, Plugin, Voice};
