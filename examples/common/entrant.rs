//! The rows that `compare` can show, in their order.

use super::method;
use searchspace::Method;

/// The textbook's methods. None of them uses a heuristic.
const TEXTBOOK: [&str; 4] = ["bfs", "dfs", "parallel-front", "ray"];
const GUIDED_RAY: &str = "guided-ray";
const SOLVER: &str = "solver";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Textbook,
    Unguided,
    Guided,
    Solver,
}

#[derive(Clone, Copy)]
pub struct Entrant {
    pub name: &'static str,
    pub group: Group,
    /// `None` for `Solver`, which chooses its own.
    pub method: Option<Method>,
}

impl Entrant {
    pub fn all() -> Vec<Self> {
        let names = TEXTBOOK.into_iter().chain([GUIDED_RAY, SOLVER]);
        let others = method::names().filter(|name| !TEXTBOOK.contains(name));
        let mut all = Vec::from_iter(names.chain(others).map(Self::named));
        all.sort_by_key(|entrant| entrant.group);
        all
    }

    fn named(name: &'static str) -> Self {
        let method: Option<Method> = if name == GUIDED_RAY { "ray" } else { name }.parse().ok();
        let group = match method {
            None => Group::Solver,
            Some(_) if TEXTBOOK.contains(&name) => Group::Textbook,
            Some(method) if method.uses_heuristic() => Group::Guided,
            Some(_) => Group::Unguided,
        };
        Self { name, group, method }
    }

    /// Whether it picks its moves at random, as the textbook's ray does.
    pub fn is_random(&self) -> bool {
        self.name == "ray"
    }
}
