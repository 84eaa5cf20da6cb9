//! Finds components on which a group holds every even permutation while it fixes all other slots.
//!
//! Two facts about random elements prove that for a component of `n` slots.
//!
//! 1. One has a cycle there of prime length `p`, with `n / 2 < p < n - 2`. By Jordan's theorem the
//!    group then acts there as `A_n` or `S_n`.
//! 2. For each other component, one has an order here that does not divide its order there. A power
//!    of it then fixes the other component and not this one. The elements that fix the other
//!    component are a normal subgroup, so they act here as at least `A_n`, which is simple.
//!
//! Commutators of those subgroups fix all the other components at once, and still give `A_n`.

use super::RandomElements;
use crate::Limit;
use crate::engine::interface::Budget;
use crate::puzzles::group::{Transformation, lcm};

/// The least `n` for which Jordan's theorem has a prime.
const MIN_LEN: usize = 8;
/// The random elements to try. At least one element in 16 of a giant has a cycle of such a prime
/// length, so a giant is almost never missed.
const TRIES: usize = 600;

/// A component that may be a giant, and what is still to be shown.
struct Candidate {
    component: usize,
    has_prime_cycle: bool,
    /// The other components that are not yet known to move independently of it.
    rivals: Vec<u16>,
}

/// Returns, for each component, `true` if it is certainly a giant. No twisted one is tried.
pub(super) fn find(
    moduli: &[u8],
    generators: &[Transformation],
    components: &[Vec<usize>],
    component_of: &[u16],
    is_twisted: &[bool],
    budget: &mut Budget<'_>,
) -> Result<Vec<bool>, Limit> {
    let indexes = 0..components.len();
    let candidate = |component| {
        let rivals = indexes.clone().filter(|&other| other != component).map(|other| other as u16);
        Candidate { component, has_prime_cycle: false, rivals: rivals.collect() }
    };
    let may_be_giant = |&index: &usize| !is_twisted[index] && components[index].len() >= MIN_LEN;
    let mut open: Vec<_> = indexes.clone().filter(may_be_giant).map(candidate).collect();
    let mut is_giant = vec![false; components.len()];
    if open.is_empty() {
        return Ok(is_giant);
    }
    let mut random = RandomElements::new(generators, moduli);
    for _ in 0..TRIES + random.draws_to_mix() {
        let element = random.draw();
        let mut orders = vec![1; components.len()];
        let mut longest = vec![0; components.len()];
        for cycle in element.cycles(moduli) {
            let index = usize::from(component_of[cycle.first]);
            orders[index] = lcm(orders[index], cycle.order).expect("256 slots keep it under 2^60");
            longest[index] = cycle.len.max(longest[index]);
        }
        open.retain_mut(|Candidate { component, has_prime_cycle, rivals }| {
            *has_prime_cycle |= is_jordan_prime(longest[*component], components[*component].len());
            rivals.retain(|&rival| orders[usize::from(rival)].is_multiple_of(orders[*component]));
            is_giant[*component] = *has_prime_cycle && rivals.is_empty();
            !is_giant[*component]
        });
        if open.is_empty() {
            break;
        }
        budget.expand_one()?;
    }
    Ok(is_giant)
}

fn is_jordan_prime(cycle: usize, len: usize) -> bool {
    2 * cycle > len && cycle + 2 < len && (2..cycle).all(|divisor| !cycle.is_multiple_of(divisor))
}
