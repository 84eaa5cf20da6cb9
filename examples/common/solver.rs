//! Runs any method by its name, and keeps what one problem sets up for the next.

use super::budget::Budget;
use super::console::{Failure, note};
use super::game::Game;
use super::method::Tuning;
use super::progress;
use searchspace::heuristic::{Blind, Heuristic};
use searchspace::{
    Bfs, DistanceTable, DistanceTableBuilder, Error, Limits, Method, Outcome, Path, Problem,
    Report, SearchSpace, Searcher,
};

/// One type for every heuristic, so that each method is compiled once.
pub type Guide<'a, G> = &'a (dyn Heuristic<G> + Sync);

pub struct Task<'a, G: Game> {
    pub start: &'a G::State,
    pub goal: &'a G::State,
    pub limits: Limits,
    /// Replaces the game's own score and bound.
    pub heuristic: Option<Guide<'a, G>>,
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
        if method.name() == "table" {
            let table = self.table(task.goal, |builder| builder.build());
            return Ok(Answer { report: table.map(|table| table.search(problem)) });
        }
        let method = self.tuning.apply(method, self.budget.threads).expect("the flags are checked");
        let waypoints = self.waypoints.clone();
        let builder = method.with_heuristic(self.guide(method, &task)?).waypoints(waypoints);
        let searcher = builder.allow_threads().allow_predecessors().build();
        Ok(Answer { report: Some(searcher.expect("no method needs more").search(problem)) })
    }

    fn guide<'g>(&'g mut self, method: Method, task: &Task<'g, G>) -> Result<Guide<'g, G>, Error> {
        if !method.uses_heuristic() {
            return Ok(&Blind);
        }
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
        Ok(if matches!(method.name(), "beam" | "ray") { &guides.score } else { &guides.bound })
    }
}
