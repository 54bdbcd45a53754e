//! Keeping live sessions working until an end time. Pure: values in, values out.
//!
//! A person's orders are the [`shift file`]. Each session on it has one [`Watch`], which keeps one [`record`].
//! [`crate::work::shift`] gives them files, timers and a host.

pub mod events;
pub mod messages;
pub mod phrases;
pub mod record;
pub mod report;
pub mod shift_file;
mod watch;

pub use self::watch::{Timer, Watch};
