//! The answers to all boards of the 8-puzzle at once.
//!
//! A table finds a path step by step. But a board's answer is one move and then a nearer board's
//! answer, so all of them together cost only a step each.

use searchspace::SearchSpace;
use searchspace::puzzles::{Board, Direction, SlidingPuzzle};
use searchspace::rank::rank;

const BOARDS: usize = 362_880;
/// The most moves that a board needs. That number of moves fits in one word.
const MAX_MOVES: u32 = 31;
/// A move's code is its place here. Of equally good moves the first is taken, as a table does.
const MOVES: [Direction; 4] = [Direction::Up, Direction::Down, Direction::Left, Direction::Right];
const UNSOLVABLE: u64 = u64::MAX;
const SOLVED: u64 = 1;
/// Boards whose neighbours are looked up together, so that the cache misses overlap.
const BATCH: usize = 128;

/// For each rank, a 1 and then the moves in two bits each. So of two answers, the smaller number is
/// the better.
pub struct AnswerSheet(Vec<u64>);

struct Offer {
    board: Board,
    rank: usize,
    answer: u64,
    is_first: bool,
}

fn rank_of(board: &Board) -> usize {
    rank(board.cells()).expect("a board is a permutation") as usize
}

impl AnswerSheet {
    /// Filling the sheet takes about as long as this many searches of a table.
    pub const PRICE_IN_BOARDS: u64 = 8_000;
    /// The sheet, and the two widest layers while it is filled.
    pub const MAX_BYTES: u64 = 8 << 20;

    pub fn new() -> Self {
        let puzzle = SlidingPuzzle::eight();
        let goal = puzzle.solved();
        let mut answers = vec![UNSOLVABLE; BOARDS];
        answers[rank_of(&goal)] = SOLVED;
        let mut layer = vec![(rank_of(&goal), goal)];
        let mut next_layer = Vec::new();
        let mut offers = Vec::new();
        for depth in 0..MAX_MOVES {
            for batch in layer.chunks(BATCH) {
                for (rank, board) in batch {
                    let rest = answers[*rank] - (1 << (2 * depth));
                    puzzle.successors(board, |step, board| {
                        let answer = (4 | step.opposite() as u64) << (2 * depth) | rest;
                        offers.push(Offer { board, rank: 0, answer, is_first: false });
                    });
                }
                for offer in &mut offers {
                    offer.rank = rank_of(&offer.board);
                }
                for offer in &mut offers {
                    let known = &mut answers[offer.rank];
                    offer.is_first = *known == UNSOLVABLE;
                    *known = offer.answer.min(*known);
                }
                let firsts = offers.drain(..).filter(|offer| offer.is_first);
                next_layer.extend(firsts.map(|offer| (offer.rank, offer.board)));
            }
            layer.clear();
            std::mem::swap(&mut layer, &mut next_layer);
        }
        Self(answers)
    }

    /// The fewest moves that solve `board`, or `None` if it is unsolvable.
    pub fn moves(&self, board: &Board) -> Option<impl Iterator<Item = Direction> + use<>> {
        let answer = Some(self.0[rank_of(board)]).filter(|&answer| answer != UNSOLVABLE)?;
        let steps = (0..answer.ilog2() / 2).rev();
        Some(steps.map(move |step| MOVES[(answer >> (2 * step)) as usize % 4]))
    }
}
