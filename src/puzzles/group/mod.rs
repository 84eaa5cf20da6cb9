//! Order and membership of a group of [`Transformation`]s, from its generators.
//!
//! Schreier-Sims takes about the fifth power of the number of slots, and is slowest on the very
//! groups that puzzles mostly have: those that hold every even permutation of an orbit. So such
//! orbits are first recognised (`giants`), and each is replaced by two slots that keep only its
//! sign. What is left is small, and gets a stabiliser chain (`chain`). Both steps are exact:
//! chance decides only how much the first one finds.

mod chain;
mod giants;
mod orbits;
mod perm;
mod pieces;
pub(crate) mod points;
mod random;
#[cfg_attr(not(feature = "twisty"), allow(dead_code, reason = "only twisty puzzles take powers"))]
mod transformation;

pub(crate) use orbits::{Orbits, component_indexes, components};
pub(crate) use perm::{Perm, places_of};
pub(crate) use pieces::{Piece, PieceModel, PieceOrbit};
pub(crate) use random::RandomElements;
pub(crate) use transformation::{
    Transformation, add_twists, closure, cycle_order, gcd, lcm, negated_twist,
};

use crate::Limit;
use crate::engine::interface::{Budget, Bytes};
use crate::rank::scalar::is_odd;
use chain::Chain;

/// A sign, and its twist.
pub(crate) type TwistedSign = (u8, u8);

/// The error of a search that has used all the work that it was allowed.
pub(crate) struct CalledOff;

#[derive(Clone, Debug)]
pub(crate) struct Group {
    /// For each slot, the index of the component within which the group moves it.
    component_of: Vec<u16>,
    /// The components on which the group holds every even permutation, whatever the other slots do.
    /// Their pieces are never twisted.
    giants: Vec<Vec<usize>>,
    /// The other slots that are ever moved or twisted, in the order that the chain has them.
    chained: Vec<usize>,
    /// For each slot, its index in `chained` or within its giant.
    index_of: Vec<u16>,
    /// The stabiliser chain on the slots of `chained`, followed by two slots for each giant.
    chain: Chain,
    /// For each component, whether any move twists its pieces.
    is_twisted: Vec<bool>,
}

impl Group {
    /// Creates the group of plain permutations of `len` places.
    pub(crate) fn new(len: usize, generators: &[Perm]) -> Self {
        let generators: Vec<_> = generators.iter().map(Transformation::from).collect();
        Self::within(&vec![1; len], &generators, &mut Budget::unlimited())
            .expect("nothing limits it")
    }

    /// Computes the group on slots with these moduli. Each product of two elements counts as one
    /// expansion.
    pub(crate) fn within(
        moduli: &[u8],
        generators: &[Transformation],
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let len = moduli.len();
        let components = components(len, generators);
        let component_of = component_indexes(&components);
        let is_twisted = |&slot: &usize| generators.iter().any(|step| step.twists[slot] != 0);
        let is_twisted: Vec<_> =
            components.iter().map(|slots| slots.iter().any(is_twisted)).collect();
        let is_giant =
            giants::find(moduli, generators, &components, &component_of, &is_twisted, budget)?;

        let mut group = Self {
            component_of,
            giants: Vec::new(),
            chained: Vec::new(),
            index_of: vec![0; len],
            chain: Chain::default(),
            is_twisted,
        };
        for (slots, is_giant) in components.into_iter().zip(is_giant) {
            let first = if is_giant { 0 } else { group.chained.len() };
            for (index, &slot) in (first..).zip(&slots) {
                group.index_of[slot] = index as u16;
            }
            if is_giant {
                group.giants.push(slots);
            } else if slots.len() > 1 || group.is_ever_twisted(slots[0]) {
                group.chained.extend(slots);
            }
        }
        let mut reduced_moduli: Vec<_> = group.chained.iter().map(|&slot| moduli[slot]).collect();
        reduced_moduli.resize(group.chained.len() + 2 * group.giants.len(), 1);
        let reduced = generators.iter().map(|generator| group.reduce(generator));
        group.chain = Chain::new(reduced_moduli, reduced, budget)?;
        Ok(group)
    }

    fn is_ever_twisted(&self, slot: usize) -> bool {
        self.is_twisted[usize::from(self.component_of[slot])]
    }

