//! `Beam` beside the loop that a user would write: on both games, and on spaces of the user's own.
//!
//! The two break ties differently, and so take different paths. Times are for a generated state.

use crate::duel::{Arena, Side};
use rustc_hash::FxHashSet;
use searchspace::heuristic::Heuristic;
use searchspace::puzzles::{Perestanovka, Rule, SlidingPuzzle};
use searchspace::{Beam, Limits, Problem, SearchSpace, Searcher};
use std::hash::Hash;
use std::ops::{BitAnd, BitOr, BitXor, Shl, Shr, Sub};

const WIDTHS: [usize; 2] = [100, 10_000];
/// Both sides stop after this many steps, unless they have found the goal.
const MAX_STEPS: usize = 40;

/// Moves and an estimate, as a user would write them.
trait Rules {
    type State: Clone + Eq + Hash;

    fn moves(&self, state: &Self::State, emit: impl FnMut(Self::State));
    fn estimate(&self, state: &Self::State) -> u64;
}

/// A beam with a hash set, which keeps a parent for each state. Returns the states generated.
fn plain_beam<R: Rules>(rules: &R, start: &R::State, goal: &R::State, width: usize) -> u64 {
    let mut seen = FxHashSet::from_iter([start.clone()]);
    let (mut nodes, mut next) = (vec![(start.clone(), 0)], Vec::new());
    let (mut first, mut generated, mut is_found) = (0, 0, false);
    for _ in 0..MAX_STEPS {
        for (parent, (state, _)) in nodes.iter().enumerate().skip(first) {
            rules.moves(state, |child| {
                generated += 1;
                is_found |= child == *goal;
                if !seen.contains(&child) {
                    next.push((rules.estimate(&child) as u32, child, parent as u32));
                }
            });
            if is_found {
                return generated;
            }
        }
        if next.len() > width {
            next.select_nth_unstable_by_key(width, |candidate| candidate.0);
            next.truncate(width);
        }
        first = nodes.len();
        let new = next.drain(..).filter(|candidate| seen.insert(candidate.1.clone()));
        nodes.extend(new.map(|(_, child, parent)| (child, parent)));
    }
    generated
}

/// Times `Beam` on `space` beside the plain loop under `rules`, at each width.
fn duels<S: SearchSpace, R: Rules>(
    arena: &mut Arena,
    name: &str,
    (space, guide): (&S, impl Heuristic<S> + Clone),
    (starts, goal): (&[S::State], &S::State),
    (rules, plain_form): (&R, impl Fn(&S::State) -> R::State),
) {
    for width in WIDTHS {
        let job = format!("beam/{name}/{width}");
        if !arena.wants(&job) {
            continue;
        }
        let starts = &starts[..if width > 1000 { 1 } else { starts.len() }];
        let beam = Beam::new(guide.clone()).width(width).unwrap();
        let generated = |start: &S::State| {
            let problem = Problem::new(space, start.clone(), goal.clone());
            beam.search(&problem.limits(Limits::new().depth(MAX_STEPS))).stats().generated()
        };
        let ours = || starts.iter().map(generated).sum::<u64>();
        let (plain_starts, plain_goal) =
            (Vec::from_iter(starts.iter().map(&plain_form)), plain_form(goal));
        let plain =
            || plain_starts.iter().map(|it| plain_beam(rules, it, &plain_goal, width)).sum::<u64>();
        let (our_states, plain_states) = (ours(), plain());
        arena.duel(
            &job,
            Side("Beam", our_states as usize, || ours() == our_states),
            Side("a plain loop", plain_states as usize, || plain() == plain_states),
        );
    }
}

