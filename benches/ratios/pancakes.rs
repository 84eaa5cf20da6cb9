//! IDA* on a space of the user's, beside a solver written by hand, and on two threads beside one.

#[path = "../../examples/pancake/space.rs"]
mod space;

use crate::duel::{Arena, Side};
use searchspace::puzzles::{Perestanovka, Rule};
use searchspace::{IdaStar, Problem, Searcher};
use space::{GapCount, Pancakes};

const LEN: usize = 40;
const STACKS: usize = 60;

fn gap(upper: u8, lower: u8) -> u32 {
    u32::from(upper.abs_diff(lower) != 1)
}

/// The recursive IDA* that one would write for this puzzle alone. It flips in place, and only once
/// the gap count has shown the flip to be within the bound.
fn descend(
    stack: &mut [u8; LEN + 1],
    gaps: u32,
    left: u32,
    last: usize,
    flips: &mut Vec<usize>,
) -> bool {
    if gaps == 0 {
        return true;
    }
    for count in 2..LEN + 1 {
        let after = gaps + gap(stack[0], stack[count]) - gap(stack[count - 1], stack[count]);
        if after < left && count != last {
            stack[..count].reverse();
            if descend(stack, after, left - 1, count, flips) {
                flips.push(count);
                return true;
            }
            stack[..count].reverse();
        }
    }
    false
}

fn by_hand(sizes: &[u8]) -> Vec<usize> {
    let mut stack = Pancakes::stack(sizes);
    let gaps = stack.windows(2).map(|pair| gap(pair[0], pair[1])).sum();
    let mut flips = Vec::new();
    (gaps..).find(|&bound| descend(&mut stack, gaps, bound, 0, &mut flips));
    flips.reverse();
    flips
}

fn by(search: &impl Searcher<Pancakes<64>>, sizes: &[u8]) -> Vec<usize> {
    let pancakes = Pancakes { len: LEN };
    let report =
        search.search(&Problem::new(&pancakes, Pancakes::stack(sizes), Pancakes::sorted()));
    report.into_path().expect("every stack can be sorted").into_parts().1
}

pub fn run(arena: &mut Arena) {
    // Under both rules every row can be drawn.
    let rows = Perestanovka::new(LEN, Rule::Both).unwrap();
    let stacks: Vec<_> = rows.random_rows(1).take(STACKS).collect();
    let all = |solve: &dyn Fn(&[u8]) -> Vec<usize>| -> Vec<_> {
        stacks.iter().map(|stack| solve(stack.signs())).collect()
    };
    let on = |threads| all(&|sizes| by(&IdaStar::new(GapCount).threads(threads), sizes));
    arena.duel(
        "40 pancakes, one thread",
        Side("ours", STACKS, || on(1)),
        Side("by hand", STACKS, || all(&by_hand)),
    );
    arena.duel(
        "40 pancakes, two threads",
        Side("ours", STACKS, || on(2)),
        Side("IdaStar", STACKS, || all(&|sizes| by(&IdaStar::new(GapCount), sizes))),
    );
}
