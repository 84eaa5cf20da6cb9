//! Steps, iterators, combinations, items and long ranks, against lists made by brute force.

use super::*;

fn listed(rows: impl Iterator<Item = Signs>) -> Vec<Vec<u8>> {
    rows.map(|row| row.to_vec()).collect()
}

#[test]
fn steps_iterators_and_items_follow_the_list_of_arrangements() {
    let mut random = Random::new(7);
    let short = (0..28).map(|case| (0..case / 4).map(|_| 50 * random.below(4) as u8).collect());
    // Around the longest row that an iterator yields without the heap.
    let long = [31, 32, 33].map(|len| (0..len).map(|place| u8::from(place == 0)).collect());
    for mut row in short.chain(long).collect::<Vec<Vec<u8>>>() {
        row.sort_unstable();
        let all = arrangements(row.clone());
        assert_eq!(listed(Multiset::new(&row).unwrap().permutations()), all);
        assert_eq!(items_count(&row), Ok(all.len() as u64));
        let mut unranked = row.clone();
        for (position, expected) in all.iter().enumerate() {
            assert_eq!((&row, rank_items(&row)), (expected, Ok(position as u64)));
            unrank_items(position as u64, &mut unranked).unwrap();
            assert_eq!(unranked, row);
            assert_eq!(next_permutation(&mut row), position + 1 < all.len());
        }
        assert!(unrank_items(all.len() as u64, &mut unranked).is_err());
        assert_eq!([&row, &unranked], [all.last().unwrap(); 2]);
    }
    for len in 0..=6 {
        let mut rows = permutations(len).unwrap();
        assert_eq!(listed(rows.by_ref()), arrangements((0..len as u8).collect()));
        assert_eq!(rows.next(), None);
    }
    assert_eq!(permutations(256).unwrap().nth(1).unwrap()[253..], [253, 255, 254]);
    assert_eq!(permutations(257).err(), Some(RankError::TooLong { len: 257, max: 256 }));
}

#[test]
fn distinct_items_rank_as_their_order_does() {
    let mut random = Random::new(8);
    for len in 0..=MAX_LEN {
        let row = random.permutation(len);
        let items: Vec<u8> = row.iter().map(|sign| 3 * sign + 100).collect();
        assert_eq!((rank_items(&items), items_count(&items)), (Ok(naive_rank(&row)), count(len)));
        let mut found: Vec<u8> = items.iter().rev().copied().collect();
        unrank_items(naive_rank(&row), &mut found).unwrap();
        assert_eq!(found, items);
    }
    assert_eq!(rank_items(&random.permutation(21)), Err(RankError::TooLong { len: 21, max: 20 }));
    assert_eq!(rank_items(&[0u8; 257]), Err(RankError::TooLong { len: 257, max: 256 }));
}

#[test]
fn combinations_follow_the_sorted_subsets() {
    for (bound, len) in (0..=8).flat_map(|bound| (0..=bound).map(move |len| (bound, len))) {
        let subset = |set: u32| (0..8).filter(|sign| set >> sign & 1 == 1).collect::<Vec<u8>>();
        let mut all: Vec<_> = (0..1 << bound).map(subset).filter(|set| set.len() == len).collect();
        all.sort();
        assert_eq!(listed(combinations(bound, len).unwrap()), all);
        assert_eq!(combination_count(bound, len), Ok(all.len() as u64));
        let mut row = all[0].clone();
        for (expected, position) in all.iter().zip(0..) {
            let mut found = vec![0; len];
            unrank_combination(bound, position, &mut found).unwrap();
            assert_eq!([&found, &row], [expected; 2]);
            found.reverse();
            assert_eq!(
                [&row, &found].map(|set| rank_combination(bound, set).unwrap()),
                [position; 2]
            );
            assert_eq!(next_combination(bound, &mut row), Ok(position + 1 < all.len() as u64));
        }
        assert!(unrank_combination(bound, all.len() as u64, &mut row).is_err());
    }
}

