//! The game «Перестановка»: a permutation puzzle with moves and heuristics of its own.

mod broken_pairs;
mod construction;
mod deepening;
mod linked;
mod methods;
mod pairing;
mod rule;

pub use broken_pairs::BrokenPairs;
pub use rule::{PairMove, Rule};

use super::permutation::Signs;
use super::{PermutationPuzzle, Row};
use crate::engine::interface::packed::PackedMoves;
use crate::engine::interface::solver::{CellRow, RowCodec};
use crate::engine::interface::{Bytes, Codec, Encoding, Random};
use crate::puzzles::group::places_of;
use crate::puzzles::solve::{HasMethods, MakeMethod, MethodKind, pruning, solver_entry};
use crate::rank::surplus_sign;
use crate::{Error, Predecessors, Ranking, SearchSpace};
use std::time::Duration;

/// «Перестановка»: a row of up to 256 distinct signs, where a move takes out an adjacent pair and
/// puts its signs at the two ends.
///
/// The graph is directed. Games of up to 20 signs are ranked.
///
/// ```
/// use searchspace::puzzles::{Perestanovka, Rule};
/// use searchspace::{Bidirectional, Problem, Searcher};
///
/// let game = Perestanovka::parse("123456", Rule::Forward)?;
/// let problem = Problem::new(&game, game.start(), game.parse_row("645321")?);
/// assert_eq!(Bidirectional::new().search(&problem).path().unwrap().len(), 4);
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Perestanovka {
    puzzle: PermutationPuzzle,
    rule: Rule,
    moves: Vec<PairMove>,
}

impl Perestanovka {
    /// Creates the game on the signs 1 to `len`.
    ///
    /// # Errors
    /// Unless `len` is 1 to 256.
    pub fn new(len: usize, rule: Rule) -> Result<Self, Error> {
        Self::with_signs(Signs::new(1..=len)?, rule)
    }

    /// Creates the game on the signs of `start`: single characters of any script (`123456`,
    /// `абвгд`), or words separated by spaces, commas or semicolons.
    ///
    /// # Errors
    /// If a sign is repeated, or there are none or more than 256.
    pub fn parse(start: &str, rule: Rule) -> Result<Self, Error> {
        Self::with_signs(Signs::parse(start)?, rule)
    }

    fn with_signs(signs: Signs, rule: Rule) -> Result<Self, Error> {
        signs.check_distinct()?;
        let len = signs.start.len();
        let moves = PairMove::all(len, rule);
        let named = moves.iter().map(|step| (step.to_string(), step.places(len)));
        let puzzle = PermutationPuzzle::from_checked(signs, named);
        Ok(Self { puzzle, rule, moves })
    }

    /// Returns the rule in force.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// Returns the row that the game was made from.
    pub fn start(&self) -> Row {
        self.puzzle.start()
    }

    /// Returns the row with these [sign numbers](Row::signs).
    ///
    /// # Errors
    /// Unless it is an arrangement of the start row.
    pub fn row(&self, signs: &[u8]) -> Result<Row, Error> {
        self.puzzle.row(signs)
    }

    /// Reads a row, in the notation of [`parse`](Self::parse).
    ///
    /// # Errors
    /// Unless it is an arrangement of the start row.
    pub fn parse_row(&self, text: &str) -> Result<Row, Error> {
        self.puzzle.parse_row(text)
    }

    /// Writes a row as the start row was written: run together, or with spaces.
    pub fn format(&self, row: &Row) -> String {
        self.puzzle.format(row)
    }

    /// Returns whether some moves take `start` to `goal`. The answer is exact, and takes no search:
    /// where every move is an even permutation the parities must agree, and otherwise any row will
    /// do.
    ///
    /// A row of another length reaches only itself.
    pub fn is_reachable(&self, start: &Row, goal: &Row) -> bool {
        if self.puzzle.places.holds(&start.0) {
            !self.rules_out(start, goal)
        } else if start.signs().len() == self.puzzle.places.len() {
            // Its signs repeat, so parity keeps none of their arrangements apart.
            goal.0.len() == start.0.len() && surplus_sign(&start.0, &goal.0).is_none()
        } else {
            start == goal
        }
    }

