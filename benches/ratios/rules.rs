//! Moves and estimates as a user would write them, for the plain loops and as spaces of the user's own.

use searchspace::SearchSpace;
use searchspace::puzzles::Rule;
use std::hash::Hash;
use std::ops::{BitAnd, BitOr, BitXor, Shl, Shr, Sub};

/// Moves and an estimate, as a user would write them.
pub trait Rules {
    type State: Clone + Eq + Hash;

    fn moves(&self, state: &Self::State, emit: impl FnMut(Self::State));
    fn estimate(&self, state: &Self::State) -> u64;
}

/// An integer that holds a row, with `SIGN_BITS` for each place.
pub trait Word:
    Copy
    + Eq
    + Hash
    + From<u8>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Sub<Output = Self>
{
    const SIGN_BITS: u32;

    fn at(self, place: u32) -> u8;

    fn of(sign: u8, place: u32) -> Self {
        Self::from(sign) << (Self::SIGN_BITS * place)
    }

    fn pack(signs: &[u8]) -> Self {
        signs.iter().zip(0..).fold(0.into(), |word, (&sign, place)| word | Self::of(sign, place))
    }
}

impl Word for u64 {
    const SIGN_BITS: u32 = 4;

    fn at(self, place: u32) -> u8 {
        (self >> (4 * place)) as u8 & 15
    }
}

impl Word for u128 {
    const SIGN_BITS: u32 = 5;

    fn at(self, place: u32) -> u8 {
        (self >> (5 * place)) as u8 & 31
    }
}

/// Perestanovka on packed rows, toward the row in order.
pub struct PackedRows<W> {
    pub len: u32,
    pub rule: Rule,
    pub goal: W,
}

impl<W: Word> Rules for PackedRows<W> {
    type State = W;

    fn moves(&self, &row: &W, mut emit: impl FnMut(W)) {
        let (bits, last) = (W::SIGN_BITS, self.len - 1);
        for place in 0..last {
            let before = row & (W::of(1, place) - 1.into());
            let after = row >> (bits * (place + 1)) >> bits;
            let middle = before << bits | after << (bits * (place + 1));
            let (first, second) = (row.at(place), row.at(place + 1));
            if self.rule != Rule::Reverse {
                emit(middle | W::of(first, 0) | W::of(second, last));
            }
            if self.rule != Rule::Forward {
                emit(middle | W::of(second, 0) | W::of(first, last));
            }
        }
    }

    fn estimate(&self, &row: &W) -> u64 {
        (1..self.len).filter(|&place| row.at(place - 1) + 1 != row.at(place)).count() as u64
    }
}

/// A square board under the Manhattan distance, toward the tiles in order with the blank last.
pub struct Grid {
    side: usize,
    /// By cell, then by tile.
    distances: Vec<[u8; 32]>,
}

impl Grid {
    pub fn new(side: usize) -> Self {
        let distance =
            |a: usize, b: usize| (a / side).abs_diff(b / side) + (a % side).abs_diff(b % side);
        let from = |cell| {
            std::array::from_fn(|tile| {
                tile.checked_sub(1).map_or(0, |home| distance(cell, home) as u8)
            })
        };
        Self { side, distances: (0..side * side).map(from).collect() }
    }

    pub fn neighbours(&self, cell: usize) -> impl Iterator<Item = usize> {
        let (side, column) = (self.side, cell % self.side);
        let up = (cell >= side, cell.wrapping_sub(side));
        let down = (cell + side < side * side, cell + side);
        let all = [up, down, (column > 0, cell.wrapping_sub(1)), (column + 1 < side, cell + 1)];
        all.into_iter().filter_map(|(is_inside, next)| is_inside.then_some(next))
    }

    fn manhattan(&self, tile_at: impl Fn(usize) -> u8) -> u64 {
        let cells = self.distances.iter().enumerate();
        cells.map(|(cell, row)| u64::from(row[usize::from(tile_at(cell)) % 32])).sum()
    }
}

/// Boards of some type, on a grid.
pub struct Boards<B>(pub Grid, pub std::marker::PhantomData<B>);

/// A board in a word.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Packed<W>(pub W);

impl<W: Word> Rules for Boards<Packed<W>> {
    type State = Packed<W>;

    fn moves(&self, &Packed(board): &Packed<W>, mut emit: impl FnMut(Packed<W>)) {
        let blank = (0..).find(|&cell| board.at(cell) == 0).unwrap();
        for cell in self.0.neighbours(blank as usize) {
            let tile = board.at(cell as u32);
            emit(Packed(board ^ W::of(tile, cell as u32) ^ W::of(tile, blank)));
        }
    }

    fn estimate(&self, board: &Packed<W>) -> u64 {
        self.0.manhattan(|cell| board.0.at(cell as u32))
    }
}

/// A board in an array or a `Vec`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cells<B>(pub B);

impl<B: AsRef<[u8]> + AsMut<[u8]> + Clone + Eq + Hash> Rules for Boards<Cells<B>> {
    type State = Cells<B>;

    fn moves(&self, board: &Cells<B>, mut emit: impl FnMut(Cells<B>)) {
        let blank = board.0.as_ref().iter().position(|&tile| tile == 0).unwrap();
        for cell in self.0.neighbours(blank) {
            let mut child = board.clone();
            child.0.as_mut().swap(blank, cell);
            emit(child);
        }
    }

    fn estimate(&self, board: &Cells<B>) -> u64 {
        self.0.manhattan(|cell| board.0.as_ref()[cell])
    }
}

/// A stack of pancakes in a `Vec`, under the gap heuristic.
pub struct Pancakes;

impl Rules for Pancakes {
    type State = Vec<u8>;

    fn moves(&self, stack: &Vec<u8>, mut emit: impl FnMut(Vec<u8>)) {
        for count in 2..=stack.len() {
            let mut child = stack.clone();
            child[..count].reverse();
            emit(child);
        }
    }

    fn estimate(&self, stack: &Vec<u8>) -> u64 {
        let gaps = stack.windows(2).filter(|pair| pair[0].abs_diff(pair[1]) != 1).count();
        gaps as u64 + u64::from(usize::from(stack[stack.len() - 1]) + 1 != stack.len())
    }
}

/// The same rules, as a space for the searchers.
pub struct Own<R>(pub R);

impl<R: Rules> SearchSpace for Own<R> {
    type State = R::State;
    type Move = ();

    fn successors(&self, state: &R::State, mut emit: impl FnMut((), R::State)) {
        self.0.moves(state, |child| emit((), child));
    }
}

impl<R: Rules> Own<R> {
    /// Returns the ends of `count` random walks from `goal`.
    pub fn scrambles(&self, goal: &R::State, count: usize) -> Vec<R::State> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut step = |state, _| {
            let mut children = Vec::new();
            self.0.moves(&state, |child| children.push(child));
            random.choice(children).unwrap()
        };
        (0..count).map(|_| (0..2000).fold(goal.clone(), &mut step)).collect()
    }
}
