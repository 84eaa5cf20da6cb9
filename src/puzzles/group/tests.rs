//! Group orders and membership, against closures that are listed in full.

use super::*;
use crate::engine::interface::Random;
use std::collections::HashSet;

/// A random element on orbits of `(slots, modulus)`.
fn random_element(orbits: &[(usize, u8)], random: &mut Random) -> Transformation {
    let mut element = Transformation::identity(0);
    for &(len, modulus) in orbits {
        let first = element.len() as u16;
        element.sources.extend(random.permutation(len).iter().map(|&at| first + u16::from(at)));
        element.twists.extend((0..len).map(|_| random.below(modulus.into()) as u8));
    }
    element
}

fn moduli(orbits: &[(usize, u8)]) -> Vec<u8> {
    orbits.iter().flat_map(|&(len, modulus)| vec![modulus; len]).collect()
}

#[test]
fn order_and_membership_agree_with_the_list_of_elements() {
    let mut random = Random::new(1);
    let shapes: [&[_]; 4] = [&[(3, 4)], &[(2, 6), (3, 1)], &[(1, 5), (3, 2), (2, 1)], &[(5, 1)]];
    for (round, orbits) in shapes.into_iter().cycle().take(40).enumerate() {
        let moduli = moduli(orbits);
        let generators: Vec<_> =
            (0..round % 3).map(|_| random_element(orbits, &mut random)).collect();
        let mut members = HashSet::new();
        let mut stack = vec![Transformation::identity(moduli.len())];
        while let Some(element) = stack.pop() {
            if members.insert(element.clone()) {
                stack.extend(generators.iter().map(|step| element.then(step, &moduli)));
            }
        }
        let group = Group::within(&moduli, &generators, &mut Budget::unlimited()).unwrap();
        assert_eq!(group.order(), Some(members.len() as u64));
        assert!(members.iter().all(|member| group.contains(member)));
        for element in (0..30).map(|_| random_element(orbits, &mut random)) {
            assert_eq!(group.contains(&element), members.contains(&element));
        }
    }
}

#[test]
fn giants_change_no_answer_and_two_that_move_as_one_are_not_taken() {
    let mut random = Random::new(2);
    let orbits = [(8, 1), (9, 1), (2, 3)];
    let mut giants_found = 0;
    for is_tied in [false, true, false, true] {
        let mut moduli = moduli(&orbits);
        let mut draw = || {
            let mut element = random_element(&orbits, &mut random);
            if is_tied {
                let first = element.len() as u16;
                element.sources.extend_from_within(..8);
                element.sources[first.into()..].iter_mut().for_each(|source| *source += first);
                element.twists.extend([0; 8]);
            }
            element
        };
        let generators = [draw(), draw()];
        moduli.resize(generators[0].len(), 1);
        let group = Group::within(&moduli, &generators, &mut Budget::unlimited()).unwrap();
        let plain = Chain::new(moduli, generators.into_iter(), &mut Budget::unlimited()).unwrap();
        assert_eq!(group.order(), Some(plain.orbit_sizes().map(|size| size as u64).product()));
        for element in (0..30).map(|_| draw()) {
            assert_eq!(group.contains(&element), plain.contains(element));
        }
        assert!(!is_tied || group.giants.iter().all(|slots| slots.len() == 9));
        giants_found += group.giants.len();
    }
    assert!(giants_found >= 3, "{giants_found}");
}

#[test]
fn rows_share_a_label_exactly_when_the_group_joins_them() {
    let mut random = Random::new(3);
    let orbits = [(8, 1), (1, 1), (3, 1)];
    for _ in 0..6 {
        let generators = [(); 2].map(|()| random_element(&orbits, &mut random));
        let group = Group::within(&moduli(&orbits), &generators, &mut Budget::unlimited()).unwrap();
        let label = |row: &[u8]| group.least_in_orbit(row.iter().map(|&sign| (sign, 0)));
        let row = random.permutation(12);
        for shape in [&orbits[..], &[(9, 1), (3, 1)]].into_iter().cycle().take(20) {
            let step = random_element(shape, &mut random);
            let other: Vec<_> = (0..12).map(|slot| row[step.source(slot)]).collect();
            let is_same = label(&row) == label(&other);
            assert_eq!(is_same, group.contains(&step));
        }
    }
}

#[test]
fn so_do_rows_with_twists() {
    let mut random = Random::new(4);
    let orbits = [(2, 4), (3, 2), (2, 2)];
    let moduli = moduli(&orbits);
    let mut verdicts = HashSet::new();
    for _ in 0..12 {
        // The moves never twist the last orbit.
        let generators = [(); 2].map(|()| random_element(&[(2, 4), (3, 2), (2, 1)], &mut random));
        let group = Group::within(&moduli, &generators, &mut Budget::unlimited()).unwrap();
        let label = |row: &Transformation| {
            let signs = row.sources.iter().map(|&source| source as u8);
            group.least_in_orbit(signs.zip(row.twists.clone()))
        };
        let row = random_element(&orbits, &mut random);
        for step in (0..60).map(|_| random_element(&orbits, &mut random)) {
            let is_same = label(&row) == label(&row.then(&step, &moduli));
            assert_eq!(is_same, group.contains(&step));
            verdicts.insert(is_same);
        }
    }
    assert_eq!(verdicts.len(), 2);
}

#[test]
fn a_row_with_twins_is_reached_if_either_order_of_them_is() {
    let mut random = Random::new(5);
    let orbits = [(8, 1), (3, 2)];
    let moduli = moduli(&orbits);
    let mut verdicts = HashSet::new();
    for twins in [[0, 5], [8, 10]].into_iter().cycle().take(10) {
        let generators = [(); 2].map(|()| random_element(&orbits, &mut random));
        let group = Group::within(&moduli, &generators, &mut Budget::unlimited()).unwrap();
        let mut swap = Transformation::identity(moduli.len());
        swap.sources.swap(twins[0], twins[1]);
        let row = |element: &Transformation| -> Vec<_> {
            let sign = |slot| element.source(slot).min(swap.source(element.source(slot))) as u8;
            (0..moduli.len()).map(|slot| (sign(slot), element.twists[slot])).collect()
        };
        for step in (0..30).map(|_| random_element(&orbits, &mut random)) {
            let expected = group.contains(&step) || group.contains(&swap.then(&step, &moduli));
            let verdict = group.turns_into(&row(&swap), &row(&step), |slot| moduli[slot], 1 << 12);
            assert_eq!(verdict, Some(expected));
            verdicts.insert((group.giants.len(), twins, expected));
        }
    }
    assert!(verdicts.iter().filter(|(giants, ..)| *giants == 1).count() >= 3, "{verdicts:?}");
}
