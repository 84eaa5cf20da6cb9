//! Sliding-tile puzzles: boards, their text, their heuristics and their fast paths.

mod blocks;
mod board;
mod conflicts;
mod construction;
mod dfs;
mod family;
mod geometry;
mod incremental;
mod manhattan;
mod packed;
mod patterns;
mod text;

pub use board::{Board, Direction};
pub use conflicts::LinearConflicts;
pub use manhattan::Manhattan;
pub use patterns::{AdditivePatterns, AdditivePatternsBuilder};
pub use text::{BoardReader, OtherReading, ReadError};

use crate::engine::interface::packed::PackedMoves;
use crate::engine::interface::solver::{CellRow, RowCodec};
use crate::engine::interface::{Bytes, Codec, Encoding, Family, Random, impl_debug};
use crate::puzzles::solve::{HasMethods, MakeMethod, MethodKind, solver_entry};
use crate::rank::{self, MAX_SIGNS};
use crate::{Error, Predecessors, Ranking, SearchSpace};
use construction::Construction;
use geometry::SlidingGeometry;
use packed::PackedBoards;
use std::io::BufRead;
use std::time::Duration;

/// A sliding-tile puzzle of any width and height, up to 256 cells.
///
/// Any board can be the goal. Boards of up to 20 cells are ranked. A board of another size has no
/// moves here.
///
/// ```
/// use searchspace::puzzles::SlidingPuzzle;
/// use searchspace::{Bidirectional, Problem, Searcher};
///
/// let puzzle = SlidingPuzzle::new(3, 2)?;
/// let problem = Problem::new(&puzzle, puzzle.parse("1 x 2 / 4 5 3")?, puzzle.solved());
/// let path = Bidirectional::new().search(&problem).into_path().unwrap();
/// assert_eq!(path.moves().iter().map(|step| step.letter()).collect::<String>(), "rd");
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone)]
pub struct SlidingPuzzle {
    grid: SlidingGeometry,
}

impl SlidingPuzzle {
    /// Creates the puzzle with rows of `width` cells, and `height` rows.
    ///
    /// # Errors
    /// [`Error::BoardSize`] unless it has 1 to 256 cells.
    pub fn new(width: usize, height: usize) -> Result<Self, Error> {
        match width.checked_mul(height) {
            Some(1..=MAX_SIGNS) => Ok(Self { grid: SlidingGeometry::new(width, height) }),
            _ => Err(Error::BoardSize { width, height }),
        }
    }

    /// Creates the 8-puzzle: 3 by 3.
    pub fn eight() -> Self {
        Self { grid: SlidingGeometry::new(3, 3) }
    }

    /// Returns the number of columns.
    pub fn width(&self) -> usize {
        self.grid.width
    }

    /// Returns the number of rows.
    pub fn height(&self) -> usize {
        self.grid.height
    }

    /// Returns the board with the tiles in order and the blank last.
    pub fn solved(&self) -> Board {
        let cells: Vec<u8> =
            (1..=self.grid.len()).map(|tile| (tile % self.grid.len()) as u8).collect();
        self.state(Bytes::new(&cells))
    }

    /// Returns the board with these cells, row by row, where 0 is the blank.
    ///
    /// # Errors
    /// If the count is wrong, or a tile is unknown or repeated.
    pub fn board(&self, cells: &[u8]) -> Result<Board, Error> {
        let len = self.grid.len();
        if cells.len() != len {
            return Err(Error::CellCount { expected: len, found: cells.len() });
        }
        match rank::check_distinct(cells, len) {
            Ok(()) => Ok(self.state(Bytes::new(cells))),
            Err(rank::RankError::RepeatedSign { sign, .. }) => {
                let missing = (0..=u8::MAX).find(|tile| !cells.contains(tile)).unwrap_or(0);
                Err(Error::RepeatedTile { tile: sign, missing })
            }
            Err(_) => {
                let text = cells.iter().max().unwrap_or(&0).to_string();
                Err(Error::UnknownTile { text, max: len - 1 })
            }
        }
    }

