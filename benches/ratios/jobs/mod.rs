//! Jobs as users write them, beside peers and hand-written loops.

mod beams;
mod breadth_first;
mod graphs;
mod weighted;

use crate::duel::Arena;

pub fn run(arena: &mut Arena) {
    beams::run(arena);
    breadth_first::run(arena);
    graphs::run(arena);
    weighted::run(arena);
}
