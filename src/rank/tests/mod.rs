//! Every back end against the definitions.

mod enumeration;
mod groups;

use super::nibbles::{pack, unpack};
use super::*;
use crate::engine::random::Random;

/// Every instruction set that this processor can run, and the scalar fallback.
pub(crate) fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![Level::fallback(), Level::baseline(), best];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)]
            .into_iter()
            .flatten(),
    );
    println!("back ends under test: {levels:?}");
    levels
}

fn naive_digits(row: &[u8]) -> Vec<u8> {
    (0..row.len())
        .map(|i| row[i + 1..].iter().filter(|&&later| later < row[i]).count() as u8)
        .collect()
}

fn naive_rank(row: &[u8]) -> u64 {
    let weight = |place: usize| (1..(row.len() - place) as u64).product::<u64>();
    naive_digits(row)
        .iter()
        .enumerate()
        .map(|(place, &digit)| u64::from(digit) * weight(place))
        .sum()
}

/// All arrangements of a sorted row, in lexicographic order.
fn arrangements(mut row: Vec<u8>) -> Vec<Vec<u8>> {
    let mut all = vec![row.clone()];
    while let Some(pivot) = row.windows(2).rposition(|pair| pair[0] < pair[1]) {
        let next = row.iter().rposition(|&sign| sign > row[pivot]).unwrap();
        row.swap(pivot, next);
        row[pivot + 1..].reverse();
        all.push(row.clone());
    }
    all
}

fn check_everywhere(len: usize, rows: &[Vec<u8>]) {
    let expected: Vec<u64> = rows.iter().map(|row| naive_rank(row)).collect();
    for level in levels() {
        let mut ranks = vec![0; rows.len()];
        rank_batch_at(level, len, &rows.concat(), &mut ranks).unwrap();
        assert_eq!(ranks, expected, "{level:?}");
        assert!(rows.iter().zip(&expected).all(|(row, &rank)| rank_at(level, row) == Ok(rank)));
        let mut flat = vec![0; len * rows.len()];
        unrank_batch_at(level, len, &expected, &mut flat).unwrap();
        assert_eq!(flat, rows.concat(), "{level:?}");
        // Too few to fill a register.
        let few = rows.len().min(5);
        let (mut few_ranks, mut few_rows) = (vec![u64::MAX; few], vec![u8::MAX; few * len]);
        rank_batch_at(level, len, &flat[..few * len], &mut few_ranks).unwrap();
        unrank_batch_at(level, len, &few_ranks, &mut few_rows).unwrap();
        assert_eq!((&few_ranks[..], &few_rows[..]), (&expected[..few], &flat[..few * len]));
        for (row, &rank) in rows.iter().zip(&expected) {
            let mut found = vec![u8::MAX; len];
            unrank_at(level, rank, &mut found).unwrap();
            assert_eq!(&found, row, "{level:?}");
        }
        if len <= nibbles::MAX_LEN {
            let packed: Vec<u64> = rows.iter().map(|row| pack(row)).collect();
            assert!(rows.iter().zip(&packed).all(|(row, &word)| unpack(word)[..len] == row[..]));
            ranks.fill(u64::MAX);
            nibbles::rank_all(level, len, &packed, &mut ranks);
            assert_eq!(ranks, expected, "{level:?}");
            ranks.fill(u64::MAX);
            nibbles::rank_all(level, len, &packed[..few], &mut ranks[..few]);
            assert_eq!(ranks[..few], expected[..few], "{level:?}");
            nibbles::unrank_all(level, len, &expected[..few], &mut ranks[..few]);
            assert_eq!(ranks[..few], packed[..few], "{level:?}");
        }
    }
    for row in rows {
        let mut digits = vec![0; len];
        lehmer_digits(row, &mut digits).unwrap();
        assert_eq!(digits, naive_digits(row));
    }
}

#[test]
#[ignore = "slow"]
fn all_short_permutations() {
    for len in 0..=8 {
        let rows = arrangements((0..len).collect());
        assert!(rows.iter().zip(0..).all(|(row, position)| rank(row) == Ok(position)));
        check_everywhere(len.into(), &rows);
    }
}

/// Returns random permutations, and those next to a multiple of each factorial, where a rounded
/// quotient would slip.
fn sample(random: &mut Random, len: usize, count: usize) -> Vec<Vec<u8>> {
    let mut rows: Vec<_> = (0..count).map(|_| random.permutation(len)).collect();
    for tail in 0..=len {
        let mut row = random.permutation(len);
        row[tail..].sort_unstable();
        rows.push(row.clone());
        row[tail..].reverse();
        rows.push(row);
    }
    rows
}

#[test]
fn random_and_extreme_permutations() {
    let mut random = Random::new(1);
    for len in 0..=MAX_LEN {
        check_everywhere(len, &sample(&mut random, len, 101));
    }
}