    /// Reads one board, on one line or several.
    ///
    /// Cells are separated by spaces, commas, semicolons, slashes, bars, quotes or brackets. On a
    /// board of up to 10 cells, a row or the whole board may be written without separators. The
    /// blank is `x`, `X`, Cyrillic `х` or `Х`, `0`, `_`, `*`, `.`, `-`, `-1`, or an empty box of a
    /// grid that is ruled in `+-|` or box-drawing characters. The rules are skipped. A tile may be
    /// written `4.0`. `#` starts a comment, unless it begins a spreadsheet's
    /// [error cell](BoardReader#error-cells), such as `#N/A`.
    ///
    /// # Errors
    /// If the count is wrong, or a tile is unknown or repeated.
    pub fn parse(&self, text: &str) -> Result<Board, Error> {
        text::parse(self, text)
    }

    /// Reads boards until the input ends. See [`BoardReader`] for how lines make up boards.
    pub fn read<R: BufRead>(&self, input: R) -> BoardReader<'_, R> {
        BoardReader::new(self, input)
    }

    /// Returns whether some moves take `start` to `goal`. The answer is exact, and takes no search.
    pub fn is_reachable(&self, start: &Board, goal: &Board) -> bool {
        if !self.holds(start) || !self.holds(goal) {
            return start == goal;
        }
        if self.grid.is_line() {
            return self.grid.component(start.cells()) == self.grid.component(goal.cells());
        }
        let parity = |board: &Board| self.grid.parity(board.cells(), board.blank());
        parity(start) == parity(goal)
    }

    /// Returns endless boards, drawn uniformly from those that can reach `goal`. A seed always
    /// gives the same boards.
    ///
    /// # Errors
    /// [`Error::WrongBoard`] if `goal` has another size.
    pub fn random_boards(
        &self,
        goal: &Board,
        seed: u64,
    ) -> Result<impl Iterator<Item = Board> + use<'_>, Error> {
        self.check(goal)?;
        let (goal, mut random) = (goal.clone(), Random::new(seed));
        let draw = move || {
            let mut cells = goal.cells().to_vec();
            if self.grid.is_line() {
                cells.remove(goal.blank());
                cells.insert(random.below(self.grid.len()), 0);
            } else {
                random.shuffle(&mut cells);
            }
            Some(self.state(Bytes::new(&cells))).filter(|board| self.is_reachable(board, &goal))
        };
        Ok(std::iter::repeat_with(draw).flatten())
    }

    #[inline]
    fn holds(&self, board: &Board) -> bool {
        board.width() == self.width() && board.cells().len() == self.grid.len()
    }

    fn check(&self, board: &Board) -> Result<(), Error> {
        if !self.holds(board) {
            return Err(Error::WrongBoard { expected: self.grid.size(), found: board.size() });
        }
        Ok(())
    }

    /// Returns whether a heuristic that was made for `goal` is admissible for this problem.
    fn aims_at(&self, goal: &Board, goals: Option<&[Board]>) -> bool {
        self.holds(goal) && goals.is_some_and(|goals| goals.iter().all(|other| other == goal))
    }
}

impl SearchSpace for SlidingPuzzle {
    type State = Board;
    type Move = Direction;

    #[inline]
    fn successors(&self, board: &Board, emit: impl FnMut(Direction, Board)) {
        self.successors_where(board, |_| true, emit);
    }

