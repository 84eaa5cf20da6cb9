//! Times two ways to do one job, and keeps the ratio.

use crate::common::allocator::peak_bytes;
use crate::common::timing::median_by;
use clap::Parser;
use regex::Regex;
use std::error::Error;
use std::fmt::Debug;
use std::hint::black_box;
use std::time::{Duration, Instant};

/// Long enough to fill the caches, and to tell how many calls make a round.
const WARM_UP: Duration = Duration::from_millis(100);

/// Times this crate beside its peers, and ends with a table of ratios.
#[derive(Parser)]
struct Options {
    /// Runs only the jobs whose names match this regular expression.
    filter: Option<Regex>,
    /// About how long to time each job, both sides together.
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = seconds)]
    measurement_time: Duration,
    /// How many turns each side takes. An odd number makes one of them the median.
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Added by `cargo bench`. Without it, as under `cargo test`, the answers are only compared.
    #[arg(long, hide = true)]
    bench: bool,
}

fn seconds(text: &str) -> Result<Duration, Box<dyn Error + Send + Sync>> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub struct Arena {
    options: Options,
    rows: Vec<String>,
}

/// One side of a duel: its name, how many units of work one call does, and the call.
pub struct Side<'a, F>(pub &'a str, pub usize, pub F);

impl<T, F: FnMut() -> T> Side<'_, F> {
    fn time(&mut self, calls: u64) -> Duration {
        let started = Instant::now();
        (0..calls).for_each(|_| _ = black_box(self.2()));
        started.elapsed()
    }

    fn nanoseconds_a_unit(&mut self, calls: u64) -> f64 {
        self.time(calls).as_secs_f64() * 1e9 / (calls as f64 * self.1 as f64)
    }
}

/// The nanoseconds that a unit of work took on each side.
struct Round {
    ours: f64,
    peer: f64,
}

impl Arena {
    pub fn new() -> Self {
        Self { options: Options::parse(), rows: Vec::new() }
    }

    /// Returns whether the filter lets this job run.
    pub fn wants(&self, job: &str) -> bool {
        self.options.filter.as_ref().is_none_or(|filter| filter.is_match(job))
    }

    /// The sides take turns, so that a machine whose speed drifts treats both alike. Both must
    /// give the same answer.
    pub fn duel<T: PartialEq + Debug>(
        &mut self,
        job: &str,
        mut ours: Side<impl FnMut() -> T>,
        mut peer: Side<impl FnMut() -> T>,
    ) {
        if !self.wants(job) {
            return;
        }
        eprintln!("{job}: {} beside {}", ours.0, peer.0);
        let rounds = self.options.bench.then(|| self.take_turns(&mut ours, &mut peer));
        let (our_answer, our_bytes) = peak_bytes(ours.2);
        let (peer_answer, peer_bytes) = peak_bytes(peer.2);
        assert_eq!(our_answer, peer_answer, "{job}");
        let Some(rounds) = rounds else { return };
        let median = |of: fn(&Round) -> f64| of(median_by(&rounds, |round| of(round)));
        self.rows.push(format!(
            "{job:<44} {:>13.1} {:>13.1} {:>7.2}x {our_bytes:>11} {peer_bytes:>11}  {}",
            median(|round| round.ours),
            median(|round| round.peer),
            median(|round| round.peer / round.ours),
            peer.0,
        ));
    }

    fn take_turns<T>(
        &self,
        ours: &mut Side<impl FnMut() -> T>,
        peer: &mut Side<impl FnMut() -> T>,
    ) -> Vec<Round> {
        let mut calls = 1;
        let one_turn = loop {
            let time = ours.time(calls) + peer.time(calls);
            if time >= WARM_UP {
                break time.div_f64(calls as f64);
            }
            calls *= 2;
        };
        let calls =
            (self.options.measurement_time / self.options.rounds).div_duration_f64(one_turn).ceil();
        let calls = (calls as u64).max(1);
        let round = |_| Round {
            ours: ours.nanoseconds_a_unit(calls),
            peer: peer.nanoseconds_a_unit(calls),
        };
        (0..self.options.rounds).map(round).collect()
    }

    pub fn print(self) {
        println!(
            "\n{:<44} {:>13} {:>13} {:>8} {:>11} {:>11}  peer",
            "job", "ours, ns", "peer, ns", "ratio", "ours, bytes", "peer, bytes"
        );
        self.rows.iter().for_each(|row| println!("{row}"));
    }
}
