//! `Dfs` and `ParallelFront` beside the loops that a user would write: on both games, and on spaces
//! of the user's own. Times are for a generated state.

use crate::duel::{Arena, Side};
use crate::rules::{Boards, Cells, Grid, Own, Packed, PackedRows, Pancakes, Rules, Word};
use rustc_hash::FxHashSet;
use searchspace::puzzles::{Perestanovka, Rule, SlidingPuzzle};
use searchspace::{Dfs, Limits, ParallelFront, Problem, SearchSpace, Searcher};
use std::marker::PhantomData;

/// Both sides stop after this many expansions, unless they have found the goal.
const MAX_EXPANDED: u64 = 400_000;

/// Rules that can make one move of a state without the others.
trait OneMove: Rules {
    /// Returns the child by the move with this index, and whether there are more moves.
    fn nth_move(&self, state: &Self::State, index: usize) -> (Self::State, bool);
}

/// Depth-first search with a hash set, which keeps a parent for each state. Returns the states generated.
fn plain_dfs<R: Rules>(rules: &R, start: &R::State, goal: &R::State) -> u64 {
    let mut seen = FxHashSet::from_iter([start.clone()]);
    let (mut nodes, mut stack) = (vec![(start.clone(), 0)], vec![0u32]);
    let (mut generated, mut is_found) = (0, false);
    for _ in 0..MAX_EXPANDED {
        let Some(parent) = stack.pop().filter(|_| !is_found) else { break };
        rules.moves(&nodes[parent as usize].0.clone(), |child| {
            generated += 1;
            is_found |= child == *goal;
            if insert(&mut seen, &child) {
                stack.push(nodes.len() as u32);
                nodes.push((child, parent));
            }
        });
    }
    generated
}

/// A front in which each state makes one move a step, and only that move. Returns the states generated.
fn plain_front<R: OneMove>(rules: &R, start: &R::State, goal: &R::State) -> u64 {
    let mut seen = FxHashSet::from_iter([start.clone()]);
    let mut nodes = vec![(start.clone(), 0)];
    let (mut front, mut next) = (vec![(0u32, 0u32)], Vec::new());
    let (mut generated, mut expanded) = (0, 0);
    while !front.is_empty() {
        let first_new = nodes.len() as u32;
        for (parent, tried) in front.drain(..) {
            expanded += u64::from(tried == 0);
            let (child, has_more) = rules.nth_move(&nodes[parent as usize].0, tried as usize);
            generated += 1;
            if child == *goal || expanded > MAX_EXPANDED {
                return generated;
            }
            if has_more {
                next.push((parent, tried + 1));
            }
            if insert(&mut seen, &child) {
                nodes.push((child, parent));
            }
        }
        next.extend((first_new..nodes.len() as u32).map(|id| (id, 0)));
        std::mem::swap(&mut front, &mut next);
    }
    generated
}

/// Adds `state` if it is new. One that owns memory is copied only then.
#[inline]
fn insert<T: Clone + Eq + std::hash::Hash>(seen: &mut FxHashSet<T>, state: &T) -> bool {
    !(std::mem::needs_drop::<T>() && seen.contains(state)) && seen.insert(state.clone())
}

/// Times both searchers on `space` beside the plain loops under `rules`.
fn duels<S: SearchSpace, R: OneMove>(
    arena: &mut Arena,
    name: &str,
    (space, starts, goal): (&S, &[S::State], &S::State),
    (rules, plain_form): (&R, impl Fn(&S::State) -> R::State),
) {
    type Plain<R> = fn(&R, &<R as Rules>::State, &<R as Rules>::State) -> u64;
    let methods: [(&dyn Searcher<S>, Plain<R>); 2] =
        [(&Dfs::new(), plain_dfs), (&ParallelFront::new(), plain_front)];
    for (method, plain_loop) in methods {
        let job = format!("{method}/{name}");
        if !arena.wants(&job) {
            continue;
        }
        let generated = |start: &S::State| {
            let problem = Problem::new(space, start.clone(), goal.clone());
            method.search(&problem.limits(Limits::new().expanded(MAX_EXPANDED))).stats().generated()
        };
        let ours = || starts.iter().map(generated).sum::<u64>();
        let (plain_starts, plain_goal) =
            (Vec::from_iter(starts.iter().map(&plain_form)), plain_form(goal));
        let plain =
            || plain_starts.iter().map(|it| plain_loop(rules, it, &plain_goal)).sum::<u64>();
        let (our_states, plain_states) = (ours(), plain());
        arena.duel(
            &job,
            Side("ours", our_states as usize, || ours() == our_states),
            Side("a plain loop", plain_states as usize, || plain() == plain_states),
        );
    }
}

