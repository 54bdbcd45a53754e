mod advice;
mod battery;
#[cfg(unix)]
mod evening;
#[cfg(unix)]
mod intake;
#[cfg(unix)]
mod limits;
#[cfg(unix)]
mod lore;
#[cfg(unix)]
mod mishaps;
mod schedule;
mod simulation;
#[cfg(unix)]
mod vendors;
#[cfg(unix)]
mod working;
mod world;