#[test]
fn every_back_end_refuses_every_spoilt_sign() {
    let mut random = Random::new(2);
    for level in levels() {
        for (len, &count) in FACTORIALS.iter().enumerate().skip(1) {
            let good = random.permutation(len);
            for place in 0..len {
                for sign in (0..=u8::MAX).filter(|&sign| sign != good[place]) {
                    let mut bad = good.clone();
                    bad[place] = sign;
                    assert!(rank_batch_at(level, len, &bad, &mut [0]).is_err(), "{bad:?}");
                    assert!(rank_at(level, &bad).is_err(), "{bad:?}");
                }
            }
            let refusal = unrank_batch_at(level, len, &[count], &mut vec![0; len]);
            assert_eq!(refusal, Err(RankError::RankOutOfRange { rank: count, count }));
            assert_eq!(unrank_at(level, count, &mut vec![0; len]), refusal);
        }
    }
    assert_eq!(rank(&[0; 21]), Err(RankError::TooLong { len: 21, max: 20 }));
    assert_eq!(unrank(0, &mut [0; 21]), Err(RankError::TooLong { len: 21, max: 20 }));
    assert_eq!(
        rank_batch(3, &[0; 5], &mut [0; 2]),
        Err(RankError::WrongLength { expected: 6, found: 5 })
    );
}

#[test]
fn parity_counts_inversions() {
    let mut random = Random::new(3);
    for len in 0..=MAX_SIGNS {
        let row = random.permutation(len);
        let inversions: usize = naive_digits(&row).into_iter().map(usize::from).sum();
        assert_eq!(is_odd(&row), Ok(inversions % 2 == 1));
    }
}

#[test]
fn multisets_rank_in_lexicographic_order() {
    for row in
        [vec![], vec![4], vec![0, 0, 0], vec![0, 0, 1, 1, 1, 3], vec![0, 1, 1, 2, 3, 3, 3, 4]]
    {
        let (plain, tabled) = (Multiset::new(&row).unwrap(), Multiset::new(&row).unwrap());
        tabled.prepare();
        let all = arrangements(row.clone());
        for multiset in [plain, tabled] {
            assert_eq!(multiset.count(), all.len() as u64);
            for (expected, position) in all.iter().zip(0..) {
                let mut found = row.clone();
                multiset.unrank(position, &mut found).unwrap();
                assert_eq!((&found, multiset.rank(expected)), (expected, Ok(position)));
            }
        }
    }
}

#[test]
fn multisets_reach_the_edge_of_64_bits() {
    let row: Vec<u8> = (0..67).map(|place| u8::from(place < 33)).collect();
    let multiset = Multiset::new(&row).unwrap();
    assert_eq!(multiset.count(), 14_226_520_737_620_288_370);
    assert_eq!(multiset.rank(&row), Ok(multiset.count() - 1));
    let mut last = vec![0; 67];
    multiset.unrank(multiset.count() - 1, &mut last).unwrap();
    assert_eq!(last, row);
    assert!(multiset.rank(&[1; 67]).is_err());
    assert_eq!(Multiset::new(&[row, vec![1]].concat()).unwrap_err(), RankError::TooManyRows);
}

#[test]
fn partial_permutations_rank_in_lexicographic_order() {
    for (bound, len) in (0..=6).flat_map(|bound| (0..=bound).map(move |len| (bound, len))) {
        let mut all = arrangements((0..bound as u8).collect());
        all.iter_mut().for_each(|row| row.truncate(len));
        all.dedup();
        assert_eq!(partial_count(bound, len), Ok(all.len() as u64));
        for (expected, position) in all.iter().zip(0..) {
            let mut found = vec![0; len];
            unrank_partial(bound, position, &mut found).unwrap();
            assert_eq!((&found, rank_partial(bound, expected)), (expected, Ok(position)));
        }
    }
    let mut random = Random::new(4);
    for bound in [7, 21, 52, 63, 64, 65, 256] {
        let longest = (0..=bound).take_while(|&len| partial_count(bound, len).is_ok()).count() - 1;
        let mut row = random.permutation(bound);
        assert!(longest == bound || rank_partial(bound, &row[..=longest]).is_err());
        row.truncate(longest);
        let mut found = vec![0; longest];
        unrank_partial(bound, rank_partial(bound, &row).unwrap(), &mut found).unwrap();
        assert_eq!(found, row);
        for sign in 0..=u8::MAX {
            found[0] = sign;
            let is_good = usize::from(sign) < bound && !row[1..].contains(&sign);
            assert_eq!(rank_partial(bound, &found).is_ok(), is_good, "{found:?}");
        }
    }
    assert_eq!(rank_partial(256, &[255, 254]), Ok(256 * 255 - 1));
    assert_eq!(rank_partial(100, &[1, 70]), Ok(99 + 69));
    assert_eq!(partial_count(64, 12), Err(RankError::TooManyRows));
    assert!(rank_partial(4, &[4]).is_err() && rank_partial(4, &[1, 1]).is_err());
}
