//! The folder of a user's space: going on from it, and what is refused.

use crate::program::Scratch;
use crate::spaces::{Tangle, of_numbers, tiny};
use crate::{part_files, snapshot};
use searchspace::*;
use std::cell::Cell;
use std::fmt::Debug;
use std::fs;
use std::path::Path;

#[test]
fn runs_with_other_threads_and_limits_end_with_the_same_answers() {
    let (scratch, space) = (Scratch::new("many-runs"), Tangle::new(4000, 3, 3));
    let expected = Census::new(&space, [0]).keep_farthest(1).run();
    let goal = expected.farthest()[0];
    let path = space.census().search([goal]).unwrap().into_path();
    fs::write(scratch.0.join("notes.txt"), "mine").unwrap();
    let census = space.census().disk(&scratch.0);
    for (threads, depth) in [(2, 0), (3, 4), (1, 2), (5, 9), (2, 11), (1, 12)] {
        let census = census.clone().threads(threads).limits(tiny(threads as u64 + 1).depth(depth));
        let report = census.run().unwrap();
        assert_eq!(report.counts(), &expected.counts()[..=depth]);
        assert_eq!(report.stopped_by(), Some(Limit::Depth));
    }
    assert_eq!(census.clone().threads(4).search([goal]).unwrap().into_path(), path);
    assert_eq!(census.run().unwrap().counts(), expected.counts());

    // A finished folder answers any question, and takes no change.
    let before = snapshot(&scratch.0);
    assert_eq!(census.clone().threads(3).search([goal]).unwrap().into_path(), path);
    let near = Bfs::new().search(&Problem::until(&space, [0], |&n| n % 50 == 7));
    let found = census.search_until(|&n| n % 50 == 7).unwrap();
    assert_eq!(found.path().unwrap().len(), near.path().unwrap().len());
    let short = census.clone().limits(Limits::new().depth(3)).search([goal]).unwrap();
    assert_eq!(short.outcome(), &Outcome::LimitReached(Limit::Depth));
    assert_eq!((snapshot(&scratch.0), scratch.read("notes.txt")), (before, "mine".to_owned()));
}

#[test]
fn a_second_run_loses_little_and_still_notices_a_changed_space() {
    let (scratch, space) = (Scratch::new("loses-little"), Tangle::new(130_000, 4, 4));
    let counts = Census::new(&space, [0]).run().counts().to_vec();
    let (total, depth) = (counts.iter().sum::<u64>(), counts.len() - 3);
    let census = space.census().disk(&scratch.0);
    _ = census.clone().limits(Limits::new().depth(depth)).run().unwrap();
    assert_refused(
        &Tangle::new(130_000, 5, 4).census().disk(&scratch.0),
        &scratch.0,
        "other moves",
    );
    space.take_expansions();
    assert_eq!(census.run().unwrap().counts(), counts);
    let expansions = space.take_expansions();
    assert!((total / 16..(1 << 16) + total / 16).contains(&expansions), "{expansions} of {total}");
    assert_eq!(census.assume_unchanged().run().unwrap().counts(), counts);
    assert_eq!(space.take_expansions(), 0);
}

#[test]
fn a_function_that_cancels_the_run_spoils_no_layer() {
    let scratch = Scratch::new("cancelled");
    let (token, fails) = (CancelToken::new(), Cell::new(true));
    let tree = from_fn(|&n: &u32| {
        let has_failed = n == 40 && fails.get();
        if has_failed {
            token.cancel();
        }
        [2 * n + 1, 2 * n + 2].into_iter().filter(move |&n| n < 255 && !has_failed)
    });
    let census = of_numbers(&tree).disk(&scratch.0);
    let stopped = census.clone().limits(Limits::new().cancelled_by(&token)).run().unwrap();
    assert_eq!(
        (stopped.counts(), stopped.stopped_by()),
        (&[1, 2, 4, 8, 16, 32][..], Some(Limit::Cancelled))
    );
    fails.set(false);
    assert_eq!(census.run().unwrap().total(), 255);
}

