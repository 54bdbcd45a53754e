//! What work is, what was decided about it, and what a person agreed to. Nothing here does I/O.
//!
//! An [`Item`] and its [`Record`] become [`Terms`], which a person sees as a [`digest`] and turns into an
//! [`Agreement`]. [`crate::work::consent`] reads and stores them.

mod agreement;
mod course;
mod criteria;
pub mod digest;
pub mod evidence;
mod item;
pub mod layout;
pub mod recipients;
pub mod record;
mod rigor;
pub mod submission;
mod terms;
mod ticket;
mod title;
pub mod wording;

pub use self::agreement::{Agreement, Origin, WORK_LIFE};
pub use self::course::Course;
pub use self::item::{BacklogItems, Item, Source, Spec};
pub use self::record::Record;
pub use self::rigor::Stage;
pub use self::terms::{Base, Choices, Delivery, Destination, Permissions, Terms, fingerprint_of};
pub use self::ticket::{Listing, Posted, RecordFault, Seal, Ticket, TicketSource};
pub use crate::rules::config::Rigor;
