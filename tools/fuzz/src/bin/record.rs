#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| sudoku_captcha::internals::fuzzing::record(input));
