//! Jobs as users write them, beside peers and hand-written loops.

mod beams;
mod graphs;
mod weighted;

use crate::duel::Arena;

pub fn run(arena: &mut Arena) {
    beams::run(arena);
    graphs::run(arena);
    weighted::run(arena);
}
