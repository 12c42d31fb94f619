//! Collects a config's problems, so that they are all reported at once.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::{self, Display};

use super::Source;
use super::source::CONFIG_VARIABLE;

/// Every problem of a config, each with its key and its fix.
#[derive(Debug)]
pub struct Problems(pub Vec<String>);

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

pub struct Report<'a> {
    pub source: &'a Source,
    problems: RefCell<Vec<String>>,
    known_variables: RefCell<BTreeSet<String>>,
}

impl<'a> Report<'a> {
    pub fn new(source: &'a Source) -> Self {
        let known = BTreeSet::from([CONFIG_VARIABLE.into(), "PORT".into()]);
        Self {
            source,
            problems: RefCell::default(),
            known_variables: known.into(),
        }
    }

    pub fn add(&self, place: impl Display, problem: impl Display) {
        self.problems
            .borrow_mut()
            .push(format!("{place}: {problem}"));
    }

    pub fn problem_count(&self) -> usize {
        self.problems.borrow().len()
    }

    pub fn add_known_variables(&self, names: Vec<String>) {
        self.known_variables.borrow_mut().extend(names);
    }

    /// The warnings, if there was no problem.
    pub fn finish(self) -> Result<Vec<String>, Problems> {
        let (problems, known) = (
            self.problems.into_inner(),
            self.known_variables.into_inner(),
        );
        if !problems.is_empty() {
            return Err(Problems(problems));
        }
        let unknown = self
            .source
            .variables
            .keys()
            .filter(|name| !known.contains(*name));
        let warning = |name: &String| {
            let hint = suggestion(name, known.iter().map(String::as_str)).unwrap_or_default();
            format!(
                "the variable {} is unknown and has no effect{hint}",
                name.escape_debug()
            )
        };
        Ok(unknown.map(warning).collect())
    }
}

pub fn suggestion<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let typed = typed.to_lowercase();
    let distances = known.map(|name| {
        (
            strsim::damerau_levenshtein(&typed, &name.to_lowercase()),
            name,
        )
    });
    let (distance, closest) = distances.min()?;
    (distance <= 2).then(|| format!("; did you mean {closest}?"))
}
