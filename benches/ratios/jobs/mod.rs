//! Jobs as users write them, beside peers and hand-written loops.

mod beams;
mod graphs;

use crate::duel::Arena;

pub fn run(arena: &mut Arena) {
    beams::run(arena);
    graphs::run(arena);
}