impl<W: Word> OneMove for PackedRows<W> {
    fn nth_move(&self, &row: &W, index: usize) -> (W, bool) {
        let (bits, last, index) = (W::SIGN_BITS, self.len - 1, index as u32);
        let (place, is_reverse, count) = match self.rule {
            Rule::Both => (index / 2, index % 2 == 1, 2 * last),
            rule => (index, rule == Rule::Reverse, last),
        };
        let before = row & (W::of(1, place) - 1.into());
        let after = row >> (bits * (place + 1)) >> bits;
        let ends = if is_reverse { [place + 1, place] } else { [place, place + 1] };
        let ends = W::of(row.at(ends[0]), 0) | W::of(row.at(ends[1]), last);
        (before << bits | after << (bits * (place + 1)) | ends, index + 1 < count)
    }
}

/// Returns the cell next to `blank` with this index, and whether there are more.
#[inline]
fn nth_cell(grid: &Grid, blank: usize, index: usize) -> (usize, bool) {
    let mut cells = grid.neighbours(blank);
    (cells.nth(index).unwrap(), cells.next().is_some())
}

impl<W: Word> OneMove for Boards<Packed<W>> {
    fn nth_move(&self, &Packed(board): &Packed<W>, index: usize) -> (Packed<W>, bool) {
        let blank = (0..).find(|&cell| board.at(cell) == 0).unwrap();
        let (cell, has_more) = nth_cell(&self.0, blank as usize, index);
        let tile = board.at(cell as u32);
        (Packed(board ^ W::of(tile, cell as u32) ^ W::of(tile, blank)), has_more)
    }
}

impl<B: AsRef<[u8]> + AsMut<[u8]> + Clone + Eq + std::hash::Hash> OneMove for Boards<Cells<B>> {
    fn nth_move(&self, board: &Cells<B>, index: usize) -> (Cells<B>, bool) {
        let blank = board.0.as_ref().iter().position(|&tile| tile == 0).unwrap();
        let (cell, has_more) = nth_cell(&self.0, blank, index);
        let mut child = board.clone();
        child.0.as_mut().swap(blank, cell);
        (child, has_more)
    }
}

impl OneMove for Pancakes {
    fn nth_move(&self, stack: &Vec<u8>, index: usize) -> (Vec<u8>, bool) {
        let mut child = stack.clone();
        child[..index + 2].reverse();
        (child, index + 2 < stack.len())
    }
}

fn packed_rows(len: usize, rule: Rule) -> PackedRows<u64> {
    PackedRows { len: len as u32, rule, goal: u64::pack(&Vec::from_iter(0..len as u8)) }
}

fn perestanovka(arena: &mut Arena, len: usize, rule: Rule, count: usize) {
    let game = Perestanovka::new(len, rule).unwrap();
    let starts = Vec::from_iter(game.random_rows(1).take(count));
    let plain = (&packed_rows(len, rule), |row: &<Perestanovka as SearchSpace>::State| {
        u64::pack(row.signs())
    });
    duels(arena, &format!("perestanovka {len}, {rule}"), (&game, &starts, &game.start()), plain);
}

fn sliding(arena: &mut Arena, side: usize, count: usize) {
    let puzzle = SlidingPuzzle::new(side, side).unwrap();
    let goal = puzzle.solved();
    let starts = Vec::from_iter(puzzle.random_boards(&goal, 1).unwrap().take(count));
    let rules = Boards(Grid::new(side), PhantomData::<Packed<u64>>);
    let name = format!("sliding {side}x{side}");
    duels(arena, &name, (&puzzle, &starts, &goal), (&rules, |it| Packed(u64::pack(it.cells()))));
}

fn own<R: OneMove>(arena: &mut Arena, name: &str, rules: R, goal: R::State, count: usize) {
    let space = Own(rules);
    let starts = space.scrambles(&goal, count);
    duels(arena, &format!("own {name}"), (&space, &starts, &goal), (&space.0, Clone::clone));
}

pub fn run(arena: &mut Arena) {
    perestanovka(arena, 6, Rule::Both, 200);
    perestanovka(arena, 7, Rule::Forward, 100);
    perestanovka(arena, 9, Rule::Reverse, 4);
    perestanovka(arena, 11, Rule::Forward, 1);
    perestanovka(arena, 15, Rule::Forward, 1);
    sliding(arena, 3, 6);
    sliding(arena, 4, 1);

    for (len, count) in [(7, 100), (11, 1)] {
        let rows = packed_rows(len, Rule::Forward);
        let goal = rows.goal;
        own(arena, &format!("{len} signs in a u64"), rows, goal, count);
    }
    let solved = |side: u8| Vec::from_iter((1..side * side).chain([0]));
    let boards = Boards(Grid::new(3), PhantomData::<Cells<[u8; 9]>>);
    own(arena, "8-puzzle in an array", boards, Cells(solved(3).try_into().unwrap()), 6);
    let boards = Boards(Grid::new(3), PhantomData::<Cells<Vec<u8>>>);
    own(arena, "8-puzzle in a Vec", boards, Cells(solved(3)), 3);
    let boards = Boards(Grid::new(4), PhantomData::<Cells<Vec<u8>>>);
    own(arena, "15-puzzle in a Vec", boards, Cells(solved(4)), 1);
    own(arena, "7 pancakes in a Vec", Pancakes, (0..7).collect(), 30);
    own(arena, "11 pancakes in a Vec", Pancakes, (0..11).collect(), 1);
}
