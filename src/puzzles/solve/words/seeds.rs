//! Breeds short words that change few slots, such as a cycle of three pieces.
//!
//! The last levels of a chain need them, and products alone find them only at lengths that grow
//! exponentially. A commutator is small where two elements barely overlap, and a power loses the
//! cycles whose orders divide it. Each component keeps the shortest word of each shape, and breeds
//! from those (as in Mouret and Clune's MAP-Elites, 2015).

use super::arithmetic::WordArithmetic;
use super::element::{Change, Element};
use super::shape::Shape;
use crate::Limit;
use crate::puzzles::group::{cycle_order, gcd, lcm};
use std::rc::Rc;

/// Elements that change up to this many slots have a class for each size.
const EXACT_SIZES: usize = 12;
/// Elements of this order and all higher ones share a class.
const MAX_ORDER: u64 = 6;
/// The most moves in a random word.
const MAX_WALK: usize = 32;
/// The most moves on each side of a conjugate.
const MAX_SETUP: usize = 8;
/// The most draws in the search for a move that changes some given slots.
const MAX_DRAWS: usize = 256;
/// A seed is dropped if its badness is more than this many times the least.
const MAX_BADNESS: f64 = 100.0;
/// The most seeds that one component gives.
const MAX_CHOSEN: usize = 8;

/// Elements of one class compete. Different orders keep a swap or a twist from hiding a 3-cycle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Class {
    size: usize,
    order: u64,
    only_twists: bool,
}

#[derive(Clone, Copy)]
struct CycleType {
    component: usize,
    len: usize,
    order: u64,
}

fn cycles(element: &Element, shape: &Shape) -> Vec<CycleType> {
    let cycle = |changes: &[Change]| {
        let twist = changes.iter().map(|change| u64::from(change.twist)).sum();
        let order = cycle_order(changes.len(), twist, changes[0].modulus);
        let component = shape.component_of[usize::from(changes[0].slot)].into();
        CycleType { component, len: changes.len(), order }
    };
    element.cycles().map(cycle).collect()
}

/// Returns the cycles that are left in a power.
fn left(cycles: &[CycleType], exponent: u64) -> impl Iterator<Item = &CycleType> {
    cycles.iter().filter(move |cycle| exponent == 1 || !exponent.is_multiple_of(cycle.order))
}

impl Class {
    fn of_power(cycles: &[CycleType], exponent: u64) -> Self {
        let mut class = Self { size: 0, order: 1, only_twists: true };
        for cycle in left(cycles, exponent) {
            class.size += cycle.len;
            class.only_twists = class.only_twists && exponent.is_multiple_of(cycle.len as u64);
            if class.order < MAX_ORDER {
                let order = cycle.order / gcd(cycle.order, exponent);
                class.order = lcm(class.order, order).unwrap_or(MAX_ORDER).min(MAX_ORDER);
            }
        }
        if class.size > EXACT_SIZES {
            // Four classes for each doubling.
            class.size = class.size.next_multiple_of(1 << (class.size.ilog2() - 2));
        }
        class
    }
}

pub(super) struct Seeds<'a> {
    shape: &'a Shape,
    /// For each component, the best elements that change it, by class.
    best: Vec<Vec<(Class, Rc<Element>)>>,
}

impl<'a> Seeds<'a> {
    pub(super) fn new(shape: &'a Shape) -> Self {
        Self { shape, best: vec![Vec::new(); shape.components.len()] }
    }

    /// Offers an element, and some of its powers.
    pub(super) fn offer(
        &mut self,
        element: &Element,
        arith: &mut WordArithmetic,
    ) -> Result<(), Limit> {
        let cycles = cycles(element, self.shape);
        if cycles.is_empty() {
            return Ok(());
        }
        arith.count(element.changes.len() + 32 * cycles.len())?;
        self.offer_power(element, &cycles, 1, arith)?;
        // One power drops the longest cycle and another. The other keeps the last multiples of a prime.
        let longest = cycles.iter().map(|cycle| cycle.order).max().unwrap_or(1);
        let other = cycles[arith.random.below(cycles.len())].order;
        let order = cycles.iter().try_fold(1, |all, cycle| lcm(all, cycle.order));
        let prime = [2, 3, 3, 5][arith.random.below(4)];
        let part = order.filter(|order| order.is_multiple_of(prime)).map(|order| order / prime);
        for exponent in [lcm(longest, other), Some(other), part].into_iter().flatten() {
            self.offer_power(element, &cycles, exponent, arith)?;
        }
        Ok(())
    }

