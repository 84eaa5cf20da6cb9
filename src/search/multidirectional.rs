use super::bidirectional::{find, join};
use super::driver::{Ending, Run, drive};
use super::name;
use super::scout::{Scout, Way};
use crate::meter::Meter;
use crate::path::Proved;
use crate::store::{Arrivals, Graph, Id, Layers, NO_PARENT, Serial, Tree, TwoWay};
use crate::{Limit, Outcome, Predecessors, Problem, Proof, Report, Searcher, Store};
use std::collections::HashSet;

/// The textbook's n-directional search, as we read it.
///
/// Fronts grow from the start, from the goal, and both ways from each waypoint; the one with the
/// fewest states takes the next layer. The search ends when fronts that have met link the start to
/// the goal. A useless waypoint costs work, never correctness. The path need not be shortest.
///
/// ```
/// use searchspace::{Multidirectional, Problem, Searcher, from_fn};
///
/// let plane = from_fn(|&(x, y): &(i32, i32)| [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]);
/// let plane = plane.undirected();
/// let search = Multidirectional::new([(10, 0), (20, 0)]);
/// assert_eq!(search.search(&Problem::new(&plane, (0, 0), (30, 0))).path().unwrap().len(), 30);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Multidirectional<State> {
    waypoints: Vec<State>,
}

impl<State> Multidirectional<State> {
    /// The method, with any number of waypoints in any order.
    pub fn new(waypoints: impl IntoIterator<Item = State>) -> Self {
        Self { waypoints: waypoints.into_iter().collect() }
    }
}

name!(Multidirectional<State>, "multidirectional");

impl<S: Predecessors> Searcher<S> for Multidirectional<S::State> {
    fn search(&self, problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
        drive!(problem, &self.waypoints, |run| link_up(run, &run.graph.nodes(&self.waypoints)))
    }
}

/// Stations are the starts, the goals, and then each waypoint.
const START: usize = 0;
const GOAL: usize = 1;

struct Front<N> {
    station: usize,
    way: Way,
    layers: Layers<N>,
}

/// A way from the station of one front to that of another, through a state that both hold.
#[derive(Clone, Copy)]
struct Link {
    forward: (usize, Id),
    /// `None` if the state has itself passed the goal test.
    backward: Option<(usize, Id)>,
    from: usize,
    to: usize,
    moves: usize,
}

struct Network {
    /// The links that leave each station.
    links: Vec<Vec<Link>>,
    linked: HashSet<(usize, usize), foldhash::fast::FixedState>,
    /// For each station, the fewest moves from the start by the links so far, and the last link.
    best: Vec<Option<(usize, Option<Link>)>>,
}

impl Network {
    const BYTES_PER_LINK: usize = 2 * size_of::<(Link, [usize; 3])>();

    fn add(&mut self, link: Link) {
        self.linked.insert((link.from, link.to));
        self.links[link.from].push(link);
        let mut waiting = vec![link];
        while let Some(link) = waiting.pop() {
            if let Some((before, _)) = self.best[link.from]
                && self.best[link.to].is_none_or(|(moves, _)| before + link.moves < moves)
            {
                self.best[link.to] = Some((before + link.moves, Some(link)));
                waiting.extend(&self.links[link.to]);
            }
        }
    }

    fn reaches_goal_within(&self, max_moves: usize) -> bool {
        self.best[GOAL].is_some_and(|(moves, _)| moves <= max_moves)
    }
}

