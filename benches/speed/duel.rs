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

impl<T, F: FnMut() -> T> Side<'_, F> {
    fn time(&mut self, calls: u64) -> Duration {
        let started = Instant::now();
        (0..calls).for_each(|_| _ = black_box(self.2()));
        started.elapsed()
    }

    fn nanoseconds_a_unit(&self, time: Duration, calls: u64) -> f64 {
        time.as_secs_f64() * 1e9 / (calls as f64 * self.1 as f64)
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl Arena {
    pub fn new() -> Self {
        let criterion =
            Criterion::default().sample_size(15).warm_up_time(Duration::from_millis(100));
        Self {
            criterion: criterion.measurement_time(Duration::from_secs(2)).configure_from_args(),
            rows: Vec::new(),
        }
    }

    /// The sides take turns, so that a machine whose speed drifts treats both alike. Criterion
    /// tracks our side. Both must give the same answer.
    pub fn duel<T: PartialEq + Debug>(
        &mut self,
        job: &str,
        mut ours: Side<impl FnMut() -> T>,
        mut peer: Side<impl FnMut() -> T>,
    ) {
        let mut rounds = Vec::new();
        let mut group = self.criterion.benchmark_group(job);
        group.sampling_mode(SamplingMode::Flat).bench_function(ours.0, |bencher| {
            bencher.iter_custom(|calls| {
                let (our_time, peer_time) = (ours.time(calls), peer.time(calls));
                rounds.push((
                    ours.nanoseconds_a_unit(our_time, calls),
                    peer.nanoseconds_a_unit(peer_time, calls),
                ));
                our_time
            });
        });
        group.finish();
        // The command line may have filtered this job out.
        if rounds.is_empty() {
            return;
        }
        let ((our_answer, our_bytes), (peer_answer, peer_bytes)) =
            (peak_bytes(ours.2), peak_bytes(peer.2));
        assert_eq!(our_answer, peer_answer, "{job}");
        self.rows.push(format!(
            "{job:<44} {:>13.1} {:>13.1} {:>7.2}x {our_bytes:>11} {peer_bytes:>11}  {}",
            median(rounds.iter().map(|round| round.0)),
            median(rounds.iter().map(|round| round.1)),
            median(rounds.iter().map(|round| round.1 / round.0)),
            peer.0,
        ));
    }

    pub fn print(self) {
        println!(
            "\n{:<44} {:>13} {:>13} {:>8} {:>11} {:>11}  peer",
            "job", "ours, ns", "peer, ns", "ratio", "ours, bytes", "peer, bytes"
        );
        self.rows.iter().for_each(|row| println!("{row}"));
    }
}
