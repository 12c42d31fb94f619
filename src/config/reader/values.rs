//! Reads one key's value as a boolean, a number, a time, a text or a list.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use toml::Value;

use super::Reader;

/// Each method returns `None` if the key is absent, or if its value is bad, which it reports.
impl Reader<'_> {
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
