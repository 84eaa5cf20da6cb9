//! Choosing a search method at run time, from its name and settings.

mod builder;

pub use builder::SearcherBuilder;

use crate::engine::error::Quoted;
use crate::{AStar, Beam, Error};
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Bfs,
    Dfs,
    Ray,
    ParallelFront,
    Beam,
    Bidirectional,
    AStar,
    AnytimeAStar,
    AnytimeBeam,
    Greedy,
    Dijkstra,
    IdaStar,
    Iddfs,
    Multidirectional,
    Table,
}

/// Each name, its algorithm, and the settings that it takes.
const METHODS: &[(&str, Kind, &[&str])] = &[
    ("bfs", Kind::Bfs, &["threads"]),
    ("dfs", Kind::Dfs, &[]),
    ("ray", Kind::Ray, &["seed"]),
    ("parallel-front", Kind::ParallelFront, &[]),
    ("beam", Kind::Beam, &["width", "window", "seed", "threads"]),
    ("bidirectional", Kind::Bidirectional, &[]),
    ("threaded-bfs", Kind::Bfs, &["threads"]),
    ("astar", Kind::AStar, &["weight"]),
    ("dijkstra", Kind::Dijkstra, &[]),
    ("ida", Kind::IdaStar, &["threads"]),
    ("iddfs", Kind::Iddfs, &[]),
    ("multidirectional", Kind::Multidirectional, &[]),
    ("table", Kind::Table, &[]),
    ("anytime-astar", Kind::AnytimeAStar, &["weight"]),
    ("greedy", Kind::Greedy, &[]),
    ("anytime-beam", Kind::AnytimeBeam, &["threads"]),
];

/// A search method and its settings, parsed from text such as `bfs` or `beam:width=500,seed=1`.
///
/// [`names`](Self::names) lists the methods. Case and spaces around the parts do not matter. A method
/// displays as text that parses back to it. `threaded-bfs` is short for `bfs:threads=0`.
///
/// | name | settings |
/// |---|---|
/// | `bfs`, `threaded-bfs`, `ida`, `anytime-beam` | `threads` |
/// | `beam` | `width`, `window`, `seed`, `threads` |
/// | `astar`, `anytime-astar` | `weight` |
/// | `ray` | `seed`, for a random walk |
///
/// ```
/// use searchspace::{Method, Problem, from_fn};
///
/// let line = from_fn(|&n: &i64| [n - 1, n + 1]);
/// for text in ["bfs", "astar:weight=1.5", "beam:width=500,threads=2"] {
///     let method: Method = text.parse()?;
///     let searcher = method.with_heuristic(|n: &i64| n.abs_diff(9)).allow_threads().build()?;
///     assert_eq!(searcher.search(&Problem::new(&line, 0, 9)).path().unwrap().len(), 9);
/// }
/// assert!("dfs:width=500".parse::<Method>().is_err());
/// # Ok::<(), searchspace::MethodError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Method {
    name: &'static str,
    kind: Kind,
    settings: Settings,
}

/// The settings that the text gave.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Settings {
    width: Option<usize>,
    window: Option<usize>,
    weight: Option<f64>,
    seed: Option<u64>,
    threads: Option<usize>,
}

impl Settings {
    fn beam<H>(&self, heuristic: H) -> Result<Beam<H>, Error> {
        let beam = self.width.into_iter().try_fold(Beam::new(heuristic), Beam::width)?;
        let beam = self.window.into_iter().try_fold(beam, Beam::window)?;
        Ok(self.seed.into_iter().fold(beam, Beam::seed))
    }

    fn astar<H>(&self, heuristic: H) -> Result<AStar<H>, Error> {
        AStar::new(heuristic).weight(self.weight.unwrap_or(1.0))
    }
}

impl Method {
    /// Lists the name of every method.
    pub fn names() -> impl Iterator<Item = &'static str> {
        METHODS.iter().map(|&(name, ..)| name)
    }

    /// The name, without the settings.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether the method asks a heuristic, so that one is worth setting up.
    pub fn uses_heuristic(&self) -> bool {
        match self.kind {
            Kind::Ray => self.settings.seed.is_none(),
            kind => matches!(
                kind,
                Kind::AStar
                    | Kind::AnytimeAStar
                    | Kind::AnytimeBeam
                    | Kind::Greedy
                    | Kind::IdaStar
                    | Kind::Beam
            ),
        }
    }

    /// Returns the number of threads, or `None` for a searcher that stays on the calling thread.
    fn threads(&self) -> Option<usize> {
        self.settings.threads.or((self.name == "threaded-bfs").then_some(0))
    }
}

impl FromStr for Method {
    type Err = MethodError;

    fn from_str(text: &str) -> Result<Self, MethodError> {
        let text = text.to_ascii_lowercase();
        let mut parts = text.split([':', ',']).map(str::trim);
        let name = parts.next().unwrap_or_default();
        let Some(&(name, kind, keys)) = METHODS.iter().find(|method| method.0 == name) else {
            let names = Vec::from_iter(Self::names()).join(", ");
            return Err(MethodError(format!("unknown method {}: expected {names}", Quoted(name))));
        };
        let mut settings = Settings::default();
        for part in parts.filter(|part| !part.is_empty()) {
            let (key, value) = part.split_once('=').unwrap_or((part, ""));
            let (key, value) = (key.trim(), value.trim());
            match keys.contains(&key).then_some(key) {
                Some("width") => set(&mut settings.width, key, value, "a whole number"),
                Some("window") => set(&mut settings.window, key, value, "a whole number"),
                Some("weight") => set(&mut settings.weight, key, value, "a number"),
                Some("seed") => set(&mut settings.seed, key, value, "a whole number"),
                Some("threads") => set(&mut settings.threads, key, value, "a whole number"),
                _ => {
                    let keys = if keys.is_empty() { "none".to_owned() } else { keys.join(", ") };
                    Err(format!("{name} has no setting {}: it takes {keys}", Quoted(key)))
                }
            }
            .map_err(MethodError)?;
        }
        // The searchers judge the values.
        settings.beam(()).and(settings.astar(())).map_err(MethodError::of_setting)?;
        Ok(Self { name, kind, settings })
    }
}

fn set<T: FromStr>(slot: &mut Option<T>, key: &str, text: &str, kind: &str) -> Result<(), String> {
    let expected = |_| format!("expected {kind} after \"{key}=\", found {}", Quoted(text));
    match slot.replace(text.parse().map_err(expected)?) {
        Some(_) => Err(format!("the setting \"{key}\" is given twice")),
        None => Ok(()),
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Settings { width, window, weight, seed, threads } = self.settings;
        let settings = [
            width.map(|width| format!("width={width}")),
            window.map(|window| format!("window={window}")),
            weight.map(|weight| format!("weight={weight}")),
            seed.map(|seed| format!("seed={seed}")),
            threads.map(|threads| format!("threads={threads}")),
        ];
        match Vec::from_iter(settings.into_iter().flatten()).join(",").as_str() {
            "" => f.pad(self.name),
            settings => f.pad(&format!("{}:{settings}", self.name)),
        }
    }
}

/// Why a text names no [`Method`], or why the method cannot run with what it was given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MethodError(String);

impl MethodError {
    fn of_setting(error: Error) -> Self {
        Self(error.to_string())
    }
}

impl fmt::Display for MethodError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for MethodError {}
