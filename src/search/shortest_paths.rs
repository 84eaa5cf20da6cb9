use super::scout::Scout;
use crate::meter::Meter;
use crate::path::Proved;
use crate::store::{Chunks, Id, Plain, Serial, Tree};
use crate::{Limit, Path, Problem, SearchSpace, Store};
use std::fmt;

/// Every path with the fewest moves, from any start to any goal.
///
/// Two moves between the same states make two paths. An unreachable goal has none.
///
/// ```
/// use searchspace::{Problem, ShortestPaths, from_fn};
///
/// let lattice = from_fn(|&(x, y): &(u8, u8)| [(x + 1, y), (x, y + 1)]);
/// let paths = ShortestPaths::find(&Problem::new(&lattice, (0, 0), (20, 20)))?;
/// assert_eq!(paths.count(), Some(137_846_528_820));
/// assert!(paths.iter().take(3).all(|path| path.len() == 40));
/// # Ok::<(), searchspace::Limit>(())
/// ```
pub struct ShortestPaths<'a, S: SearchSpace> {
    space: &'a S,
    tree: Tree<S::State>,
    ways_in: Chunks<WaysIn>,
    arrows: Chunks<Arrow>,
    goals: Vec<Id>,
}

/// The shortest ways to one state.
#[derive(Clone, Copy)]
struct WaysIn {
    /// 0 once it has overflowed.
    count: u128,
    last_arrow: Option<Id>,
}

/// A move on a shortest way to some state.
#[derive(Clone, Copy)]
struct Arrow {
    from: Id,
    /// Its position among the moves of `from`.
    position: u32,
    /// The previous arrow into the same state.
    sibling: Option<Id>,
}

fn add_counts(a: u128, b: u128) -> u128 {
    if a == 0 || b == 0 { 0 } else { a.checked_add(b).unwrap_or(0) }
}

impl<'a, S: SearchSpace> ShortestPaths<'a, S> {
    /// Searches breadth-first to the end of the first layer that holds a goal.
    ///
    /// # Errors
    /// The limit of `problem` that stopped the search.
    pub fn find(problem: &Problem<'a, S>) -> Result<Self, Limit> {
        let (space, meter) = (problem.space, &mut Meter::new(&problem.controls));
        let graph = Plain(space);
        let mut scout = Scout::new(&graph, problem, problem.goals());
        scout.prepare(&[], meter)?;
        let tree = Tree::new(&graph, &problem.starts, Some(Store::Hashed), meter)?;
        let mut paths =
            Self { space, tree, ways_in: Chunks::new(), arrows: Chunks::new(), goals: Vec::new() };
        let (mut front, mut moves) = (0..paths.tree.len(), Serial::new(&graph));
        for _ in front.clone() {
            paths.ways_in.push(WaysIn { count: 1, last_arrow: None }, meter)?;
        }
        while !front.is_empty() {
            for id in front.clone() {
                meter.tick(1)?;
                if scout.accepts(&paths.tree.nodes[id]) {
                    meter.push(&mut paths.goals, id)?;
                }
            }
            if !paths.goals.is_empty() || (meter.depth == 0 && problem.is_ruled_out(meter)?) {
                break;
            } else if meter.depth == meter.max_depth {
                return Err(Limit::Depth);
            }
            for from in front.clone() {
                let count = paths.ways_in[from].count;
                for (child, position) in
                    moves.children(&paths.tree.nodes[from], meter)?.drain(..).zip(0..)
                {
                    meter.tick(1)?;
                    let (to, is_new) = paths.tree.intern(&graph, child, from, meter)?;
                    let last_arrow = Some(paths.arrows.len());
                    if is_new {
                        paths.ways_in.push(WaysIn { count, last_arrow }, meter)?;
                        paths.arrows.push(Arrow { from, position, sibling: None }, meter)?;
                    } else if to >= front.end {
                        let known = paths.ways_in[to];
                        paths.ways_in[to] =
                            WaysIn { count: add_counts(known.count, count), last_arrow };
                        paths
                            .arrows
                            .push(Arrow { from, position, sibling: known.last_arrow }, meter)?;
                    }
                }
            }
            front = front.end..paths.tree.len();
            meter.depth += 1;
        }
        Ok(paths)
    }

    /// The number of paths, or `None` if it does not fit a `u128`.
    pub fn count(&self) -> Option<u128> {
        let total = self.goals.iter().map(|&goal| self.ways_in[goal].count).reduce(add_counts);
        total.map_or(Some(0), |total| (total > 0).then_some(total))
    }

    /// The paths, each built when it is asked for.
    pub fn iter(&self) -> impl Iterator<Item = Path<S::State, S::Move>> {
        self.goals.iter().flat_map(move |&goal| {
            // The arrows of the next path, from the goal back. They turn over like an odometer.
            let mut arrows = Some(self.way_back(self.ways_in[goal].last_arrow).collect::<Vec<_>>());
            std::iter::from_fn(move || {
                let current = arrows.as_mut()?;
                let path = self.path(current, goal);
                match current.iter().rposition(|arrow| arrow.sibling.is_some()) {
                    Some(turning) => {
                        let sibling = current[turning].sibling;
                        current.truncate(turning);
                        current.extend(self.way_back(sibling));
                    }
                    None => arrows = None,
                }
                Some(path)
            })
        })
    }

    fn way_back(&self, first: Option<Id>) -> impl Iterator<Item = Arrow> {
        let arrow = |id: Option<Id>| id.map(|id| self.arrows[id]);
        std::iter::successors(arrow(first), move |last| arrow(self.ways_in[last.from].last_arrow))
    }

    fn path(&self, arrows: &[Arrow], goal: Id) -> Path<S::State, S::Move> {
        let ids = arrows.iter().rev().map(|arrow| arrow.from).chain([goal]);
        let states: Vec<_> = ids.map(|id| self.tree.nodes[id].clone()).collect();
        let (mut moves, mut total) = (Vec::new(), Some(0u64));
        for (pair, arrow) in states.windows(2).zip(arrows.iter().rev()) {
            let (mut position, mut label) = (0, None);
            self.space.successors(&pair[0], |step, child| {
                // The position only tells parallel moves apart, should their order have changed.
                if child == pair[1] && (label.is_none() || position == arrow.position) {
                    label = Some(step);
                }
                position += 1;
            });
            let step = label.expect("`successors` must not change between calls");
            total = total
                .and_then(|total| total.checked_add(self.space.cost(&pair[0], &step, &pair[1])));
            moves.push(step);
        }
        Path::new(states, moves, total)
            .proving(Proved::fewest_moves(true), self.space.has_unit_costs())
    }
}

impl<S: SearchSpace> fmt::Debug for ShortestPaths<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ShortestPaths").field("count", &self.count()).finish_non_exhaustive()
    }
}
