//! What users stored with an earlier release still opens. README.md describes the fixtures.

mod config_d423895;
mod support;
