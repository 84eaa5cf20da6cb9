//! Twisty definitions in both formats. The first byte picks a sample, and the rest edits it.
#![no_main]

#[path = "twisty/samples.rs"]
mod samples;

use searchspace::puzzles::TwistyBuilder;
use searchspace::{Census, Limits, SearchSpace, reachable};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [choice, edits @ ..] = data else { return };
    let is_json = choice & 1 == 1;
    let text = samples::edited(if is_json { samples::JSON } else { samples::TWS }, edits);
    let read = if is_json { TwistyBuilder::from_kpuzzle } else { TwistyBuilder::from_tws };
    let builder = read(&text).map(|it| if choice & 2 == 2 { it.quarter_turns() } else { it });
    let puzzle = match builder.and_then(TwistyBuilder::build) {
        Ok(puzzle) if puzzle.move_names().len() <= 100 => puzzle,
        Ok(_) => return,
        Err(error) => return assert!(error.line().is_some(), "{error}"),
    };
    puzzle.successors(&puzzle.goal(), |step, next| {
        assert_eq!(puzzle.parse_sequence(&puzzle.move_names()[step]).as_ref(), Ok(&next));
        assert_ne!(puzzle.is_solvable(&next), Some(false));
        samples::assert_reads_back(&puzzle, &next);
    });
    let near = reachable(&puzzle, [puzzle.goal()]).take_while(|&(_, depth)| depth <= 1).count();
    let limits = Limits::new().depth(1).memory(1 << 20);
    let report = Census::new(&puzzle, [puzzle.goal()]).limits(limits).run();
    assert!(
        report.total() == near as u64 || report.stopped_by() == Some(searchspace::Limit::Memory)
    );
});
