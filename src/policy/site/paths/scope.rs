//! Sorts a request by its method and URI.

use std::sync::LazyLock;

use super::open::{OpenPaths, OpenPattern};
use super::prefix::{Prefix, Segments};
use super::target::Target;

#[derive(Clone)]
pub struct Paths {
    gated: Vec<Prefix>,
    open: OpenPaths,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Not under any entry of `paths`.
    Outside,
    Open,
    Gated,
}

impl Paths {
    pub fn new(gated: Vec<Prefix>, open: &[OpenPattern]) -> Result<Self, String> {
        let open = OpenPaths::new(open)?;
        Ok(Self { gated, open })
    }

    /// A URI that cannot be read is gated. `is_git` is whether the client calls itself git.
    pub fn scope(&self, method: &str, uri: &str, is_git: bool) -> Scope {
        match Target::parse(uri) {
            Some(target) if !self.cover(&target) => Scope::Outside,
            Some(target) if self.open.contains(method, &target, is_git) => Scope::Open,
            _ => Scope::Gated,
        }
    }

    fn cover(&self, target: &Target) -> bool {
        let is_under_any = |path| self.gated.iter().any(|prefix| prefix.covers(&path));
        self.gated.iter().any(Prefix::is_root) || Segments::of(target).is_none_or(is_under_any)
    }
}

impl Default for Paths {
    /// Gates everything.
    fn default() -> Self {
        static ALL: LazyLock<Paths> = LazyLock::new(|| {
            Paths::new(vec![Prefix::default()], &[]).expect("the built-in pattern is valid")
        });
        ALL.clone()
    }
}
