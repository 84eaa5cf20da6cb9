//! Random puzzles, a space of the user's own, and oracles for whole spaces.

use crate::common::{Dice, depths, predecessors};
use proptest::prelude::*;
use searchspace::heuristic::Heuristic;
use searchspace::puzzles::{AdditivePatterns, Board, PatternDatabase, Perestanovka};
use searchspace::puzzles::{PermutationPuzzle, Row, Rule, SlidingPuzzle};
use searchspace::{DistanceTable, Engine, Predecessors, SearchSpace};
use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::path::{Path, PathBuf};

/// `None` leaves the choice to the library.
pub const ENGINES: [Option<Engine>; 4] =
    [None, Some(Engine::Hashed), Some(Engine::Bitmap), Some(Engine::Blocks)];

pub trait Shared: Predecessors<State: Debug + Send + Sync, Move: Debug + PartialEq> + Sync {}
impl<S: Predecessors<State: Debug + Send + Sync, Move: Debug + PartialEq> + Sync> Shared for S {}

pub fn puzzle(signs: impl IntoIterator<Item = usize>, moves: &[Vec<usize>]) -> PermutationPuzzle {
    PermutationPuzzle::new(signs, moves.iter().enumerate()).unwrap()
}

pub fn perestanovka(len: usize, rule: Rule) -> PermutationPuzzle {
    Perestanovka::new(len, rule).unwrap().as_ref().clone()
}

/// The move that turns `places` round by one.
pub fn cycle(len: usize, places: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let (mut sources, places): (Vec<_>, Vec<_>) = ((0..len).collect(), Vec::from_iter(places));
    places.windows(2).for_each(|pair| sources.swap(pair[0], pair[1]));
    sources
}

pub fn is_odd<T: Ord>(row: &[T]) -> bool {
    let inversions = (0..row.len()).flat_map(|at| row[at..].iter().filter(move |&x| *x < row[at]));
    inversions.count() % 2 == 1
}

pub fn random_row(puzzle: &PermutationPuzzle, dice: &mut Dice) -> Row {
    puzzle.row(&dice.shuffled(puzzle.start().signs().to_vec())).unwrap()
}

pub fn random_board(puzzle: &SlidingPuzzle, dice: &mut Dice) -> Board {
    puzzle.board(&dice.shuffled(puzzle.solved().cells().to_vec())).unwrap()
}

/// Mostly directed, with short cycles for small subgroups, the identity and repeated moves.
pub fn random_puzzle(len: usize, dice: &mut Dice) -> PermutationPuzzle {
    let (is_even, kinds) = (dice.below(3) == 0, [len, len, len, 2, 3][dice.below(5)]);
    let mut moves: Vec<Vec<usize>> = Vec::new();
    for _ in 0..dice.below(5) {
        let mut sources = match dice.below(8) {
            0 => (0..len).collect(),
            1 if !moves.is_empty() => moves[0].clone(),
            2..=4 => cycle(len, dice.shuffled(0..len).into_iter().take(2 + dice.below(3))),
            _ => dice.shuffled(0..len),
        };
        if is_even && is_odd(&sources) {
            sources.swap(0, 1);
        }
        moves.push(sources);
    }
    let directed = puzzle(dice.shuffled((0..len).map(|place| place % kinds)), &moves);
    if dice.below(3) == 0 { directed.with_inverses() } else { directed }
}

/// A puzzle on up to `max_len` signs, and dice for the rest of the case.
pub fn puzzles(max_len: usize) -> impl Strategy<Value = (PermutationPuzzle, u64)> {
    (1..=max_len, any::<u64>()).prop_map(|(len, seed)| (random_puzzle(len, &mut Dice(seed)), !seed))
}

/// Moves that keep to scattered sets of places, so that a long row has a few thousand states.
pub fn small_subgroup(len: usize, is_even: bool, dice: &mut Dice) -> PermutationPuzzle {
    let places = dice.shuffled(0..len);
    let (five, three, rest) = (&places[..5], &places[5..8], &places[8..]);
    let mut cycles = vec![five, &five[..3], three];
    cycles.push(if is_even { &rest[..(rest.len() - 1) | 1] } else { rest });
    cycles.extend((!is_even).then_some(&five[3..]));
    puzzle(0..len, &cycles.iter().map(|places| cycle(len, places.to_vec())).collect::<Vec<_>>())
}