    fn offer_power(
        &mut self,
        element: &Element,
        cycles: &[CycleType],
        exponent: u64,
        arith: &mut WordArithmetic,
    ) -> Result<(), Limit> {
        let class = Class::of_power(cycles, exponent);
        let cost = element.word.cost * exponent as f64;
        let mut power = None;
        for cycle in left(cycles, exponent) {
            let best = &mut self.best[cycle.component];
            let at = best.partition_point(|known| known.0 < class);
            let rival = best.get(at).filter(|known| known.0 == class);
            let has_rival = rival.is_some();
            let is_same = |rival: &Rc<_>| power.as_ref().is_some_and(|it| Rc::ptr_eq(it, rival));
            if rival.is_some_and(|(_, rival)| rival.word.cost <= cost || is_same(rival)) {
                continue;
            }
            if power.is_none() {
                let made = arith.power(element, exponent)?;
                power = Some(Rc::new(arith.keep(made)?));
            }
            if has_rival && let Some(dropped) = Rc::into_inner(best.remove(at).1) {
                arith.budget.release(dropped.bytes());
            }
            best.insert(at, (class, power.clone().expect("it was just made")));
        }
        Ok(())
    }

    /// Breeds for about `work`. `moves` are those of `arith`, and have already been offered.
    pub(super) fn breed(
        &mut self,
        moves: &[Element],
        work: usize,
        arith: &mut WordArithmetic,
    ) -> Result<(), Limit> {
        let (end, mut walked) = (arith.work_after(work), 0);
        while arith.work < end {
            let before = arith.work;
            if 4 * walked > work as u64 - (end - before) {
                let slot = arith.random.below(self.shape.component_of.len());
                self.cross(self.shape.component_of[slot], arith)?;
                continue;
            }
            // Random words bring in new cycles.
            let mut walk = Element::default();
            for _ in 0..=arith.small_below(MAX_WALK) {
                let step = arith.random.below(moves.len());
                walk = arith.product(&walk, &moves[step])?;
                self.offer(&walk, arith)?;
            }
            walked += arith.work - before;
        }
        Ok(())
    }

    /// Makes a child of an element and a conjugate, of itself or of another.
    fn cross(&mut self, component: u16, arith: &mut WordArithmetic) -> Result<(), Limit> {
        let best = &self.best[usize::from(component)];
        arith.count(0)?;
        if best.is_empty() {
            return Ok(());
        }
        let parent = draw(best, arith);
        let how = arith.random.below(6);
        let mut mate = Element::clone(&*if how < 2 { draw(best, arith) } else { parent.clone() });
        for _ in 0..=arith.small_below(MAX_SETUP).min(arith.small_below(MAX_SETUP)) {
            let slots = mate.changes.iter().map(|change| usize::from(change.slot));
            let slots: Vec<_> =
                slots.filter(|&it| self.shape.component_of[it] == component).collect();
            let step = step_across(&slots, arith);
            mate = arith.conjugate(&mate, step)?;
        }
        let child = match how {
            0 | 2 => arith.commutator(&parent, &mate)?,
            1 => arith.product(&parent, &mate)?,
            _ => arith.product(&parent, &arith.inverse(&mate))?,
        };
        self.offer(&child, arith)
    }

    /// Returns each component's smallest elements, less those that are far longer than they are worth.
    pub(super) fn chosen(&self) -> impl Iterator<Item = Vec<&Element>> {
        self.best.iter().map(|best| {
            let mut chosen: Vec<&(Class, Rc<Element>)> = Vec::new();
            let least = best.iter().map(|it| badness(&it.1, 4)).fold(f64::INFINITY, f64::min);
            for new @ (class, element) in best {
                let is_no_better = chosen.iter().any(|(other, smaller)| {
                    (other.order, other.only_twists) == (class.order, class.only_twists)
                        && smaller.word.cost <= element.word.cost
                });
                if !is_no_better
                    && badness(element, 4) <= MAX_BADNESS * least
                    && chosen.len() < MAX_CHOSEN
                {
                    chosen.push(new);
                }
            }
            chosen.into_iter().map(|(_, element)| &**element).collect()
        })
    }
}

/// Returns an element's length times a power of the number of slots that it changes.
pub(super) fn badness(element: &Element, power: usize) -> f64 {
    (0..power).fold(element.word.cost, |all, _| all * element.changes.len().max(3) as f64)
}

/// Draws an element, most likely a small and short one.
fn draw(best: &[(Class, Rc<Element>)], arith: &mut WordArithmetic) -> Rc<Element> {
    let power = 1 + arith.random.below(4);
    let rivals = 1 + arith.random.below(best.len());
    arith.add_work(4 * rivals);
    let rivals = (0..rivals).map(|_| &best[arith.random.below(best.len())].1);
    let winner = rivals.min_by(|a, b| badness(a, power).total_cmp(&badness(b, power)));
    winner.expect("there is at least one").clone()
}

/// Draws one of the alphabet's steps, most likely one that changes some of these slots.
fn step_across(slots: &[usize], arith: &mut WordArithmetic) -> usize {
    let mut step = 0;
    for _ in 0..MAX_DRAWS {
        step = arith.random.below(arith.alphabet.steps.len());
        let slot = slots[arith.random.below(slots.len())];
        arith.add_work(8);
        if arith.alphabet.moves[arith.alphabet.steps[step].0].changes(slot) {
            break;
        }
    }
    step
}
