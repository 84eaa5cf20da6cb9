//! Runs any method by its name, and keeps what one problem sets up for the next.

use super::budget::Budget;
use super::console::{Failure, note};
use super::game::Game;
use super::method::{Method, Tuning};
use super::progress;
use searchspace::heuristic::Heuristic;
use searchspace::{
    AStar, Beam, Bfs, Bidirectional, Dfs, Dijkstra, DistanceTable, DistanceTableBuilder, Error,
    IdaStar, Iddfs, Limits, Multidirectional, Outcome, ParallelFront, Path, Problem, Ray, Report,
    SearchSpace, Searcher,
};

pub struct Task<'a, G: Game> {
    pub start: &'a G::State,
    pub goal: &'a G::State,
    pub limits: Limits,
    /// Replaces the game's own score and bound.
    pub heuristic: Option<&'a (dyn Heuristic<G> + Sync)>,
    pub traced_states: Option<usize>,
}

impl<'a, G: Game> Task<'a, G> {
    pub fn new(start: &'a G::State, goal: &'a G::State, limits: Limits) -> Self {
        Self { start, goal, limits, heuristic: None, traced_states: None }
    }
}

pub struct Answer<G: SearchSpace> {
    /// `None` if a limit kept the method's table from being built.
    pub report: Option<Report<G::State, G::Move>>,
}

pub const UNREACHABLE: &str = "unreachable";
pub const LIMIT_REACHED: &str = "limit reached";

impl<G: SearchSpace> Answer<G> {
    /// The path, or the words that are printed in its place.
    pub fn path(&self) -> Result<&Path<G::State, G::Move>, &'static str> {
        match self.report.as_ref().map(Report::outcome) {
            Some(Outcome::Found(path)) => Ok(path),
            Some(Outcome::Unreachable(_)) => Err(UNREACHABLE),
            Some(Outcome::GaveUp(_)) => Err("gave up"),
            Some(Outcome::LimitReached(_)) | None => Err(LIMIT_REACHED),
        }
    }
}

struct Guides<G: Game> {
    goal: G::State,
    score: G::Guide,
    bound: G::Guide,
}

pub struct Solver<'a, G: Game> {
    game: &'a G,
    tuning: Tuning,
    budget: Budget,
    waypoints: Vec<G::State>,
    guides: Option<Guides<G>>,
    /// A failed build is remembered too, so that it is tried and reported once.
    table: Option<Result<DistanceTable<'a, G>, Error>>,
}

impl<'a, G: Game> Solver<'a, G> {
    pub fn new(game: &'a G, tuning: Tuning, budget: Budget) -> Result<Self, Failure> {
        let read = |text: &String| {
            game.read_state(text).map_err(Failure::in_input(&format!("--waypoint {text:?}")))
        };
        let waypoints = tuning.waypoints.iter().map(read).collect::<Result<_, _>>()?;
        Ok(Self { game, tuning, budget, waypoints, guides: None, table: None })
    }

    /// The distance table, which `obtain` builds or loads on the first call.
    pub fn table(
        &mut self,
        goal: &G::State,
        obtain: impl FnOnce(DistanceTableBuilder<'a, '_, G>) -> Result<DistanceTable<'a, G>, Error>,
    ) -> Option<&DistanceTable<'a, G>> {
        let table = self.table.get_or_insert_with(|| {
            let builder = DistanceTable::builder(self.game, [goal.clone()])
                .limits(self.budget.limits())
                .threads(self.budget.threads)
                .on_progress(progress::bar("distance table"));
            obtain(builder).inspect_err(|error| note(format_args!("warning: {error}")))
        });
        table.as_ref().ok()
    }

    pub fn solve(&mut self, method: Method, task: Task<'_, G>) -> Result<Answer<G>, Error> {
        let mut problem = Problem::new(self.game, task.start.clone(), task.goal.clone());
        if let Some(max_states) = task.traced_states {
            problem = problem.traced(max_states);
        }
        if !self.game.needs_search(task.start, task.goal) {
            // All methods answer these alike, and this one needs no setting up.
            return Ok(Answer { report: Some(Bfs::new().search(&problem)) });
        }
        let problem = &problem.limits(task.limits.clone());
        let Tuning { width, seed, weight, .. } = self.tuning;
        let threads = self.budget.threads;
        let report = match method {
            Method::Bfs => Bfs::new().search(problem),
            Method::Dfs => Dfs::new().search(problem),
            Method::Ray => match seed {
                Some(seed) => Ray::random(seed).search(problem),
                None => Ray::guided(self.guide(method, &task)?).search(problem),
            },
            Method::ParallelFront => ParallelFront::new().search(problem),
            Method::Beam => Beam::new(self.guide(method, &task)?).width(width)?.search(problem),
            Method::Bidirectional => Bidirectional::new().search(problem),
            Method::ThreadedBfs => Bfs::new().threads(threads).search(problem),
            Method::Astar => AStar::new(self.guide(method, &task)?).weight(weight)?.search(problem),
            Method::Dijkstra => Dijkstra::new().search(problem),
            Method::Ida => {
                IdaStar::new(self.guide(method, &task)?).threads(threads).search(problem)
            }
            Method::Iddfs => Iddfs::new().search(problem),
            Method::Multidirectional => {
                Multidirectional::new(self.waypoints.iter().cloned()).search(problem)
            }
            Method::Table => match self.table(task.goal, |builder| builder.build()) {
                Some(table) => table.search(problem),
                None => return Ok(Answer { report: None }),
            },
        };
        Ok(Answer { report: Some(report) })
    }

    fn guide<'g>(
        &'g mut self,
        method: Method,
        task: &Task<'g, G>,
    ) -> Result<&'g (dyn Heuristic<G> + Sync), Error> {
        if let Some(heuristic) = task.heuristic {
            return Ok(heuristic);
        }
        let guides = match self.guides.take().filter(|guides| guides.goal == *task.goal) {
            Some(guides) => guides,
            None => Guides {
                goal: task.goal.clone(),
                score: self.game.score(task.goal)?,
                bound: self.game.bound(task.goal)?,
            },
        };
        let guides = self.guides.insert(guides);
        Ok(if matches!(method, Method::Beam | Method::Ray) { &guides.score } else { &guides.bound })
    }
}
