//! `Beam` beside the loop that a user would write: on both games, and on spaces of the user's own.
//!
//! The two break ties differently, and so take different paths. Times are for a generated state.

use crate::duel::{Arena, Side};
use crate::rules::{Boards, Cells, Grid, Own, Packed, PackedRows, Pancakes, Rules, Word};
use rustc_hash::FxHashSet;
use searchspace::heuristic::Heuristic;
use searchspace::puzzles::{Perestanovka, Rule, SlidingPuzzle};
use searchspace::{Beam, Limits, Problem, SearchSpace, Searcher};

const WIDTHS: [usize; 2] = [100, 10_000];
/// Both sides stop after this many steps, unless they have found the goal.
const MAX_STEPS: usize = 40;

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

fn perestanovka<W: Word>(arena: &mut Arena, len: usize, rule: Rule) {
    let game = Perestanovka::new(len, rule).unwrap();
    let (goal, starts) = (game.start(), Vec::from_iter(game.random_rows(1).take(20)));
    let rules = PackedRows { len: len as u32, rule, goal: W::pack(goal.signs()) };
    let ours = (&game, game.broken_pairs(&goal).unwrap());
    let name = format!("perestanovka {len}, {rule}");
    duels(arena, &name, ours, (&starts, &goal), (&rules, |row| W::pack(row.signs())));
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

fn own<R: Rules>(arena: &mut Arena, name: &str, rules: R, goal: R::State) {
    let space = Own(rules);
    let starts = space.scrambles(&goal, 20);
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