/// An integer that holds a row, with `SIGN_BITS` for each place.
trait Word:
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
struct PackedRows<W> {
    len: u32,
    rule: Rule,
    goal: W,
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

fn perestanovka<W: Word>(arena: &mut Arena, len: usize, rule: Rule) {
    let game = Perestanovka::new(len, rule).unwrap();
    let (goal, starts) = (game.start(), Vec::from_iter(game.random_rows(1).take(20)));
    let rules = PackedRows { len: len as u32, rule, goal: W::pack(goal.signs()) };
    let ours = (&game, game.broken_pairs(&goal).unwrap());
    let name = format!("perestanovka {len}, {rule}");
    duels(arena, &name, ours, (&starts, &goal), (&rules, |row| W::pack(row.signs())));
}

/// A square board under the Manhattan distance, toward the tiles in order with the blank last.
struct Grid {
    side: usize,
    /// By cell, then by tile.
    distances: Vec<[u8; 32]>,
}

impl Grid {
    fn new(side: usize) -> Self {
        let distance =
            |a: usize, b: usize| (a / side).abs_diff(b / side) + (a % side).abs_diff(b % side);
        let from = |cell| {
            std::array::from_fn(|tile| {
                tile.checked_sub(1).map_or(0, |home| distance(cell, home) as u8)
            })
        };
        Self { side, distances: (0..side * side).map(from).collect() }
    }

    fn neighbours(&self, cell: usize) -> impl Iterator<Item = usize> {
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
struct Boards<B>(Grid, std::marker::PhantomData<B>);

/// A board in a word.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Packed<W>(W);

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
struct Cells<B>(B);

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

fn sliding<W: Word>(arena: &mut Arena, side: usize) {
    let puzzle = SlidingPuzzle::new(side, side).unwrap();
    let goal = puzzle.solved();
    let starts = Vec::from_iter(puzzle.random_boards(&goal, 1).unwrap().take(20));
    let rules = Boards(Grid::new(side), std::marker::PhantomData::<Packed<W>>);
    let ours = (&puzzle, puzzle.manhattan(&goal).unwrap());
    let name = format!("sliding {side}x{side}");
    duels(arena, &name, ours, (&starts, &goal), (&rules, |it| Packed(W::pack(it.cells()))));
}

/// A stack of pancakes in a `Vec`, under the gap heuristic.
struct Pancakes;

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

/// The same rules, as a space for `Beam`.
struct Own<R>(R);

impl<R: Rules> SearchSpace for Own<R> {
    type State = R::State;
    type Move = ();

    fn successors(&self, state: &R::State, mut emit: impl FnMut((), R::State)) {
        self.0.moves(state, |child| emit((), child));
    }
}

/// The starts are the ends of random walks from the goal.
fn own<R: Rules>(arena: &mut Arena, name: &str, rules: R, goal: R::State) {
    let (space, mut random) = (Own(rules), fastrand::Rng::with_seed(1));
    let mut step = |state, _| {
        let mut children = Vec::new();
        space.0.moves(&state, |child| children.push(child));
        random.choice(children).unwrap()
    };
    let starts = Vec::from_iter((0..20).map(|_| (0..2000).fold(goal.clone(), &mut step)));
    let guide = |state: &R::State| space.0.estimate(state);
    duels(
        arena,
        &format!("own {name}"),
        (&space, guide),
        (&starts, &goal),
        (&space.0, Clone::clone),
    );
}

pub fn run(arena: &mut Arena) {
    for (len, rule) in
        [(9, Rule::Forward), (15, Rule::Forward), (16, Rule::Reverse), (14, Rule::Both)]
    {
        perestanovka::<u64>(arena, len, rule);
    }
    perestanovka::<u128>(arena, 23, Rule::Forward);
    sliding::<u64>(arena, 3);
    sliding::<u64>(arena, 4);
    sliding::<u128>(arena, 5);

    let rows = PackedRows { len: 15, rule: Rule::Forward, goal: u64::pack(&Vec::from_iter(0..15)) };
    let goal = rows.goal;
    own(arena, "rows in a u64", rows, goal);
    let solved = |side: u8| Vec::from_iter((1..side * side).chain([0]));
    let boards = Boards(Grid::new(4), std::marker::PhantomData::<Packed<u64>>);
    own(arena, "15-puzzle in a u64", boards, Packed(u64::pack(&solved(4))));
    let boards = Boards(Grid::new(5), std::marker::PhantomData::<Cells<[u8; 25]>>);
    own(arena, "24-puzzle in an array", boards, Cells(solved(5).try_into().unwrap()));
    let boards = Boards(Grid::new(5), std::marker::PhantomData::<Cells<Vec<u8>>>);
    own(arena, "24-puzzle in a Vec", boards, Cells(solved(5)));
    own(arena, "pancakes in a Vec", Pancakes, (0..20).collect());
}
