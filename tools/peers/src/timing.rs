//! Cases take short turns and are timed by the thread's CPU clock, so that whatever else the machine
//! does touches them little, and alike.

use std::time::Duration;

use cpu_time::ThreadTime;

const ROUNDS: usize = 25;
const TURN: Duration = Duration::from_millis(25);

pub struct Case {
    name: String,
    pixels: &'static str,
    /// Makes one image and gives its bytes.
    run: Box<dyn FnMut() -> usize>,
    times: Vec<Duration>,
    sizes: Vec<usize>,
}

impl Case {
    pub fn new(name: &str, pixels: &'static str, run: impl FnMut() -> usize + 'static) -> Self {
        Self {
            name: name.to_owned(),
            pixels,
            run: Box::new(run),
            times: Vec::new(),
            sizes: Vec::new(),
        }
    }

    fn take_turn(&mut self) {
        let turn = ThreadTime::now();
        while turn.elapsed() < TURN {
            let start = ThreadTime::now();
            let size = (self.run)();
            self.times.push(start.elapsed());
            self.sizes.push(size);
        }
    }
}

/// Prints the medians as a Markdown table, with times relative to the first case.
pub fn report(cases: &mut [Case]) {
    for _ in 0..ROUNDS {
        cases.iter_mut().for_each(Case::take_turn);
    }
    let reference = median(&mut cases[0].times);
    println!("| | µs | relative | bytes | pixels |\n|---|--:|--:|--:|---|");
    for case in cases {
        let time = median(&mut case.times);
        println!(
            "| {} | {} | {:.2} | {} | {} |",
            case.name,
            time.as_micros(),
            time.div_duration_f64(reference),
            median(&mut case.sizes),
            case.pixels,
        );
    }
}

fn median<T: Ord + Copy>(values: &mut [T]) -> T {
    *values.select_nth_unstable(values.len() / 2).1
}
