//! Words that every layer shares. Nothing here does I/O.

pub mod diff;
pub mod end_time;
pub mod excerpt;
pub mod failure;
pub mod hosts;
pub mod json;
pub mod lenient;
pub mod order;
pub mod outline;
pub mod paths;
pub mod platform;
pub mod quota;
pub mod reason;
pub mod secrets;
pub mod settings;
pub mod style;
pub mod text;
pub mod together;
pub mod yaml;
pub mod zones;
