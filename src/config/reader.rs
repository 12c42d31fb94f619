//! Reads the keys of a TOML table. An environment variable overrides its key.
//!
//! It is hand-written because serde stops at the first problem, and `check` reports them all.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use toml::{Table, Value};

use super::leftover;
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
    /// What stands between its brackets in a file, such as `site.rule`.
    heading: String,
    /// The start of its variables' names. `None` if variables do not apply to this table.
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

    /// Variables apply to it only if it is at the top level.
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
                Err(problem) => entries.add_stray(name, Reading::Refused(problem.clone())),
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

    pub fn boolean(&mut self, key: &'static str) -> Option<bool> {
        self.read(key, |value| {
            match scalar(&value).unwrap_or_default().to_lowercase().as_str() {
                "true" | "1" | "yes" | "on" => Ok(true),
                "false" | "0" | "no" | "off" => Ok(false),
                _ => Err("must be true or false".into()),
            }
        })
    }

    pub fn integer<T: FromStr + PartialOrd + Display>(
        &mut self,
        key: &'static str,
        range: RangeInclusive<T>,
    ) -> Option<T> {
        self.read(key, |value| {
            let number = scalar(&value).and_then(|text| text.parse().ok());
            number
                .filter(|number| range.contains(number))
                .ok_or_else(|| {
                    format!(
                        "must be a whole number from {} to {}",
                        range.start(),
                        range.end()
                    )
                })
        })
    }

    /// A number of seconds, or a duration such as `"5m"`.
    pub fn seconds(&mut self, key: &'static str, range: RangeInclusive<f64>) -> Option<f64> {
        self.read(key, |value| seconds(&value, range, "a number", |_| true))
    }

    pub fn whole_seconds(&mut self, key: &'static str, range: RangeInclusive<u32>) -> Option<u32> {
        let range = f64::from(*range.start())..=f64::from(*range.end());
        let is_whole = |seconds: f64| seconds.fract() == 0.0;
        self.read(key, |value| {
            seconds(&value, range, "a whole number", is_whole)
        })
        .map(|seconds| seconds as u32)
    }

    /// Whole seconds, from `least` up to a day.
    pub fn duration(&mut self, key: &'static str, least: u32) -> Option<Duration> {
        let seconds = self.whole_seconds(key, least..=86_400)?;
        Some(Duration::from_secs(seconds.into()))
    }

    pub fn text<T>(
        &mut self,
        key: &'static str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<T> {
        self.read(key, |value| {
            parse(&scalar(&value).ok_or("must be one value, in quotes")?)
        })
    }

    pub fn choice<T: Copy>(&mut self, key: &'static str, options: &[(&str, T)]) -> Option<T> {
        self.text(key, |text| {
            let chosen = options
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(text));
            let names: Vec<_> = options
                .iter()
                .map(|(name, _)| format!("{name:?}"))
                .collect();
            chosen
                .map(|&(_, value)| value)
                .ok_or_else(|| format!("{text:?} is not one of {}", names.join(", ")))
        })
    }

    /// A lone value counts as a list of one. Bad items are reported and left out.
    pub fn list<T>(
        &mut self,
        key: &'static str,
        mut parse: impl FnMut(&str) -> Result<T, String>,
    ) -> Option<Vec<T>> {
        let commas = self.has_variable(key);
        let items = self.read(key, |value| match value {
            Value::Array(items) => Ok(items),
            Value::String(text) if commas => Ok(text
                .split(',')
                .filter(|item| !item.trim().is_empty())
                .map(Value::from)
                .collect()),
            one => Ok(vec![one]),
        })?;
        let parsed = items.iter().map(|item| {
            parse(
                item.as_str()
                    .ok_or("must be a list of values in quotes")?
                    .trim(),
            )
        });
        Some(
            parsed
                .filter_map(|item| {
                    item.map_or_else(|problem| self.report_problem(key, problem), Some)
                })
                .collect(),
        )
    }

    /// Like [`Self::list`], for items that never hold a comma or a line break. Those separate items,
    /// and an item may also be a number without quotes.
    pub fn words<T>(
        &mut self,
        key: &'static str,
        mut parse: impl FnMut(&str) -> Result<T, String>,
    ) -> Option<Vec<T>> {
        let items = match self.table.get_mut(key) {
            Some(Value::Array(items)) => &mut items[..],
            Some(one) => std::slice::from_mut(one),
            None => &mut [],
        };
        for item in items.iter_mut().filter(|item| item.is_integer()) {
            *item = scalar(item).unwrap_or_default().into();
        }
        let lists = self.list(key, |text| {
            // No space separates, since `10.0.0.0 255.0.0.0` is not two addresses.
            let words = text.split([',', '\n', '\r']).map(str::trim);
            match Vec::from_iter(words.filter(|word| !word.is_empty()))[..] {
                [] => parse(text).map(|item| vec![item]),
                ref words => words.iter().map(|word| parse(word)).collect(),
            }
        })?;
        Some(lists.into_iter().flatten().collect())
    }

    /// Reports a problem, and returns a default value so that the reading can go on.
    pub fn report_problem<T: Default>(&self, key: &str, problem: impl Display) -> T {
        let cause = self
            .variable(key)
            .and_then(|(_, text)| leftover::find(text));
        let cause = cause.map(|cause| format!(" (the value {cause})"));
        let problem = format!("{problem}{}", cause.unwrap_or_default());
        self.report.add(self.place(key), problem);
        T::default()
    }

    /// A function that warns of this key, and can be called while the key is being read.
    pub fn warner(&self, key: &str) -> impl Fn(String) + use<'a> {
        let (report, place) = (self.report, self.place(key));
        move |doubt| report.warn(&place, doubt)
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

/// A single value as a variable would spell it, so that one parser serves both.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().into()),
        Value::Integer(number) => Some(number.to_string()),
        Value::Float(number) => Some(number.to_string()),
        Value::Boolean(flag) => Some(flag.to_string()),
        _ => None,
    }
}

fn seconds(
    value: &Value,
    range: RangeInclusive<f64>,
    what: &str,
    fits: fn(f64) -> bool,
) -> Result<f64, String> {
    // humantime reads `5M` as months, which no key allows.
    let text = scalar(value).unwrap_or_default().to_lowercase();
    let with_unit = || Some(humantime::parse_duration(&text).ok()?.as_secs_f64());
    let seconds = text.parse().ok().or_else(with_unit);
    let (least, most) = (range.start(), range.end());
    seconds
        .filter(|&seconds| range.contains(&seconds) && fits(seconds))
        .ok_or_else(|| {
            format!("must be {what} of seconds from {least} to {most}, or such a time with a unit, as in \"30s\" or \"1m\"")
        })
}
