//! Any puzzle whose moves permute the places of a row.

mod blocks;
mod count;
mod families;
mod family;
mod gaps;
mod generators;
mod invariants;
mod moves;
mod orbit;
mod packed;
mod packing;
mod patterns;
mod projection;
mod row;
mod signs;
mod word_moves;

pub use count::StateCount;
pub use gaps::Gaps;
pub use patterns::{PatternDatabase, PatternDatabaseBuilder};
pub use row::Row;
pub(super) use signs::Signs;

use crate::engine::interface::SearchDirection::{Backward, Forward};
use crate::engine::interface::packed::PackedMoves;
use crate::engine::interface::solver::{CellRow, RowCodec};
use crate::engine::interface::{Bytes, Codec, Encoding};
use crate::puzzles::group::{Perm, Transformation};
use crate::puzzles::solve::{
    HasMethods, MakeMethod, MethodKind, NamedMoves, pruning, solver_entry, words,
};
use crate::rank::scalar;
use crate::{Error, Predecessors, Ranking, SearchSpace};
use generators::Generators;
use packed::PackedRows;
use std::collections::HashSet;
use std::fmt;
use std::time::Duration;

/// A row of up to 256 signs, and named moves that permute its places.
///
/// Move `p` turns row `x` into `y[i] = x[p[i]]`, with places counted from 0. Moves are used as
/// given, and a move's label is its index. Signs may repeat. The puzzle is ranked if its rows can
/// be counted in a `u64`. A row of another length has no moves here.
///
/// ```
/// use searchspace::puzzles::PermutationPuzzle;
/// use searchspace::{Bidirectional, Problem, Searcher};
///
/// let puzzle = PermutationPuzzle::parse("a b c d", [("turn", "1 2 3 0"), ("swap", "(0 1)")])?;
/// let problem = Problem::new(&puzzle, puzzle.start(), puzzle.parse_row("c b d a")?);
/// let path = Bidirectional::new().search(&problem).into_path().unwrap();
/// let names: Vec<_> = path.moves().iter().map(|&index| &puzzle.move_names()[index]).collect();
/// assert_eq!(names, ["turn", "swap"]);
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
#[doc(alias = "Cayley graph")]
pub struct PermutationPuzzle {
    signs: Signs,
    names: Vec<String>,
    pub(super) places: Generators,
}

impl PermutationPuzzle {
    /// Creates a puzzle from the signs of its start row, and from moves as names with index lists.
    ///
    /// ```
    /// use searchspace::puzzles::PermutationPuzzle;
    ///
    /// let puzzle = PermutationPuzzle::new(["red", "red", "blue"], [("turn", [1, 2, 0])])?;
    /// assert_eq!(puzzle.start().signs(), [0, 0, 1]);
    /// # Ok::<(), searchspace::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are no signs or more than 256, a sign is empty or holds a space, a comma or a
    /// semicolon, or a move is not a permutation of the places.
    pub fn new(
        signs: impl IntoIterator<Item: ToString>,
        moves: impl IntoIterator<Item = (impl ToString, impl AsRef<[usize]>)>,
    ) -> Result<Self, Error> {
        Self::checking(Signs::new(signs)?, moves, |name, places, len| {
            moves::from_list(name, places.as_ref(), len)
        })
    }

    /// Reads a puzzle from text.
    ///
    /// Signs are single characters (`abcd`), or are separated by spaces, commas or semicolons. A
    /// move is an index list (`1 2 3 0`) or disjoint cycles (`(0 1 2)(3 4)`), where `(0 1 2)` takes
    /// the sign at place 0 to place 1, that at 1 to 2, and that at 2 to 0.
    ///
    /// # Errors
    /// As [`new`](Self::new), and if a move cannot be read.
    pub fn parse(
        start: &str,
        moves: impl IntoIterator<Item = (impl ToString, impl AsRef<str>)>,
    ) -> Result<Self, Error> {
        Self::checking(Signs::parse(start)?, moves, |name, text, len| {
            moves::parse(name, text.as_ref(), len)
        })
    }

    fn checking<M>(
        signs: Signs,
        moves: impl IntoIterator<Item = (impl ToString, M)>,
        check: impl Fn(&str, M, usize) -> Result<Vec<u8>, Error>,
    ) -> Result<Self, Error> {
        let checked = moves.into_iter().map(|(name, given)| {
            let name = name.to_string();
            check(&name, given, signs.start.len()).map(|places| (name, places))
        });
        let moves: Vec<_> = checked.collect::<Result<_, _>>()?;
        Ok(Self::from_checked(signs, moves))
    }

