//! The names of the methods, and the flags that tune them.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use searchspace::heuristic::Blind;
use searchspace::{AStar, Beam, Method, MethodError};
use std::error::Error;

/// The names that `--method` takes. Settings, threads among them, have flags of their own.
pub fn names() -> impl Iterator<Item = &'static str> {
    Method::names().filter(|name| !["anytime-astar", "anytime-beam", "greedy"].contains(name))
}

pub fn parser() -> impl TypedValueParser<Value = Method> {
    PossibleValuesParser::new(names()).try_map(|name| name.parse::<Method>())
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

impl Tuning {
    /// `method` with the flags that concern it.
    pub fn apply(&self, method: Method, threads: usize) -> Result<Method, MethodError> {
        match (method.name(), self.seed) {
            ("beam", _) => format!("{method}:width={}", self.width).parse(),
            ("astar", _) => format!("{method}:weight={}", self.weight).parse(),
            ("ray", Some(seed)) => format!("{method}:seed={seed}").parse(),
            ("threaded-bfs" | "ida", _) => format!("{method}:threads={threads}").parse(),
            _ => Ok(method),
        }
    }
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
