//! Finds the keys of a TOML table, and reports their problems. An environment variable overrides its key.
//!
//! The reader is hand-written because serde stops at the first problem, and `check` reports them all.

mod values;

use std::fmt::Display;
use std::path::PathBuf;

use toml::{Table, Value};

use super::report::Report;
use super::source::PREFIX;

pub use values::{MAX_DURATION_SECONDS, update};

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

    /// A site that is in no file. Variables do not apply to it.
    pub fn of_site(table: Table, report: &'a Report<'a>) -> Self {
        Self::top(Table::new(), report).child("site", String::new(), table)
    }

    /// A table within this one. Only the tables at the top level, such as `[limits]`, have variables.
    pub fn table(&mut self, key: &'static str) -> Self {
        let heading = self.heading(key);
        let problem = format!("must be a table; write [{heading}] above its keys");
        let table = match self.take(key) {
            Some(Value::Table(table)) => table,
            Some(_) => self.report_problem(key, problem),
            None => Table::new(),
        };
        let prefix = format!("{PREFIX}{}_", key.to_uppercase());
        Self {
            prefix: self.heading.is_empty().then_some(prefix),
            ..self.child(key, format!("{}{key}.", self.path), table)
        }
    }

    /// An array of tables. Variables apply to its first, so there is always at least one.
    pub fn tables(&mut self, key: &'static str) -> Vec<Self> {
        let mut tables = self.blocks(key);
        if tables.is_empty() {
            tables.push(self.child(key, String::new(), Table::new()));
        }
        tables[0].prefix = Some(PREFIX.into());
        tables
    }

    /// An array of tables that only the file can give.
    pub fn blocks(&mut self, key: &'static str) -> Vec<Self> {
        let heading = self.heading(key);
        let problem = format!("write [[{heading}]], with two brackets, above each one");
        let tables: Vec<Table> = match self.take(key).map(Value::try_into) {
            Some(tables) => tables.unwrap_or_else(|_| self.report_problem(key, problem)),
            None => Vec::new(),
        };
        let path = |number| format!("{}{key} {number}, ", self.path);
        let reader = |(number, table)| self.child(key, path(number), table);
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
            match (&parsed, self.report.layout.above(&entries.heading, name)) {
                (Err(problem), None) => entries.report_problem(name, problem),
                // The problem is left out, since it may quote a misplaced secret.
                (Err(_), Some(advice)) => entries.report_problem(
                    name,
                    format!("has a value that will not do here. Perhaps it {advice}"),
                ),
                (Ok(_), Some(advice)) if key == "header" => {
                    entries.warner(name)(format!("is read as a header's name. Perhaps it {advice}"))
                }
                (Ok(_), _) => {}
            }
            (name.clone(), parsed.ok())
        };
        entries.table.iter().map(entry).collect()
    }

    fn child(&self, key: &str, path: String, table: Table) -> Self {
        Self {
            path,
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
        self.file_has(key) || self.variable(key).is_some()
    }

    pub fn file_has(&self, key: &str) -> bool {
        self.table.contains_key(key)
    }

    /// Whether the file or a variable gives this key a text other than this one.
    pub fn has_other_than(&self, key: &str, text: &str) -> bool {
        let in_file = || self.table.get(key)?.as_str();
        let value = self.variable(key).map(|(_, value)| value).or_else(in_file);
        value.is_some_and(|value| !value.trim().eq_ignore_ascii_case(text))
    }

    /// Whether the file has this table, even an empty one.
    pub fn has_table(&self, key: &str) -> bool {
        self.table.get(key).is_some_and(Value::is_table)
    }

    /// For two keys that give the same setting: a variable for either overrides both in the file.
    pub fn override_together(&mut self, keys: [&str; 2]) {
        if keys.iter().any(|key| self.variable(key).is_some()) {
            self.table.retain(|key, _| !keys.contains(&key));
        }
    }

    /// Where a key's relative path starts: the config's folder or, for a variable, the working directory.
    pub fn folder(&self, key: &str) -> PathBuf {
        match self.variable(key) {
            Some(_) => PathBuf::new(),
            None => self.report.source.folder().into(),
        }
    }

    /// Reports a problem, and returns a default value so that the reading can go on.
    pub fn report_problem<T: Default>(&self, key: &str, problem: impl Display) -> T {
        self.report.add(self.place(key), problem);
        T::default()
    }

    /// Reports a setting that the service starts without. See `Config::refused`.
    pub fn report_refused(&self, key: &str, problem: impl Display) {
        let problem = format!("{}: {problem}", self.place(key));
        self.report.found.borrow_mut().refused.push(problem);
    }

    /// A function that warns of this key, and can be called while the key is being read.
    pub fn warner(&self, key: &str) -> impl Fn(String) + use<'a> {
        let (report, place) = (self.report, self.place(key));
        move |warning| report.warn(format!("{place}: {warning}"))
    }

    /// Reports the keys that nothing has read.
    pub fn finish(self) {
        let mut found = self.report.found.borrow_mut();
        for key in self.table.keys() {
            let advice = self.report.layout.explain(&self.heading, key);
            let problem = format!("{}{}: {advice}", self.path, key.escape_debug());
            found.unknown.push(problem);
        }
        found.layout.keys.insert(self.heading, self.known);
    }

    /// The name of a key in messages: that of its variable, if one is set.
    fn place(&self, key: &str) -> String {
        match self.variable(key) {
            Some((name, _)) => name,
            None => format!("{}{}", self.path, key.escape_debug()),
        }
    }

    fn take(&mut self, key: &'static str) -> Option<Value> {
        self.known.push(key);
        self.table.remove(key)
    }

    fn read<T>(
        &mut self,
        key: &'static str,
        parse: impl FnOnce(Value) -> Result<T, String>,
    ) -> Option<T> {
        let (names, in_file) = (self.variable_names(key), self.take(key));
        self.report
            .found
            .borrow_mut()
            .layout
            .variables
            .extend(names);
        let in_variable = self.variable(key).map(|(_, text)| text.into());
        let parsed = parse(in_variable.or(in_file)?);
        parsed.map_or_else(|problem| self.report_problem(key, problem), Some)
    }

    fn variable(&self, key: &str) -> Option<(String, &'a str)> {
        let variables = &self.report.source.variables;
        let mut names = self.variable_names(key).into_iter();
        names.find_map(|name| variables.get(&name).map(|value| (name, value.as_str())))
    }

    fn variable_names(&self, key: &str) -> Vec<String> {
        let aliases = ALIASES.iter().filter(|(of, _)| *of == key);
        let names = aliases.map(|&(_, alias)| alias).chain([key]);
        let full = |name: &str| Some(self.prefix.clone()? + &name.to_uppercase());
        names.filter_map(full).collect()
    }
}
