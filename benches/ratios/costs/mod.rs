//! Searches with costs beside `pathfinding`'s.
//!
//! If `GRID_MAPS` names a folder, each Moving AI `NAME.map` in it is also timed, on queries from
//! `NAME.map.scen`.

mod grids;
mod one_call;
pub mod roads;
pub mod rows;

use crate::duel::Arena;

pub fn run(arena: &mut Arena) {
    grids::run(arena);
    roads::run(arena);
    one_call::run(arena);
}
