//! The beam that maximises a score, against one that sorts everything.

use crate::common::{Dice, seeded};
use crate::threads::Meeting;
use proptest::prelude::*;
use searchspace::*;
use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

/// A seed for the moves, and the score.
type State = (u64, f64);
type Best = Play<State, u8, f64>;

const START: State = (0, 0.0);

#[derive(Clone, Copy, Debug)]
struct Game {
    seed: u64,
    /// Each state has a number of moves in this range.
    moves: (usize, usize),
    keys: usize,
    /// A move adds less than this to the score, and takes 1 away.
    gains: usize,
}

const ENDLESS: Game = Game { seed: 1, moves: (3, 4), keys: 1 << 30, gains: 1000 };

impl Game {
    fn children(&self, (seed, score): State) -> Vec<State> {
        let mut dice = Dice((seed ^ self.seed).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let moves = self.moves.0 + dice.below(self.moves.1 - self.moves.0);
        let child = |_| (dice.below(self.keys) as u64, score + dice.below(self.gains) as f64 - 1.0);
        (0..moves).map(child).collect()
    }

    /// Calls `hook` for each state that is expanded, and checks that the play can be replayed.
    fn play(&self, beam: ScoreBeam, threads: usize, hook: &(dyn Fn() + Sync)) -> Best {
        let list = |&state: &State, moves: &mut ScoredMoves<_, _, _>| {
            hook();
            for (step, (key, score)) in (0u8..).zip(self.children(state)) {
                moves.push_keyed(step, score, key);
            }
        };
        let apply = |&state: &State, &step: &u8| self.children(state)[usize::from(step)];
        let best = match threads {
            1 => beam.run(START, 0.0, list, apply).unwrap(),
            _ => beam.threads(threads).run(START, 0.0, list, apply).unwrap(),
        };
        let end = best.moves.iter().fold(START, |state, step| apply(&state, step));
        assert_eq!((best.state, best.score), (end, end.1));
        best
    }

    /// Returns the best moves, whether they are complete, and the number of states expanded.
    fn oracle(&self, width: usize, turns: usize, is_exact: bool) -> (Vec<u8>, bool, u64) {
        let (mut front, mut ends, mut expanded) = (vec![(START, Vec::new())], Vec::new(), 0);
        for _ in 0..turns {
            let mut next = Vec::new();
            for (state, moves) in front {
                expanded += 1;
                let children = self.children(state);
                if children.is_empty() {
                    ends.push((state, moves.clone()));
                }
                next.extend(
                    (0..).zip(children).map(|(step, to)| (to, [&moves[..], &[step]].concat())),
                );
            }
            let mut seen = HashSet::new();
            next.sort_by(|a, b| b.0.1.total_cmp(&a.0.1));
            next.retain(|((key, _), _)| seen.insert(*key));
            next.truncate(width);
            next.sort_by(|a, b| a.1.cmp(&b.1));
            front = next;
        }
        let rank =
            |(state, moves): &(State, Vec<u8>)| (moves.len() * usize::from(is_exact), state.1);
        let plays = ends.into_iter().chain(front);
        let (_, moves) = plays.reduce(|a, b| if rank(&b) > rank(&a) { b } else { a }).unwrap();
        let is_complete = !is_exact || moves.len() == turns;
        (moves, is_complete, expanded)
    }

    fn check(&self, width: usize, turns: usize, is_exact: bool) {
        let beam = ScoreBeam::new(width);
        let beam = if is_exact { beam.exact_turns(turns) } else { beam.turns(turns) };
        let expected = self.oracle(width, turns, is_exact);
        for threads in [1, 3] {
            let best = self.play(beam.clone(), threads, &|| ());
            assert_eq!(best.limit, None);
            assert_eq!((best.moves, best.is_complete, best.stats.expanded()), expected, "{self:?}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn it_plays_as_a_beam_that_sorts(
        (seed, fewest, more) in (any::<u64>(), 0..2usize, 1..7usize),
        (keys, gains) in (prop_oneof![2..60usize, Just(1 << 30)], prop_oneof![1..4usize, Just(50)]),
        (width, turns, is_exact) in (1..40usize, 0..40usize, any::<bool>()),
    ) {
        Game { seed, moves: (fewest, fewest + more), keys, gains }.check(width, turns, is_exact);
    }
}

#[test]
fn many_moves_are_pruned_within_a_turn() {
    for (keys, gains) in [(130, 1000), (400, 3), (1 << 30, 20)] {
        Game { seed: 2, moves: (0, 120), keys, gains }.check(120, 4, false);
    }
    let wide = Game { moves: (250, 251), ..ENDLESS };
    let stats = wide.play(ScoreBeam::new(200).turns(3), 1, &|| ()).stats;
    assert!(stats.peak_bytes() < 200 * 250 * 24 / 4, "{stats:?}");
}

#[test]
fn only_survivors_are_made_and_random_moves_are_recorded() -> Result<(), Error> {
    let (mut dice, mut made) = (Dice(1), 0);
    let best = ScoreBeam::new(10).run(
        Vec::new(),
        (0, String::new()),
        |rolls: &Vec<usize>, moves| {
            for roll in (rolls.len()..20).map(|_| dice.below(100)) {
                moves.push(roll, (rolls.iter().sum::<usize>() + roll, String::new()));
            }
        },
        |rolls, &roll| {
            made += 1;
            [&rolls[..], &[roll]].concat()
        },
    )?;
    assert!(best.is_complete && best.moves == best.state && best.moves.len() == 20);
    assert_eq!((best.score.0, made), (best.moves.iter().sum(), 20 * 10 + 1));
    Ok(())
}

#[test]
fn memory_follows_the_width() {
    let bytes = |turns| ENDLESS.play(ScoreBeam::new(50).turns(turns), 1, &|| ()).stats.peak_bytes();
    // A link takes 8 bytes.
    assert!(bytes(400) - bytes(100) < 300 * 50 * 8 / 5);
}

#[test]
fn threads_share_a_turn() {
    let (meeting, is_first) = (Meeting::new(), Mutex::new(true));
    ENDLESS.play(ScoreBeam::new(100).turns(3), 2, &|| {
        // A slow start shows that the next turn is worth sharing.
        if std::mem::take(&mut *is_first.lock().unwrap()) {
            std::thread::sleep(Duration::from_millis(1));
        } else {
            meeting.attend(|| {});
        }
    });
    assert!(meeting.has_met());
}

#[test]
fn a_limit_narrows_the_beam_and_the_game_is_finished() {
    let within = |limits| ScoreBeam::new(usize::MAX).turns(12).limits(limits);
    let greedy = ENDLESS.play(ScoreBeam::new(1).turns(12), 1, &|| ());
    for threads in [1, 2] {
        let counted = ENDLESS.play(within(Limits::new().expanded(500)), threads, &|| ());
        assert!((400..=500).contains(&counted.stats.expanded()), "{counted:?}");
        let small = ENDLESS.play(within(Limits::new().memory(100_000)), threads, &|| ());
        assert!(small.stats.peak_bytes() <= 100_000);
        for (best, limit) in [(counted, Limit::Expanded), (small, Limit::Memory)] {
            assert_eq!((best.limit, best.is_complete, best.moves.len()), (Some(limit), true, 12));
            assert!(best.score > greedy.score);
        }
    }
    let short = ENDLESS.play(within(Limits::new().depth(5)), 1, &|| ());
    assert_eq!((short.limit, short.is_complete, short.moves.len()), (Some(Limit::Depth), false, 5));
    let spent = ENDLESS.play(within(Limits::new().expanded(3)), 1, &|| ());
    assert_eq!((spent.is_complete, &spent.moves[..]), (false, &greedy.moves[..3]));
}

#[test]
fn a_stopped_beam_plays_on_greedily_for_a_moment() {
    for threads in [1, 2] {
        let late = ScoreBeam::new(1000).limits(Limits::new().time(Duration::ZERO));
        let best = ENDLESS.play(late, threads, &|| ());
        let greedy = ENDLESS.oracle(1, best.moves.len().min(50), false).0;
        assert!(best.moves.starts_with(&greedy) && best.stats.peak_front() == 1);
        assert_eq!((best.limit, best.is_complete), (Some(Limit::Time), false));

        let (token, calls) = (CancelToken::new(), Mutex::new(0..200));
        let beam = ScoreBeam::new(50).turns(12).limits(Limits::new().cancelled_by(&token));
        let best = ENDLESS.play(beam, threads, &|| {
            calls.lock().unwrap().next().unwrap_or_else(|| (token.cancel(), 0).1);
        });
        // The moment may pass before a busy machine has played a move.
        assert!(best.is_complete || best.stats.time() >= Duration::from_millis(50));
        assert!(best.limit == Some(Limit::Cancelled) && best.stats.expanded() < 260);
        assert_eq!(best.is_complete, best.moves.len() == 12);
    }
}

#[test]
fn bad_input_is_refused() {
    let run = |beam: ScoreBeam, first, later: f64| {
        let moves = |_: &(), moves: &mut ScoredMoves<_, _>| moves.push((), later);
        beam.run((), first, moves, |_, _| ()).unwrap_err().to_string()
    };
    assert!(run(ScoreBeam::new(0), 0.0, 0.0).contains("width"));
    assert!(run(ScoreBeam::new(1), f64::NAN, 0.0).contains("NaN"));
    assert!(run(ScoreBeam::new(1), 0.0, f64::NAN).contains("NaN"));
}
