//! Reads block tables by `docs/formats.md` alone, at sizes too large to keep as fixtures.

use crate::common::{Dice, permutations};
use crate::support::*;
use searchspace::DistanceTable;
use searchspace::puzzles::SlidingPuzzle;
use searchspace::rank::{partial_count, rank, rank_partial};

fn order(places: &[u8]) -> Vec<u8> {
    places.iter().map(|place| places.iter().filter(|&other| other < place).count() as u8).collect()
}

fn orders_by_bit() -> Vec<Vec<u8>> {
    let (mut all, mut listed) = (permutations(5), Vec::new());
    all.sort();
    for first in all {
        if !listed.contains(&first) {
            listed.extend((0..8).map(|bit| {
                let mut order = first.clone();
                for (flag, a, b) in [(4, 0, 2), (4, 1, 3), (2, 2, 3), (1, 0, 1)] {
                    if bit & flag != 0 {
                        order.swap(a, b);
                    }
                }
                order
            }));
        }
    }
    listed
}

fn position(mode: usize, mut places: Vec<u8>, is_halved: bool, by_bit: &[Vec<u8>]) -> usize {
    places.extend(places.len() as u8..5);
    let (len, middle_len) = (places.len(), (places.len() - 5).min(5));
    let (first, rest) = places.split_at(len - 5 - middle_len);
    let masks = || (0u32..1 << rest.len()).filter(|mask| mask.count_ones() as usize == middle_len);
    let mask: u32 = order(rest)[..middle_len].iter().map(|at| 1 << at).sum();
    let prefix =
        mode as u64 * partial_count(len, first.len()).unwrap() + rank_partial(len, first).unwrap();
    let block =
        prefix as usize * masks().count() + masks().position(|other| other == mask).unwrap();
    let rows = (1..=middle_len).product::<usize>() >> usize::from(is_halved);
    let row = rank(&order(&rest[..middle_len])).unwrap() as usize >> usize::from(is_halved);
    let last = order(&rest[middle_len..]);
    (block * rows + row) * 128 + by_bit.iter().position(|order| *order == last).unwrap()
}

/// Returns the subject. `locate` gives a state's mode and places.
fn assert_layout<S: Shared>(
    space: &S,
    goal: S::State,
    is_halved: bool,
    locate: impl Fn(&S::State) -> (usize, Vec<u8>),
) -> String {
    let scratch = Scratch::new(&format!("format-{:?}", std::thread::current().id()));
    DistanceTable::builder(space, [goal.clone()]).build().unwrap().save(scratch.file()).unwrap();
    let ((subject, payload), truth) = (contents(&scratch.file()), distances(space, &[goal]));
    let (is_cyclic, deepest) = (space.is_reversible(), *truth.values().max().unwrap());
    let head = [1, u64::from(is_cyclic), deepest as u64].map(u64::to_le_bytes).concat();
    assert_eq!(payload[..24], head);
    let planes = if is_cyclic { 2 } else { ((deepest + 1).ilog2() as usize + 1).max(4) };
    let (mut expected, by_bit) = (vec![0; payload.len() - 24], orders_by_bit());
    let plane_len = expected.len() / planes;
    for (state, &distance) in &truth {
        let (mode, places) = locate(state);
        let at = position(mode, places, is_halved, &by_bit);
        let code = 1 + if is_cyclic { distance % 3 } else { distance };
        for plane in 0..planes {
            expected[plane * plane_len + at / 8] |= (code >> plane & 1) as u8 * (1 << (at % 8));
        }
    }
    assert!(payload[24..] == expected, "{subject}");
    subject
}

fn places(cells: &[u8]) -> Vec<u8> {
    let mut places: Vec<u8> = (0..cells.len() as u8).collect();
    places.sort_by_key(|&place| cells[usize::from(place)]);
    places
}

#[test]
fn rows_lie_where_the_format_says() {
    let dice = &mut Dice(1);
    for (len, is_even) in [(9, false), (10, true), (11, true)] {
        let puzzle = small_subgroup(len, is_even, dice);
        assert_layout(&puzzle, random_row(&puzzle, dice), is_even, |row| (0, places(row.signs())));
    }
    let short = puzzle(0..3, &[vec![1, 2, 0], vec![0, 2, 1]]);
    let subject = assert_layout(&short, short.start(), false, |row| (0, places(row.signs())));
    assert_eq!(subject, "distance table\ngoals 0,1,2\nplaces 0,1,2 moves 1,2,0;0,2,1");
}

#[test]
fn boards_lie_where_the_format_says() {
    let puzzle = SlidingPuzzle::new(4, 2).unwrap();
    let subject = assert_layout(&puzzle, puzzle.solved(), true, |board| {
        (board.blank(), order(&places(board.cells())[1..]))
    });
    assert_eq!(subject, "distance table\ngoals 1,2,3,4,5,6,7,0\nsliding 4x2");
}
