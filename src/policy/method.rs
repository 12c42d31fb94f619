//! The ways to pass.

use serde::{Deserialize, Serialize};

/// What a request asks for: a puzzle, the no-puzzle route, or a challenge only if it needs neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    #[default]
    Puzzle,
    Work,
    Silent,
}

/// How a visitor passes: by a puzzle, by work and a wait (the no-puzzle route), or by work alone,
/// which is `remembered` if a receipt earned it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[schema(as = Route)]
pub enum PassMethod {
    Puzzle,
    Work,
    Silent,
    Remembered,
}

impl From<Method> for PassMethod {
    fn from(method: Method) -> Self {
        match method {
            Method::Puzzle => Self::Puzzle,
            Method::Work => Self::Work,
            Method::Silent => Self::Silent,
        }
    }
}

impl PassMethod {
    pub fn name(self) -> &'static str {
        match self {
            Self::Puzzle => "puzzle",
            Self::Work => "work",
            Self::Silent => "silent",
            Self::Remembered => "remembered",
        }
    }
}
