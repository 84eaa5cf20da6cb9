//! What a phase must put right, in parts that are small enough to number.
//!
//! The *mask* gives one class to the stickers that have one colour, or that the later moves can
//! exchange. At the end of the phase, each sticker is on a point of its class. That may not be
//! enough: the later moves may keep a parity too.

use super::stickers::Stickers;
use crate::puzzles::group::points::{Points, orbits};

/// The most values that the twists of a set of pieces may have, to be a feature of their own.
const MAX_TWISTS: f64 = 65536.0;

/// A set of stickers that count as alike. It holds all the stickers of each colour that it has. Its
/// value in a position is the set of the points that they are on.
pub(super) struct Feature {
    pub(super) stickers: Points,
    /// The component of its pieces: the set of slots among which the phase moves them.
    pub(super) component: usize,
}

/// Returns the class of each sticker, given the steps of the next phase.
pub(super) fn mask(colours: &Points, later: &[Points]) -> Points {
    orbits(colours.len(), &Vec::from_iter(later.iter().chain([colours])))
}

/// Returns features that together show where the stickers of each class are, under these `steps`.
pub(super) fn features(stickers: &Stickers, classes: &Points, steps: &[Points]) -> Vec<Feature> {
    let (len, twist) = (classes.len(), &stickers.twist);
    let reach = mask(classes, steps);
    let by_class = members(classes);
    let kinds = members(&orbits(len, &[classes, twist]));
    let mut features = Vec::new();
    for (component, points) in members(&orbits(len, &[&reach, twist])).iter().enumerate() {
        // For each kind of piece, all its stickers, and those of one class.
        let mut sets: Vec<_> = points
            .iter()
            .map(|&point| (&kinds[point as usize], &by_class[point as usize]))
            .filter(|(all, _)| !all.is_empty())
            .collect();
        if sets.is_empty() {
            continue;
        }
        let can_twist = reach[component] == reach[twist[component] as usize];
        let shows_twist = |(all, some): &(&Points, &Points)| can_twist && some.len() < all.len();
        let twists = sets
            .iter()
            .map(|(all, some)| (all.len() as f64 / some.len() as f64).powi(some.len() as i32));
        let is_split = sets.iter().all(shows_twist) && twists.product::<f64>() <= MAX_TWISTS;
        let twists = is_split.then(|| sets.iter().flat_map(|set| set.1).copied().collect());
        // The most frequent kind needs no feature, since it fills the slots that the others leave.
        let implied = (0..sets.len()).filter(|&at| is_split || !shows_twist(&sets[at]));
        if let Some(at) = implied.max_by_key(|&at| sets[at].0.len()) {
            sets.remove(at);
        }
        let places = sets.iter().map(|&(all, some)| if is_split { all } else { some }.clone());
        features.extend(places.chain(twists).map(|stickers| Feature { stickers, component }));
    }
    features
}

/// Returns the points that have each label.
fn members(labels: &[u32]) -> Vec<Points> {
    let mut members = vec![Vec::new(); labels.len()];
    (0..).zip(labels).for_each(|(point, &label)| members[label as usize].push(point));
    members
}
