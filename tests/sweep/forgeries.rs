//! Files whose checksums are right, and whose contents are not.

use crate::support::Scratch;
use searchspace::puzzles::{AdditivePatterns, SlidingPuzzle};
use searchspace::{IdaStar, Outcome, Problem, Searcher, Setback};
use std::fs;

#[test]
fn patterns_of_zeros_pass_no_board_off_as_the_goal() {
    let puzzle = SlidingPuzzle::new(3, 2).unwrap();
    let builder = AdditivePatterns::builder(&puzzle, &puzzle.solved()).max_tiles(2);
    let scratch = Scratch::new("zeros");
    let file = scratch.file();
    let sound = builder.build().unwrap();
    sound.save(&file).unwrap();
    let (mut bytes, zeros) = (fs::read(&file).unwrap(), vec![0; sound.bytes() as usize]);
    let checksum = crc32fast::hash(&zeros).to_le_bytes();
    bytes.truncate(bytes.len() - zeros.len() - checksum.len());
    fs::write(&file, [&bytes[..], &zeros, &checksum].concat()).unwrap();
    let forged = builder.load(&file).unwrap();

    let problem = Problem::new(&puzzle, puzzle.parse("123 x45").unwrap(), puzzle.solved());
    let report = IdaStar::new(&forged).search(&problem);
    assert_eq!(report.outcome(), &Outcome::GaveUp(Setback::DeadEnd));
}