    /// Returns endless rows, drawn uniformly from those that the start row can reach. Each of them
    /// can reach every other. A seed always gives the same rows.
    pub fn random_rows(&self, seed: u64) -> impl Iterator<Item = Row> {
        let (start, mut random) = (self.start(), Random::new(seed));
        let rows = std::iter::repeat_with(move || {
            Row(Bytes::new(&random.permutation(self.puzzle.places.len())))
        });
        rows.filter(move |row| self.is_reachable(&start, row))
    }
}

/// Returns the place in `row` of each of `signs`.
fn places_in(row: &[u8], signs: &[u8]) -> Vec<u8> {
    let places = places_of(row);
    signs.iter().map(|&sign| places[usize::from(sign)]).collect()
}

impl SearchSpace for Perestanovka {
    type State = Row;
    type Move = PairMove;

    #[inline]
    fn successors(&self, row: &Row, mut emit: impl FnMut(PairMove, Row)) {
        self.puzzle.successors(row, |index, next| emit(self.moves[index], next));
    }

    fn has_unit_costs(&self) -> bool {
        true
    }

    fn is_reversible(&self) -> bool {
        self.puzzle.is_reversible()
    }

    fn ranking(&self) -> Option<impl Ranking<Row>> {
        self.puzzle.ranking()
    }

    fn rules_out(&self, start: &Row, goal: &Row) -> bool {
        self.puzzle.is_plainly_apart(start, goal)
    }

    fn heap_bytes(&self, row: &Row) -> usize {
        self.puzzle.heap_bytes(row)
    }

    #[inline]
    fn successors_where(
        &self,
        row: &Row,
        mut keep: impl FnMut(&PairMove) -> bool,
        mut emit: impl FnMut(PairMove, Row),
    ) {
        let keep = |&index: &usize| keep(&self.moves[index]);
        self.puzzle.successors_where(row, keep, |index, next| emit(self.moves[index], next));
    }

    #[inline]
    fn try_predecessors(&self, state: &Row, emit: impl FnMut(PairMove, Row)) -> bool {
        self.predecessors(state, emit);
        true
    }

    solver_entry!();

    fn encoding(&self) -> Option<Encoding<'_, Row, PairMove>> {
        Some(Encoding::new(&self.puzzle.places, self))
    }

    fn packed_moves(&self) -> Option<impl PackedMoves> {
        self.puzzle.packed_moves()
    }
}

impl Predecessors for Perestanovka {
    #[inline]
    fn predecessors(&self, row: &Row, mut emit: impl FnMut(PairMove, Row)) {
        self.puzzle.predecessors(row, |index, previous| emit(self.moves[index], previous));
    }
}

impl Codec<Row, PairMove> for Perestanovka {
    fn cells<'s>(&self, row: &'s Row) -> Option<&'s [u8]> {
        self.puzzle.cells(row)
    }

    fn state(&self, cells: Bytes) -> Row {
        Row(cells)
    }

    fn step(&self, index: u32) -> PairMove {
        self.moves[index as usize]
    }

    fn walk(&self, indexes: &[u32], rows: &mut Vec<Row>) -> u64 {
        self.puzzle.walk(indexes, rows)
    }
}

impl RowCodec<Row, PairMove> for Perestanovka {
    fn to_row(&self, state: &Row) -> CellRow {
        self.puzzle.to_row(state)
    }

    fn to_state(&self, row: &[u8]) -> Row {
        self.puzzle.to_state(row)
    }

    fn to_index(&self, step: &PairMove) -> u32 {
        self.moves.binary_search(step).expect("the moves are in rising order") as u32
    }
}

impl HasMethods for Perestanovka {
    fn method(&self, kind: MethodKind, _: Duration) -> Option<MakeMethod<Self>> {
        match kind {
            MethodKind::PruningTable => Some(|it| pruning::puzzle_method(&it.puzzle.places)),
            // A table of all short rows is soon made, and then answers without a search.
            MethodKind::Deepening if self.puzzle.places.len() > 8 => {
                Some(|it| Box::new(methods::Shortest(it.rule)))
            }
            MethodKind::Construction => Some(|it| Box::new(methods::Any(it.rule))),
            _ => None,
        }
    }
}

/// The same rows and moves, with indexes for labels.
impl AsRef<PermutationPuzzle> for Perestanovka {
    fn as_ref(&self) -> &PermutationPuzzle {
        &self.puzzle
    }
}
