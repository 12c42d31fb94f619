//! Cases take short turns and are timed by CPU clocks, so that whatever else the machine does
//! touches them little, and alike.

use std::time::Duration;

use cpu_time::ThreadTime;

const ROUNDS: usize = 41;
const TURN: Duration = Duration::from_millis(25);

/// The means of one turn.
#[derive(Clone, Copy)]
pub struct Sample {
    pub time: Duration,
    pub bytes: usize,
}

pub struct Case {
    name: String,
    pixels: &'static str,
    take_turn: Box<dyn FnMut() -> Sample>,
    samples: Vec<Sample>,
}

impl Case {
    /// `run` does the job once on this thread, and gives the bytes of its result.
    pub fn new(name: &str, pixels: &'static str, mut run: impl FnMut() -> usize + 'static) -> Self {
        Self::measured_by(name, pixels, move || {
            let (start, mut runs, mut bytes) = (ThreadTime::now(), 0, 0);
            while start.elapsed() < TURN {
                bytes += run();
                runs += 1;
            }
            Sample {
                time: start.elapsed() / runs,
                bytes: bytes / runs as usize,
            }
        })
    }

    pub fn measured_by(
        name: &str,
        pixels: &'static str,
        take_turn: impl FnMut() -> Sample + 'static,
    ) -> Self {
        Self {
            name: name.to_owned(),
            pixels,
            take_turn: Box::new(take_turn),
            samples: Vec::new(),
        }
    }
}

/// Prints the medians of the rounds as a Markdown table. Each time is also compared with the first
/// case's in the same round, since a shared machine's speed drifts.
pub fn report(cases: &mut [Case]) {
    for _ in 0..ROUNDS {
        for case in &mut *cases {
            case.samples.push((case.take_turn)());
        }
    }
    println!("| | µs | relative | bytes | pixels |\n|---|--:|--:|--:|---|");
    for case in &*cases {
        let samples = || case.samples.iter();
        let pairs = samples().zip(&cases[0].samples);
        println!(
            "| {} | {:.0} | {:.2} | {} | {} |",
            case.name,
            median(samples().map(|sample| sample.time.as_secs_f64() * 1e6)),
            median(pairs.map(|(own, first)| own.time.div_duration_f64(first.time))),
            median(samples().map(|sample| sample.bytes as f64)),
            case.pixels,
        );
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}
