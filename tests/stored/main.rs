//! What users stored with an earlier release still opens. README.md describes the fixtures.

mod config_99ea16b;
mod config_d423895;
mod console_99ea16b;
mod support;
