//! The Markdown backlog: text in, units and diagnostics out. Nothing here does I/O, and no input makes it fail.
//!
//! [`Sources`] holds the files, each parsed on its own. [`Backlog::resolve`] links them into a graph of [`Unit`]s.
//! [`Backlog::plan`] works out an [`Edit`]. Paths are relative to the backlog's folder, and spans are byte ranges.

mod accents;
mod body;
mod checks;
mod combine;
mod diagnostic;
mod document;
mod edit;
mod file_checks;
mod find;
mod gate_edits;
mod gates;
mod inline;
mod linking;
mod lint;
mod lookup;
mod outline;
mod parse;
mod rank;
mod report;
mod resolve;
mod skeleton;
mod sources;
mod splice;
mod units;
mod unwrap;

pub use self::accents::folded;
pub use self::combine::{Clash, ClashChoice, ClashSide, Combined, Versions, combine, first_conflict_marker};
pub use self::diagnostic::{Code, Diagnostic, Repair, Severity};
pub use self::document::{Document, Entry, Index, Kind, Section, Slice};
pub use self::edit::{Addition, Edit, Gates, Graduation, IMPORTED_LIST, Request, Scaffold, Shipment, Subject};
pub use self::find::FindError;
pub use self::gates::{Gate, GateKind, Item, ItemKind};
pub use self::linking::Relink;
pub use self::rank::{Ranking, Recommendation};
pub use self::report::Report;
pub use self::sources::Sources;
pub use self::splice::{Splice, apply_splices, line_ending};
pub use self::units::{Backlog, Blocker, Class, EntryId, Unit, UnitId, Via};
pub use self::unwrap::BREAKOUT_FOLDERS;

pub type Span = std::ops::Range<usize>;
