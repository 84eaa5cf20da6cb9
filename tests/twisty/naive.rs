//! Small random puzzles, kept in the plainest form, which can write themselves in both formats.

use fastrand::Rng;
use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle, TwistyState};
use std::collections::BTreeMap;
use std::fmt::Write;

/// For each orbit, each slot's piece and twist. In a move, the piece is the source slot.
pub type Position = Vec<Vec<(usize, usize)>>;

pub struct Naive {
    pub moduli: Vec<usize>,
    /// For each orbit, the modulus of each piece.
    pub piece_moduli: Vec<Vec<usize>>,
    pub goal: Position,
    pub moves: Vec<Position>,
    /// A piece that may not be in the first slot of the first orbit.
    pub illegal: Option<usize>,
    pub is_quarter_turn: bool,
}

impl Naive {
    /// Odd seeds hide something: pieces are identical, or twists wild.
    pub fn random(seed: u8) -> Self {
        const SHAPES: [&[(usize, usize)]; 5] =
            [&[(4, 2)], &[(2, 3), (4, 1)], &[(3, 4)], &[(5, 1), (1, 2)], &[(3, 1), (3, 2)]];
        let mut dice = Rng::with_seed(seed.into());
        let shape = SHAPES[usize::from(seed) % SHAPES.len()];
        let hides = seed % 2 == 1;
        let mut puzzle = Self {
            moduli: shape.iter().map(|&(_, modulus)| modulus).collect(),
            piece_moduli: Vec::new(),
            goal: Vec::new(),
            moves: Vec::new(),
            illegal: None,
            is_quarter_turn: seed.is_multiple_of(3),
        };
        for &(len, modulus) in shape {
            let moduli = (0..len).map(|_| if hides && dice.usize(..4) == 0 { 1 } else { modulus });
            puzzle.piece_moduli.push(moduli.collect());
            let kinds = if hides && dice.usize(..2) == 0 { len.div_ceil(2) } else { len };
            puzzle.goal.push((0..len).map(|slot| (slot % kinds, 0)).collect());
        }
        puzzle.goal = puzzle.apply(&puzzle.goal, &puzzle.random_move(&mut dice));
        puzzle.moves = (0..2 + dice.usize(..2)).map(|_| puzzle.random_move(&mut dice)).collect();
        if seed % 7 < 2 {
            let first = &puzzle.goal[0];
            puzzle.illegal = first.iter().map(|slot| slot.0).find(|&piece| piece != first[0].0);
        }
        puzzle
    }

    /// A few swaps and twists, so that some moves commute and some groups are small.
    pub fn random_move(&self, dice: &mut Rng) -> Position {
        let orbit = |(slots, &modulus): (&Vec<_>, &usize)| {
            let len = slots.len();
            let mut step: Vec<_> = (0..len).map(|slot| (slot, 0)).collect();
            for _ in 0..dice.usize(..2 * len) {
                step.swap(dice.usize(..len), dice.usize(..len));
                step[dice.usize(..len)].1 = dice.usize(..modulus) * dice.usize(..2);
            }
            step
        };
        self.goal.iter().zip(&self.moduli).map(orbit).collect()
    }

    fn product(
        &self,
        a: &Position,
        b: &Position,
        modulus: impl Fn(usize, usize) -> usize,
    ) -> Position {
        let orbit = |orbit: usize| {
            let slot = |&(source, change): &(usize, usize)| {
                let (piece, twist) = a[orbit][source];
                (piece, (twist + change) % modulus(orbit, piece))
            };
            b[orbit].iter().map(slot).collect()
        };
        (0..a.len()).map(orbit).collect()
    }

    pub fn apply(&self, position: &Position, step: &Position) -> Position {
        self.product(position, step, |orbit, piece| self.piece_moduli[orbit][piece])
    }

    pub fn is_legal(&self, position: &Position) -> bool {
        self.illegal != Some(position[0][0].0)
    }

    fn turns(&self) -> Vec<Position> {
        let mut turns = Vec::new();
        for step in &self.moves {
            let mut powers = vec![step.clone()];
            loop {
                let next =
                    self.product(&powers[powers.len() - 1], step, |orbit, _| self.moduli[orbit]);
                if next == *step {
                    break;
                }
                powers.push(next);
            }
            powers.pop();
            if self.is_quarter_turn && powers.len() > 2 {
                powers.drain(1..powers.len() - 1);
            }
            turns.extend(powers);
        }
        turns
    }

    /// Every position that `start` reaches, with its depth.
    pub fn depths(&self, start: &Position) -> BTreeMap<Position, usize> {
        let turns = self.turns();
        let mut depths = BTreeMap::from([(start.clone(), 0)]);
        let mut queue = std::collections::VecDeque::from([(start.clone(), 0)]);
        while let Some((position, depth)) = queue.pop_front() {
            for next in turns.iter().map(|turn| self.apply(&position, turn)) {
                if self.is_legal(&next) && !depths.contains_key(&next) {
                    depths.insert(next.clone(), depth + 1);
                    queue.push_back((next, depth + 1));
                }
            }
        }
        depths
    }

