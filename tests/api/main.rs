//! The service from outside: the real router, and the real binary. Puzzles are solved from their pixels.

mod answer;
mod app;
mod challenge;
mod cli;
mod console;
mod demo;
mod envelope;
mod library;
mod limits;
mod managed;
mod openapi;
mod origins;
mod pictures;
mod play;
mod protocol;
mod remember;
mod rules;
mod running;
mod slashes;
mod status;
mod test_keys;
mod verify;
mod visitor;
