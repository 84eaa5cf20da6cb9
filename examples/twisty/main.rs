//! Counts and solves twisty puzzles that are built in, or come from `.tws` or KPuzzle JSON files.

#[path = "../common"]
mod common {
    pub mod aim;
    pub mod budget;
    #[allow(dead_code, reason = "the rest is for tables that are built in one go")]
    pub mod cache;
    pub mod console;
    pub mod external;
    pub mod farthest;
    pub mod input;
    pub mod lines;
    pub mod progress;
}
mod census;
mod input;
mod order;
mod outlook;
mod solve;
mod tables;

use common::budget::Budget;
use common::external;
use std::process::ExitCode;

/// The exit status when a limit stops a census or the finding of an order.
const STOPPED: u8 = 3;

/// Works on a twisty puzzle that is built in, or defined in twsearch's format or in KPuzzle JSON.
#[derive(clap::Parser)]
#[command(name = "twisty")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    budget: Budget,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Count the positions at each depth, and print a "depth<TAB>count" line a layer
    Census(census::Arguments),
    /// Print a solution for each scramble, by default an optimal one
    Solve(solve::Arguments),
    /// Print the order of the group that the moves generate
    Order(order::Arguments),
}

fn main() -> ExitCode {
    external::run(|Arguments { command, budget }, site| match command {
        Command::Census(arguments) => census::run(&arguments, &budget, site),
        Command::Solve(arguments) => solve::run(&arguments, &budget),
        Command::Order(arguments) => order::run(&arguments, &budget),
    })
}
