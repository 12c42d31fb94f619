//! Collects a config's problems, so that they are all reported at once.

use std::cell::RefCell;
use std::fmt::{self, Display};

use super::source::Source;
use super::unknown::Layout;

/// Every problem of a config, each with its key and its fix.
#[derive(Debug)]
pub struct Problems(pub Vec<String>);

impl Problems {
    /// Only the keys that have problems. A whole message may quote a misplaced secret.
    pub fn places(&self) -> String {
        let places = self.0.iter().flat_map(|text| text.split(": ").next());
        Vec::from_iter(places).join("; ")
    }
}

impl Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.len() > 1 {
            write!(f, "the config has {} problems:\n  - ", self.0.len())?;
        }
        f.write_str(&self.0.join("\n  - "))
    }
}

impl std::error::Error for Problems {}

impl From<String> for Problems {
    fn from(problem: String) -> Self {
        Self(vec![problem])
    }
}

pub struct Report<'a> {
    pub source: &'a Source,
    /// Every key that a config may have.
    pub layout: &'a Layout,
    pub found: RefCell<Findings>,
}

#[derive(Default)]
pub struct Findings {
    /// The problems of keys that nothing has read.
    pub unknown: Vec<String>,
    pub problems: Vec<String>,
    /// See `Config::refused`.
    pub refused: Vec<String>,
    pub warnings: Vec<String>,
    /// The keys that were looked for.
    pub layout: Layout,
}

impl<'a> Report<'a> {
    pub fn new(source: &'a Source, layout: &'a Layout) -> Self {
        Self {
            source,
            layout,
            found: RefCell::default(),
        }
    }

    pub fn add(&self, place: impl Display, problem: impl Display) {
        let problem = format!("{place}: {problem}");
        self.found.borrow_mut().problems.push(problem);
    }

    pub fn warn(&self, warning: String) {
        self.found.borrow_mut().warnings.push(warning);
    }

    pub fn problem_count(&self) -> usize {
        self.found.borrow().problems.len()
    }

    pub fn finish(self) -> Result<Findings, Problems> {
        let found = self.found.into_inner();
        if found.unknown.is_empty() && found.problems.is_empty() {
            return Ok(found);
        }
        // Unknown keys come first, since a misplaced key is often the cause of a missing one.
        let all = [found.unknown, found.problems, found.refused];
        Err(Problems(all.concat()))
    }
}
