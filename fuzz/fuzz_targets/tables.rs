//! The table loader. The input edits a sound file, whose sizes and checksums are then made right
//! again or left alone. A forged table may give wrong distances, but never a panic, a hang, or a
//! found path that is not one.
#![no_main]

use searchspace::heuristic::Heuristic;
use searchspace::puzzles::{AdditivePatterns, PatternDatabase, PermutationPuzzle, SlidingPuzzle};
use searchspace::*;
use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::{LazyLock, OnceLock};
use std::{env, fs, process};

const KINDS: usize = 9;
static FILE: LazyLock<PathBuf> =
    LazyLock::new(|| env::temp_dir().join(format!("searchspace-fuzz-{}", process::id())));

struct Forgery<'a> {
    kind: usize,
    is_resealed: bool,
    /// Four bytes each: what to do, where, and a value.
    edits: &'a [u8],
}

impl Forgery<'_> {
    /// Loads the edited form of the file that `save` writes.
    fn load<T>(
        &self,
        save: impl FnOnce(),
        load: impl FnOnce() -> Result<T, FileError>,
    ) -> Option<T> {
        static SOUND: [OnceLock<Vec<u8>>; KINDS] = [const { OnceLock::new() }; KINDS];
        let sound = SOUND[self.kind].get_or_init(|| {
            save();
            fs::read(&*FILE).unwrap()
        });
        let file = if self.is_resealed { self.resealed(sound) } else { self.edited(sound) };
        fs::write(&*FILE, &file).unwrap();
        let loaded = load();
        fs::remove_file(&*FILE).unwrap();
        if let Err(error) = &loaded {
            assert!(file != *sound && !matches!(error, FileError::Io(_)), "{error}");
        }
        loaded.ok()
    }

    fn edited(&self, bytes: &[u8]) -> Vec<u8> {
        let mut bytes = bytes.to_vec();
        for &[action, low, high, value] in self.edits.as_chunks().0 {
            let (at, len) = (usize::from(u16::from_le_bytes([low, high])), bytes.len());
            match action % 8 {
                0 => bytes.resize(at % 8192, value),
                _ if len == 0 => {}
                1 => bytes[at % len..].fill(value),
                2 => bytes[at % len.min(24)] = value,
                3 => bytes[at % len] ^= 1 << (value % 8),
                _ => bytes[at % len] = value,
            }
        }
        bytes
    }

    /// See `docs/formats.md`.
    fn resealed(&self, sound: &[u8]) -> Vec<u8> {
        let end = 24 + u32::from_le_bytes(sound[12..16].try_into().unwrap()) as usize;
        let payload = self.edited(&sound[end + 4..sound.len() - 4]);
        let header =
            [&sound[..16], &(payload.len() as u64).to_le_bytes(), &sound[24..end]].concat();
        let sealed = |bytes: &[u8]| [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat();
        [sealed(&header), sealed(&payload)].concat()
    }
}

/// States from all depths of a space.
fn some_states<S: SearchSpace>(space: &S, mut state: S::State) -> Vec<S::State> {
    let mut states = vec![state.clone()];
    for step in 0..24_usize {
        let mut next = Vec::new();
        space.successors(&state, |_, state| next.push(state));
        state = next.swap_remove(step * step / 3 % next.len());
        states.extend((step % 4 == 0).then(|| state.clone()));
    }
    states
}

fn search<S>(method: &dyn Searcher<S>, space: &S, start: &S::State, goal: &S::State)
where
    S: SearchSpace<State: Debug, Move: PartialEq>,
{
    let problem = Problem::new(space, start.clone(), goal.clone());
    if let Some(path) = method.search(&problem.limits(Limits::new().expanded(100))).path() {
        assert_eq!((path.replay(space), &path.states()[path.len()]), (Ok(()), goal));
    }
}

fn table<S>(forgery: &Forgery<'_>, space: &S, goal: S::State, engine: Engine)
where
    S: Predecessors<State: Debug, Move: PartialEq>,
{
    let builder = DistanceTable::builder(space, [goal.clone()]).engine(engine);
    let save = || builder.build().unwrap().save(&*FILE).unwrap();
    let Some(table) = forgery.load(save, || builder.load(&*FILE)) else { return };
    for state in some_states(space, goal.clone()) {
        let path = table.path(&state);
        assert_eq!(table.distance(&state).is_some(), path.is_some());
        assert!(path.is_none_or(|path| path.replay(space).is_ok()));
        search(&table, space, &state, &goal);
        search(&table, space, &goal, &state);
    }
}

fn guide<S>(heuristic: &dyn Heuristic<S>, space: &S, goal: S::State)
where
    S: SearchSpace<State: Debug, Move: PartialEq>,
{
    for state in some_states(space, goal.clone()) {
        search(&IdaStar::new(heuristic), space, &state, &goal);
        search(&AStar::new(heuristic), space, &state, &goal);
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [kind, seal, edits @ ..] = data else { return };
    let forgery = &Forgery { kind: usize::from(*kind) % KINDS, is_resealed: seal % 4 > 0, edits };
    let directed = |signs, turn| {
        PermutationPuzzle::parse(signs, [("turn", turn), ("three", "(0 1 2)")]).unwrap()
    };
    match forgery.kind {
        kind @ (0 | 1) => {
            let puzzle = SlidingPuzzle::new(3, 2).unwrap();
            table(forgery, &puzzle, puzzle.solved(), [Engine::Blocks, Engine::Bitmap][kind]);
        }
        kind @ 2..=4 => {
            let puzzle = match kind {
                2 => PermutationPuzzle::lrx(4).unwrap(),
                3 => directed("abcdefg", "(0 1 2 3 4 5 6)"),
                _ => directed("abbcab", "(0 1 2 3 4 5)"),
            };
            table(forgery, &puzzle, puzzle.start(), Engine::Blocks);
        }
        kind @ (5 | 6) => {
            let puzzle = directed(["abcdef", "abbcab"][kind - 5], "(0 1 2 3 4 5)");
            let builder = PatternDatabase::builder(&puzzle, &puzzle.start(), [0, 2]);
            let save = || builder.build().unwrap().save(&*FILE).unwrap();
            if let Some(pattern) = forgery.load(save, || builder.load(&*FILE)) {
                guide(&pattern, &puzzle, puzzle.start());
            }
        }
        kind => {
            let puzzle = SlidingPuzzle::new(3, kind - 5).unwrap();
            let builder = AdditivePatterns::builder(&puzzle, &puzzle.solved()).max_tiles(2);
            let save = || builder.build().unwrap().save(&*FILE).unwrap();
            if let Some(patterns) = forgery.load(save, || builder.load(&*FILE)) {
                guide(&patterns, &puzzle, puzzle.solved());
            }
        }
    }
});
