//! Reads one key's value as a boolean, a number, a time, a text or a list.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use toml::Value;

use super::Reader;

pub const MAX_DURATION_SECONDS: u32 = 86_400;

/// Replaces a default with the value that was read, if there is one.
pub fn update<T>(setting: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *setting = value;
    }
}

/// Each method returns `None` if the key is absent, or if its value is bad, which it reports.
impl Reader<'_> {
    pub fn text<T>(
        &mut self,
        key: &'static str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<T> {
        // A value is parsed as a variable would spell it, so that one parser serves both.
        self.read(key, |value| match value {
            Value::String(text) => parse(text.trim()),
            Value::Integer(number) => parse(&number.to_string()),
            Value::Float(number) => parse(&number.to_string()),
            Value::Boolean(flag) => parse(&flag.to_string()),
            _ => Err("must be one value, in quotes".into()),
        })
    }

    pub fn boolean(&mut self, key: &'static str) -> Option<bool> {
        self.text(key, |text| match text.to_lowercase().as_str() {
            "true" | "1" | "yes" | "on" => Ok(true),
            "false" | "0" | "no" | "off" => Ok(false),
            _ => Err("must be true or false".into()),
        })
    }

    pub fn integer<T>(&mut self, key: &'static str, range: RangeInclusive<T>) -> Option<T>
    where
        T: FromStr + PartialOrd + Display,
    {
        let (least, most) = (range.start(), range.end());
        self.text(key, |text| match text.parse() {
            Ok(number) if range.contains(&number) => Ok(number),
            _ => Err(format!("must be a whole number from {least} to {most}")),
        })
    }

    /// A number of seconds, or a duration such as `"5m"`.
    pub fn seconds(&mut self, key: &'static str, range: RangeInclusive<f64>) -> Option<f64> {
        self.text(key, |text| seconds(text, range, false))
    }

    pub fn whole_seconds(&mut self, key: &'static str, range: RangeInclusive<u32>) -> Option<u32> {
        let range = f64::from(*range.start())..=f64::from(*range.end());
        self.text(key, |text| Ok(seconds(text, range, true)? as u32))
    }

    /// Whole seconds, from `least` up to a day.
    pub fn duration(&mut self, key: &'static str, least: u32) -> Option<Duration> {
        let seconds = self.whole_seconds(key, least..=MAX_DURATION_SECONDS)?;
        Some(Duration::from_secs(seconds.into()))
    }

    pub fn choice<T: Copy>(&mut self, key: &'static str, options: &[(&str, T)]) -> Option<T> {
        self.text(key, |text| {
            let is_chosen = |(name, _): &&(&str, T)| name.eq_ignore_ascii_case(text);
            let names = Vec::from_iter(options.iter().map(|(name, _)| format!("{name:?}")));
            match options.iter().find(is_chosen) {
                Some(&(_, value)) => Ok(value),
                None => Err(format!("{text:?} is not one of {}", names.join(", "))),
            }
        })
    }

    /// A lone value counts as a list of one. Bad items are reported and left out.
    pub fn list<T>(
        &mut self,
        key: &'static str,
        mut parse: impl FnMut(&str) -> Result<T, String>,
    ) -> Option<Vec<T>> {
        let is_variable = self.variable(key).is_some();
        let items = self.read(key, |value| match value {
            Value::Array(items) => Ok(items),
            Value::String(text) if is_variable => {
                Ok(split(&text, &[',']).map(Value::from).collect())
            }
            one => Ok(vec![one]),
        })?;
        let parsed = items.iter().filter_map(|item| {
            let text = item.as_str().ok_or("must be a list of values in quotes");
            let item = text
                .map_err(String::from)
                .and_then(|text| parse(text.trim()));
            item.map_or_else(|problem| self.report_problem(key, problem), Some)
        });
        Some(parsed.collect())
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
            *item = item.to_string().into();
        }
        // No space separates, since `10.0.0.0 255.0.0.0` is not two addresses.
        let lists = self.list(key, |text| {
            match Vec::from_iter(split(text, &[',', '\n', '\r']))[..] {
                [] => parse(text).map(|item| vec![item]),
                ref words => words.iter().map(|word| parse(word)).collect(),
            }
        })?;
        Some(lists.into_iter().flatten().collect())
    }
}

fn split<'a>(text: &'a str, separators: &[char]) -> impl Iterator<Item = &'a str> {
    let items = text.split(separators).map(str::trim);
    items.filter(|item| !item.is_empty())
}

fn seconds(text: &str, range: RangeInclusive<f64>, is_whole: bool) -> Result<f64, String> {
    // humantime reads `5M` as months, which no key allows.
    let with_unit = humantime::parse_duration(&text.to_lowercase()).map(|time| time.as_secs_f64());
    let (least, most) = (range.start(), range.end());
    let number = if is_whole { "whole number" } else { "number" };
    match text.parse::<f64>().or(with_unit) {
        Ok(seconds) if range.contains(&seconds) && (!is_whole || seconds.fract() == 0.0) => {
            Ok(seconds)
        }
        _ => Err(format!(
            "must be a {number} of seconds from {least} to {most}, or such a time with a unit, as in \"30s\" or \"1m\""
        )),
    }
}
