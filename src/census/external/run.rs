//! One run of an [`ExternalCensus`]: the choice of its engine, and the report.

use super::encoding::Encoding;
#[cfg(feature = "puzzles")]
use super::encoding::expand_cells;
use super::hashed::{self, Function, Model};
use super::{ExternalCensus, ExternalError, Failure, Folder, Job, Peers};
use crate::census::{CensusReport, Engine, SizeBounds};
use crate::engine::budget::Budget;
use crate::engine::path::Proved;
use crate::engine::workers::Workers;
use crate::search::run_unpacked;
use crate::space::promises::check_symmetry;
use crate::space::symmetry::all_canonical;
use crate::{Limit, Outcome, Problem, Proof, Report, SearchSpace};
use std::collections::HashSet;

/// How a search tells a goal.
pub(super) enum Goal<'g, State> {
    States(Vec<State>),
    Test(&'g dyn Fn(&State) -> bool),
    SyncTest(&'g (dyn Fn(&State) -> bool + Sync)),
}

/// The kinds of run. All processes must make the same.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Census,
    Search,
    /// A start is a goal, or the space rules the goals out.
    Trivial,
}

/// A space whose states are bytes, ready for the hashed engine.
pub(super) struct Encoded<'e, S: SearchSpace> {
    encoding: &'e dyn Encoding<S>,
    moves: Function<'e>,
    starts: Vec<Vec<u8>>,
    pub(super) subject: String,
}

