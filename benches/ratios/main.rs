//! This crate beside its peers, with the two sides taking turns. The run ends with a table of ratios.

mod beams;
#[path = "../common/mod.rs"]
mod common;
mod costs;
mod duel;
mod jobs;
#[allow(dead_code, reason = "shared with the example")]
#[path = "../../examples/grid/map.rs"]
mod map;
mod own_spaces;
mod pancakes;
mod puzzles;
mod ranks;
mod rules;
#[allow(dead_code, reason = "shared with the example")]
#[path = "../../examples/grid/scenario.rs"]
mod scenario;
mod uninformed;

fn main() {
    let mut arena = duel::Arena::new();
    ranks::run(&mut arena);
    puzzles::run(&mut arena);
    own_spaces::run(&mut arena);
    uninformed::run(&mut arena);
    pancakes::run(&mut arena);
    beams::run(&mut arena);
    costs::run(&mut arena);
    jobs::run(&mut arena);
    arena.print();
}
