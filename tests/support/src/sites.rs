//! The config that most tests run with.

pub const SECRET: &str = "the first site's secret";
pub const SECOND_SECRET: &str = "the first site's next secret";
pub const OTHER_SECRET: &str = "the other site's secret";

/// Two sites, `first` and `other`, whose puzzles are easy to read and cost no work.
pub fn two_sites(settings: &str) -> String {
    let easy = "distortion = \"off\"\nwork = \"off\"";
    format!(
        "{settings}
        [[site]]
        key = \"first\"
        secrets = [{SECRET:?}, {SECOND_SECRET:?}]
        hostnames = [\"example.com\", \"*.bücher.example\", \"::1\"]
        {easy}
        [[site]]
        key = \"other\"
        secrets = [{OTHER_SECRET:?}]
        hostnames = [\"other.example\"]
        no_puzzle = false
        {easy}"
    )
}
