//! One folder for each thing that a user does.

pub mod admission;
pub mod audit;
pub mod branches;
pub mod consent;
pub mod launch;
pub mod login;
pub mod morning;
pub mod night;
pub mod review;
pub mod run;
pub mod sentence;
pub mod setup;
pub mod shift;
pub mod ship;
pub mod status;
pub mod upkeep;
