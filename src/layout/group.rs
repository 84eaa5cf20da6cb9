//! Order and membership of a permutation group, from its generators.

use crate::random::Random;
use crate::rank::scalar::{inverse, is_odd};

#[derive(Clone, Debug)]
pub(crate) enum Group {
    /// All permutations of `len` places, or all the even ones.
    Giant { len: usize, is_even: bool },
    /// A stabiliser chain.
    Chain(Vec<Level>),
}

/// The subgroup that fixes the places before this level's own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Level {
    generators: Vec<Vec<u8>>,
    /// The other places that the level's place can go to, in the order found.
    orbit: Vec<u8>,
    /// By place, an element that brings it back to the level's place.
    returns: Vec<Option<Vec<u8>>>,
}

/// `first`, then `second`, as maps of places.
fn compose(first: &[u8], second: &[u8]) -> Vec<u8> {
    first.iter().map(|&place| second[usize::from(place)]).collect()
}

impl Group {
    pub(crate) fn new(len: usize, generators: &[Vec<u8>]) -> Self {
        if is_giant(len, generators) {
            return Self::Giant {
                len,
                is_even: !generators.iter().any(|generator| is_odd(generator)),
            };
        }
        Self::Chain(schreier_sims(len, generators))
    }

    /// Numbers whose product is the order.
    pub(crate) fn order_factors(&self) -> Vec<usize> {
        match self {
            Self::Giant { len, is_even } => (if *is_even { 3 } else { 2 }..=*len).collect(),
            Self::Chain(levels) => levels.iter().map(|level| level.orbit.len() + 1).collect(),
        }
    }

    pub(crate) fn order(&self) -> Option<u64> {
        self.order_factors()
            .into_iter()
            .try_fold(1u64, |order, factor| order.checked_mul(factor as u64))
    }

    pub(crate) fn contains(&self, permutation: &[u8]) -> bool {
        match self {
            Self::Giant { is_even, .. } => !(*is_even && is_odd(permutation)),
            Self::Chain(levels) => sift(levels, 0, &mut permutation.to_vec()).is_none(),
        }
    }
}

/// Divides `element` down the chain, and returns the level at which it falls out, if any.
fn sift(levels: &[Level], from: usize, element: &mut [u8]) -> Option<usize> {
    for (place, level) in levels.iter().enumerate().skip(from) {
        let image = usize::from(element[place]);
        if image != place {
            let Some(Some(back)) = level.returns.get(image) else { return Some(place) };
            element[place..].iter_mut().for_each(|image| *image = back[usize::from(*image)]);
        }
    }
    None
}

/// Schreier-Sims as in Knuth, "Efficient representation of perm groups" (1991), with a stack of
/// tasks for his recursion.
fn schreier_sims(len: usize, generators: &[Vec<u8>]) -> Vec<Level> {
    enum Task {
        /// Make the element a member of the group at this level.
        Include(usize, Vec<u8>),
        /// At this level, follow the generator with this index from this place.
        Follow(usize, usize, u8),
    }
    let mut levels = vec![Level::default(); len];
    let mut tasks: Vec<_> =
        generators.iter().map(|generator| Task::Include(0, generator.clone())).collect();
    while let Some(task) = tasks.pop() {
        match task {
            Task::Include(at, element) => {
                if sift(&levels, at, &mut element.clone()).is_some() {
                    let level = &mut levels[at];
                    let index = level.generators.len();
                    level.generators.push(element);
                    level.returns.resize(len, None);
                    let places = level.orbit.iter().copied().chain([at as u8]);
                    tasks.extend(places.map(|place| Task::Follow(at, index, place)));
                }
            }
            Task::Follow(at, index, place) => {
                let level = &mut levels[at];
                let generator = &level.generators[index];
                let element = match &level.returns[usize::from(place)] {
                    Some(back) => compose(&inverse(back), generator),
                    None => generator.clone(),
                };
                let image = element[at];
                match &level.returns[usize::from(image)] {
                    Some(back) => tasks.push(Task::Include(at + 1, compose(&element, back))),
                    None if usize::from(image) == at => tasks.push(Task::Include(at + 1, element)),
                    None => {
                        level.returns[usize::from(image)] = Some(inverse(&element));
                        level.orbit.push(image);
                        tasks.extend(
                            (0..level.generators.len()).map(|index| Task::Follow(at, index, image)),
                        );
                    }
                }
            }
        }
    }
    levels
}

/// A certain `true` for most groups that hold every even permutation, which are the slowest for
/// Schreier-Sims. By Jordan's theorem, it is enough that the group is transitive and has an
/// element with a cycle of prime length `p`, `len / 2 < p < len - 2`.
fn is_giant(len: usize, generators: &[Vec<u8>]) -> bool {
    const TRIES: usize = 600;
    if len < 8 || !is_transitive(len, generators) {
        return false;
    }
    let is_witness =
        |p: usize| 2 * p > len && p + 2 < len && (2..p).all(|divisor| !p.is_multiple_of(divisor));
    let mut pool: Vec<_> =
        generators.iter().cycle().take(generators.len().max(10)).cloned().collect();
    let mut element = generators[0].clone();
    let mut random = Random::new(0);
    (0..TRIES + 10 * pool.len()).any(|_| {
        // Product replacement.
        let target = random.below(pool.len());
        let other = (target + 1 + random.below(pool.len() - 1)) % pool.len();
        pool[target] = compose(&pool[target], &pool[other]);
        element = compose(&element, &pool[target]);
        // A cycle that long passes through most places, so one start is a fair try.
        let cycle =
            std::iter::successors(Some(element[0]), |&place| Some(element[usize::from(place)]));
        is_witness(cycle.take_while(|&place| place != 0).count() + 1)
    })
}

fn is_transitive(len: usize, generators: &[Vec<u8>]) -> bool {
    let mut seen = vec![false; len];
    let mut waiting = vec![0];
    while let Some(place) = waiting.pop() {
        if !std::mem::replace(&mut seen[place], true) {
            waiting.extend(generators.iter().map(|generator| usize::from(generator[place])));
        }
    }
    !seen.contains(&false)
}