#[test]
fn large_combinations_rank_as_rows_of_two_signs_do() {
    let mut random = Random::new(9);
    for (bound, len) in [
        (52, 7),
        (67, 33),
        (67, 34),
        (68, 34),
        (70, 45),
        (256, 11),
        (256, 12),
        (256, 128),
        (256, 250),
        (256, 256),
    ] {
        let mut signs = random.permutation(bound)[..len].to_vec();
        let row: Vec<u8> =
            (0..bound).map(|sign| u8::from(!signs.contains(&(sign as u8)))).collect();
        let rank = Multiset::new(&row).and_then(|rows| rows.rank(&row));
        assert_eq!(rank_combination(bound, &signs), rank);
        assert_eq!(combination_count(bound, len), Multiset::new(&row).map(|rows| rows.count()));
        let Ok(rank) = rank else { continue };
        let mut found = vec![0; len];
        unrank_combination(bound, rank, &mut found).unwrap();
        signs.sort_unstable();
        assert_eq!(found, signs);
    }
}

#[test]
fn there_is_no_set_of_more_signs_than_there_are() {
    for (bound, len) in [(0, 1), (2, 3), (40, 41), (256, usize::MAX)] {
        assert_eq!(combination_count(bound, len), Ok(0));
        assert_eq!(combinations(bound, len).unwrap().count(), 0);
    }
}

#[test]
fn bad_combinations_are_refused() {
    let repeated = RankError::RepeatedSign { sign: 1, place: 1 };
    let out_of_range = RankError::SignOutOfRange { sign: 4, place: 1, bound: 4 };
    for (mut signs, error) in [([1, 1], repeated), ([1, 4], out_of_range)] {
        assert_eq!(rank_combination(4, &signs), Err(error.clone()));
        assert_eq!(next_combination(4, &mut signs), Err(error));
    }
    assert_eq!(
        next_combination(4, &mut [0, 3, 2]),
        Err(RankError::NotRising { sign: 2, place: 2 })
    );
    assert_eq!(next_combination(256, &mut [254, 255]), Ok(false));
    assert_eq!(rank_combination(2, &[0, 1, 2]), Err(RankError::TooLong { len: 3, max: 2 }));
    assert!(unrank_combination(2, 0, &mut [0; 3]).is_err());
    assert_eq!(combination_count(257, 1), Err(RankError::TooLong { len: 257, max: 256 }));
}

#[test]
fn digits_and_long_ranks_follow_their_definitions() {
    let mut random = Random::new(10);
    for len in (0..=MAX_LEN_U128).chain([64, 65, 256]) {
        let rows = if len <= MAX_LEN_U128 {
            sample(&mut random, len, 3)
        } else {
            vec![random.permutation(len)]
        };
        for row in rows {
            let [mut digits, mut found, mut unranked] = [(); 3].map(|()| vec![0; len]);
            lehmer_digits(&row, &mut digits).unwrap();
            from_lehmer_digits(&digits, &mut found).unwrap();
            assert_eq!((&digits, &found), (&naive_digits(&row), &row));
            if len <= MAX_LEN_U128 {
                let term =
                    |place: usize| u128::from(digits[place]) * count_u128(len - 1 - place).unwrap();
                let rank = (0..len).map(term).sum();
                unrank_u128(rank, &mut unranked).unwrap();
                assert_eq!((rank_u128(&row), &unranked), (Ok(rank), &row));
            }
        }
    }
    let count = 295_232_799_039_604_140_847_618_609_643_520_000_000;
    assert_eq!(
        unrank_u128(count, &mut [0; 34]),
        Err(RankError::RankOutOfRangeU128 { rank: count, count })
    );
    assert_eq!(rank_u128(&[0; 35]), Err(RankError::TooLong { len: 35, max: 34 }));
    assert_eq!(rank_u128(&[0; 34]), Err(RankError::RepeatedSign { sign: 0, place: 1 }));
    let error = RankError::DigitOutOfRange { digit: 2, place: 1, bound: 2 };
    assert_eq!(from_lehmer_digits(&[2, 2, 0], &mut [0; 3]), Err(error));
}