    /// The lines of a `.tws` block for a position, with pieces counted from `first`.
    fn block(&self, position: &Position, first: usize) -> String {
        let mut text = String::new();
        for (orbit, slots) in position.iter().enumerate() {
            let twist = |&(piece, twist): &(usize, usize)| {
                let is_wild = self.piece_moduli[orbit][piece] < self.moduli[orbit];
                if is_wild { "?".to_owned() } else { twist.to_string() }
            };
            let pieces = spaced(slots.iter().map(|slot| slot.0 + first));
            writeln!(text, "O{orbit}\n{pieces}\n{}", spaced(slots.iter().map(twist))).unwrap();
        }
        text + "End\n"
    }

    /// The moves take turns at the two styles.
    pub fn tws(&self) -> String {
        let mut text = String::new();
        for (orbit, slots) in self.goal.iter().enumerate() {
            writeln!(text, "Set O{orbit} {} {}", slots.len(), self.moduli[orbit]).unwrap();
        }
        write!(text, "Solved\n{}", self.block(&self.goal, 1)).unwrap();
        for (index, (step, name)) in self.moves.iter().zip('A'..).enumerate() {
            let first = index % 2;
            writeln!(text, "{} {name}", ["MoveTransformation", "Move"][first]).unwrap();
            for (orbit, slots) in step.iter().enumerate() {
                let mut twists = slots.clone();
                if first == 1 {
                    twists.sort_unstable();
                }
                let sources = spaced(slots.iter().map(|slot| slot.0 + first));
                let twists = spaced(twists.iter().map(|slot| slot.1));
                writeln!(text, "O{orbit}\n{sources}\n{twists}").unwrap();
            }
            text += "End\n";
        }
        text + &self.illegal.map_or(String::new(), |piece| format!("Illegal O0 1 {}", piece + 1))
    }

    pub fn kpuzzle(&self) -> String {
        let by_orbit = |position: &Position, keys: [&str; 2], is_pattern: bool| {
            let orbits = position.iter().enumerate().map(|(orbit, slots)| {
                let (pieces, twists): (Vec<_>, Vec<_>) = slots.iter().copied().unzip();
                let moduli: Vec<_> =
                    pieces.iter().map(|&at| self.piece_moduli[orbit][at]).collect();
                let extra = format!(r#", "orientationMod": {moduli:?}"#);
                let extra = if is_pattern { &extra[..] } else { "" };
                format!(
                    r#""O{orbit}": {{"{}": {pieces:?}, "{}": {twists:?}{extra}}}"#,
                    keys[0], keys[1]
                )
            });
            format!("{{{}}}", orbits.collect::<Vec<_>>().join(",\n"))
        };
        let orbits = self.goal.iter().zip(&self.moduli).enumerate().map(|(orbit, (slots, modulus))| {
            let len = slots.len();
            format!(r#"{{"orbitName": "O{orbit}", "numPieces": {len}, "numOrientations": {modulus}}}"#)
        });
        let moves = self.moves.iter().zip('A'..).map(|(step, name)| {
            format!(r#""{name}": {}"#, by_orbit(step, ["permutation", "orientationDelta"], false))
        });
        format!(
            "{{\"orbits\": [{}],\n\"defaultPattern\": {},\n\"moves\": {{{}}}}}",
            orbits.collect::<Vec<_>>().join(","),
            by_orbit(&self.goal, ["pieces", "orientation"], true),
            moves.collect::<Vec<_>>().join(",\n")
        )
    }

    pub fn build(&self, builder: TwistyBuilder) -> TwistyPuzzle {
        if self.is_quarter_turn { builder.quarter_turns() } else { builder }.build().unwrap()
    }

    pub fn puzzle(&self) -> TwistyPuzzle {
        self.build(TwistyBuilder::from_tws(&self.tws()).unwrap())
    }

    pub fn state(&self, puzzle: &TwistyPuzzle, position: &Position) -> TwistyState {
        let text = format!("ScrambleState s\n{}", self.block(position, 0));
        puzzle.parse_scrambles(&text).next().expect("a scramble").unwrap()
    }

    pub fn position(&self, puzzle: &TwistyPuzzle, state: &TwistyState) -> Position {
        (0..self.goal.len())
            .map(|orbit| puzzle.pieces(state, &format!("O{orbit}")).unwrap())
            .collect()
    }
}

fn spaced(values: impl Iterator<Item: ToString>) -> String {
    values.map(|value| value.to_string()).collect::<Vec<_>>().join(" ")
}
