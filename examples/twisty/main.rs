//! Counts, scrambles and solves twisty puzzles that are built in, or come from `.tws` or KPuzzle JSON files.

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
mod apply;
mod census;
mod input;
mod megaminx;
mod near;
mod order;
mod outlook;
mod positions;
mod scramble;
mod solve;
mod tables;

use common::budget::Budget;
use common::external;
use std::process::ExitCode;

/// The exit status when a limit stops a census, a scramble or the finding of an order.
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
    /// Print sequences that lead to uniformly random positions
    Scramble(scramble::Arguments),
    /// Print the position after each sequence on stdin: a cube's letters, or else a scramble file
    Apply(apply::Arguments),
    /// Print the order of the group that the moves generate
    Order(order::Arguments),
}

fn main() -> ExitCode {
    external::run(|Arguments { command, budget }, site| match command {
        Command::Census(arguments) => census::run(&arguments, &budget, site),
        Command::Solve(arguments) => solve::run(&arguments, &budget),
        Command::Scramble(arguments) => scramble::run(&arguments, &budget),
        Command::Apply(arguments) => apply::run(&arguments),
        Command::Order(arguments) => order::run(&arguments, &budget),
    })
}
