//! Times two ways to do one job, and keeps the ratio.

use crate::allocator::peak_bytes;
use criterion::{Criterion, SamplingMode};
use std::fmt::Debug;
use std::hint::black_box;
use std::time::{Duration, Instant};

pub struct Arena {
    criterion: Criterion,
    rows: Vec<String>,
}

/// One side of a duel: its name, how many units of work one call does, and the call.
pub struct Side<'a, F>(pub &'a str, pub usize, pub F);

struct Score<T> {
    nanoseconds: f64,
    bytes: u64,
    answer: T,
}

impl Arena {
    pub fn new() -> Self {
        let criterion =
            Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300));
        Self {
            criterion: criterion.measurement_time(Duration::from_secs(2)).configure_from_args(),
            rows: Vec::new(),
        }
    }

    /// Both sides must give the same answer.
    pub fn duel<T: PartialEq + Debug>(
        &mut self,
        job: &str,
        ours: Side<impl FnMut() -> T>,
        peer: Side<impl FnMut() -> T>,
    ) {
        let peer_name = peer.0;
        if let (Some(ours), Some(peer)) = (self.score(job, ours), self.score(job, peer)) {
            assert_eq!(ours.answer, peer.answer, "{job}");
            self.rows.push(format!(
                "{job:<44} {:>13.1} {:>13.1} {:>7.2}x {:>11} {:>11}  {peer_name}",
                ours.nanoseconds,
                peer.nanoseconds,
                peer.nanoseconds / ours.nanoseconds,
                ours.bytes,
                peer.bytes,
            ));
        }
    }

    /// The median time for a unit, or `None` if the command line filters this job out.
    fn score<T>(
        &mut self,
        job: &str,
        Side(name, units, mut work): Side<impl FnMut() -> T>,
    ) -> Option<Score<T>> {
        let mut samples = Vec::new();
        let mut group = self.criterion.benchmark_group(job);
        group.sampling_mode(SamplingMode::Flat).bench_function(name, |bencher| {
            bencher.iter_custom(|calls| {
                let started = Instant::now();
                (0..calls).for_each(|_| _ = black_box(work()));
                let time = started.elapsed();
                samples.push(time.as_secs_f64() * 1e9 / (calls as f64 * units as f64));
                time
            });
        });
        group.finish();
        samples.sort_by(f64::total_cmp);
        let nanoseconds = *samples.get(samples.len() / 2)?;
        let (answer, bytes) = peak_bytes(work);
        Some(Score { nanoseconds, bytes, answer })
    }

    pub fn print(self) {
        println!(
            "\n{:<44} {:>13} {:>13} {:>8} {:>11} {:>11}  peer",
            "job", "ours, ns", "peer, ns", "ratio", "ours, bytes", "peer, bytes"
        );
        self.rows.iter().for_each(|row| println!("{row}"));
    }
}
