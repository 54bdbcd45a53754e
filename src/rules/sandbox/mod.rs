//! The walls around installs, checks and agents' shells, as plain values. `engine/sandbox` puts them up.
//!
//! [`Surroundings`] (what the machine has) and [`Openings`] (what the project asks for) give one [`Policy`].

mod bounds;
mod caches;
mod environment;
pub mod home;
mod layer;
pub mod loans;
mod openings;
pub mod own_settings;
pub mod path_dependencies;
mod places;
mod policy;
mod refusals;
mod registries;
mod scripts;
mod settings;
mod walls_command;
mod without_walls;

pub use self::bounds::Bounds;
pub use self::environment::{Variables, changes_without_walls, passed_variables};
pub use self::layer::{Layer, LayerKind, removal};
pub use self::openings::{Openings, locate};
pub use self::places::{OTHERS_FOLDERS, PACKAGE_TOOLS, SHARED_FOLDERS, usual_credentials};
pub use self::policy::{Link, Needs, Policy, PrivateFolder, Surroundings};
pub use self::refusals::{Refusal, SIGNS_OF_REFUSAL, Suspect, suspects};
pub use self::registries::{Address, Login};
pub use self::scripts::{LINE_VARIABLE, quoted};
pub use self::settings::{Format, SettingsFile, secret_pattern, settings_files};
pub use self::walls_command::WallsCommand;
pub use self::without_walls::{allowed_without_walls, denied_without_walls};
