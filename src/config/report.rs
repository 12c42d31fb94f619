//! Collects a config's problems, so that they are all reported at once.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::{self, Display};

use super::source::{CONFIG_VARIABLE, Source};
use super::unknown::{Layout, variable_warning};

/// Every problem of a config, each with its key and its fix.
#[derive(Debug)]
pub struct Problems(pub Vec<String>);

impl Problems {
    /// Only the keys that have problems. A whole message may quote a misplaced secret.
    pub fn places(&self) -> String {
        let places = self
            .0
            .iter()
            .filter_map(|problem| problem.split(": ").next());
        Vec::from_iter(places).join("; ")
    }
}

impl Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0.as_slice() {
            [only] => f.write_str(only),
            all => write!(
                f,
                "the config has {} problems:\n  - {}",
                all.len(),
                all.join("\n  - ")
            ),
        }
    }
}

impl std::error::Error for Problems {}

impl From<String> for Problems {
    fn from(problem: String) -> Self {
        Self(vec![problem])
    }
}

/// A key that may belong to another table, which is known only once all tables have been read.
pub struct Stray {
    pub place: String,
    /// The heading above the key.
    pub heading: String,
    pub key: String,
    pub reading: Reading,
}

/// How a [`Stray`] was read in the table where it stands.
pub enum Reading {
    Unknown,
    /// As a name of the user's own, whose value has this problem.
    BadValue(String),
    /// As a header's name.
    Header,
}

pub struct Report<'a> {
    pub source: &'a Source,
    problems: RefCell<Vec<String>>,
    refused: RefCell<Vec<String>>,
    warnings: RefCell<Vec<String>>,
    strays: RefCell<Vec<Stray>>,
    layout: RefCell<Layout>,
    known_variables: RefCell<BTreeSet<String>>,
}

impl<'a> Report<'a> {
    pub fn new(source: &'a Source) -> Self {
        let known = BTreeSet::from([CONFIG_VARIABLE.into(), "PORT".into()]);
        Self {
            source,
            problems: RefCell::default(),
            refused: RefCell::default(),
            warnings: RefCell::default(),
            strays: RefCell::default(),
            layout: RefCell::default(),
            known_variables: known.into(),
        }
    }

    pub fn add(&self, place: impl Display, problem: impl Display) {
        self.problems
            .borrow_mut()
            .push(format!("{place}: {problem}"));
    }

    pub fn refuse(&self, place: impl Display, problem: impl Display) {
        self.refused
            .borrow_mut()
            .push(format!("{place}: {problem}"));
    }

    pub fn warn(&self, place: impl Display, warning: impl Display) {
        self.warnings
            .borrow_mut()
            .push(format!("{place}: {warning}"));
    }

    pub fn add_stray(&self, stray: Stray) {
        self.strays.borrow_mut().push(stray);
    }

    pub fn add_known_keys(&self, heading: String, keys: Vec<&'static str>) {
        self.layout.borrow_mut().0.insert(heading, keys);
    }

    pub fn problem_count(&self) -> usize {
        self.problems.borrow().len()
    }

    pub fn add_known_variables(&self, names: Vec<String>) {
        self.known_variables.borrow_mut().extend(names);
    }

    /// The refused settings and the warnings, if there was no problem.
    pub fn finish(self) -> Result<(Vec<String>, Vec<String>), Problems> {
        let (layout, known) = (self.layout.take(), self.known_variables.take());
        // Strays come first, since a misplaced key is often the cause of a missing one.
        let mut problems = Vec::new();
        for Stray {
            place,
            heading,
            key,
            reading,
        } in self.strays.take()
        {
            let advice = layout.above(&heading, &key);
            match (reading, advice) {
                (Reading::Unknown, _) => {
                    problems.push(format!("{place}: {}", layout.explain(&heading, &key)));
                }
                (Reading::BadValue(problem), None) => problems.push(format!("{place}: {problem}")),
                // The problem is left out, since it may quote the value, which may be a secret.
                (Reading::BadValue(_), Some(advice)) => problems.push(format!(
                    "{place}: has a value that will not do here. Perhaps it {advice}"
                )),
                (Reading::Header, Some(advice)) => {
                    self.warn(
                        place,
                        format!("is read as a header's name. Perhaps it {advice}"),
                    );
                }
                (Reading::Header, None) => {}
            }
        }
        problems.extend(self.problems.take());
        if !problems.is_empty() {
            problems.extend(self.refused.take());
            return Err(Problems(problems));
        }
        let variables = self.source.variables.iter();
        let unknown = variables.filter(|(name, _)| !known.contains(*name));
        let mut warnings = self.warnings.take();
        warnings.extend(unknown.filter_map(|(name, value)| variable_warning(name, value, &known)));
        Ok((self.refused.take(), warnings))
    }
}
