//! One folder for each thing that a user does.

pub mod audit;
pub mod branches;
pub mod consent;
pub mod morning;
pub mod night;
pub mod review;
pub mod run;
pub mod setup;
pub mod shift;
pub mod upkeep;
