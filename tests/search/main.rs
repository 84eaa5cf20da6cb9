//! The searchers, the puzzles and their parsers, through the public API.

#[path = "../common/mod.rs"]
mod common;
mod judge;
mod watched;

#[cfg(feature = "puzzles")]
mod anytime;
mod auto_traits;
mod beams;
#[cfg(feature = "puzzles")]
mod board_construction;
#[cfg(feature = "puzzles")]
mod board_files;
#[cfg(feature = "puzzles")]
mod board_parsing;
#[cfg(feature = "puzzles")]
mod board_runs;
mod cancelled;
mod closures;
mod compile_errors;
#[cfg(feature = "puzzles")]
mod components;
#[cfg(feature = "puzzles")]
mod cost_limits;
mod deepening;
#[cfg(feature = "puzzles")]
mod depth_limits;
mod dominance_check;
#[cfg(feature = "puzzles")]
mod figures;
mod graphs;
#[cfg(feature = "puzzles")]
mod groups;
mod growth;
#[cfg(feature = "puzzles")]
mod heuristics;
#[cfg(feature = "puzzles")]
mod limits;
mod method_names;
mod move_order;
mod own_methods;
mod plans;
mod progress;
mod promises;
#[cfg(feature = "puzzles")]
mod puzzles;
#[cfg(feature = "puzzles")]
mod row_parsing;
#[cfg(feature = "puzzles")]
mod row_solving;
mod score_beams;
mod shorten;
mod shortest_paths;
mod solver;
mod solver_choices;
mod spaces;
#[cfg(feature = "puzzles")]
mod stores;
mod symmetry;
mod textbook;
mod threads;
mod trace;
mod uninformed;