/// The run is stopped at each call of the user's functions in turn: while it finds a layer, tests it
/// for a goal, tests the folder, or traces the path.
#[test]
fn a_stopped_search_vouches_for_no_depth_that_has_a_goal() {
    let scratch = Scratch::new("vouched-depth");
    let stop_at = |last_call: u32, has_folder: bool| {
        let (token, calls) = (CancelToken::new(), Cell::new(0));
        let call = || {
            if calls.replace(calls.get() + 1) == last_call {
                token.cancel();
            }
        };
        let ring = from_fn(|&n: &u32| {
            call();
            [(n + 1) % 9]
        });
        let census = of_numbers(&ring).limits(Limits::new().cancelled_by(&token));
        let census = if has_folder { census.disk(&scratch.0) } else { census };
        let report = census.search_until(|&n| {
            call();
            n == 4
        });
        report.map(|report| (report.path().is_some(), report.stats().depth())).unwrap()
    };
    _ = of_numbers(&from_fn(|&n: &u32| [(n + 1) % 9])).disk(&scratch.0).run().unwrap();
    for has_folder in [false, true] {
        let ends = Vec::from_iter((0..40).map(|last_call| stop_at(last_call, has_folder)));
        assert!(ends.iter().all(|&(_, depth)| depth < Some(4)), "{ends:?}");
        assert!(ends.contains(&(false, Some(3))) && ends[39] == (true, Some(3)), "{ends:?}");
    }
}

#[test]
fn a_run_with_no_time_gives_only_layers_that_it_can_trust() {
    let (scratch, space) = (Scratch::new("no-time-states"), Tangle::new(500, 2, 3));
    let census = space.census().disk(&scratch.0);
    let begun = census.clone().limits(Limits::new().depth(4)).run().unwrap();
    let census = census.limits(Limits::new().time(std::time::Duration::ZERO));
    assert!(census.run().unwrap().counts().is_empty());
    let report = census.assume_unchanged().run().unwrap();
    assert_eq!((report.counts(), report.stopped_by()), (begun.counts(), Some(Limit::Time)));
}

