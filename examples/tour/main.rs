//! The shortest round trip that reaches each town within its time window. It shows `minimize` with a
//! bound and a dominance rule.

#[path = "../common"]
mod common {
    pub mod budget;
    pub mod console;
    pub mod input;
}
mod towns;

use common::budget::Budget;
use common::console::{self, Failure, note};
use common::input;
use searchspace::minimize;
use searchspace::plans::Verdict;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use towns::Towns;

/// Far more than the numbers of 128 towns take.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// Finds the shortest round trip from town 0 that reaches each town within its window. Prints
/// `optimal COST` or `best COST`, and then the towns; or `infeasible`, or `limit reached`.
#[derive(clap::Parser)]
#[command(name = "tour")]
struct Arguments {
    /// The number of towns, the matrix of travel times, and each town's earliest and latest time
    file: PathBuf,
    #[command(flatten)]
    budget: Budget,
}

/// A set of towns, with a bit for each. It is two words, as a `u128` would pad a state.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Set([u64; 2]);

impl Set {
    fn of(bits: u128) -> Self {
        Self([bits as u64, (bits >> 64) as u64])
    }

    fn bits(self) -> u128 {
        u128::from(self.0[1]) << 64 | u128::from(self.0[0])
    }

    fn towns(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let word = self.0.iter().position(|&word| word != 0)?;
            let bit = self.0[word].trailing_zeros() as usize;
            self.0[word] &= self.0[word] - 1;
            Some(64 * word + bit)
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Trip {
    unvisited: Set,
    town: usize,
    time: i64,
    /// The sum of the shortest roads into the unvisited towns, and into town 0.
    least_left: i64,
}

fn main() -> ExitCode {
    console::run(|Arguments { file, budget }| {
        let text = input::read(&file, MAX_FILE_BYTES)?;
        solve(&Towns::parse(&text).map_err(input::in_file(&file))?, budget)?;
        Ok(0)
    })
}

fn solve(towns: &Towns, budget: Budget) -> Result<(), Failure> {
    let Towns { times, windows, .. } = towns;
    let (deadlines, shortest_in) = (&towns.deadlines(), &towns.shortest_roads_in());
    let start = Trip {
        unvisited: Set::of((1..windows.len()).map(|town| 1 << town).sum()),
        town: 0,
        time: windows[0].opens,
        least_left: shortest_in.iter().sum(),
    };
    let drive = |&trip: &Trip| {
        trip.unvisited.towns().filter_map(move |town| {
            let road = times[trip.town][town];
            let time = windows[town].opens.max(trip.time + road);
            let unvisited = trip.unvisited.bits();
            (!deadlines[town].misses_any(time, unvisited | 1)).then(|| {
                let unvisited = Set::of(unvisited ^ 1 << town);
                let least_left = trip.least_left - shortest_in[town];
                (town, Trip { unvisited, town, time, least_left }, road)
            })
        })
    };
    let go_home = |trip: &Trip| {
        let road = times[trip.town][0];
        (trip.unvisited.bits() == 0 && trip.time + road <= windows[0].closes).then_some(road)
    };

    let show_bound = |bound: Option<i64>| towns.display(bound.unwrap_or(0));
    let optimum = minimize(start, drive, go_home)
        .bound(|trip| trip.least_left)
        .dominance(|trip| (trip.unvisited, trip.town as u8), |a, b| a.time <= b.time)
        .limits(budget.limits())
        .threads(budget.threads)
        .run_with(|plan, bound| {
            note(format_args!("found {}, bound {}", towns.display(plan.value), show_bound(bound)));
        })
        .map_err(Failure::in_input("the search"))?;

    if let Verdict::Best(_, limit) | Verdict::LimitReached(limit) = optimum.verdict {
        note(format_args!("{limit}, bound {}", show_bound(optimum.bound)));
    }
    let mut output = io::stdout().lock();
    let (word, plan) = match optimum.verdict {
        Verdict::Optimal(plan) => ("optimal", plan),
        Verdict::Best(plan, _) => ("best", plan),
        Verdict::Infeasible => return Ok(writeln!(output, "infeasible")?),
        Verdict::LimitReached(_) => return Ok(writeln!(output, "limit reached")?),
    };
    let route = String::from_iter(plan.moves.iter().map(|town| format!("{town} ")));
    Ok(writeln!(output, "{word} {}\n0 {route}0", towns.display(plan.value))?)
}