/// Every board shape of up to `max_cells` cells.
pub fn boards(max_cells: usize) -> impl Iterator<Item = SlidingPuzzle> {
    (1..=max_cells).flat_map(move |width| {
        (1..=max_cells / width).map(move |height| SlidingPuzzle::new(width, height).unwrap())
    })
}

/// The number of states at each depth.
pub fn layers<S: SearchSpace>(space: &S, starts: &[S::State]) -> Vec<u64> {
    count_layers(&depths(space, starts))
}

pub fn count_layers<State>(depths: &HashMap<State, usize>) -> Vec<u64> {
    let mut counts = vec![0; depths.values().max().map_or(0, |deepest| deepest + 1)];
    depths.values().for_each(|&depth| counts[depth] += 1);
    counts
}

struct Backward<'a, S>(&'a S);

impl<S: Predecessors> SearchSpace for Backward<'_, S> {
    type State = S::State;
    type Move = S::Move;

    fn successors(&self, state: &S::State, emit: impl FnMut(S::Move, S::State)) {
        self.0.predecessors(state, emit);
    }
}

/// The fewest moves to a goal from each state that reaches one.
pub fn distances<S: Predecessors>(space: &S, goals: &[S::State]) -> HashMap<S::State, usize> {
    depths(&Backward(space), goals)
}

/// Checks the distance and the path of each of `states`.
pub fn assert_table<S: Shared>(
    table: &DistanceTable<'_, S>,
    space: &S,
    truth: &HashMap<S::State, usize>,
    states: impl IntoIterator<Item = S::State>,
) {
    assert_eq!(table.max_depth(), truth.values().copied().max().unwrap_or(0), "{table:?}");
    for state in states {
        let (expected, path) = (truth.get(&state).copied(), table.path(&state));
        assert_eq!(table.distance(&state), expected, "{state:?} in {table:?}");
        assert_eq!(path.as_ref().map(|path| path.len()), expected, "{state:?} in {table:?}");
        if let Some(path) = path {
            assert_eq!(path.replay(space), Ok(()));
            assert_eq!((&path.states()[0], truth[&path.states()[path.len()]]), (&state, 0));
            assert!(path.has_fewest_moves());
        }
    }
}

/// Every row of a puzzle of up to eight signs.
pub fn all_rows(puzzle: &PermutationPuzzle) -> HashSet<Row> {
    let start = puzzle.start();
    let row = |order: Vec<u8>| {
        let signs: Vec<_> = order.iter().map(|&place| start.signs()[usize::from(place)]).collect();
        puzzle.row(&signs).unwrap()
    };
    crate::common::permutations(start.signs().len()).into_iter().map(row).collect()
}

pub fn all_boards(puzzle: &SlidingPuzzle) -> Vec<Board> {
    let orders = crate::common::permutations(puzzle.width() * puzzle.height());
    orders.iter().map(|cells| puzzle.board(cells).unwrap()).collect()
}

/// Each cell's sign if it is kept.
fn blur(cells: &[u8], kept: &[u8]) -> Vec<Option<u8>> {
    cells.iter().map(|sign| kept.contains(sign).then_some(*sign)).collect()
}

/// Compares a pattern with a search that tells rows apart only by the kept signs.
pub fn assert_pattern(
    pattern: &PatternDatabase,
    puzzle: &PermutationPuzzle,
    goal: &Row,
    kept: &[u8],
    rows: impl IntoIterator<Item = Row>,
) {
    let (mut truth, mut queue) = (HashMap::new(), VecDeque::from([(goal.clone(), 0)]));
    while let Some((row, depth)) = queue.pop_front() {
        truth.entry(blur(row.signs(), kept)).or_insert_with(|| {
            queue.extend(predecessors(puzzle, &row).into_iter().map(|(_, row)| (row, depth + 1)));
            depth
        });
    }
    for row in rows {
        let expected = truth.get(&blur(row.signs(), kept)).map_or(0, |&depth| depth.min(255));
        let estimate = Heuristic::<PermutationPuzzle>::estimate(pattern, &row);
        assert_eq!(estimate, expected, "{row:?} in {pattern:?}");
    }
}

