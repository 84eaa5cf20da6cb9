//! What no test from outside can see: failures of each write, and how much of the runs is read.

use super::plan::Plan;
use super::record::{Fingerprint, fingerprint};
use super::seen::Seen;
use super::sorted_run::Candidate;
use super::spool::Storage;
use crate::census::external::faults::{self, Faults};
use crate::census::external::{Job, Peers};
use crate::engine::budget::Budget;
use crate::engine::workers::Workers;
use crate::{Census, ExternalCensus, Limits, from_fn};
use std::collections::BTreeSet;

#[test]
fn a_census_goes_on_after_any_change_to_its_folder_has_failed() {
    let folder = std::env::temp_dir().join(format!("searchspace-states-{}", std::process::id()));
    let space = from_fn(|&n: &u8| [(n + 1) % 16, 3 * n % 16]);
    let expected = Census::new(&space, [0]).run();
    // The states are so long that the candidates and the parts both fill pages.
    let census =
        ExternalCensus::with_bytes(&space, [0], |&n, bytes| bytes.resize(150, n), |it| Some(it[0]));
    let census = census.name("ring").disk(&folder).limits(Limits::new().memory(140 << 10));
    let subject = super::subject("name ring", &[vec![0; 150]]);
    let run = || census.run().map(|report| report.counts().to_vec());
    faults::fail_each_change(&folder, expected.counts(), &run, &subject);
}

#[test]
fn a_failed_write_of_candidates_or_fingerprints_ends_the_run() {
    let folder = std::env::temp_dir().join(format!("searchspace-spools-{}", std::process::id()));
    let star = from_fn(|&n: &u16| 0..if n == 0 { 4000 } else { 0 });
    let census = ExternalCensus::with_bytes(
        &star,
        [0],
        |n, bytes| bytes.extend([n.to_le_bytes(); 16].as_flattened()),
        |bytes| Some(u16::from_le_bytes(*bytes.first_chunk()?)),
    );
    let census = census.name("star").disk(&folder).limits(Limits::new().memory(140 << 10));
    let counter = Faults::default().install();
    assert_eq!(census.run().unwrap().counts(), [1, 3999]);
    // The part alone has about 500 pages.
    assert!(counter.changes() > 1000, "{}", counter.changes());
    for failing in (10..counter.changes()).step_by(counter.changes() as usize / 12) {
        std::fs::remove_dir_all(&folder).unwrap();
        Faults::at(failing).install();
        assert!(census.run().is_err(), "{failing}");
        Faults::default().install();
        assert_eq!(census.run().unwrap().counts(), [1, 3999], "{failing}");
    }
    std::fs::remove_dir_all(&folder).unwrap();
}

/// Calls `test` with the fingerprints of a shard that has `layers`, in a small memory.
fn with_seen(layers: &[BTreeSet<Fingerprint>], test: impl FnOnce(&mut Seen<'_>)) {
    let (peers, workers) = (&Peers::new(None).unwrap(), &Workers::new(1));
    let job = Job { folder: None, peers, workers, most: None };
    let plan = Plan::new(job, &Budget::silent(&Limits::new().memory(4 << 20))).unwrap();
    // With no room for a filter, every candidate is looked up.
    let storage = Storage::new(Plan { filter_bytes: 0, ..plan }, None);
    let mut seen = Seen::new(&storage);
    for layer in layers {
        layer.iter().for_each(|&print| seen.add(print).unwrap());
        seen.finish_layer(&mut |_| Ok(())).unwrap();
    }
    test(&mut seen);
}

/// Returns those of `prints` that are old, and the number of reads that this has taken.
fn look_up(seen: &mut Seen<'_>, prints: &BTreeSet<Fingerprint>) -> (BTreeSet<Fingerprint>, usize) {
    let candidate = |&print| Candidate { print, ..Candidate::default() };
    let (mut candidates, mut reads) = (Vec::from_iter(prints.iter().map(candidate)), 0);
    let mut count_read = |_| {
        reads += 1;
        Ok(())
    };
    seen.mark_old(&mut candidates, &mut count_read).unwrap();
    (candidates.iter().filter(|it| it.is_old).map(|it| it.print).collect(), reads)
}

#[test]
fn old_states_are_found_however_their_fingerprints_are_spread() {
    let even = |n: u32| fingerprint(&n.to_le_bytes());
    let spreads: [&dyn Fn(u32) -> Fingerprint; 4] =
        [&even, &|n| even(n) >> (n % 100), &|n| n.into(), &|n| !(even(n) >> 60)];
    for spread in spreads {
        let all = BTreeSet::from_iter((0..3000).map(spread));
        let mut rest = all.iter().copied().step_by(2).collect::<Vec<_>>();
        fastrand::Rng::with_seed(1).shuffle(&mut rest);
        let old = BTreeSet::from_iter(rest.iter().copied());
        let layers = [900, 1, 2, 300, 50, 9999]
            .map(|len: usize| BTreeSet::from_iter(rest.drain(..len.min(rest.len()))));
        with_seen(&layers, |seen| {
            for step in [1, 7, 501] {
                let wanted = BTreeSet::from_iter(all.iter().copied().step_by(step));
                assert_eq!(look_up(seen, &wanted).0, &wanted & &old);
            }
        });
    }
}

fn prints(numbers: std::ops::Range<u32>) -> BTreeSet<Fingerprint> {
    numbers.map(|n| fingerprint(&n.to_le_bytes())).collect()
}

#[test]
fn a_thin_layer_reads_little_of_a_long_run() {
    // The run has about 100 pages.
    with_seen(&[prints(0..50_000)], |seen| {
        let (old, reads) = look_up(seen, &prints(49_997..50_003));
        assert_eq!(old, prints(49_997..50_000));
        assert!(reads <= 8, "{reads}");
    });
}

#[test]
fn the_run_that_has_held_old_states_is_read_first() {
    let layers = [0..50_000, 50_000..60_000, 60_000..62_000, 62_000..62_400].map(prints);
    with_seen(&layers, |seen| {
        let reads = [0..10, 10..20].map(|numbers| {
            let wanted = prints(numbers);
            let (old, reads) = look_up(seen, &wanted);
            assert_eq!(old, wanted);
            reads
        });
        assert!(reads[0] > 20 && reads[1] <= 12, "{reads:?}");
    });
}
