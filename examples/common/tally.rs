//! What one method did over a set of problems.

use super::entrant::Entrant;
use super::game::Game;
use super::solver::{Answer, LIMIT_REACHED, Solver, Task, UNREACHABLE};
use super::{budget::Budget, progress};
use searchspace::{Aim, Error, Problem, Progress, Searcher};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

const FOUND: &str = "found";
/// The textbook's ray walks this many times on each problem, each time with another seed.
pub const RAY_WALKS: u32 = 20;

/// Counts and time are sums, and the peaks are maxima.
#[derive(Clone, Copy, Default)]
pub struct Work {
    pub expanded: u64,
    pub generated: u64,
    pub goal_tests: u64,
    pub peak_front: u64,
    pub peak_bytes: u64,
    pub time: Duration,
}

impl Work {
    fn average_over(&mut self, runs: u32) {
        for count in [&mut self.expanded, &mut self.generated, &mut self.goal_tests] {
            *count = (*count + u64::from(runs / 2)) / u64::from(runs);
        }
        self.time /= runs;
    }
}

pub struct Tally {
    pub entrant: Entrant,
    pub work: Work,
    /// The share of `work` that went into building a table.
    pub construction: Option<Work>,
    /// The front at each step of the first problem, if it was traced.
    pub fronts: Vec<(u64, u64)>,
    outcomes: BTreeMap<&'static str, u64>,
    moves: u64,
    unproved_paths: u64,
}

pub struct Contest<'a, G: Game> {
    pub game: &'a G,
    pub problems: Vec<(G::State, G::State)>,
    /// The mean over all states, which turns a sweep's expanded states into generated ones.
    pub moves_per_state: f64,
    /// The seed of the ray's first walk.
    pub seed: u64,
}

impl<'a, G: Game> Contest<'a, G> {
    /// The budget's time is for all the problems together, so a hopeless method costs it once.
    pub fn run(
        &self,
        entrant: Entrant,
        solver: &mut Solver<'a, G>,
        budget: Budget,
        is_traced: bool,
    ) -> Result<Tally, Error> {
        let mut tally = Tally::new(entrant);
        let first_hard = self.problems.iter().find(|(from, to)| self.game.needs_search(from, to));
        if let ("table", Some((_, goal))) = (entrant.name, first_hard) {
            tally.work = self.build_table(solver, goal);
            tally.construction = Some(tally.work);
        }
        let walks = if entrant.is_random() { RAY_WALKS } else { 1 };
        for (index, (start, goal)) in self.problems.iter().enumerate() {
            for walk in 0..walks {
                let time_limit = budget.time_limit.map(|time| time.saturating_sub(tally.work.time));
                if time_limit == Some(Duration::ZERO) && self.game.needs_search(start, goal) {
                    tally.add(&Answer::<G> { report: None });
                    continue;
                }
                let limits = Budget { time_limit, ..budget }.limits();
                let Some(mut method) = entrant.method else {
                    let problem = Problem::new(self.game, start.clone(), goal.clone());
                    let chooser = searchspace::Solver::new(Aim::Shortest).threads(budget.threads);
                    tally.add(&Answer::<G> {
                        report: Some(chooser.search(&problem.limits(limits))),
                    });
                    continue;
                };
                if entrant.is_random() {
                    let seed = self.seed.wrapping_add(walk.into());
                    method = format!("{method}:seed={seed}").parse().expect("the ray has a seed");
                }
                let traced_states = (is_traced && (index, walk) == (0, 0)).then_some(0);
                tally.add(
                    &solver
                        .solve(method, Task { traced_states, ..Task::new(start, goal, limits) })?,
                );
            }
        }
        tally.work.average_over(walks);
        Ok(tally)
    }

    /// A sweep expands every state once, and is charged for every move of each.
    fn build_table(&self, solver: &mut Solver<'a, G>, goal: &G::State) -> Work {
        let (began, latest) = (Instant::now(), Rc::new(Cell::new(None::<Progress>)));
        let (seen, bar) = (Rc::clone(&latest), progress::bar("distance table"));
        let watch = move |progress: &Progress| {
            seen.set(Some(*progress));
            bar(progress);
        };
        let table = solver.table(goal, |builder| builder.on_progress(watch).build());
        let (swept, total, bytes) = latest
            .get()
            .map_or((0, None, 0), |latest| (latest.expanded(), latest.total(), latest.bytes()));
        let expanded = table.and(total).unwrap_or(swept);
        Work {
            expanded,
            generated: (expanded as f64 * self.moves_per_state).round() as u64,
            peak_bytes: table.map_or(0, |table| table.bytes()).max(bytes),
            time: began.elapsed(),
            ..Work::default()
        }
    }
}

impl Tally {
    fn new(entrant: Entrant) -> Self {
        Self {
            entrant,
            work: Work::default(),
            construction: None,
            fronts: Vec::new(),
            outcomes: BTreeMap::new(),
            moves: 0,
            unproved_paths: 0,
        }
    }

    fn add<G: Game>(&mut self, answer: &Answer<G>) {
        *self.outcomes.entry(answer.path().err().unwrap_or(FOUND)).or_default() += 1;
        if let Ok(path) = answer.path() {
            self.moves += path.len() as u64;
            self.unproved_paths += u64::from(!path.has_fewest_moves());
        }
        let Some(report) = &answer.report else { return };
        let (work, stats) = (&mut self.work, report.stats());
        work.expanded += stats.expanded();
        work.generated += stats.generated();
        work.goal_tests += stats.goal_tests();
        work.peak_front = work.peak_front.max(stats.peak_front());
        work.peak_bytes = work.peak_bytes.max(stats.peak_bytes());
        work.time += stats.time();
        if let Some(trace) = report.trace() {
            self.fronts = trace.fronts().to_vec();
        }
    }

    /// One outcome if all problems had it, and else a count of each.
    pub fn outcome(&self) -> String {
        let is_mixed = self.outcomes.len() > 1;
        let part = |(words, count): (&&str, &u64)| {
            if is_mixed { format!("{words} {count}") } else { words.to_string() }
        };
        self.outcomes.iter().map(part).collect::<Vec<_>>().join(" / ")
    }

    pub fn mean_length(&self) -> Option<f64> {
        self.outcomes.get(FOUND).map(|&paths| self.moves as f64 / paths as f64)
    }

    /// Whether every path is proved shortest, if there are any.
    pub fn is_shortest(&self) -> Option<bool> {
        self.outcomes.contains_key(FOUND).then_some(self.unproved_paths == 0)
    }

    /// Whether every problem got a path, or a proof that it has none.
    pub fn has_settled_all(&self) -> bool {
        self.outcomes.keys().all(|&outcome| outcome == FOUND || outcome == UNREACHABLE)
    }

    pub fn has_reached_limit(&self) -> bool {
        self.outcomes.contains_key(LIMIT_REACHED)
    }
}