    /// Restricts an element that keeps each component together to the chain's slots.
    fn reduce(&self, element: &Transformation) -> Transformation {
        let source = |&slot: &usize| self.index_of[element.source(slot)];
        let mut sources: Vec<_> = self.chained.iter().map(source).collect();
        let mut twists: Vec<_> = self.chained.iter().map(|&slot| element.twists[slot]).collect();
        for slots in &self.giants {
            let within: Vec<_> = slots.iter().map(|slot| source(slot) as u8).collect();
            let first = sources.len() as u16;
            let sign = u16::from(is_odd(&within));
            sources.extend([first + sign, first + 1 - sign]);
        }
        twists.resize(sources.len(), 0);
        Transformation { sources, twists }
    }

    /// Returns numbers up to 256 whose product is the order.
    pub(crate) fn order_factors(&self) -> impl Iterator<Item = usize> {
        let even_permutations = self.giants.iter().flat_map(|slots| 3..=slots.len());
        even_permutations.chain(self.chain.orbit_sizes())
    }

    pub(crate) fn log2_order(&self) -> f64 {
        self.order_factors().map(|factor| (factor as f64).log2()).sum()
    }

    /// Returns the order, or `None` if it passes 64 bits.
    pub(crate) fn order(&self) -> Option<u64> {
        self.order_factors().try_fold(1u64, |order, factor| order.checked_mul(factor as u64))
    }

    /// Draws an element uniformly.
    #[cfg(feature = "twisty")]
    pub(crate) fn random_element(
        &self,
        random: &mut crate::engine::interface::Random,
    ) -> Transformation {
        let reduced = self.chain.random_element(random);
        let mut element = Transformation::identity(self.component_of.len());
        for (index, &slot) in self.chained.iter().enumerate() {
            element.sources[slot] = self.chained[reduced.source(index)] as u16;
            element.twists[slot] = reduced.twists[index];
        }
        for (slots, first) in self.giants.iter().zip((self.chained.len()..).step_by(2)) {
            let mut order = random.permutation(slots.len());
            if is_odd(&order) != reduced.changes(first) {
                order.swap(0, 1);
            }
            for (&slot, &source) in slots.iter().zip(&order) {
                element.sources[slot] = slots[usize::from(source)] as u16;
            }
        }
        element
    }

    pub(crate) fn contains(&self, element: &Transformation) -> bool {
        let is_possible = |slot: usize| {
            self.component_of[element.source(slot)] == self.component_of[slot]
                && (element.twists[slot] == 0 || self.is_ever_twisted(slot))
        };
        (0..element.len()).all(is_possible) && self.chain.contains(self.reduce(element))
    }

    /// Returns a label that two rows share exactly when the group turns one into the other. Within
    /// a component, the signs are distinct.
    pub(crate) fn least_in_orbit(&self, row: impl IntoIterator<Item = TwistedSign>) -> Bytes {
        let row: Vec<_> = row.into_iter().collect();
        let mut label = self.chain.least_image(self.reduce_row(&row));
        label.extend(self.kept_by_all(&row).into_iter().map(|(_, sign)| sign));
        Bytes::new(&label.into_iter().flat_map(<[u8; 2]>::from).collect::<Vec<_>>())
    }

    /// Returns whether the group turns the row `from` into `to`. Signs may repeat, and the twist of
    /// the sign that `to` has in a slot counts modulo `modulus(slot)`, by which both rows are
    /// reduced. `None` if that takes more than `work` steps.
    #[cfg_attr(not(feature = "twisty"), allow(dead_code, reason = "only twisty puzzles ask"))]
    pub(crate) fn turns_into(
        &self,
        from: &[TwistedSign],
        to: &[TwistedSign],
        modulus: impl Fn(usize) -> u8,
        mut work: usize,
    ) -> Option<bool> {
        let spend = &mut |slots| work.checked_sub(slots).map(|left| work = left).is_some();
        self.steps_between((from, to), &modulus, spend).ok().map(|steps| steps.is_some())
    }

