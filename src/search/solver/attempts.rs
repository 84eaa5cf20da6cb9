//! Several searches of one problem, which share its limits and make one report.

use crate::engine::clock::Instant;
use crate::{Limit, Outcome, Problem, Progress, Report, SearchSpace, Stats};
use std::time::Duration;

pub(super) struct Attempts<'p, 'a, S: SearchSpace> {
    pub(super) problem: &'p Problem<'a, S>,
    /// How much of the time for improving a path the methods have used.
    pub(super) time_improving: Duration,
    /// What the report will tell the user.
    pub(super) advice: Vec<String>,
    started: Instant,
    spent: Stats,
}

impl<'p, 'a, S: SearchSpace> Attempts<'p, 'a, S> {
    pub(super) fn new(problem: &'p Problem<'a, S>) -> Self {
        let (started, spent) = (Instant::now(), Stats::default());
        Self { problem, time_improving: Duration::ZERO, advice: Vec::new(), started, spent }
    }

    /// Runs the method `name` under what is left of the limits.
    pub(super) fn run(
        &mut self,
        name: &'static str,
        search: impl FnOnce(&Problem<'a, S>) -> Report<S::State, S::Move>,
    ) -> Report<S::State, S::Move> {
        let report = search(&self.rest());
        self.count(name, report)
    }

    /// As `run`, but `None` if the method needs more than this number of `expansions`.
    pub(super) fn run_briefly(
        &mut self,
        name: &'static str,
        expansions: u64,
        search: impl FnOnce(&Problem<'a, S>) -> Report<S::State, S::Move>,
    ) -> Option<Report<S::State, S::Move>> {
        let mut problem = self.rest();
        let left = problem.options.limits.expanded;
        // Half of the user's limit is left for the next method.
        problem.options.limits.expanded = expansions.min(left / 2);
        let report = self.count(name, search(&problem));
        (!matches!(report.outcome, Outcome::LimitReached(Limit::Expanded))).then_some(report)
    }

    /// The problem with the limits that are left, and with progress that goes on counting.
    fn rest(&self) -> Problem<'a, S> {
        let mut problem = self.problem.clone();
        let (expanded, time) = (self.spent.expanded, self.started.elapsed());
        let limits = &mut problem.options.limits;
        limits.time = limits.time.map(|limit| limit.saturating_sub(time));
        if limits.expanded < u64::MAX {
            limits.expanded = limits.expanded.saturating_sub(expanded);
        }
        let Some(callback) = problem.options.progress.take() else { return problem };
        problem.on_progress(move |now| {
            callback(&Progress {
                expanded: expanded + now.expanded,
                time: time + now.time,
                ..*now
            });
        })
    }

    fn count(
        &mut self,
        name: &'static str,
        report: Report<S::State, S::Move>,
    ) -> Report<S::State, S::Move> {
        let (spent, last) = (self.spent, report.stats);
        self.spent = Stats {
            expanded: spent.expanded + last.expanded,
            generated: spent.generated + last.generated,
            goal_tests: spent.goal_tests + last.goal_tests,
            table_time: spent.table_time + last.table_time,
            peak_front: spent.peak_front.max(last.peak_front),
            peak_bytes: spent.peak_bytes.max(last.peak_bytes),
            ..last
        };
        Report { method: Some(name), ..report }
    }

    /// Gives `report` the statistics of all the attempts.
    pub(super) fn finish(self, report: Report<S::State, S::Move>) -> Report<S::State, S::Move> {
        let stats = Stats { time: self.started.elapsed(), ..self.spent };
        Report { stats, advice: self.advice, ..report }
    }
}

pub(super) fn is_out_of_memory<State, Move>(report: &Report<State, Move>) -> bool {
    matches!(report.outcome, Outcome::LimitReached(Limit::Memory))
}
