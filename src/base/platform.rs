//! The operating systems that Thirdshift tells apart.

use serde::Deserialize;
use tsify::Tsify;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    #[default]
    Linux,
    Macos,
    Windows,
}