fn link_up<G: TwoWay>(run: &mut Run<'_, G>, waypoints: &[G::Node]) -> Ending<G> {
    let (graph, reversed, stations) = (run.graph, run.graph.reversed(), waypoints.len() + 2);
    let (mut forward_moves, mut backward_moves) = (Serial::new(graph), Serial::new(&reversed));
    run.meter
        .charge(stations * size_of::<(Vec<Link>, Option<(usize, Link)>, [Front<G::Node>; 2])>())?;
    let mut network = Network {
        links: vec![Vec::new(); stations],
        linked: HashSet::default(),
        best: vec![None; stations],
    };
    network.best[START] = Some((0, None));

    let ends = [(START, Way::Forward, Some(run.starts)), (GOAL, Way::Backward, run.goals)];
    let stops = waypoints
        .chunks(1)
        .zip(GOAL + 1..)
        .flat_map(|(root, at)| [Way::Forward, Way::Backward].map(|way| (at, way, Some(root))));
    let mut fronts: Vec<Front<G::Node>> = Vec::with_capacity(2 * stations);
    for (station, way, roots) in ends.into_iter().chain(stops) {
        let Some(roots) = roots else { continue };
        let layers = Layers::new(graph, roots, run.store, &mut run.meter)?;
        let roots = Arrivals { tree: &layers.tree, ids: layers.front.clone(), batch: None };
        let side = Side { index: fronts.len(), station, way, depth: 0 };
        side.link(
            graph,
            &run.scout,
            &roots,
            fronts.iter().enumerate(),
            &mut network,
            &mut run.meter,
        )?;
        fronts.push(Front { station, way, layers });
    }

    let ends = if run.goals.is_some() { 2 } else { 1 };
    loop {
        run.scout.step(fronts.iter().map(|front| front.layers.front.len()).sum(), &mut run.meter);
        if network.reaches_goal_within(run.meter.max_depth) {
            return follow(run, &fronts, &network);
        }
        run.meter.depth = fronts[..ends].iter().map(|front| front.layers.depth).sum();
        if run.meter.depth >= run.meter.max_depth {
            return Err(Limit::Depth);
        }
        let growing = (0..fronts.len()).filter(|&index| !fronts[index].layers.front.is_empty());
        let is_open = fronts[..ends].iter().all(|front| !front.layers.front.is_empty());
        let Some(index) =
            growing.min_by_key(|&index| fronts[index].layers.tree.len()).filter(|_| is_open)
        else {
            return Ok(Outcome::Unreachable(Proof::Exhausted));
        };
        let (before, rest) = fronts.split_at_mut(index);
        let (Front { station, way, layers }, after) =
            rest.split_first_mut().expect("the index is in range");
        let side = Side { index, station: *station, way: *way, depth: layers.depth + 1 };
        let inspect = |new: Arrivals<'_, G::Node>, meter: &mut Meter<'_>| {
            let others = before.iter().enumerate().chain((index + 1..).zip(&*after));
            let last_link = side.link(graph, &run.scout, &new, others, &mut network, meter)?;
            run.scout.tested(new.tree, new.ids, last_link, side.way, meter)
        };
        match way {
            Way::Forward => layers.advance(graph, &mut forward_moves, &mut run.meter, inspect)?,
            Way::Backward => layers.advance(graph, &mut backward_moves, &mut run.meter, inspect)?,
        };
    }
}

/// The front that is growing.
struct Side {
    index: usize,
    station: usize,
    way: Way,
    depth: usize,
}

impl Side {
    /// Adds the links that the new nodes make. Returns the node that completes a chain, if any.
    fn link<'f, G: Graph<Node: 'f>>(
        &self,
        graph: &G,
        scout: &Scout<'_, G>,
        new: &Arrivals<'_, G::Node>,
        others: impl Iterator<Item = (usize, &'f Front<G::Node>)>,
        network: &mut Network,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Id>, Limit> {
        let mut made = Vec::new();
        if self.way == Way::Forward
            && scout.has_goal_test()
            && !network.linked.contains(&(self.station, GOAL))
            && let Some(id) = new.ids.clone().find(|&id| scout.accepts(&new.tree.nodes[id]))
        {
            made.push((
                id,
                Link {
                    forward: (self.index, id),
                    backward: None,
                    from: self.station,
                    to: GOAL,
                    moves: self.depth,
                },
            ));
        }
        for (index, other) in
            others.filter(|(_, other)| other.way != self.way && other.station != self.station)
        {
            meter.tick(new.ids.len() + 1)?;
            let (tree, is_forward) = (&other.layers.tree, self.way == Way::Forward);
            let (from, to) = if is_forward {
                (self.station, other.station)
            } else {
                (other.station, self.station)
            };
            if !network.linked.contains(&(from, to))
                && let Some(id) = tree.first_shared(graph, new.tree, new.ids.clone(), new.batch)
            {
                let (here, there) = ((self.index, id), (index, find(tree, &new.tree.nodes[id])));
                let (forward, backward) = if is_forward { (here, there) } else { (there, here) };
                let moves = self.depth + tree.ancestry(there.1).count() - 1;
                made.push((id, Link { forward, backward: Some(backward), from, to, moves }));
            }
        }
        // In the order of the nodes, so that the size of a batch does not show in the answer.
        made.sort_by_key(|&(id, _)| id);
        for (id, link) in made {
            meter.charge(Network::BYTES_PER_LINK)?;
            network.add(link);
            if network.reaches_goal_within(meter.max_depth) {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }
}

/// The path along the best chain of links, with its loops cut out.
fn follow<G: Graph>(
    run: &mut Run<'_, G>,
    fronts: &[Front<G::Node>],
    network: &Network,
) -> Ending<G> {
    let last_link = |station: usize| network.best[station].and_then(|(_, link)| link);
    let links: Vec<_> =
        std::iter::successors(last_link(GOAL), |link| last_link(link.from)).collect();
    let end = |(front, id): (usize, Id)| (&fronts[front].layers.tree, id);
    let mut nodes = Vec::new();
    for link in links.iter().rev() {
        let (forward, first) = (end(link.forward), nodes.len());
        match link.backward {
            Some(backward) => join(run, forward, end(backward), &mut nodes)?,
            None => {
                run.trace_back(forward.0, forward.1, &mut nodes)?;
                nodes[first..].reverse();
            }
        }
    }
    // Each state keeps the parent of its first visit, which leaves out every loop.
    let mut walked = Tree::empty(run.graph, &[], Some(Store::Hashed), &mut run.meter)?;
    let mut last = NO_PARENT;
    for node in nodes {
        last = walked.intern(run.graph, node, last, &mut run.meter)?.0;
    }
    run.found(&walked, last, Proved::NOTHING)
}
