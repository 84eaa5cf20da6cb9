//! A space from a closure, with costs and several goals: the cheapest way out of a maze.

use clap::Parser;
use searchspace::heuristic::Admissible;
use searchspace::{AStar, Dijkstra, Problem, Searcher, from_weighted_fn};
use std::io::{self, ErrorKind, Write};

const MAZE: [&str; 7] = [
    "####E##############",
    "#  ~~~  #     #   #",
    "# #~~~# # ### # # #",
    "# #~~~#     #   # E",
    "# #~~~##### ##### #",
    "#  ~S             #",
    "###################",
];

/// Draws the cheapest way from S to any exit E. A step on dry ground costs 1.
#[derive(Parser)]
#[command(name = "maze")]
struct Arguments {
    /// The cost of a step into water (~)
    #[arg(default_value_t = 6, value_parser = clap::value_parser!(u32).range(1..))]
    water: u32,
}

type Cell = (usize, usize);

fn cells_with(mark: char) -> impl Iterator<Item = Cell> {
    let rows = MAZE.iter().enumerate();
    rows.flat_map(move |(y, row)| row.match_indices(mark).map(move |(x, _)| (x, y)))
}

fn main() -> io::Result<()> {
    let water = u64::from(Arguments::parse().water);
    let maze = from_weighted_fn(|&(x, y): &Cell| {
        let around = [(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))];
        around.into_iter().filter_map(|(x, y)| match MAZE.get(y)?.as_bytes().get(x)? {
            b'#' => None,
            b'~' => Some(((x, y), water)),
            _ => Some(((x, y), 1)),
        })
    });
    let exits: Vec<Cell> = cells_with('E').collect();
    // No step costs less than 1, so the steps to the nearest exit never overestimate.
    let steps_to_exit = Admissible(|&(x, y): &Cell| {
        let steps = exits.iter().map(|exit| x.abs_diff(exit.0) + y.abs_diff(exit.1));
        steps.min().unwrap_or(0) as u64
    });

    let problem = Problem::many(&maze, cells_with('S'), exits.clone());
    let path = AStar::new(steps_to_exit).search(&problem).into_path().expect("there is a way out");
    let unguided = Dijkstra::new().search(&problem).into_path().expect("there is a way out");
    assert!(path.has_least_cost() && path.cost() == unguided.cost());

    let mut rows = MAZE.map(String::from);
    for &(x, y) in &path.states()[1..path.len()] {
        rows[y].replace_range(x..=x, "o");
    }
    let (drawing, cost) = (rows.join("\n"), path.cost().expect("a short path's cost fits"));
    let written = writeln!(io::stdout(), "{drawing}\ncost {cost}, by the exit at {:?}", path.end());
    // A reader may leave early, as `head` does.
    written.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}
