//! The searchers, the puzzles and their parsers, through the public API.

#[path = "../common/mod.rs"]
mod common;
mod judge;

mod board_files;
mod board_parsing;
mod board_runs;
mod figures;
mod graphs;
mod groups;
mod heuristics;
mod limits;
mod method_names;
mod own_methods;
mod promises;
mod puzzles;
mod row_parsing;
mod shortest_paths;
mod spaces;
mod stores;
mod textbook;
mod trace;