    pub(super) fn from_checked(
        signs: Signs,
        moves: impl IntoIterator<Item = (String, Vec<u8>)>,
    ) -> Self {
        let (names, moves) =
            moves.into_iter().map(|(name, places)| (name, Perm::new(places))).unzip();
        Self { places: Generators::new(&signs.start, moves), signs, names }
    }

    /// Appends the inverse of each move that has none yet, under the move's name with a `'`.
    #[must_use]
    pub fn with_inverses(self) -> Self {
        let named = |direction| self.names.iter().zip(self.places.moves(direction));
        let mut known: HashSet<_> = self.places.moves(Forward).iter().collect();
        let given = named(Forward).map(|(name, places)| (name.clone(), places.to_vec()));
        let missing = named(Backward).filter(|&(_, inverse)| known.insert(inverse));
        let added = missing.map(|(name, inverse)| (format!("{name}'"), inverse.to_vec()));
        Self::from_checked(self.signs.clone(), given.chain(added))
    }

    /// Returns the name of each move, by its index.
    pub fn move_names(&self) -> &[String] {
        &self.names
    }

    /// Returns the row that the puzzle was made from.
    pub fn start(&self) -> Row {
        Row(Bytes::new(&self.signs.start))
    }

    /// Returns the row with these [sign numbers](Row::signs).
    ///
    /// # Errors
    /// Unless it is an arrangement of the start row.
    pub fn row(&self, signs: &[u8]) -> Result<Row, Error> {
        self.signs.check(signs).map(|()| Row(Bytes::new(signs)))
    }

    /// Reads a row, in the notation of [`parse`](Self::parse).
    ///
    /// # Errors
    /// Unless it is an arrangement of the start row.
    pub fn parse_row(&self, text: &str) -> Result<Row, Error> {
        self.row(&self.signs.numbers(text)?)
    }

    /// Writes a row as the start row was written: run together, or with spaces.
    pub fn format(&self, row: &Row) -> String {
        self.signs.format(row.signs())
    }

    /// Returns whether some moves take `start` to `goal`, by Schreier-Sims and with no search.
    ///
    /// `None` if signs repeat, or a row belongs to another puzzle. The first call analyses the
    /// moves, which on well over 64 signs can take seconds.
    pub fn is_reachable(&self, start: &Row, goal: &Row) -> Option<bool> {
        let places = &self.places;
        (places.has_distinct_signs && places.holds(&start.0) && places.holds(&goal.0)).then(|| {
            let place_in_start = scalar::inverse(&start.0);
            let sources = goal.0.iter().map(|&sign| place_in_start[usize::from(sign)].into());
            places.group().contains(&Transformation::untwisted(sources))
        })
    }

    /// Returns how many rows any one row can reach, by Schreier-Sims. `None` if signs repeat.
    pub fn reachable_count(&self) -> Option<StateCount> {
        let count = || StateCount::product(self.places.group().order_factors());
        self.places.has_distinct_signs.then(count)
    }

    /// Returns whether the two rows cannot reach each other because their signs or their parities
    /// differ.
    pub(super) fn is_plainly_apart(&self, start: &Row, goal: &Row) -> bool {
        let keeps_parity = self.places.has_distinct_signs && self.places.is_even;
        match (self.places.holds(&start.0), self.places.holds(&goal.0)) {
            (true, true) => keeps_parity && scalar::is_odd(&start.0) != scalar::is_odd(&goal.0),
            (holds_start, holds_goal) => holds_start != holds_goal,
        }
    }
}

impl SearchSpace for PermutationPuzzle {
    type State = Row;
    type Move = usize;

    #[inline]
    fn successors(&self, row: &Row, emit: impl FnMut(usize, Row)) {
        self.successors_where(row, |_| true, emit);
    }

    fn has_unit_costs(&self) -> bool {
        true
    }

    fn is_reversible(&self) -> bool {
        self.places.is_reversible
    }

    fn ranking(&self) -> Option<impl Ranking<Row>> {
        Some(RowRanking { generators: &self.places, count: self.places.rank_count()? })
    }

    /// Tests reachability, exactly for up to 64 distinct signs. Otherwise it compares the signs in
    /// each orbit of places, and tests the orbits whose signs can all be told apart by their group
    /// or their parities.
    fn rules_out(&self, start: &Row, goal: &Row) -> bool {
        let places = &self.places;
        if self.is_plainly_apart(start, goal) {
            true
        } else if places.has_exact_test() {
            self.is_reachable(start, goal) == Some(false)
        } else {
            places.holds(&start.0)
                && places.invariants_of(&start.0) != places.invariants_of(&goal.0)
        }
    }

