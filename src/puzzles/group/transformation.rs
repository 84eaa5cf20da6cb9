//! Permutations that also twist: the elements of a product of wreath products `Z_m wr S_n`.
//!
//! Each slot holds a piece and a twist modulo the slot's modulus. A transformation sends pieces
//! only between slots of one modulus. Callers keep the list of moduli, since many transformations
//! share it.

use super::Perm;
use std::collections::HashSet;

/// Turns position `(p, o)` into `p'[i] = p[sources[i]]`, `o'[i] = o[sources[i]] + twists[i]`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Transformation {
    pub(crate) sources: Vec<u16>,
    pub(crate) twists: Vec<u8>,
}

/// Returns the sum of two twists below `modulus`, which is at most 128, without a division.
#[inline(always)]
pub(crate) fn add_twists(a: u8, b: u8, modulus: u8) -> u8 {
    let sum = a.wrapping_add(b);
    sum.min(sum.wrapping_sub(modulus))
}

/// Returns the twist that undoes `twist`.
#[inline]
pub(crate) fn negated_twist(twist: u8, modulus: u8) -> u8 {
    if twist == 0 { 0 } else { modulus - twist }
}

/// Returns the order of a cycle of `len` slots whose twists add up to `twist`.
pub(crate) fn cycle_order(len: usize, twist: u64, modulus: u8) -> u64 {
    let rounds = if twist == 0 { 1 } else { u64::from(modulus) / gcd(modulus.into(), twist) };
    len as u64 * rounds
}

pub(crate) fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// Returns the least common multiple, or `None` on overflow.
pub(crate) fn lcm(a: u64, b: u64) -> Option<u64> {
    (a / gcd(a, b)).checked_mul(b)
}

impl Transformation {
    pub(crate) fn identity(len: usize) -> Self {
        Self::untwisted(0..len)
    }

    pub(crate) fn untwisted(sources: impl IntoIterator<Item = usize>) -> Self {
        let sources: Vec<_> = sources.into_iter().map(|source| source as u16).collect();
        Self { twists: vec![0; sources.len()], sources }
    }

    pub(crate) fn len(&self) -> usize {
        self.sources.len()
    }

    #[inline(always)]
    pub(crate) fn source(&self, slot: usize) -> usize {
        self.sources[slot].into()
    }

    /// Returns the memory of a transformation of `slots` slots.
    pub(crate) fn bytes(slots: usize) -> usize {
        size_of::<Self>() + slots * (size_of::<u16>() + size_of::<u8>())
    }

    /// Restricts it to `slots`, which rise and which it keeps together, and numbers them from 0.
    pub(crate) fn restricted(&self, slots: &[usize]) -> Self {
        let source = |&slot| slots.partition_point(|&other| other < self.source(slot)) as u16;
        let twists = slots.iter().map(|&slot| self.twists[slot]).collect();
        Self { sources: slots.iter().map(source).collect(), twists }
    }

    /// Composes this transformation and then `next`.
    pub(crate) fn then(&self, next: &Self, moduli: &[u8]) -> Self {
        let mut product = next.clone();
        product.prepend_from(0, self, moduli);
        product
    }

    /// Becomes `earlier.then(self)`. Both leave the slots before `first` alone.
    pub(crate) fn prepend_from(&mut self, first: usize, earlier: &Self, moduli: &[u8]) {
        let slots = self.sources[first..].iter_mut().zip(&mut self.twists[first..]);
        for ((source, twist), &modulus) in slots.zip(&moduli[first..]) {
            *twist = add_twists(earlier.twists[usize::from(*source)], *twist, modulus);
            *source = earlier.sources[usize::from(*source)];
        }
    }

    pub(crate) fn inverse(&self, moduli: &[u8]) -> Self {
        let mut inverse = self.clone();
        for (slot, (&twist, &modulus)) in self.twists.iter().zip(moduli).enumerate() {
            inverse.sources[self.source(slot)] = slot as u16;
            inverse.twists[self.source(slot)] = negated_twist(twist, modulus);
        }
        inverse
    }

    /// Composes this transformation, then `inner`, and then this one undone.
    pub(crate) fn conjugate(&self, inner: &Self, moduli: &[u8]) -> Self {
        self.then(inner, moduli).then(&self.inverse(moduli), moduli)
    }

