//! What the puzzles' own beam searches share: the choice of the best children, and the way back.

/// Returns the indexes of up to `count` least scores, the least first. Ties go to the first.
pub(crate) fn lowest_scores(scores: &[f32], count: usize) -> Vec<usize> {
    // The bits of a float rise with its value, once those of a negative one are inverted.
    let rank = |bits: u32| if bits >> 31 == 1 { !bits } else { bits | 1 << 31 };
    let key = |(score, index): (&f32, u64)| u64::from(rank(score.to_bits())) << 32 | index;
    let mut keys: Vec<_> = scores.iter().zip(0..).map(key).collect();
    keep_lowest(&mut keys, count);
    keys.sort_unstable();
    keys.into_iter().map(|key| key as u32 as usize).collect()
}

/// Keeps the `count` least keys, in any order. Returns the least key that it has dropped.
pub(crate) fn keep_lowest(keys: &mut Vec<u64>, count: usize) -> Option<u64> {
    let dropped = (keys.len() > count).then(|| *keys.select_nth_unstable(count).1);
    keys.truncate(count);
    dropped
}

/// Returns `last`, and then the links of its ancestors, from the newest to the oldest.
///
/// `layers` has a link for each node of each earlier layer. `parent` reads from a link the index of
/// its node's parent in the layer before.
pub(crate) fn trace_back<Link: Copy>(
    layers: &[Vec<Link>],
    last: Link,
    parent: impl Fn(Link) -> usize,
) -> impl Iterator<Item = Link> {
    let mut layers = layers.iter().rev();
    std::iter::successors(Some(last), move |&link| Some(layers.next()?[parent(link)]))
}
