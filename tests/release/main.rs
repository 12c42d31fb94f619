//! Holds every later version to the release d423895. README.md describes the fixtures.

mod commands;
mod config;
mod corrections;
mod library;
mod replay;
mod replies;
mod support;
mod telemetry;
