//! Bounds on the size and the diameter of an orbit of rows, found without a search.

use super::generators::{Generators, OrbitBounds};
use crate::Limits;
use crate::engine::interface::SearchDirection::Forward;
use crate::engine::interface::{Budget, OrbitSize, Random};
use crate::puzzles::group::{Group, Perm, Transformation};

/// Up to this length Schreier-Sims takes milliseconds, whatever the moves.
const MAX_LEN_FOR_ANY_GROUP: usize = 40;
/// The products of permutations that Schreier-Sims may take on a long row: some 10 ms. That is
/// enough for a small group, and to recognise a group that holds every even permutation.
const MAX_PRODUCTS: u64 = 20_000;
/// The search for a larger Sims table ends when this many random elements in a row add nothing.
const MAX_IDLE_SIFTS: usize = 256;

fn log2_product(factors: impl Iterator<Item = usize>) -> f64 {
    factors.map(|factor| (factor as f64).log2()).sum()
}

impl OrbitBounds {
    pub(super) fn new(generators: &Generators) -> Self {
        let len = generators.len();
        if len <= MAX_LEN_FOR_ANY_GROUP {
            return Self::of_group(generators, generators.group());
        }
        let moves = generators.moves(Forward);
        let transformations: Vec<_> = moves.iter().map(Transformation::from).collect();
        let budget = &mut Budget::silent(&Limits::new().expanded(MAX_PRODUCTS));
        if let Ok(group) = Group::within(&vec![1; len], &transformations, budget) {
            return Self::of_group(generators, &group);
        }
        let least = if generators.has_distinct_signs { least_order(len, moves) } else { 0 };
        Self { size: OrbitSize { least, most: None }, max_layers: max_layers(len, false) }
    }

    fn of_group(generators: &Generators, group: &Group) -> Self {
        let len = generators.len();
        let bits = group.log2_order();
        // No other subgroup has more than a third of all permutations.
        let is_giant = bits > log2_product(2..=len) - 1.25;
        let size = if generators.has_distinct_signs {
            OrbitSize::exactly(group.order())
        } else if is_giant {
            // Swapping two equal signs changes the parity, so every arrangement is reached.
            OrbitSize::exactly(generators.rank_count())
        } else {
            // At most the permutations among equal signs leave a row as it is. Half a bit is far
            // more than the rounding, and the cast saturates.
            let alike = generators.sorted_signs.chunk_by(|a, b| a == b);
            let hidden_bits = log2_product(alike.flat_map(|signs| 2..=signs.len()));
            OrbitSize { least: (bits - hidden_bits - 0.5).exp2() as u64, most: group.order() }
        };
        Self { size, max_layers: max_layers(len, is_giant) }
    }
}

/// Bounds the diameter. Neither bound is a theorem for every length, but no deeper group is known.
/// The deepest known Cayley graphs of the symmetric group have about `len^2` layers. Among all
/// permutation groups the cyclic ones are deepest (Babai and Seress, 1992), and Massias (1984)
/// bounds their order.
fn max_layers(len: usize, is_giant: bool) -> u64 {
    let quadratic = (len * len) as u64;
    let cyclic = (1.054 * (len as f64 * (len as f64).ln()).sqrt()).exp() as u64;
    if is_giant { quadratic } else { quadratic.max(cyclic) }
}

/// Returns a lower bound on the order of the group, up to `u64::MAX`, from a Sims table that is
/// only partly filled. Row `p` holds elements that fix the places before `p`, and send `p` to
/// different places. So each choice of one from every row, or none, has another product.
fn least_order(len: usize, moves: &[Perm]) -> u64 {
    let mut inverses: Vec<Vec<Option<Perm>>> = vec![Vec::new(); len];
    let mut choices = vec![1u64; len];
    let mut pool = moves.to_vec();
    let mut random = Random::new(0);
    let random_elements = std::iter::repeat_with(|| {
        let target = random.below(pool.len());
        pool[target] = pool[target].then(&moves[random.below(moves.len())]);
        pool[target].clone()
    });
    let mut order = 1;
    let mut idle = 0;
    for mut element in moves.iter().cloned().chain(random_elements) {
        idle += 1;
        for place in 0..len {
            let image = usize::from(element[place]);
            if image == place {
                continue;
            }
            inverses[place].resize(len, None);
            if let Some(back) = &inverses[place][image] {
                element = element.then(back);
                continue;
            }
            inverses[place][image] = Some(element.inverse());
            choices[place] += 1;
            order = choices.iter().fold(1, |order: u64, &count| order.saturating_mul(count));
            idle = 0;
            break;
        }
        if order == u64::MAX || idle > MAX_IDLE_SIFTS + moves.len() {
            break;
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_partial_table_never_overstates_the_order_and_mostly_finds_it() {
        let random = &mut Random::new(7);
        let mut exact = 0;
        for case in 0..60 {
            let len = 2 + case % 9;
            let moves: Vec<_> =
                (0..=case % 3).map(|_| Perm::new(random.permutation(len))).collect();
            let order = Group::new(len, &moves).order().unwrap();
            assert!(least_order(len, &moves) <= order);
            exact += usize::from(least_order(len, &moves) == order);
        }
        assert!(exact > 40, "{exact}");
    }
}
