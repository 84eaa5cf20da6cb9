//! A saved table of a user's space is refused once the space has changed.

use crate::counted::Counted;
use crate::support::Scratch;
use searchspace::heuristic::Abstraction;
use searchspace::{
    DistanceTable, Error, FileError, Limit, Limits, Predecessors, Ranking, SearchSpace,
};

/// The numbers below `len`, each with roads to the next and to its double, and then some edits.
#[derive(Clone, Copy, Debug)]
struct Roads {
    len: u64,
    is_reversible: bool,
    has_unit_costs: bool,
    /// Roads that end in this range are closed, or have this toll.
    edited: (u64, u64),
    toll: Option<u64>,
    short_cut: Option<(u64, u64)>,
}

impl Roads {
    fn new(len: u64, is_reversible: bool) -> Self {
        Self {
            len,
            is_reversible,
            has_unit_costs: true,
            edited: (0, 0),
            toll: None,
            short_cut: None,
        }
    }

    fn is_edited(&self, at: u64) -> bool {
        (self.edited.0..self.edited.1).contains(&at)
    }
}

impl SearchSpace for Roads {
    type State = u64;
    type Move = ();

    fn successors(&self, &at: &u64, mut emit: impl FnMut((), u64)) {
        let cut = self
            .short_cut
            .and_then(|(a, b)| [(a, b), (b, a)].into_iter().find(|road| road.0 == at));
        let ends = [at.checked_sub(1), Some(at + 1), Some(2 * at), (at % 2 == 0).then_some(at / 2)];
        for to in ends.into_iter().chain([cut.map(|road| road.1)]).flatten() {
            if to < self.len && (self.toll.is_some() || !(self.is_edited(at) || self.is_edited(to)))
            {
                emit((), to);
            }
        }
    }
    fn cost(&self, &from: &u64, (): &(), &to: &u64) -> u64 {
        self.toll.filter(|_| self.is_edited(from) || self.is_edited(to)).unwrap_or(1)
    }
    fn has_unit_costs(&self) -> bool {
        self.has_unit_costs
    }
    fn is_reversible(&self) -> bool {
        self.is_reversible
    }
    fn ranking(&self) -> Option<impl Ranking<u64>> {
        Some(self)
    }
}

impl Predecessors for Roads {
    fn predecessors(&self, at: &u64, emit: impl FnMut((), u64)) {
        self.successors(at, emit);
    }
}

impl Ranking<u64> for Roads {
    fn count(&self) -> u64 {
        self.len
    }
    fn rank(&self, &at: &u64) -> u64 {
        at
    }
    fn unrank(&self, rank: u64) -> u64 {
        rank
    }
}

/// The tables of each version load for that version, and for no other.
fn assert_told_apart(versions: &[Roads], with_distances: bool) {
    let scratch = Scratch::new(&format!("stale-{}-{with_distances}", versions[0].len));
    let assert_loads = |loaded: Result<(), FileError>, saved: usize, index: usize| match loaded {
        Ok(()) => assert_eq!(saved, index, "{:?} for {:?}", versions[saved], versions[index]),
        Err(error) => {
            assert!(saved != index && matches!(error, FileError::OtherPuzzle { .. }), "{error}")
        }
    };
    let distances = |index| DistanceTable::builder(&versions[index], [0]).name("roads");
    let costs = |index| Abstraction::builder(&versions[index], [0], u64::clone).name("roads");
    for saved in 0..versions.len() {
        costs(saved).build().unwrap().save(scratch.file()).unwrap();
        for index in 0..versions.len() {
            assert_loads(costs(index).load(scratch.file()).map(drop), saved, index);
        }
        if with_distances {
            distances(saved).build().unwrap().save(scratch.file()).unwrap();
            for index in 0..versions.len() {
                assert_loads(distances(index).load(scratch.file()).map(drop), saved, index);
            }
        }
    }
}

fn assert_edits_are_noticed(len: u64, edited: (u64, u64), short_cut: (u64, u64)) {
    for is_reversible in [false, true] {
        let plain = Roads::new(len, is_reversible);
        assert_told_apart(
            &[plain, Roads { edited, ..plain }, Roads { short_cut: Some(short_cut), ..plain }],
            true,
        );
    }
    let tolled =
        |toll| Roads { has_unit_costs: false, edited, toll: Some(toll), ..Roads::new(len, true) };
    assert_told_apart(&[tolled(1), tolled(9)], false);
}