    fn heap_bytes(&self, row: &Row) -> usize {
        row.0.heap_bytes()
    }

    #[inline]
    fn successors_where(
        &self,
        row: &Row,
        mut keep: impl FnMut(&usize) -> bool,
        mut emit: impl FnMut(usize, Row),
    ) {
        if row.0.len() == self.places.len() {
            for (index, places) in self.places.moves(Forward).iter().enumerate() {
                if keep(&index) {
                    emit(index, Row(row.0.permuted(places)));
                }
            }
        }
    }

    #[inline]
    fn try_predecessors(&self, state: &Row, emit: impl FnMut(usize, Row)) -> bool {
        self.predecessors(state, emit);
        true
    }

    solver_entry!();

    fn encoding(&self) -> Option<Encoding<'_, Row, usize>> {
        Some(Encoding::new(&self.places, self))
    }

    fn packed_moves(&self) -> Option<impl PackedMoves> {
        PackedRows::new(&self.places)
    }
}

impl NamedMoves for PermutationPuzzle {
    fn named_move(&self, name: &str) -> Option<Transformation> {
        let index = self.names.iter().position(|own| own == name)?;
        Some((&self.places.moves(Forward)[index]).into())
    }
}

struct RowRanking<'a> {
    generators: &'a Generators,
    count: u64,
}

impl Ranking<Row> for RowRanking<'_> {
    fn count(&self) -> u64 {
        self.count
    }

    /// Ranks a row. One of another puzzle gets a rank that is out of range.
    fn rank(&self, row: &Row) -> u64 {
        match &self.generators.multiset {
            _ if !self.generators.holds(&row.0) => u64::MAX,
            Some(multiset) => multiset.rank_arrangement(&row.0),
            None => crate::rank::rank(&row.0).unwrap_or(u64::MAX),
        }
    }

    fn unrank(&self, rank: u64) -> Row {
        let row = &mut [0; crate::rank::MAX_SIGNS][..self.generators.len()];
        self.generators.unrank(rank, row);
        Row(Bytes::new(row))
    }

    fn uses_every_rank(&self) -> bool {
        true
    }
}

impl Predecessors for PermutationPuzzle {
    #[inline]
    fn predecessors(&self, row: &Row, mut emit: impl FnMut(usize, Row)) {
        if row.0.len() == self.places.len() {
            for (index, places) in self.places.moves(Backward).iter().enumerate() {
                emit(index, Row(row.0.permuted(places)));
            }
        }
    }
}

impl Codec<Row, usize> for PermutationPuzzle {
    fn cells<'s>(&self, row: &'s Row) -> Option<&'s [u8]> {
        self.places.holds(&row.0).then_some(&row.0)
    }

    fn state(&self, cells: Bytes) -> Row {
        Row(cells)
    }

    fn step(&self, index: u32) -> usize {
        index as usize
    }

    fn walk(&self, indexes: &[u32], rows: &mut Vec<Row>) -> u64 {
        for &index in indexes {
            let places = &self.places.moves(Forward)[index as usize];
            rows.push(Row(rows[rows.len() - 1].0.permuted(places)));
        }
        indexes.len() as u64
    }
}

impl RowCodec<Row, usize> for PermutationPuzzle {
    fn to_row(&self, state: &Row) -> CellRow {
        CellRow::new(&state.0)
    }

    fn to_state(&self, row: &[u8]) -> Row {
        Row(Bytes::new(row))
    }

    fn to_index(&self, step: &usize) -> u32 {
        *step as u32
    }
}

impl HasMethods for PermutationPuzzle {
    fn method(&self, kind: MethodKind, _: Duration) -> Option<MakeMethod<Self>> {
        match kind {
            MethodKind::PruningTable => Some(|it| pruning::puzzle_method(&it.places)),
            MethodKind::WordChain => Some(|it| words::puzzle_method(&it.places, &it.signs.start)),
            _ => None,
        }
    }
}

impl AsRef<Self> for PermutationPuzzle {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl fmt::Debug for PermutationPuzzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = self.format(&self.start());
        f.debug_struct("PermutationPuzzle")
            .field("start", &start)
            .field("moves", &self.names)
            .finish_non_exhaustive()
    }
}
