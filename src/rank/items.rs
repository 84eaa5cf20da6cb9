//! Ranks for slices of any ordered items, by way of signs in the same order.

use super::{MAX_SIGNS, Multiset, RankError, check_len};

/// Writes for each item the number of smaller ones. Returns those signs, and their multiset if any
/// repeats: they are a permutation otherwise.
fn signs_of<'a, T: Ord>(
    items: &[T],
    buffer: &'a mut [u8; MAX_SIGNS],
) -> Result<(&'a mut [u8], Option<Multiset>), RankError> {
    let len = items.len();
    check_len(len, MAX_SIGNS)?;
    let signs = &mut buffer[..len];
    let mut unequal_pairs = 0;
    for (sign, item) in signs.iter_mut().zip(items) {
        let smaller = items.iter().filter(|&other| other < item).count();
        *sign = smaller as u8;
        unequal_pairs += smaller;
    }
    let repeats = 2 * unequal_pairs + len < len * len;
    let multiset = repeats.then(|| Multiset::new(signs)).transpose()?;
    Ok((signs, multiset))
}

/// Returns the number of distinct arrangements of `items`.
///
/// # Errors
/// If there are more than 256 items, or the number does not fit a `u64`, as for over 20 distinct ones.
pub fn items_count<T: Ord>(items: &[T]) -> Result<u64, RankError> {
    let (_, multiset) = signs_of(items, &mut [0; MAX_SIGNS])?;
    multiset.map_or_else(|| super::count(items.len()), |multiset| Ok(multiset.count()))
}

/// Returns the lexicographic rank of `items` among their distinct arrangements. Items may repeat.
///
/// ```
/// use searchspace::rank::{rank_items, unrank_items};
///
/// let mut words = ["pear", "apple", "fig"];
/// assert_eq!(rank_items(&words)?, 4);
/// unrank_items(1, &mut words)?;
/// assert_eq!(words, ["apple", "pear", "fig"]);
/// assert_eq!(rank_items(b"noon")?, 2); // nnoo nono noon
/// # Ok::<(), searchspace::rank::RankError>(())
/// ```
///
/// # Errors
/// As [`items_count`].
pub fn rank_items<T: Ord>(items: &[T]) -> Result<u64, RankError> {
    match signs_of(items, &mut [0; MAX_SIGNS])? {
        (signs, Some(multiset)) => multiset.rank(signs),
        (signs, None) => super::rank(signs),
    }
}

/// Puts `items`, which come in any order, into the arrangement that [`rank_items`] gives this rank.
///
/// # Errors
/// As [`items_count`], and if the rank is out of range.
pub fn unrank_items<T: Ord>(rank: u64, items: &mut [T]) -> Result<(), RankError> {
    let [buffer, wanted] = &mut [[0; MAX_SIGNS]; 2];
    let (signs, multiset) = signs_of(items, buffer)?;
    let wanted = &mut wanted[..signs.len()];
    match multiset {
        Some(multiset) => multiset.unrank(rank, wanted)?,
        None => super::unrank(rank, wanted)?,
    }
    for (place, sign) in wanted.iter().enumerate() {
        let from = signs[place..].iter().position(|other| other == sign);
        let from = place + from.expect("the items' `Ord` is a total order");
        signs.swap(place, from);
        items.swap(place, from);
    }
    Ok(())
}