#[test]
fn a_small_table_notices_a_single_move() {
    assert_edits_are_noticed(300, (251, 252), (100, 295));
}

/// The loss of the short cut shows only at its far end.
#[test]
#[ignore = "slow"]
fn a_large_table_notices_a_single_state_and_a_single_move() {
    assert_edits_are_noticed(1_100_000, (900_001, 900_002), (0, 777_777));
}

fn is_stale<T>(loaded: Result<T, FileError>) -> bool {
    let error = loaded.err();
    assert!(matches!(error, None | Some(FileError::OtherPuzzle { .. })), "{error:?}");
    error.is_some()
}

/// Every pair of some graphs: a table loads exactly where a new one would be the same.
#[test]
fn a_table_loads_if_and_only_if_all_of_it_is_right() {
    let line = |len: u32, more: &[(u32, u32)]| {
        let edges = (1..len).map(|state| (state - 1, state));
        Counted::undirected(12, edges.chain(more.iter().copied()))
    };
    let mut one_way = line(12, &[]);
    one_way.is_reversible = false;
    let graphs = [
        line(12, &[]),
        // The last state is cut off.
        line(11, &[]),
        // A second road changes no distance.
        line(12, &[(3, 4)]),
        // This one changes none modulo 3.
        line(12, &[(0, 4)]),
        line(12, &[(9, 11)]),
        one_way,
    ];
    let scratch = Scratch::new("stale-pairs");
    let (table_file, cost_file) = (scratch.0.join("distances"), scratch.0.join("costs"));
    let table = |index: usize| DistanceTable::builder(&graphs[index], [0]).name("line");
    let costs = |index: usize| Abstraction::builder(&graphs[index], [0], u32::clone).name("line");
    let distances = |table: DistanceTable<'_, Counted>| {
        (Vec::from_iter((0..12).map(|state| table.distance(&state))), table.max_depth())
    };
    for saved in 0..graphs.len() {
        table(saved).build().unwrap().save(&table_file).unwrap();
        costs(saved).build().unwrap().save(&cost_file).unwrap();
        for (today, graph) in graphs.iter().enumerate() {
            let truth = distances(table(today).build().unwrap());
            let is_same = truth == distances(table(saved).build().unwrap());
            assert_eq!(is_stale(costs(today).load(&cost_file)), !is_same, "{saved} {today}");
            // Depths modulo 3 serve only a space that says that it is reversible.
            let is_right = is_same && (graph.is_reversible || !graphs[saved].is_reversible);
            match table(today).threads(2).load(&table_file) {
                Ok(loaded) => assert!(is_right && distances(loaded) == truth, "{saved} {today}"),
                refused => assert!(!is_right && is_stale(refused), "{saved} {today}"),
            }
        }
    }
}

#[test]
fn the_test_is_one_sweep_within_the_limits_unless_the_space_is_said_to_be_unchanged() {
    const STATES: u32 = 5000;
    let (scratch, mut line) = (Scratch::new("stale-work"), Counted::line(STATES));
    let file = &scratch.file();
    let hurried = || Limits::new().expanded(100);
    let is_stopped =
        |error| matches!(error, Some(FileError::Refused(Error::Stopped(Limit::Expanded))));

    let table = DistanceTable::builder(&line, [0]).name("line");
    table.build().unwrap().save(file).unwrap();
    let building = line.take_calls();
    table.load(file).unwrap();
    assert_eq!(line.take_calls(), building);
    let table = table.limits(hurried());
    assert_eq!(table.clone().assume_unchanged().load(file).unwrap().max_depth(), 4999);
    assert_eq!(line.take_calls(), 0);
    assert!(is_stopped(table.load(file).err()));
    drop(table);

    for has_unit_costs in [true, false] {
        line.has_unit_costs = has_unit_costs;
        let costs = Abstraction::builder(&line, [0], u32::clone).name("line");
        line.take_calls();
        costs.build().unwrap().save(file).unwrap();
        let building = line.take_calls();
        costs.load(file).unwrap();
        assert_eq!(line.take_calls(), building);
        let costs = costs.limits(hurried());
        costs.clone().assume_unchanged().load(file).unwrap();
        assert_eq!(line.take_calls(), 0);
        assert!(is_stopped(costs.load(file).err()));
    }
}
