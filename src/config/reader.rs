//! Finds the keys of a TOML table, and reports their problems. An environment variable overrides its key.
//!
//! The reader is hand-written because serde stops at the first problem, and `check` reports them all.

mod values;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::report::{Reading, Report, Stray};
use super::source::PREFIX;

/// Keys whose variable has a second name, such as `SUDOKU_CAPTCHA_SITEKEY` for `key`.
const ALIASES: [(&str, &str); 3] = [
    ("key", "SITEKEY"),
    ("secrets", "SECRET"),
    ("secret_files", "SECRET_FILE"),
];

pub struct Reader<'a> {
    pub report: &'a Report<'a>,
    table: Table,
    /// The table's name in messages, such as `limits.`.
    path: String,
    /// The text between the table's brackets in a file, such as `site.rule`.
    heading: String,
    /// How the names of the table's variables begin. `None` if variables do not apply to this table.
    prefix: Option<String>,
    known: Vec<&'static str>,
}

impl<'a> Reader<'a> {
    pub fn top(table: Table, report: &'a Report<'a>) -> Self {
        Self {
            report,
            table,
            path: String::new(),
            heading: String::new(),
            prefix: Some(PREFIX.into()),
            known: Vec::new(),
        }
    }

    /// A table within this one. Only the tables at the top level, such as `[limits]`, have variables.
    pub fn table(&mut self, key: &'static str) -> Self {
        self.known.push(key);
        let table = match self.table.remove(key) {
            Some(Value::Table(table)) => table,
            Some(_) => self.report_problem(
                key,
                format!(
                    "must be a table; write [{}] above its keys",
                    self.heading(key)
                ),
            ),
            None => Table::new(),
        };
        let prefix = format!("{PREFIX}{}_", key.to_uppercase());
        Self {
            path: format!("{}{key}.", self.path),
            prefix: self.heading.is_empty().then_some(prefix),
            ..self.child(key, table)
        }
    }

    /// An array of tables. Variables apply to its first, so there is always at least one.
    pub fn tables(&mut self, key: &'static str) -> Vec<Self> {
        let mut tables = self.blocks(key);
        if tables.is_empty() {
            tables.push(self.child(key, Table::new()));
        }
        tables[0].prefix = Some(PREFIX.into());
        tables
    }

    /// An array of tables that only the file can give.
    pub fn blocks(&mut self, key: &'static str) -> Vec<Self> {
        self.known.push(key);
        let tables: Vec<Table> = match self.table.remove(key).map(Value::try_into) {
            Some(Ok(tables)) => tables,
            Some(Err(_)) => self.report_problem(
                key,
                format!(
                    "write [[{}]], with two brackets, above each one",
                    self.heading(key)
                ),
            ),
            None => Vec::new(),
        };
        let reader = |(number, table)| Self {
            path: format!("{}{key} {number}, ", self.path),
            ..self.child(key, table)
        };
        (1..).zip(tables).map(reader).collect()
    }

    /// A table whose keys are the user's own names, each with a text. A bad entry is reported, and
    /// comes back as `None`.
    pub fn entries<T>(
        &mut self,
        key: &'static str,
        mut parse: impl FnMut(&str, &str) -> Result<T, String>,
    ) -> Vec<(String, Option<T>)> {
        let mut entries = self.table(key);
        entries.prefix = None;
        let entry = |(name, value): (&String, &Value)| {
            let text = value.as_str().ok_or("must be one value, in quotes".into());
            let parsed = text.and_then(|text| parse(name, text));
            match &parsed {
                Err(problem) => entries.add_stray(name, Reading::BadValue(problem.clone())),
                Ok(_) if key == "header" => entries.add_stray(name, Reading::Header),
                Ok(_) => {}
            }
            (name.clone(), parsed.ok())
        };
        entries.table.iter().map(entry).collect()
    }

    pub fn child(&self, key: &str, table: Table) -> Self {
        Self {
            heading: self.heading(key),
            prefix: None,
            ..Self::top(table, self.report)
        }
    }

    fn heading(&self, key: &str) -> String {
        match self.heading.as_str() {
            "" => key.into(),
            parent => format!("{parent}.{key}"),
        }
    }

    /// False for the top level, and for a site that only variables describe.
    pub fn is_in_file(&self) -> bool {
        !self.path.is_empty()
    }

    pub fn has(&self, key: &str) -> bool {
        self.table.contains_key(key) || self.has_variable(key)
    }

    fn has_variable(&self, key: &str) -> bool {
        self.variable(key).is_some()
    }

    /// For two keys that give the same setting: a variable for either overrides both in the file.
    pub fn override_together(&mut self, keys: [&str; 2]) {
        if keys.iter().any(|key| self.has_variable(key)) {
            self.table.retain(|key, _| !keys.contains(&key));
        }
    }

    /// Where a key's relative path starts: the config's folder or, for a variable, the working directory.
    pub fn folder(&self, key: &str) -> PathBuf {
        if self.has_variable(key) {
            Path::new("")
        } else {
            self.report.source.folder()
        }
        .into()
    }

    /// Reports a problem, and returns a default value so that the reading can go on.
    pub fn report_problem<T: Default>(&self, key: &str, problem: impl Display) -> T {
        self.report.add(self.place(key), problem);
        T::default()
    }

    /// Reports a setting that the service starts without. See `Config::refused`.
    pub fn report_refused(&self, key: &str, problem: impl Display) {
        self.report.refuse(self.place(key), problem);
    }

    /// A function that warns of this key, and can be called while the key is being read.
    pub fn warner(&self, key: &str) -> impl Fn(String) + use<'a> {
        let (report, place) = (self.report, self.place(key));
        move |warning| report.warn(&place, warning)
    }

    /// Reports the keys that nothing has read.
    pub fn finish(self) {
        for key in self.table.keys() {
            self.add_stray(key, Reading::Unknown);
        }
        self.report.add_known_keys(self.heading, self.known);
    }

    fn add_stray(&self, key: &str, reading: Reading) {
        self.report.add_stray(Stray {
            place: self.place_in_file(key),
            heading: self.heading.clone(),
            key: key.into(),
            reading,
        });
    }

    /// The name of a key in messages: that of its variable, if one is set.
    fn place(&self, key: &str) -> String {
        self.variable(key)
            .map_or_else(|| self.place_in_file(key), |(name, _)| name)
    }

    fn place_in_file(&self, key: &str) -> String {
        format!("{}{}", self.path, key.escape_debug())
    }

    fn read<T>(
        &mut self,
        key: &'static str,
        parse: impl FnOnce(Value) -> Result<T, String>,
    ) -> Option<T> {
        self.known.push(key);
        self.report.add_known_variables(self.variable_names(key));
        let in_file = self.table.remove(key);
        let value = self
            .variable(key)
            .map(|(_, text)| text.into())
            .or(in_file)?;
        parse(value).map_or_else(|problem| self.report_problem(key, problem), Some)
    }

    fn variable(&self, key: &str) -> Option<(String, &'a str)> {
        let variables = &self.report.source.variables;
        self.variable_names(key)
            .into_iter()
            .find_map(|name| variables.get(&name).map(|value| (name, value.as_str())))
    }

    fn variable_names(&self, key: &str) -> Vec<String> {
        let Some(prefix) = &self.prefix else {
            return Vec::new();
        };
        let aliases = ALIASES
            .iter()
            .filter(|(of, _)| *of == key)
            .map(|(_, alias)| alias.to_string());
        aliases
            .chain([key.to_uppercase()])
            .map(|name| format!("{prefix}{name}"))
            .collect()
    }
}
