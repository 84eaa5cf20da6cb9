//! From the user's lists of moves to the steps of each phase.

use crate::Error;
use crate::puzzles::group::{PieceModel, Transformation};
use std::collections::{HashMap, HashSet};

/// The most powers of a move that are tried, plus one for each move of the puzzle. A move's order
/// may be far higher.
const MAX_POWERS: usize = 1024;

pub(super) struct Plan {
    pub(super) model: PieceModel,
    /// The first phase has all the puzzle's moves.
    pub(super) phases: Vec<PhaseSteps>,
    /// The size of each phase's tables, as a power of 2. If this is empty, they grow with the work.
    pub(super) table_bits: &'static [u32],
}

/// A move of a phase.
pub(super) struct Step {
    pub(super) transformation: Transformation,
    /// The puzzle's moves that make it: several for a half turn, if only quarter turns are moves.
    pub(super) word: Vec<u32>,
}

pub(super) struct PhaseSteps {
    /// The phase's number in the user's list, where the first phase is 1.
    pub(super) number: usize,
    pub(super) steps: Vec<Step>,
    /// Each step of the next phase, as a power of one of `steps`.
    pub(super) later: Vec<Power>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Power {
    pub(super) step: usize,
    pub(super) times: usize,
}

impl Plan {
    pub(super) fn new(model: PieceModel) -> Self {
        let step = |(index, step): (u32, &Transformation)| Step {
            transformation: step.clone(),
            word: vec![index],
        };
        let steps = (0..).zip(&model.moves).map(step).collect();
        Self {
            model,
            phases: vec![PhaseSteps { number: 1, steps, later: Vec::new() }],
            table_bits: &[],
        }
    }

    /// Adds the phase with this number and these named moves, unless it has nothing to do.
    pub(super) fn add(
        &mut self,
        phase: usize,
        moves: &[(String, Transformation)],
    ) -> Result<(), Error> {
        if moves.is_empty() {
            return Err(Error::setting("a phase", "a list of at least one move"));
        }
        let moduli = &self.model.moduli;
        let before = &self.phases[self.phases.len() - 1].steps;
        let indexes: HashMap<_, _> =
            before.iter().enumerate().rev().map(|(at, step)| (&step.transformation, at)).collect();
        let once = |wanted: &Transformation| Some(Power { step: *indexes.get(wanted)?, times: 1 });
        let cost = |power: &Power| power.times * before[power.step].word.len();
        let find = |wanted: &Transformation| {
            let as_power = |(step, base): (usize, &Step)| {
                let base = Some(&base.transformation).filter(|it| it.commutes_with(wanted, moduli));
                let times = 1 + self.powers(base?).position(|power| power == *wanted)?;
                Some(Power { step, times })
            };
            once(wanted).or_else(|| before.iter().enumerate().filter_map(as_power).min_by_key(cost))
        };
        let mut later = Vec::new();
        // A move that changes only omitted orbits does nothing, and is left out.
        for (name, listed) in moves.iter().filter(|(_, it)| self.powers(it).next().is_some()) {
            let outside = || Error::MoveOutsidePhase { name: name.clone(), phase };
            let power = find(listed).ok_or_else(outside)?;
            let inverse = find(&listed.inverse(moduli)).filter(|it| cost(it) <= cost(&power));
            let others = self.powers(listed).filter_map(|other| once(&other));
            later.extend(others.chain([power]).chain(inverse));
        }
        let mut seen = HashSet::new();
        later.retain(|power| seen.insert((power.step, power.times)));
        let is_kept = |&step: &usize| seen.contains(&(step, 1));
        if later.is_empty() || indexes.values().all(is_kept) {
            return Ok(());
        }
        let step = |&Power { step, times }: &Power| Step {
            transformation: before[step].transformation.power(times as u64, moduli),
            word: before[step].word.repeat(times),
        };
        let steps = later.iter().map(step).collect();
        self.phases.last_mut().expect("there is a first phase").later = later;
        self.phases.push(PhaseSteps { number: phase, steps, later: Vec::new() });
        Ok(())
    }

    /// Returns `base`, its square and so on, short of the identity.
    fn powers(&self, base: &Transformation) -> impl Iterator<Item = Transformation> {
        let next = |power: &Transformation| Some(power.then(base, &self.model.moduli));
        std::iter::successors(Some(base.clone()), next)
            .take_while(|power| (0..power.len()).any(|slot| power.changes(slot)))
            .take(MAX_POWERS + self.model.moves.len())
    }
}