    pub(crate) fn commutes_with(&self, other: &Self, moduli: &[u8]) -> bool {
        moduli.iter().enumerate().all(|(slot, &modulus)| {
            let product = |first: &Self, next: &Self| {
                let via = next.source(slot);
                (first.sources[via], add_twists(first.twists[via], next.twists[slot], modulus))
            };
            product(self, other) == product(other, self)
        })
    }

    /// Returns whether it moves or twists the piece in this slot.
    pub(crate) fn changes(&self, slot: usize) -> bool {
        self.source(slot) != slot || self.twists[slot] != 0
    }

    /// Returns a power. It goes round each cycle, so a large exponent costs no more than a small
    /// one.
    pub(crate) fn power(&self, exponent: u64, moduli: &[u8]) -> Self {
        let mut power = self.clone();
        let mut is_seen = vec![exponent == 1; self.len()];
        for (first, &modulus) in moduli.iter().enumerate() {
            if is_seen[first] || !self.changes(first) {
                continue;
            }
            let step = |(slot, twist): (usize, u8)| {
                (self.source(slot), add_twists(twist, self.twists[slot], modulus))
            };
            let (mut round, mut len) = (step((first, 0)), 1);
            while round.0 != first {
                (round, len) = (step(round), len + 1);
            }
            let rounds = exponent / len % u64::from(modulus);
            let twist = (rounds * u64::from(round.1) % u64::from(modulus)) as u8;
            // `ahead` stays `exponent` steps before `slot`, with the twists between them.
            let mut ahead = (0..exponent % len).fold((first, twist), |ahead, _| step(ahead));
            let mut slot = first;
            for _ in 0..len {
                is_seen[slot] = true;
                (power.sources[slot], power.twists[slot]) = (ahead.0 as u16, ahead.1);
                ahead = step((ahead.0, add_twists(ahead.1, modulus - self.twists[slot], modulus)));
                slot = self.source(slot);
            }
        }
        power
    }

    /// Returns the least power that is the identity. `None` if it passes 64 bits.
    pub(crate) fn order(&self, moduli: &[u8]) -> Option<u64> {
        self.cycles(moduli).try_fold(1, |order, cycle| lcm(order, cycle.order))
    }

    pub(crate) fn cycles(&self, moduli: &[u8]) -> impl Iterator<Item = Cycle> {
        let mut is_seen = vec![false; self.len()];
        (0..self.len()).filter_map(move |first| {
            let mut slot = first;
            let mut len = 0;
            let mut twist = 0;
            while !std::mem::replace(&mut is_seen[slot], true) {
                twist = add_twists(twist, self.twists[slot], moduli[slot]);
                slot = self.source(slot);
                len += 1;
            }
            (len > 0).then(|| Cycle {
                first,
                len,
                order: cycle_order(len, twist.into(), moduli[first]),
            })
        })
    }
}

impl From<&Perm> for Transformation {
    fn from(sources: &Perm) -> Self {
        Self::untwisted(sources.iter().map(|&source| source.into()))
    }
}

/// One cycle of a transformation, a fixed slot included.
pub(crate) struct Cycle {
    /// Its lowest slot.
    pub(crate) first: usize,
    pub(crate) len: usize,
    /// The least power that brings its pieces home untwisted.
    pub(crate) order: u64,
}

/// Returns all products of `generators`, unless they are more than `most`.
pub(crate) fn closure(
    generators: &[&Transformation],
    moduli: &[u8],
    most: usize,
) -> Option<Vec<Transformation>> {
    let mut group = vec![Transformation::identity(moduli.len())];
    let mut known: HashSet<_> = group.iter().cloned().collect();
    let mut needed = Vec::new();
    for &generator in generators {
        if known.contains(generator) {
            continue;
        }
        needed.push(generator);
        let mut next = 0;
        while let Some(element) = group.get(next).cloned() {
            let products = needed.iter().map(|by| element.then(by, moduli));
            group.extend(products.filter(|product| known.insert(product.clone())));
            if group.len() > most {
                return None;
            }
            next += 1;
        }
    }
    Some(group)
}
