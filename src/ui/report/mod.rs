//! The morning report as HTML.

pub mod html;
mod timeline;
