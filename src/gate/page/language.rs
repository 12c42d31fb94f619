//! The page's strings: the widget's and the gate's own, in the language that a request prefers.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::LazyLock;

use minijinja::Value;
use negotiator::preferred_languages;

use crate::policy::Visitor;
use crate::telemetry::Reference;

/// Only this much of `Accept-Language` is read, so that no request makes the page costly.
const MAX_HEADER_BYTES: usize = 128;

macro_rules! files {
    ($($tag:literal)+) => {
        [$(($tag, [
            include_str!(concat!("../../../static/lang/", $tag, ".json")),
            include_str!(concat!("../../../static/gate/lang/", $tag, ".json")),
        ])),+]
    };
}

/// English is first.
static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| {
    let files = files!(
        "en" "ar" "cs" "da" "de" "el" "es" "fa" "fi" "fr" "he" "hi" "hu" "id" "it"
        "ja" "ko" "nb" "nl" "pl" "pt" "ro" "ru" "sv" "th" "tr" "uk" "vi" "zh-Hans" "zh-Hant"
    );
    let english = files[0].1;
    Vec::from(files.map(|(tag, own)| {
        let strings = english.into_iter().chain(own).flat_map(|json| {
            serde_json::from_str::<BTreeMap<String, String>>(json).expect("our strings are valid")
        });
        let strings = BTreeMap::from_iter(strings).into();
        Language { tag, strings }
    }))
});

pub struct Language {
    pub tag: &'static str,
    /// By key, with English for any that the language lacks.
    pub strings: Value,
}

impl Language {
    pub fn of(visitor: &Visitor) -> &'static Self {
        let header = visitor.header("accept-language");
        let header = &header[..header.floor_char_boundary(MAX_HEADER_BYTES)];
        let preferred = preferred_languages(Some(&header.to_ascii_lowercase()), None);
        let closest = preferred.iter().find_map(|tag| Self::closest_to(tag));
        closest.unwrap_or(&LANGUAGES[0])
    }

    fn closest_to(tag: &str) -> Option<&'static Self> {
        let mut subtags = tag.split(['-', '_']);
        let wanted = match (subtags.next()?, subtags.next()) {
            ("zh", Some("hant" | "tw" | "hk" | "mo")) => "zh-Hant",
            ("zh", _) => "zh-Hans",
            ("no", _) => "nb",
            (language, _) => language,
        };
        LANGUAGES.iter().find(|language| language.tag == wanted)
    }

    pub fn text(&self, key: &str) -> String {
        self.strings.get_attr(key).unwrap_or_default().to_string()
    }

    /// The string, with `value` in place of `{name}`.
    pub fn text_with(&self, key: &str, name: &str, value: impl Display) -> String {
        let placeholder = format!("{{{name}}}");
        self.text(key).replace(&placeholder, &value.to_string())
    }

    pub fn reference(&self, reference: Reference) -> String {
        self.text_with("reference", "ref", reference)
    }
}
