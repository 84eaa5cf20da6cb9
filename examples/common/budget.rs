//! The flags for threads, time and memory.

use searchspace::Limits;
use std::time::Duration;

const MAX_SECONDS: f64 = 1e9;
const MAX_MIB: u64 = u64::MAX >> 20;

#[derive(clap::Args, Clone, Copy, Debug)]
pub struct Budget {
    /// Threads for threaded-bfs, ida, pancake, tour, censuses and tables; 0 means all cores
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    #[arg(allow_negative_numbers = true)]
    pub threads: usize,
    /// Stop a search, a census or a table build after this long; fractions are allowed
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    #[arg(allow_hyphen_values = true)]
    pub time_limit: Option<Duration>,
    /// Stop before using more memory than this [default: 4096, or 3/4 of what the system allows if that is less]
    #[arg(long = "memory-limit", global = true, value_name = "MIB", value_parser = mib_as_bytes)]
    #[arg(allow_negative_numbers = true)]
    pub max_bytes: Option<u64>,
}

impl Budget {
    pub fn limits(&self) -> Limits {
        let limits = self.max_bytes.map_or_else(Limits::new, |bytes| Limits::new().memory(bytes));
        match self.time_limit {
            Some(time) => limits.time(time),
            None => limits,
        }
    }
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim().parse().ok().filter(|time| (0.0..=MAX_SECONDS).contains(time));
    seconds
        .map(|time: f64| Duration::from_secs_f64(time.abs()))
        .ok_or_else(|| format!("expected 0 to {MAX_SECONDS} seconds, such as 2.5"))
}

fn mib_as_bytes(text: &str) -> Result<u64, String> {
    let mib = text.trim().parse::<u64>().ok().filter(|&mib| mib <= MAX_MIB);
    mib.map(|mib| mib << 20)
        .ok_or_else(|| format!("expected a whole number of MiB, from 0 to {MAX_MIB}"))
}
