//! This crate beside `pathfinding` and `lehmer`. The run ends with a table of ratios.

#[path = "../../tests/budget/allocator.rs"]
mod allocator;
mod duel;
mod own_spaces;
#[allow(dead_code, reason = "shared with the long benchmark")]
#[path = "../common/peers.rs"]
mod peers;
mod puzzles;
mod ranks;

fn main() {
    let mut arena = duel::Arena::new();
    ranks::run(&mut arena);
    puzzles::run(&mut arena);
    own_spaces::run(&mut arena);
    arena.print();
}