/// Checks that the folder is refused with these words, and left as it was.
#[track_caller]
fn assert_refused<S>(census: &ExternalCensus<'_, S, true>, folder: &Path, words: &str)
where
    S: SearchSpace<State: Debug>,
{
    let before = snapshot(folder);
    let error = census.run().unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
    assert_eq!(snapshot(folder), before);
}

#[test]
fn a_folder_of_another_space_or_start_is_refused() {
    let (scratch, space) = (Scratch::new("other-space"), Tangle::new(500, 1, 3));
    let near = reachable(&space, [0]).find(|&(_, depth)| depth == 4).unwrap().0;
    let edited = Tangle { short_cut: Some((near, 0)), ..Tangle::new(500, 1, 3) };
    let census = space.census().disk(&scratch.0);
    for depth in [6, 99] {
        _ = census.clone().limits(Limits::new().depth(depth)).run().unwrap();
        assert_refused(&census.clone().name("knot"), &scratch.0, "name tangle");
        assert_refused(&edited.census().disk(&scratch.0), &scratch.0, "tangle, with other moves");
        // The start has the same bytes, and some other states have not.
        assert_refused(&of_numbers(&space).name("tangle").disk(&scratch.0), &scratch.0, "or bytes");
        let elsewhere =
            ExternalCensus::with_bytes(&space, [1], |&n, it| it.push(n as u8), |_| Some(1));
        assert_refused(&elsewhere.name("tangle").disk(&scratch.0), &scratch.0, "another puzzle");
    }
    let pancakes = puzzles::PermutationPuzzle::pancakes(5).unwrap();
    let error = ExternalCensus::new(&pancakes, [pancakes.start()]).disk(&scratch.0).run();
    assert!(matches!(error, Err(ExternalError::File { cause: FileError::OtherPuzzle { .. }, .. })));
}

#[test]
fn a_stored_state_that_no_move_leads_to_is_an_error_of_the_folder() {
    let scratch = Scratch::new("lost-move");
    let line = |step: u32| from_fn(move |&n: &u32| [(n + step) % 10]);
    let (old, new) = (line(1), line(2));
    assert_eq!(of_numbers(&old).disk(&scratch.0).run().unwrap().total(), 10);
    let error = of_numbers(&new).disk(&scratch.0).assume_unchanged().search([5]).unwrap_err();
    assert!(error.to_string().contains("numbers, with other moves"), "{error}");
}

#[test]
fn a_damaged_folder_is_refused_and_a_killed_runs_leavings_go() {
    let (scratch, space) = (Scratch::new("damaged-states"), Tangle::new(500, 2, 3));
    let census = space.census().disk(&scratch.0).threads(2);
    for depth in [4, 7] {
        _ = census.clone().limits(Limits::new().depth(depth)).run().unwrap();
    }
    let (sound, parts) = (snapshot(&scratch.0), part_files(&scratch.0));
    assert_eq!(parts.len(), 4);
    for path in parts.iter().chain([&scratch.0.join("searchspace-census")]) {
        let (name, whole) = (path.file_name().unwrap().to_str().unwrap(), &sound[path]);
        for at in [0, whole.len() / 2, whole.len() - 1] {
            let mut flipped = whole.clone();
            flipped[at] ^= 4;
            fs::write(path, flipped).unwrap();
            assert_refused(&census, &scratch.0, name);
        }
        fs::write(path, &whole[..whole.len() - 1]).unwrap();
        assert_refused(&census, &scratch.0, "cut short");
        fs::remove_file(path).unwrap();
        assert_refused(&census, &scratch.0, name);
        fs::write(path, whole).unwrap();
    }
    fs::write(&parts[3], [&sound[&parts[3]][..], b"half a layer"].concat()).unwrap();
    fs::write(scratch.0.join("searchspace-part-4-8"), "half a layer").unwrap();
    _ = census.clone().limits(Limits::new().depth(7)).run().unwrap();
    assert_eq!(snapshot(&scratch.0), sound);
    assert_eq!(census.run().unwrap().counts(), Census::new(&space, [0]).run().counts());
}

#[test]
fn a_folder_that_a_live_run_is_using_is_refused() {
    let (scratch, space) = (Scratch::new("live-states"), Tangle::new(500, 2, 3));
    let (census, refusals) = (space.census().disk(&scratch.0), Cell::new(0));
    let intrude = |_: &Progress| {
        assert_refused(&census, &scratch.0, "in use by another run");
        refusals.set(refusals.get() + 1);
    };
    assert!(census.clone().on_progress(intrude).run().unwrap().is_complete());
    assert!(refusals.get() > 0);
}

/// The fixture is in version 1 of the format, and never changes. It has the layers of two runs: on one
/// thread to depth 4, and on two threads to depth 8.
#[test]
fn a_folder_of_the_first_format_goes_on_and_is_still_written() {
    let space = from_fn(|&n: &u16| [(n + 1) % 300, 7 * n % 300]);
    let to_bytes = |&n: &u16, bytes: &mut Vec<u8>| {
        bytes.extend(n.to_le_bytes());
        bytes.resize(if n % 7 == 0 { 2 + usize::from(n) } else { 2 }, 0);
    };
    let from_bytes = |bytes: &[u8]| Some(u16::from_le_bytes(*bytes.first_chunk()?));
    let census = ExternalCensus::with_bytes(&space, [0, 100], to_bytes, from_bytes).name("sevens");
    let (copy, fresh) = (Scratch::new("states-fixture"), Scratch::new("states-fresh"));
    for (threads, depth) in [(1, 4), (2, 8)] {
        let census = census.clone().disk(&fresh.0).threads(threads);
        _ = census.limits(Limits::new().depth(depth)).run().unwrap();
    }
    let fixture = snapshot(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/v1-states"));
    assert_eq!(fixture.len(), 4);
    for (path, bytes) in fixture {
        let name = path.file_name().unwrap();
        assert_eq!(fs::read(fresh.0.join(name)).unwrap(), bytes, "{name:?}");
        fs::write(copy.0.join(name), bytes).unwrap();
    }
    let expected = Census::new(&space, [0, 100]).keep_farthest(1).run();
    let census = census.disk(&copy.0);
    let path = census.search(expected.farthest().to_vec()).unwrap().into_path().unwrap();
    assert!(path.len() > 8 && Some(path.len()) == expected.max_depth());
    assert_eq!(census.run().unwrap().counts(), expected.counts());
}
