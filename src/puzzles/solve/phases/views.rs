//! Other positions that are just as far from the goal, but which the phases solve differently: the
//! start seen along another axis, its inverse, and either after premoves.
//!
//! Many definitions list no rotations, so the symmetries are found from the moves alone.

use super::conjugator::Conjugator;
use super::phase::Context;
use super::plan::Power;
use super::stickers::Stickers;
use crate::Limit;
use crate::engine::interface::Budget;
use crate::engine::interface::hasher::hash;
use crate::puzzles::group::points::{Points, identity, inverse, then};
use std::collections::{HashMap, HashSet};

/// Symmetries are sought only if the pairs of moves times the points are at most this many.
const MAX_PAIRED_POINTS: usize = 1 << 24;
/// The most permutations of the moves that are tested for being a symmetry: twice the number that a
/// dodecahedron has.
const MAX_CANDIDATES: usize = 240;
/// The most steps of the backtracking search for such permutations.
const MAX_BACKTRACKING: usize = 1 << 15;

/// A symmetry of the puzzle, perhaps followed by inversion.
pub(super) struct View {
    /// The symmetry, as a map of the points.
    points: Points,
    /// The puzzle's move for each move in this view.
    moves: Vec<u32>,
    is_inverse: bool,
}

impl View {
    /// Returns a position as it appears in this view.
    pub(super) fn show(&self, places: &[u32]) -> Points {
        let shown = then(&then(&self.points, places), &inverse(&self.points));
        if self.is_inverse { inverse(&shown) } else { shown }
    }

    /// Turns a solution of the position in this view into one of the position itself.
    pub(super) fn restore(&self, word: &[u32]) -> Vec<u32> {
        let mut word = then(word, &self.moves);
        if self.is_inverse {
            word.reverse();
        }
        word
    }
}

/// Returns the views in which the later phases differ, the plain one first, and reserves their memory.
pub(super) fn views(context: Context<'_>, budget: &mut Budget<'_>) -> Result<Vec<View>, Limit> {
    let Context { plan, stickers, goal } = context;
    let (maps, colours) = (&stickers.moves, &goal.colours);
    let (points, moves) = (identity(colours.len()), identity(maps.len()));
    let has_distinct_stickers = points == *colours;
    let mut views = vec![View { points, moves, is_inverse: false }];
    if !plan.model.illegal.is_empty() {
        return Ok(views);
    }
    let later_steps = |view: &View| {
        let steps = plan.phases.iter().enumerate().skip(1).flat_map(|(index, phase)| {
            let image = |places: Points, index: u32| then(&places, &maps[index as usize]);
            phase.steps.iter().map(move |step| {
                let word = view.restore(&step.word).into_iter();
                hash(&(index, word.fold(identity(colours.len()), image)))
            })
        });
        steps.fold(0, u64::wrapping_add)
    };
    let mut seen = HashSet::from([later_steps(&views[0])]);
    let view_bytes = 2 * (Stickers::map_bytes(&plan.model) + size_of::<View>() + 4 * maps.len());
    for moves in candidates(maps, budget)? {
        budget.tick(maps.len() * colours.len())?;
        let Some(points) = conjugator(maps, &moves, colours.len()) else { continue };
        let shown = then(&points, colours);
        let keeps_colours = then(colours, &shown) == shown;
        let view = View { points, moves, is_inverse: false };
        if keeps_colours && seen.insert(later_steps(&view)) {
            budget.reserve_bytes(view_bytes)?;
            views.push(view);
        }
    }
    let indexes: HashMap<_, _> = maps.iter().zip(0..).collect();
    let undo: Option<Vec<u32>> = maps.iter().map(|it| indexes.get(&inverse(it)).copied()).collect();
    if let Some(undo) = undo.filter(|_| has_distinct_stickers) {
        let inverted = |View { points, moves, .. }: &View| View {
            points: points.clone(),
            moves: then(moves, &undo),
            is_inverse: true,
        };
        views.extend(Vec::from_iter(views.iter().map(inverted)));
    }
    Ok(views)
}

/// Moves that end a solution, and that a search makes before the scramble.
pub(super) struct Premoves {
    pub(super) word: Vec<u32>,
    pub(super) places: Points,
}