impl<S: SearchSpace, const IS_ENCODED: bool> ExternalCensus<'_, S, IS_ENCODED> {
    pub(super) fn count(&self) -> Result<CensusReport<S::State>, ExternalError> {
        let budget = &mut Budget::new(&self.options);
        let peers = &Peers::new(self.transport)?;
        let (mut counts, engine) = (Vec::new(), &mut Engine::Hashed);
        let result = self.with_encoding(|encoded| {
            self.check_alike(&encoded, Kind::Census, peers)?;
            #[cfg(feature = "puzzles")]
            if !IS_ENCODED {
                *engine = Engine::Blocks;
                if self.count_blocks(&encoded.subject, peers, &mut counts, budget)? {
                    return Ok(());
                }
                *engine = Engine::Hashed;
            }
            self.hash(encoded, None, peers, &mut counts, budget).map(drop)
        });
        let stopped_by = match peers.agree(result) {
            Ok(()) => None,
            Err(Failure::Limit(limit)) => Some(limit),
            Err(Failure::Error(error)) => return Err(error),
        };
        counts.truncate(budget.max_depth().saturating_add(1));
        let expanded_layers = counts.len().saturating_sub(usize::from(stopped_by.is_some()));
        let starts = all_canonical(self.space, self.starts.iter().cloned());
        check_symmetry(self.space, &starts, expanded_layers, [&|_| true, &|_| false], budget);
        Ok(CensusReport::of_counts(counts, stopped_by, *engine, &budget.finish()))
    }

    pub(super) fn find(
        &self,
        goal: Goal<'_, S::State>,
    ) -> Result<Report<S::State, S::Move>, ExternalError> {
        let peers = &Peers::new(self.transport)?;
        let starts = self.starts.iter().cloned();
        let mut problem = match goal {
            Goal::States(ref goals) => Problem::many(self.space, starts, goals.iter().cloned()),
            Goal::Test(test) => Problem::until(self.space, starts, test),
            Goal::SyncTest(test) => Problem::until(self.space, starts, test),
        };
        problem.options = self.options.clone();
        let mut ending = None;
        let report = run_unpacked(&problem, |run| {
            match peers.agree(self.find_states(&goal, peers, &mut run.budget)) {
                Ok(states) => {
                    ending = Some(Ok(()));
                    let Some(states) = states else {
                        return Ok(Outcome::Unreachable(Proof::Exhausted));
                    };
                    run.found_nodes(states, Proved::fewest_moves(true))
                }
                Err(failure) => {
                    let limit =
                        if let Failure::Limit(limit) = failure { limit } else { Limit::Cancelled };
                    ending = Some(Err(failure));
                    Err(limit)
                }
            }
        });
        // If there was nothing to search, the other processes must not be left waiting.
        let ending = ending.unwrap_or_else(|| {
            peers.agree(self.with_encoding(|encoded| match report.outcome() {
                Outcome::LimitReached(limit) => Err((*limit).into()),
                _ => self.check_alike(&encoded, Kind::Trivial, peers),
            }))
        });
        if let Err(Failure::Error(error)) = ending { Err(error) } else { Ok(report) }
    }

    /// Returns the states of a shortest path, or `None` if there is no path.
    fn find_states(
        &self,
        goal: &Goal<'_, S::State>,
        peers: &Peers<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Vec<S::State>>, Failure> {
        self.with_encoding(|encoded| {
            self.check_alike(&encoded, Kind::Search, peers)?;
            let (encoding, mut goals_digest) = (encoded.encoding, 0);
            let goal_test = match *goal {
                Goal::States(ref goals) => {
                    // A state of another puzzle has no cells, and no move leads to it.
                    let is_own =
                        |goal: &&_| self.space.encoding().is_none_or(|it| it.covers([*goal]));
                    let goals = self.encode(encoding, goals.iter().filter(is_own).cloned())?;
                    goals_digest = hashed::digest(&goals) as u64;
                    let goals = HashSet::<_, foldhash::fast::FixedState>::from_iter(goals);
                    Function::shared(move |state, _, emit| answer(goals.contains(state), emit))
                }
                Goal::Test(test) => Function::local(move |state, _, emit| {
                    answer(test(&encoding.read(state)?), emit)
                }),
                Goal::SyncTest(test) => Function::shared(move |state, _, emit| {
                    answer(test(&encoding.read(state)?), emit)
                }),
            };
            // Each process tests only its own share, and so would miss the goals of the others.
            if !peers.are_alike(goals_digest)? {
                return Err(ExternalError::Mismatch { reason: "differ in their goals" }.into());
            }
            let mut counts = Vec::new();
            let path = self.hash(encoded, Some(goal_test), peers, &mut counts, budget);
            counts.truncate(budget.max_depth().saturating_add(1));
            counts.iter().for_each(|&count| budget.note_front(count as usize));
            budget.stats_mut().states = Some(counts.iter().sum());
            let read = |path: Vec<Vec<u8>>| path.iter().map(|state| encoding.read(state)).collect();
            Ok(path?.map(read).transpose()?)
        })
    }

    /// Calls `work` with the user's encoding, or else with that of a built-in puzzle.
    fn with_encoding<R>(
        &self,
        work: impl FnOnce(Encoded<'_, S>) -> Result<R, Failure>,
    ) -> Result<R, Failure> {
        let prepare = |encoding, moves, space: &str| {
            let starts = self.encode(encoding, self.starts.iter().cloned())?;
            work(Encoded { encoding, moves, subject: hashed::subject(space, &starts), starts })
        };
        if let Some(encoding) = self.encoding.as_deref() {
            if self.folder.is_some() && self.name.is_none() {
                let reason = "a space of your own needs a `name` to have a folder";
                return Err(ExternalError::Unsupported { reason }.into());
            }
            let name = self.name.as_deref().unwrap_or_default();
            return prepare(encoding, (self.moves)(self.space, encoding), &format!("name {name}"));
        }
        #[cfg(feature = "puzzles")]
        if let Some(puzzle) = &self.space.puzzle() {
            let moves = Function::shared(|cells, _, emit| expand_cells(puzzle, cells, emit));
            // The fingerprint spells out every move, which can take megabytes.
            let is_compared = self.folder.is_some() || self.transport.is_some();
            let space = if is_compared { puzzle.cells.family().fingerprint() } else { "" };
            return prepare(puzzle, moves, space);
        }
        let reason = "a space of your own needs `ExternalCensus::with_bytes` or `with_serde`";
        Err(ExternalError::Unsupported { reason }.into())
    }

    /// Returns the bytes of the canonical forms of `states`, each once.
    fn encode(
        &self,
        encoding: &dyn Encoding<S>,
        states: impl Iterator<Item = S::State>,
    ) -> Result<Vec<Vec<u8>>, ExternalError> {
        let mut all = Vec::new();
        for state in all_canonical(self.space, states) {
            let mut bytes = Vec::new();
            encoding.write(&state, &mut bytes)?;
            all.push(bytes);
        }
        all.sort_unstable();
        all.dedup();
        Ok(all)
    }

    /// Refuses processes that differ in their run. They would wait for each other at different places.
    fn check_alike(
        &self,
        encoded: &Encoded<'_, S>,
        kind: Kind,
        peers: &Peers<'_>,
    ) -> Result<(), Failure> {
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(encoded.subject.as_bytes());
        checksum.update(&[kind as u8, self.folder.is_some().into(), self.is_unchanged.into()]);
        if peers.are_alike(checksum.finalize().into())? {
            return Ok(());
        }
        let reason = "differ in their space, their question, or whether they have a folder";
        Err(ExternalError::Mismatch { reason }.into())
    }

    pub(super) fn workers(&self, peers: &Peers<'_>) -> Workers {
        Workers::new(if peers.allow_threads() { self.threads } else { 1 })
    }

    /// Runs the hashed engine.
    fn hash<'e>(
        &self,
        encoded: Encoded<'e, S>,
        goal_test: Option<Function<'e>>,
        peers: &Peers<'_>,
        counts: &mut Vec<u64>,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Vec<Vec<u8>>>, Failure> {
        budget.require_unit_costs(self.space.has_unit_costs())?;
        let roots = all_canonical(self.space, self.starts.iter().cloned());
        budget.set_total(SizeBounds::new(self.space, &roots, budget).most);
        let Encoded { moves, starts, subject, .. } = encoded;
        let model = Model {
            starts: &starts,
            moves,
            goal_test,
            name: self.name.as_deref().unwrap_or_default(),
            // A built-in puzzle is known by its moves, which the subject lists.
            is_unchanged: self.is_unchanged || !IS_ENCODED,
        };
        let folder = self.folder.as_deref().map(|path| Folder::new(path, subject.into()));
        let job = Job { folder: folder.as_ref(), peers, workers: &self.workers(peers), most: None };
        hashed::run(job, &model, counts, budget)
    }
}

/// Gives the result of a goal test to the engine, which takes anything that is emitted for a yes.
fn answer(is_goal: bool, emit: &mut dyn FnMut(&[u8])) -> Result<(), ExternalError> {
    if is_goal {
        emit(&[]);
    }
    Ok(())
}
