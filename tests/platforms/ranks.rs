//! Ranks and seeds, whose values are the same everywhere.

use searchspace::puzzles::{Perestanovka, Rule};
use searchspace::rank::{self, Multiset};

fn naive_rank(row: &[u8]) -> u64 {
    (0..row.len()).fold(0, |rank, place| {
        let smaller = row[place..].iter().filter(|&&later| later < row[place]).count();
        rank * (row.len() - place) as u64 + smaller as u64
    })
}

#[test]
fn permutations_of_every_length() {
    // More than the widest register takes.
    const ROWS: usize = 70;
    for len in 3..=rank::MAX_LEN {
        let game = Perestanovka::new(len, Rule::Both).unwrap();
        let rows: Vec<u8> =
            game.random_rows(1).take(ROWS).flat_map(|row| row.signs().to_vec()).collect();
        let expected: Vec<u64> = rows.chunks(len).map(naive_rank).collect();

        let mut ranks = [0; ROWS];
        rank::rank_batch(len, &rows, &mut ranks).unwrap();
        assert_eq!(ranks, expected[..]);
        assert_eq!(rank::rank(&rows[..len]), Ok(expected[0]));

        let mut found = vec![0; rows.len()];
        rank::unrank_batch(len, &expected, &mut found).unwrap();
        assert_eq!(found, rows);
        rank::unrank(expected[1], &mut found[..len]).unwrap();
        assert_eq!(found[..len], rows[len..2 * len]);

        found[0] = found[1];
        assert!(rank::rank(&found[..len]).is_err());
        assert!(rank::rank_batch(len, &found, &mut ranks).is_err());
    }
}

#[test]
fn partial_permutations_and_multisets_past_32_bits() {
    let last: Vec<u8> = (251..=255).rev().collect();
    assert_eq!(rank::rank_partial(256, &last), Ok(256 * 255 * 254 * 253 * 252 - 1));

    let last: Vec<u8> = (0..40).map(|place| u8::from(place < 20)).collect();
    let multiset = Multiset::new(&last).unwrap();
    assert_eq!(multiset.rank(&last), Ok(137_846_528_820 - 1));
    let mut found = [0; 40];
    multiset.unrank(137_846_528_820 - 1, &mut found).unwrap();
    assert_eq!(found, last[..]);
}

#[test]
fn combinations_and_ranks_past_64_bits() {
    let last: Vec<u8> = (20..40).collect();
    assert_eq!(rank::rank_combination(40, &last), Ok(137_846_528_820 - 1));

    let last: Vec<u8> = (0..34).rev().collect();
    let count: u128 = (1..=34).product();
    assert_eq!(rank::rank_u128(&last), Ok(count - 1));
    let mut found = [0; 34];
    rank::unrank_u128(count - 1, &mut found).unwrap();
    assert_eq!(found, last[..]);
}

#[test]
fn rows_come_in_the_order_of_their_ranks() {
    let ranks = rank::permutations(5).unwrap().map(|row| naive_rank(&row));
    assert!(ranks.eq(0..120));
}

#[test]
fn a_seed_gives_the_same_row() {
    let game = Perestanovka::new(12, Rule::Both).unwrap();
    let row = game.random_rows(7).next().unwrap();
    assert_eq!(row.signs(), [10, 11, 5, 1, 7, 4, 8, 2, 9, 6, 0, 3]);
}
