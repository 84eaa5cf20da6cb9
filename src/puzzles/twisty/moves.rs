//! From named moves to the turns that a search makes: derived moves, subsets, powers and metrics.

use super::definition::{Definition, MAX_MOVE_ENTRIES, MoveBody, NamedMove, OrbitMove};
use super::error::{Result, error};
use super::layout::Layout;
use super::text::names::{Amount, Power, find_move, repeated, unknown_move, write_power};
use super::text::notation;
use super::text::sequence::Sequence;
use super::{SharedDefinition, TwistyPuzzle, rotations};
use crate::engine::interface::Quoted;
use crate::puzzles::group::{Transformation, gcd};
use crate::puzzles::solve::NamedMoves;
use std::sync::OnceLock;

/// The most steps of all derived moves times the slots, which take a few seconds to work out.
const MAX_WORK: u64 = 1 << 30;
/// The most moves of a search, so that a turn's index fits 16 bits.
const MAX_TURNS: usize = u16::MAX as usize;

/// A move that is searched, with its powers.
#[derive(Clone, Debug)]
pub(crate) struct BaseMove {
    /// Its effect on the slots of the [`Layout`].
    pub(crate) transformation: Transformation,
    /// Its order, which is at least 2. Wild twists count, so that the names of the moves do not
    /// depend on the goal.
    pub(crate) order: u64,
    /// The named move that it is a power of, and which power.
    pub(super) named: Power,
    /// For each base move, whether this one commutes with it. There can be millions of pairs, so
    /// this is worked out when it is first needed.
    pub(super) commutes_with: OnceLock<Vec<bool>>,
}

/// One move of a search: a power of a base move.
#[derive(Clone, Debug)]
pub(crate) struct Turn {
    pub(crate) transformation: Transformation,
    /// The index of its base move.
    pub(crate) base: usize,
    /// Which power it is, from 1 to one less than the base move's order.
    pub(crate) power: u64,
    /// The index of the turn that undoes it.
    pub(crate) inverse: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct MoveSet {
    pub(super) bases: Vec<BaseMove>,
    /// The turns, in the order of their base moves and then their powers.
    pub(super) turns: Vec<Turn>,
    /// Each turn as a power of a named move.
    pub(super) powers: Vec<Power>,
    /// Each turn as text.
    pub(super) names: Vec<String>,
}

/// The derived moves by index, with their sequences. Each comes after the moves that it uses.
pub(super) type DerivedMoves = Vec<(usize, Sequence)>;

/// Returns the transformation of each named move on the slots of the definition, and the derived
/// moves.
pub(super) fn resolve(definition: &Definition) -> Result<(Vec<Transformation>, DerivedMoves)> {
    let moves = &definition.moves;
    if moves.len() * definition.moduli.len() > MAX_MOVE_ENTRIES {
        let error = error!("the moves times the slots are more than {MAX_MOVE_ENTRIES}");
        return Err(error.at(moves[MAX_MOVE_ENTRIES / definition.moduli.len()].line));
    }
    let mut resolved = vec![Transformation::identity(0); moves.len()];
    let mut sequences = vec![None; moves.len()];
    // Kahn's topological sort: a move is ready when all that it refers to are resolved.
    let mut users = vec![Vec::new(); moves.len()];
    let mut unresolved_uses = vec![0; moves.len()];
    let mut work = 0;
    for (index, named) in moves.iter().enumerate() {
        match &named.body {
            MoveBody::Listed(parts) => resolved[index] = listed(definition, parts),
            MoveBody::Sequence(text) | MoveBody::Derived(text) | MoveBody::Alias(text) => {
                let sequence = in_move(named, Sequence::parse(definition, text))?;
                work += sequence.work(definition);
                if work > MAX_WORK {
                    let error =
                        error!("the derived moves' steps times the slots are more than {MAX_WORK}");
                    return Err(error.at(named.line));
                }
                for used in sequence.moves() {
                    users[used].push(index);
                    unresolved_uses[index] += 1;
                }
                sequences[index] = Some(sequence);
            }
        }
    }
    let mut ready: Vec<_> = (0..moves.len()).filter(|&index| unresolved_uses[index] == 0).collect();
    let mut derived = Vec::new();
    while let Some(index) = ready.pop() {
        if let Some(sequence) = sequences[index].take() {
            resolved[index] = sequence.evaluate(&resolved, &definition.moduli);
            derived.push((index, sequence));
        }
        for &user in &users[index] {
            unresolved_uses[user] -= 1;
            if unresolved_uses[user] == 0 {
                ready.push(user);
            }
        }
    }
    if let Some(named) = unresolved_uses.iter().position(|&uses| uses > 0).map(|at| &moves[at]) {
        let name = Quoted(&named.name);
        return Err(error!("move {name} rests on a circular definition").at(named.line));
    }
    for (index, sequence) in &derived {
        in_move(&moves[*index], sequence.check_words(definition, &resolved))?;
    }
    Ok((resolved, derived))
}

fn in_move<T>(named: &NamedMove, result: Result<T>) -> Result<T> {
    let name = Quoted(&named.name);
    result.map_err(|error| error.within(format_args!("move {name}")).at(named.line))
}

fn listed(definition: &Definition, parts: &[OrbitMove]) -> Transformation {
    let mut whole = Transformation::identity(definition.moduli.len());
    for part in parts {
        let slots = definition.orbits[part.orbit].slots.clone();
        for (source, &within) in whole.sources[slots.clone()].iter_mut().zip(&part.sources) {
            *source = slots.start as u16 + u16::from(within);
        }
        whole.twists[slots].copy_from_slice(&part.twists);
    }
    whole
}

/// Returns the default base moves, which are all but the aliases and rotations, and the rotations
/// that this leaves out.
pub(super) fn choose_all(
    definition: &Definition,
    named: &[Transformation],
) -> Result<(Vec<Power>, Vec<usize>)> {
    let is_rotation = rotations::find(definition, named);
    let moves = (0..named.len()).filter(|&index| !definition.is_alias(index));
    let (rotations, searched): (Vec<_>, Vec<_>) = moves.partition(|&index| is_rotation[index]);
    if let Some(first) = rotations.first().filter(|_| searched.is_empty()) {
        let NamedMove { name, line, .. } = &definition.moves[*first];
        let cure = "rename them, or list those to search";
        let error = error!("every move is named like a rotation, as {} is: {cure}", Quoted(name));
        return Err(error.at(*line));
    }
    Ok((searched.into_iter().map(|index| (index, 1)).collect(), rotations))
}

/// Returns the base moves that are `listed`, in the order of the definition.
pub(super) fn choose(definition: &Definition, listed: &[String]) -> Result<Vec<Power>> {
    let find = |name: &String| match find_move(definition, name) {
        Some((index, amount)) => Ok((index, amount.abs())),
        None if notation::expand(definition, name).is_none() => Err(unknown_move(name)),
        None => Err(error!("move {} may be in a scramble, but not in a search", Quoted(name))),
    };
    let mut chosen = listed.iter().map(find).collect::<Result<Vec<_>>>()?;
    chosen.sort_unstable();
    chosen.dedup();
    if let Some(pair) = chosen.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let name = Quoted(&definition.moves[pair[0].0].name);
        return Err(error!("two powers of move {name} are listed: each brings its own powers"));
    }
    Ok(chosen)
}

