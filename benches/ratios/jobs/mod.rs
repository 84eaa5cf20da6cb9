//! Jobs as users write them, beside peers and hand-written loops.

mod beams;
mod breadth_first;
mod graphs;
mod plans;
mod weighted;

use crate::duel::Arena;

pub fn run(arena: &mut Arena) {
    beams::run(arena);
    breadth_first::run(arena);
    graphs::run(arena);
    plans::run(arena);
    weighted::run(arena);
}
