//! The names of the methods, and the flags that tune them.

use clap::ValueEnum;
use searchspace::heuristic::Blind;
use searchspace::{AStar, Beam};
use std::error::Error;
use std::fmt;

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Bfs,
    Dfs,
    Ray,
    ParallelFront,
    Beam,
    Bidirectional,
    ThreadedBfs,
    Astar,
    Dijkstra,
    Ida,
    Iddfs,
    Multidirectional,
    Table,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.to_possible_value().expect("no method is hidden").get_name())
    }
}

#[derive(clap::Args, Clone, Debug)]
pub struct Tuning {
    /// States that beam keeps at each step
    #[arg(long, global = true, value_name = "K", default_value_t = 1000, value_parser = width)]
    #[arg(allow_negative_numbers = true)]
    pub width: usize,
    /// Makes ray random, not guided; where problems are drawn at random, seeds those instead
    #[arg(long, global = true, value_name = "S", allow_negative_numbers = true)]
    pub seed: Option<u64>,
    /// What astar multiplies its estimate by; above 1, paths need not be shortest
    #[arg(long, global = true, value_name = "W", default_value_t = 1.0, value_parser = weight)]
    #[arg(allow_negative_numbers = true)]
    pub weight: f64,
    /// A state that multidirectional also searches from; may be repeated
    #[arg(long = "waypoint", global = true, value_name = "STATE")]
    pub waypoints: Vec<String>,
}

// The library judges these two values, before any input is read.

fn width(text: &str) -> Result<usize, Box<dyn Error + Send + Sync>> {
    let width = text.parse()?;
    Ok(Beam::new(Blind).width(width).map(|_| width)?)
}

fn weight(text: &str) -> Result<f64, Box<dyn Error + Send + Sync>> {
    let weight = text.parse()?;
    Ok(AStar::new(Blind).weight(weight).map(|_| weight)?)
}