    /// Returns a member of the group that turns the row `from` into `to`, if there is one. Signs
    /// may repeat.
    ///
    /// `moduli` are those of the slots, and the twists of `to` count modulo `counted`. `spend` is
    /// given the work of each step, and ends the search by returning `false`.
    pub(crate) fn element_between(
        &self,
        (from, to): (&[TwistedSign], &[TwistedSign]),
        (moduli, counted): (&[u8], &[u8]),
        spend: &mut dyn FnMut(usize) -> bool,
    ) -> Result<Option<Transformation>, CalledOff> {
        let steps = self.steps_between((from, to), &|slot| counted[slot], spend)?;
        let Some((steps, mut element)) =
            steps.zip(matching(&self.component_of, (from, to), moduli))
        else {
            return Ok(None);
        };
        let reduced = self.chain.product(&steps);
        for (index, &slot) in self.chained.iter().enumerate() {
            element.sources[slot] = self.chained[reduced.source(index)] as u16;
            element.twists[slot] = reduced.twists[index];
        }
        // A giant whose parity is not the chain's has two equal signs, which may trade places.
        let matched = self.reduce(&element);
        for (slots, first) in self.giants.iter().zip((self.chained.len()..).step_by(2)) {
            if matched.source(first) != reduced.source(first) {
                let mut slots = slots.clone();
                slots.sort_by_key(|&slot| to[slot]);
                let twins = slots.windows(2).find(|pair| to[pair[0]] == to[pair[1]]);
                let twins = twins.expect("the chain has matched the parity of distinct signs");
                element.sources.swap(twins[0], twins[1]);
            }
        }
        Ok(Some(element))
    }

    fn steps_between(
        &self,
        (from, to): (&[TwistedSign], &[TwistedSign]),
        modulus: &dyn Fn(usize) -> u8,
        spend: &mut dyn FnMut(usize) -> bool,
    ) -> Result<Option<Vec<&Transformation>>, CalledOff> {
        if self.kept_by_all(from) != self.kept_by_all(to) {
            return Ok(None);
        }
        let moduli = self.chained.iter().map(|&slot| modulus(slot)).chain(std::iter::repeat(1));
        let wanted: Vec<_> = self.reduce_row(to).into_iter().zip(moduli).collect();
        self.chain.steps_to(0, &self.reduce_row(from), &wanted, spend)
    }

    /// Restricts a row to the chain's slots. A giant with two equal signs has both parities at
    /// once.
    fn reduce_row(&self, row: &[TwistedSign]) -> Vec<TwistedSign> {
        let mut reduced: Vec<_> = self.chained.iter().map(|&slot| row[slot]).collect();
        for slots in &self.giants {
            let sign = |index: u8| row[slots[usize::from(index)]];
            let mut sorted: Vec<_> = (0..slots.len()).map(|index| index as u8).collect();
            sorted.sort_by_key(|&index| sign(index));
            let has_twins = sorted.windows(2).any(|pair| sign(pair[0]) == sign(pair[1]));
            let parity = u8::from(is_odd(&sorted));
            reduced.extend(if has_twins { [(0, 0); 2] } else { [(parity, 0), (1 - parity, 0)] });
        }
        reduced
    }

    /// Returns a row's invariants: each sign's component, and its twist if no move changes that.
    fn kept_by_all(&self, row: &[TwistedSign]) -> Vec<(u16, TwistedSign)> {
        let kept = |(slot, &(sign, twist)): (usize, &TwistedSign)| {
            (self.component_of[slot], (sign, if self.is_ever_twisted(slot) { 0 } else { twist }))
        };
        let mut kept: Vec<_> = row.iter().enumerate().map(kept).collect();
        kept.sort_unstable();
        kept
    }
}

/// Returns a transformation that turns the row `from` into `to` and keeps each component together,
/// if any does.
pub(crate) fn matching(
    component_of: &[u16],
    (from, to): (&[TwistedSign], &[TwistedSign]),
    moduli: &[u8],
) -> Option<Transformation> {
    let [sources, slots] = [from, to].map(|row| {
        let mut slots: Vec<_> = (0..row.len()).collect();
        slots.sort_by_key(|&slot| (component_of[slot], row[slot]));
        slots
    });
    let mut element = Transformation::identity(moduli.len());
    for (source, slot) in sources.into_iter().zip(slots) {
        let ((sign, before), (wanted, after)) = (from[source], to[slot]);
        if sign != wanted {
            return None;
        }
        element.sources[slot] = source as u16;
        element.twists[slot] = add_twists(after, moduli[slot] - before, moduli[slot]);
    }
    Some(element)
}

#[cfg(test)]
mod tests;
