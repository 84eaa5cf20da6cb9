//! One reusable search, with float costs and a numbering, answers every query of a Moving AI
//! benchmark (Sturtevant, "Benchmarks for Grid-Based Pathfinding", 2012).

#[allow(dead_code, reason = "shared with the other examples")]
#[path = "../common/console.rs"]
mod console;
#[path = "../common/input.rs"]
mod input;
mod map;
mod plot;
mod scenario;

use clap::Parser;
use console::{Failure, note, write_failed};
use map::{Cell, LineError, Map, Terrain, octile_steps};
use plot::Picture;
use scenario::Query;
use searchspace::costs::BestFirst;
use std::f64::consts::SQRT_2;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

/// The files' lengths were summed from a rounded root of 2, and are good to this part of themselves.
const RELATIVE_TOLERANCE: f64 = 1e-5;
const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_LISTED_DIFFERENCES: usize = 10;

/// Prints the cost of a cheapest path, or `unreachable`, for each query of a scenario.
#[derive(Parser)]
#[command(name = "grid")]
struct Arguments {
    /// A map in the Moving AI format
    map: PathBuf,
    /// Its scenario: a query a line
    scen: PathBuf,
    /// Compares the costs with the scenario's own lengths, and reports the work, on stderr
    #[arg(long)]
    stats: bool,
    /// Draws the map, and the explored cells and the path of the costliest query
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

struct Router<'a, Numbering> {
    map: &'a Map,
    search: BestFirst<Cell, f64, Numbering>,
    expanded: u64,
}

fn length((straight, diagonal): (u32, u32)) -> f64 {
    f64::from(straight) + SQRT_2 * f64::from(diagonal)
}

/// A running sum gathers rounding errors, which on a long path would reach the eighth decimal.
fn path_length(path: &[Cell]) -> f64 {
    let steps = path.windows(2).map(|pair| octile_steps(pair[0], pair[1]));
    length(steps.fold((0, 0), |sum, step| (sum.0 + step.0, sum.1 + step.1)))
}

impl<Numbering: Fn(&Cell) -> usize> Router<'_, Numbering> {
    fn route(&mut self, &Query { start, goal, .. }: &Query) -> Option<Vec<Cell>> {
        let map = self.map;
        let is_possible = [start, goal].iter().all(|&end| map.terrain(end) != Terrain::Blocked);
        let found = self.search.find(
            is_possible.then_some(start),
            |&cell| {
                self.expanded += 1;
                map.moves(cell, 1.0, SQRT_2)
            },
            |&cell| length(octile_steps(cell, goal)),
            |&cell| cell == goal,
        );
        found.expect("the costs are valid, and each cell has its own number").map(|(path, _)| path)
    }

    fn plot(&mut self, query: Option<&Query>, file: &Path) -> io::Result<()> {
        let mut picture = Picture {
            map: self.map,
            title: "No query".to_owned(),
            query,
            is_explored: vec![false; self.map.cells.len()],
            path: Vec::new(),
        };
        if let Some(query) = query {
            let path = self.route(query);
            let mut explored = 0;
            for (&cell, _) in self.search.settled() {
                picture.is_explored[self.map.index(cell)] = true;
                explored += 1;
            }
            let Query { line, start, goal, .. } = query;
            let answer = answer(path.as_deref().map(path_length));
            picture.title =
                format!("Line {line}, {start:?} to {goal:?}: {answer}; {explored} cells explored");
            picture.path = path.unwrap_or_default();
        }
        let mut svg = Vec::new();
        picture.write(&mut svg)?;
        console::write_file(file, svg)
    }
}

fn answer(cost: Option<f64>) -> String {
    cost.map_or("unreachable".to_owned(), |cost| format!("{cost:.8}"))
}

fn read<T>(file: &Path, parse: impl Fn(&str) -> Result<T, LineError>) -> Result<T, Failure> {
    parse(&input::read(file, MAX_FILE_BYTES)?).map_err(input::in_file(file))
}

/// The map may have been renamed, so another name is no error.
fn check_name(file: &Path, query: &Query) {
    let stem = |path: &str| {
        let name = path.trim_matches('"').rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
        name.trim_end_matches(".map").to_owned()
    };
    if stem(&file.to_string_lossy()) != stem(&query.map) {
        note(format_args!(
            "warning: the scenario is for {:?}, not {file:?}: the answers hold only if these are \
             the same map",
            query.map
        ));
    }
}

fn compare(queries: &[Query], costs: &[Option<f64>]) {
    // A whole number has lost its zeros, and is as exact as the file's other lengths.
    let most_decimals = queries.iter().filter_map(|query| query.decimals).max().unwrap_or(0);
    let mut differing = 0;
    for (query, &cost) in queries.iter().zip(costs) {
        let rounding = 0.5 * 0.1f64.powi(query.decimals.unwrap_or(most_decimals));
        let agrees = match cost {
            Some(cost) => (cost - query.length).abs() <= rounding + RELATIVE_TOLERANCE * cost,
            // The format has no word for it, so files give a length that no path could have.
            None => query.length <= 0.0 || query.length.is_infinite(),
        };
        differing += usize::from(!agrees);
        if !agrees && differing <= MAX_LISTED_DIFFERENCES {
            let Query { line, length, .. } = query;
            note(format_args!("line {line}: {}, but the file says {length}", answer(cost)));
        }
    }
    let total = queries.len();
    let agreeing = total - differing;
    note(format_args!("{agreeing} of {total} agree with the file's lengths, {differing} differ"));
}

fn program(arguments: Arguments) -> Result<u8, Failure> {
    let map = read(&arguments.map, Map::parse)?;
    let queries = read(&arguments.scen, |text| scenario::parse(text, &map))?;
    if let Some(query) = queries.first() {
        check_name(&arguments.map, query);
    }
    let search = BestFirst::new([]).numbered(map.cells.len(), |&cell| map.index(cell));
    let mut router = Router { map: &map, search, expanded: 0 };

    let started = Instant::now();
    let mut costs = Vec::new();
    for query in &queries {
        let cost = router.route(query).as_deref().map(path_length);
        writeln!(io::stdout(), "{}", answer(cost))?;
        costs.push(cost);
    }
    if arguments.stats {
        note(format_args!("{} cells expanded in {:.2?}", router.expanded, started.elapsed()));
        compare(&queries, &costs);
    }
    if let Some(file) = &arguments.plot {
        let by_cost = queries.iter().zip(costs.iter().map(|cost| cost.unwrap_or(-1.0)));
        let costliest = by_cost.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(query, _)| query);
        router.plot(costliest, file).unwrap_or_else(|error| write_failed(file.display(), error));
    }
    Ok(0)
}

fn main() -> ExitCode {
    console::run(program)
}