    fn has_unit_costs(&self) -> bool {
        true
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn ranking(&self) -> Option<impl Ranking<Board>> {
        rank::count(self.grid.len()).ok().map(|count| BoardRanking { puzzle: self, count })
    }

    fn rules_out(&self, start: &Board, goal: &Board) -> bool {
        !self.is_reachable(start, goal)
    }

    fn heap_bytes(&self, board: &Board) -> usize {
        board.heap_bytes()
    }

    #[inline]
    fn successors_where(
        &self,
        board: &Board,
        mut keep: impl FnMut(&Direction) -> bool,
        mut emit: impl FnMut(Direction, Board),
    ) {
        if self.holds(board) {
            for (index, cell) in self.grid.moves(board.blank()) {
                if keep(&Direction::ALL[index]) {
                    emit(Direction::ALL[index], board.with_blank_at(cell));
                }
            }
        }
    }

    solver_entry!();

    fn encoding(&self) -> Option<Encoding<'_, Board, Direction>> {
        Some(Encoding::new(&self.grid, self))
    }

    fn packed_moves(&self) -> Option<impl PackedMoves> {
        PackedBoards::new(&self.grid)
    }
}

struct BoardRanking<'a> {
    puzzle: &'a SlidingPuzzle,
    count: u64,
}

impl Ranking<Board> for BoardRanking<'_> {
    fn count(&self) -> u64 {
        self.count
    }

    /// Ranks a board. One of another size gets a rank that is out of range.
    fn rank(&self, board: &Board) -> u64 {
        self.puzzle.cells(board).and_then(|cells| rank::rank(cells).ok()).unwrap_or(u64::MAX)
    }

    fn unrank(&self, rank: u64) -> Board {
        let cells = &mut [0; rank::MAX_LEN][..self.puzzle.grid.len()];
        rank::unrank(rank, cells).expect("the rank is below `count`");
        self.puzzle.state(Bytes::new(cells))
    }
}

impl Predecessors for SlidingPuzzle {
    #[inline]
    fn predecessors(&self, board: &Board, mut emit: impl FnMut(Direction, Board)) {
        self.successors(board, |direction, previous| emit(direction.opposite(), previous));
    }
}

impl Codec<Board, Direction> for SlidingPuzzle {
    fn cells<'s>(&self, board: &'s Board) -> Option<&'s [u8]> {
        self.holds(board).then(|| board.cells())
    }

    fn state(&self, cells: Bytes) -> Board {
        Board::new(cells, self.width())
    }

    fn step(&self, index: u32) -> Direction {
        Direction::ALL[index as usize]
    }

    fn walk(&self, indexes: &[u32], boards: &mut Vec<Board>) -> u64 {
        let start = boards[boards.len() - 1].clone();
        start.walk(&self.grid, indexes, boards);
        indexes.len() as u64
    }
}

impl RowCodec<Board, Direction> for SlidingPuzzle {
    fn to_row(&self, state: &Board) -> CellRow {
        match self.cells(state) {
            Some(cells) => CellRow::new(cells),
            // A board of another size needs its width too. No board begins with two blanks.
            None => CellRow::new(&[&[0, 0, (state.width() - 1) as u8], state.cells()].concat()),
        }
    }

    fn to_state(&self, row: &[u8]) -> Board {
        match row {
            [0, 0, last_column, cells @ ..] => {
                Board::new(Bytes::new(cells), usize::from(*last_column) + 1)
            }
            _ => self.state(Bytes::new(row)),
        }
    }

    fn to_index(&self, step: &Direction) -> u32 {
        *step as u32
    }
}

impl HasMethods for SlidingPuzzle {
    fn method(&self, kind: MethodKind, _: Duration) -> Option<MakeMethod<Self>> {
        match kind {
            MethodKind::Patterns => Some(|it| Box::new(patterns::GrowingPatterns::new(it))),
            MethodKind::Construction => Some(|it| Box::new(Construction(it.grid.clone()))),
            _ => None,
        }
    }
}

impl PartialEq for SlidingPuzzle {
    fn eq(&self, other: &Self) -> bool {
        self.grid.size() == other.grid.size()
    }
}

impl Eq for SlidingPuzzle {}

impl_debug!(SlidingPuzzle: width(), height());
