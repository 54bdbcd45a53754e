//! Items, records, provenance and the agreement gate.

mod agreement;
mod items;
mod layout;
mod leftovers;
mod provenance;
mod records;
mod support;