/// For each placement of `tiles`, the fewest moves of their own that bring them home, by a 0-1
/// search over their cells and the blank's.
fn own_moves(puzzle: &SlidingPuzzle, goal: &Board, tiles: &[u8]) -> HashMap<Vec<Option<u8>>, u64> {
    let (with_blank, mut seen, mut least) =
        ([tiles, &[0]].concat(), HashSet::new(), HashMap::new());
    let mut queue = VecDeque::from([(goal.clone(), 0)]);
    while let Some((board, cost)) = queue.pop_front() {
        if seen.insert(blur(board.cells(), &with_blank)) {
            least.entry(blur(board.cells(), tiles)).or_insert(cost);
            puzzle.successors(&board, |_, next| {
                if tiles.contains(&next.cells()[board.blank()]) {
                    queue.push_back((next, cost + 1));
                } else {
                    queue.push_front((next, cost));
                }
            });
        }
    }
    least
}

/// Compares the estimates with sums of [`own_moves`], mirrored too where a diagonal allows it.
pub fn assert_additive(
    patterns: &AdditivePatterns,
    puzzle: &SlidingPuzzle,
    goal: &Board,
    boards: &[Board],
) {
    let groups = patterns.partition();
    let tables: Vec<_> = groups.iter().map(|tiles| own_moves(puzzle, goal, tiles)).collect();
    let sum = |cells: &[u8]| -> u64 {
        groups.iter().zip(&tables).filter_map(|(tiles, table)| table.get(&blur(cells, tiles))).sum()
    };
    let side = puzzle.width();
    let mirrors: [&dyn Fn(usize) -> usize; 2] =
        [&|cell| cell % side * side + cell / side, &|cell| {
            (side - 1 - cell % side) * side + (side - 1 - cell / side)
        }];
    let mirror = mirrors
        .into_iter()
        .find(|mirror| side == puzzle.height() && mirror(goal.blank()) == goal.blank());
    for board in boards {
        let mirrored = mirror.map_or(0, |mirror| {
            let home = |tile| goal.cells().iter().position(|&other| other == tile).unwrap();
            let seen = |cell| goal.cells()[mirror(home(board.cells()[mirror(cell)]))];
            sum(&(0..side * side).map(seen).collect::<Vec<_>>())
        });
        let expected = sum(board.cells()).max(mirrored);
        assert_eq!(patterns.estimate(board), expected, "{board:?} in {patterns:?}");
    }
}

/// An empty directory that goes when it is dropped.
pub struct Scratch(pub PathBuf);

impl Scratch {
    pub fn new(name: &str) -> Self {
        let path =
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{}", std::process::id()));
        std::fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    pub fn file(&self) -> PathBuf {
        self.0.join("table")
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }
}

/// A file made as `docs/formats.md` says, with a true or a false payload length.
pub fn container(version: u32, subject: &str, stated_len: u64, payload: &[u8]) -> Vec<u8> {
    let sizes = [&(subject.len() as u32).to_le_bytes()[..], &stated_len.to_le_bytes()].concat();
    let header = [b"SRCHSPC\n", &version.to_le_bytes()[..], &sizes, subject.as_bytes()].concat();
    let sealed = |bytes: &[u8]| [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat();
    [sealed(&header), sealed(payload)].concat()
}

/// The subject and the payload of a sound file.
pub fn contents(path: &Path) -> (String, Vec<u8>) {
    let file = std::fs::read(path).unwrap();
    let end = 24 + u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let (subject, payload) =
        (str::from_utf8(&file[24..end]).unwrap(), &file[end + 4..file.len() - 4]);
    assert!(file == container(1, subject, payload.len() as u64, payload));
    (subject.to_owned(), payload.to_vec())
}
