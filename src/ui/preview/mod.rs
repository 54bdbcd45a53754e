//! The browser previewer.
//!
//! In the page, a [`Workspace`] holds the files and unsaved edits, and answers with what to draw. It is pure.
//! Outside the page, [`server`] and [`page`] put a [`Snapshot`] of the disk into it.

mod board;
mod detail;
mod editor;
mod graph;
pub mod markdown;
mod offers;
pub mod page;
mod picked;
mod picker;
mod scene;
pub mod server;
mod snapshot;
mod workspace;

pub use self::board::{BacklogFilter, BoardColumn, BoardModel, CardModel};
pub use self::detail::DetailModel;
pub use self::editor::{EditorChange, EditorProblem};
pub use self::graph::GraphModel;
pub use self::offers::EditorOffer;
pub use self::picked::Picked;
pub use self::picker::EditorCompletion;
pub use self::scene::{CardState, Scene};
pub use self::snapshot::{Snapshot, deliveries};
pub use self::workspace::{BacklogFileStatus, Save, Workspace};