/// Returns the shortest premoves, at most `count`, that begin outside the second phase. Each gives
/// the first phase as many more solutions of one total length. Reserves their memory.
pub(super) fn premoves(
    Context { plan, stickers, goal }: Context<'_>,
    count: usize,
    budget: &mut Budget<'_>,
) -> Result<Vec<Premoves>, Limit> {
    let mut all = vec![Premoves { word: Vec::new(), places: identity(goal.colours.len()) }];
    if !plan.model.illegal.is_empty() || all[0].places != goal.colours {
        return Ok(Vec::new());
    }
    let bytes = 2 * (Stickers::map_bytes(&plan.model) + size_of::<Premoves>());
    let count = count.min(MAX_PAIRED_POINTS.min(budget.bytes_left() / 64) / bytes);
    let mut seen = HashSet::from([hash(&all[0].places)]);
    let moves = stickers.moves.len();
    for (before, step) in (0..count).flat_map(|at| (0..moves).map(move |step| (at, step))) {
        let Some(before) = all.get(before).filter(|_| all.len() <= count) else { break };
        budget.tick(1)?;
        let places = then(&stickers.moves[step], &before.places);
        if seen.insert(hash(&places)) {
            budget.reserve_bytes(bytes + 4 * before.word.len())?;
            all.push(Premoves { word: [&[step as u32], &before.word[..]].concat(), places });
        }
    }
    let is_outside =
        |&step: &u32| !plan.phases[0].later.contains(&Power { step: step as usize, times: 1 });
    all.retain(|it| it.word.first().is_some_and(is_outside));
    Ok(all)
}

/// Returns some permutations of the moves that keep the cycles of the product of each pair.
fn candidates(maps: &[Points], budget: &mut Budget<'_>) -> Result<Vec<Vec<u32>>, Limit> {
    let (count, pairs) = (maps.len(), maps.len().saturating_mul(maps.len()));
    let points = maps.first().map_or(0, Vec::len);
    let bytes = pairs.saturating_add(MAX_CANDIDATES * count).saturating_mul(size_of::<u64>());
    if pairs.saturating_mul(points) > MAX_PAIRED_POINTS || bytes > budget.bytes_left() {
        return Ok(Vec::new());
    }
    let mut shapes = Vec::with_capacity(pairs);
    for first in maps {
        budget.tick(count * points)?;
        shapes.extend(maps.iter().map(|second| cycle_shape(then(first, second))));
    }
    let shape = |a: u32, b: u32| shapes[a as usize * count + b as usize];
    let (mut found, mut images, mut next) = (Vec::new(), Vec::new(), 0);
    for _ in 0..MAX_BACKTRACKING {
        budget.tick(count)?;
        let at = images.len() as u32;
        let fits = |&image: &u32| {
            let agrees = |(earlier, &its)| its != image && shape(earlier, at) == shape(its, image);
            shape(at, at) == shape(image, image) && (0..).zip(&images).all(agrees)
        };
        if images.len() == count {
            found.push(images.clone());
        } else if let Some(image) = (next..count as u32).find(fits) {
            images.push(image);
            next = 0;
            continue;
        }
        let Some(last) = images.pop().filter(|_| found.len() < MAX_CANDIDATES) else { break };
        next = last + 1;
    }
    Ok(found)
}

/// Returns a hash of the lengths of the cycles.
fn cycle_shape(mut map: Points) -> u64 {
    let mut shape = 0u64;
    for first in 0..map.len() {
        let (mut point, mut len) = (first, 0u64);
        while map[point] != u32::MAX {
            point = std::mem::replace(&mut map[point], u32::MAX) as usize;
            len += 1;
        }
        shape = shape.wrapping_add(len.wrapping_pow(5));
    }
    shape
}

/// Returns a permutation of `len` points that carries each move onto its image, if there is any.
fn conjugator(maps: &[Points], images: &[u32], len: usize) -> Option<Points> {
    let mut conjugator = Conjugator::new(maps, images, len);
    for point in 0..len {
        if conjugator.points[point].is_none() {
            (0..len).find(|&image| conjugator.extend(point, image))?;
        }
    }
    conjugator.points.into_iter().collect()
}
