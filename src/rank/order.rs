//! Steps through permutations and combinations in lexicographic order.

use super::combination::is_rising;
use super::{MAX_SIGNS, RankError, check_distinct, check_len};
use smallvec::SmallVec;
use std::fmt;
use std::mem::swap;
use std::ops::Deref;

/// The longest row that [`Signs`] holds without the heap.
const INLINE: usize = 32;

/// Puts `items` into their next arrangement in lexicographic order. Items may repeat. At the last
/// arrangement it changes nothing, and returns `false`.
///
/// ```
/// let mut letters = ['a', 'c', 'c', 'b'];
/// assert!(searchspace::rank::next_permutation(&mut letters));
/// assert_eq!(letters, ['b', 'a', 'c', 'c']);
/// ```
#[inline(always)]
pub fn next_permutation<T: Ord>(items: &mut [T]) -> bool {
    // Most steps change only the last two or three items, and need no loop.
    match items {
        [.., a, b] if *a < *b => swap(a, b),
        [.., a, b, c] if *a < *b => {
            if *a < *c {
                swap(a, c);
                swap(b, c);
            } else {
                swap(a, b);
                swap(b, c);
            }
        }
        _ => {
            let searched = &items[..items.len().saturating_sub(2)];
            let Some(pivot) = searched.windows(2).rposition(|pair| pair[0] < pair[1]) else {
                return false;
            };
            let (head, tail) = items.split_at_mut(pivot + 1);
            let mut next = tail.len() - 1;
            while tail[next] <= head[pivot] {
                next -= 1;
            }
            swap(&mut head[pivot], &mut tail[next]);
            // The tail is short, and `reverse` would set up for vectors.
            let mut rest = tail;
            while let [first, middle @ .., last] = rest {
                swap(first, last);
                rest = middle;
            }
        }
    }
    true
}

/// Puts the next set of as many signs below `bound` into `signs`, which rise. At the last set it
/// changes nothing, and returns `false`.
///
/// # Errors
/// If `bound` exceeds 256, or the signs do not rise or are not below it.
#[inline]
pub fn next_combination(bound: usize, signs: &mut [u8]) -> Result<bool, RankError> {
    check_len(bound, MAX_SIGNS)?;
    if !is_rising(bound, signs) {
        check_distinct(signs, bound)?;
        let place = 1 + signs.windows(2).take_while(|pair| pair[0] < pair[1]).count();
        return Err(RankError::NotRising { sign: signs[place], place });
    }
    Ok(step_combination(bound, signs))
}

#[inline]
fn step_combination(bound: usize, signs: &mut [u8]) -> bool {
    let unused = bound - signs.len();
    let can_rise = |&place: &usize| usize::from(signs[place]) < unused + place;
    let Some(place) = (0..signs.len()).rfind(can_rise) else { return false };
    let mut sign = signs[place];
    for slot in &mut signs[place..] {
        sign += 1;
        *slot = sign;
    }
    true
}

/// Yields every permutation of length `len`, in the order of their ranks.
///
/// ```
/// let rows: Vec<_> = searchspace::rank::permutations(3).unwrap().collect();
/// assert_eq!((rows.len(), &rows[4][..]), (6, &[2, 0, 1][..]));
/// ```
///
/// # Errors
/// If `len` exceeds 256.
#[inline]
pub fn permutations(len: usize) -> Result<impl Iterator<Item = Signs> + Clone, RankError> {
    check_len(len, MAX_SIGNS)?;
    Ok(permutations_from((0..=u8::MAX).take(len).collect()))
}

/// Yields every set of `len` signs below `bound` as a rising row, in the order of their ranks.
///
/// ```
/// let sets = searchspace::rank::combinations(3, 2).unwrap().map(|set| set.to_vec());
/// assert!(sets.eq([[0, 1], [0, 2], [1, 2]]));
/// ```
///
/// # Errors
/// If `bound` exceeds 256.
#[inline]
pub fn combinations(
    bound: usize,
    len: usize,
) -> Result<impl Iterator<Item = Signs> + Clone, RankError> {
    check_len(bound, MAX_SIGNS)?;
    let first = (len <= bound).then(|| (0..=u8::MAX).take(len).collect());
    Ok(first
        .into_iter()
        .flat_map(move |row| in_order(row, move |signs| step_combination(bound, signs))))
}

/// Yields `row`, and every later arrangement of its signs.
#[inline]
#[expect(clippy::redundant_closure, reason = "a function passed by name is not always inlined")]
pub(super) fn permutations_from(row: Vec<u8>) -> impl Iterator<Item = Signs> + Clone {
    in_order(
        row,
        #[inline(always)]
        |row| next_permutation(row),
    )
}

/// Yields `row`, and then what each `step` makes of it, until one fails. A step that succeeds on the
/// end of a row must be the step of the whole row.
#[inline]
fn in_order(
    mut row: Vec<u8>,
    step: impl Fn(&mut [u8]) -> bool + Clone,
) -> impl Iterator<Item = Signs> + Clone {
    let (len, mut is_first) = (row.len(), true);
    row.resize(len.max(INLINE), 0);
    // A copy of bytes that have just been written waits for them. So the last four, where most steps
    // end, are kept in a register and blended into each copy.
    let start = len.saturating_sub(4);
    let read_tail =
        move |row: &[u8]| u32::from_le_bytes(bytemuck::pod_read_unaligned(&row[start..][..4]));
    let mut tail = read_tail(&row);
    let in_tail: [u8; INLINE] = std::array::from_fn(|at| if at < start { 0 } else { u8::MAX });
    let in_tail: [u32; INLINE / 4] = bytemuck::cast(in_tail);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let [first, mut last @ ..] = tail.to_le_bytes();
            if std::mem::take(&mut is_first) || (len >= 4 && step(&mut last)) {
                tail = u32::from_le_bytes([first, last[0], last[1], last[2]]);
            } else {
                row[start..][..4].copy_from_slice(&tail.to_le_bytes());
                step(&mut row[..len]).then_some(())?;
                tail = read_tail(&row);
            }
            let Ok(inline) = <[u8; INLINE]>::try_from(&row[..]) else {
                return Some(Signs([&row[..start], &tail.to_le_bytes()].concat().into()));
            };
            let turned = tail.rotate_left(8 * start as u32).to_le();
            let mut words: [u32; INLINE / 4] = bytemuck::cast(inline);
            for (word, in_tail) in words.iter_mut().zip(in_tail) {
                *word ^= (*word ^ turned) & in_tail;
            }
            Some(Signs(SmallVec::from_buf_and_len(bytemuck::cast(words), len)))
        },
    )
}

/// A row from one of this module's iterators, to be read as a `[u8]`. A short one takes no heap.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signs(SmallVec<[u8; INLINE]>);

impl Deref for Signs {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Signs {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl fmt::Debug for Signs {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