impl NamedMoves for TwistyPuzzle {
    fn named_move(&self, name: &str) -> Option<Transformation> {
        let (index, amount) = find_move(&self.source.definition, name)?;
        let step = self.layout.project(&self.source.named[index]);
        Some(repeated(&step, amount, &self.layout.moduli))
    }
}

impl MoveSet {
    /// Adds the powers of `amount` times a named move. A move that does nothing adds none.
    pub(super) fn add(
        &mut self,
        source: &SharedDefinition,
        layout: &Layout,
        (index, amount): Power,
    ) -> Result<()> {
        let (definition, whole) = (&source.definition, &source.named[index]);
        let name = Quoted(&definition.moves[index].name);
        let named_order = layout.restrict(whole).order(&layout.defined_moduli);
        let named_order =
            named_order.ok_or_else(|| error!("the order of move {name} passes 64 bits"))?;
        let order = named_order / gcd(named_order, amount.unsigned_abs());
        if order == 1 {
            return Ok(());
        }
        let count = if source.is_quarter_turn { (order - 1).min(2) } else { order - 1 };
        let max_turns = MAX_TURNS.min(MAX_MOVE_ENTRIES / layout.len());
        if count > (max_turns - self.turns.len()) as u64 {
            return Err(error!(
                "move {name} has order {order}, which makes more than {max_turns} moves to search"
            ));
        }
        let transformation = repeated(&layout.project(whole), amount, &layout.moduli);
        let last = self.turns.len() + count as usize - 1;
        for step in 0..count {
            // The last turn is the inverse, in either metric.
            let power = if step + 1 == count { order - 1 } else { step + 1 };
            let named_power = u128::from(power) * amount as u128 % u128::from(named_order);
            // Past half a turn, it is named as a turn the other way.
            let back = u128::from(named_order) - named_power;
            let signed =
                if named_power <= back { named_power as Amount } else { -(back as Amount) };
            self.powers.push((index, signed));
            self.names.push(write_power(definition, &source.named, (index, signed)));
            self.turns.push(Turn {
                transformation: transformation.power(power, &layout.moduli),
                base: self.bases.len(),
                power,
                inverse: last - step as usize,
            });
        }
        let named = (index, amount);
        self.bases.push(BaseMove { transformation, order, named, commutes_with: OnceLock::new() });
        Ok(())
    }
}
