//! Several searches of one problem, which share its limits and make one report.

use crate::engine::budget::RunOptions;
use crate::engine::clock::Instant;
use crate::{Limit, Limits, Outcome, Problem, Progress, Report, SearchSpace, Stats};
use std::rc::Rc;
use std::time::Duration;

/// One method, ready to run. It is behind `dyn` so that the code around it is compiled once.
pub(super) type Search<'f, S> =
    &'f dyn Fn(&Problem<'_, S>) -> Report<<S as SearchSpace>::State, <S as SearchSpace>::Move>;

pub(super) struct Attempts<'p, 'a, S: SearchSpace> {
    pub(super) problem: &'p Problem<'a, S>,
    advice: Vec<String>,
    started: Instant,
    spent: Stats,
}

impl<'p, 'a, S: SearchSpace> Attempts<'p, 'a, S> {
    pub(super) fn new(problem: &'p Problem<'a, S>) -> Self {
        let (started, spent) = (Instant::now(), Stats::default());
        Self { problem, advice: Vec::new(), started, spent }
    }

    /// Runs the method `name` under what is left of the limits.
    pub(super) fn run(
        &mut self,
        name: &'static str,
        search: Search<'_, S>,
    ) -> Report<S::State, S::Move> {
        self.run_within(name, &|_| (), search)
    }

    /// Runs a method for at most this number of `expansions`, and leaves half of the user's limit on
    /// them for the next method.
    pub(super) fn run_briefly(
        &mut self,
        name: &'static str,
        expansions: u64,
        search: Search<'_, S>,
    ) -> Report<S::State, S::Move> {
        self.run_within(name, &|left| left.expanded = expansions.min(left.expanded / 2), search)
    }

    /// Runs a method under what is left of the limits, which `narrow` may lower.
    pub(super) fn run_within(
        &mut self,
        name: &'static str,
        narrow: &dyn Fn(&mut Limits),
        search: Search<'_, S>,
    ) -> Report<S::State, S::Move> {
        let mut problem = self.problem.clone();
        deduct(&mut problem.options, self.spent.expanded, self.started.elapsed());
        narrow(&mut problem.options.limits);
        problem.options.is_careful = true;
        let mut report = search(&problem);
        self.spent = combined(self.spent, report.stats);
        report.method = Some(name);
        report
    }

    /// Returns the lesser of `time` and what is left of the limit on time.
    pub(super) fn time_left(&self, time: Duration) -> Duration {
        let limit = self.problem.get_limits().time.unwrap_or(Duration::MAX);
        time.min(limit.saturating_sub(self.started.elapsed()))
    }

    /// Has the report say this sentence, once.
    pub(super) fn advise(&mut self, sentence: &str) {
        add_once(&mut self.advice, sentence);
    }

    /// Gives `report` the statistics and the advice of all the attempts.
    pub(super) fn finish(
        &mut self,
        mut report: Report<S::State, S::Move>,
    ) -> Report<S::State, S::Move> {
        report.stats = Stats { time: self.started.elapsed(), ..self.spent };
        report.advice = std::mem::take(&mut self.advice);
        report
    }
}

/// Takes earlier work off the limits, and has the progress go on counting from it.
fn deduct(options: &mut RunOptions<'_>, expanded: u64, time: Duration) {
    let limits = &mut options.limits;
    limits.time = limits.time.map(|limit| limit.saturating_sub(time));
    if limits.expanded < u64::MAX {
        limits.expanded = limits.expanded.saturating_sub(expanded);
    }
    if let Some(callback) = options.progress.take() {
        options.progress = Some(Rc::new(move |now| {
            callback(&Progress {
                expanded: expanded + now.expanded,
                time: time + now.time,
                ..*now
            });
        }));
    }
}

fn add_once(sentences: &mut Vec<String>, sentence: &str) {
    if !sentences.iter().any(|other| other == sentence) {
        sentences.push(sentence.to_owned());
    }
}

/// Adds up the work of two searches. What describes only one, such as its store, is that of `last`.
pub(super) fn combined(earlier: Stats, last: Stats) -> Stats {
    Stats {
        expanded: earlier.expanded + last.expanded,
        generated: earlier.generated + last.generated,
        goal_tests: earlier.goal_tests + last.goal_tests,
        table_time: earlier.table_time + last.table_time,
        peak_front: earlier.peak_front.max(last.peak_front),
        peak_bytes: earlier.peak_bytes.max(last.peak_bytes),
        ..last
    }
}

pub(super) fn is_out_of_memory<State, Move>(report: &Report<State, Move>) -> bool {
    matches!(report.outcome, Outcome::LimitReached(Limit::Memory))
}

pub(super) fn needs_more_expansions<State, Move>(report: &Report<State, Move>) -> bool {
    matches!(report.outcome, Outcome::LimitReached(Limit::Expanded))
}
