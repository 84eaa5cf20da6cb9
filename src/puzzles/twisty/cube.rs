//! The built-in cubes, worked out from their geometry.

use super::definition::BuiltIn;
use super::error::error;
use super::text::notation::{ROTATION_NAMES, layer_name};
use super::{TwistyBuilder, TwistyError};
use crate::puzzles::group::{Transformation, components};

/// The most layers of a cube: a round number that keeps within the limit on slots.
const MAX_LAYERS: usize = 40;

/// A point whose axes go to the right, up and to the front. A cubie's centre has coordinates 2
/// apart, around 0.
type Vector = [i32; 3];

/// The direction of each face, in the order U, R, F, D, L, B.
const FACES: [Vector; 6] = [[0, 1, 0], [1, 0, 0], [0, 0, 1], [0, -1, 0], [-1, 0, 0], [0, 0, -1]];

/// For each face, the directions in which its columns and its rows are counted in a line of letters.
const READING_DIRECTIONS: [[Vector; 2]; 6] = [
    [[1, 0, 0], [0, 0, 1]],
    [[0, 0, -1], [0, -1, 0]],
    [[1, 0, 0], [0, -1, 0]],
    [[1, 0, 0], [0, 0, -1]],
    [[0, 0, 1], [0, -1, 0]],
    [[-1, 0, 0], [0, -1, 0]],
];

fn dot(a: Vector, b: Vector) -> i32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn cross(a: Vector, b: Vector) -> Vector {
    std::array::from_fn(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])
}

/// Returns `point` after a clockwise quarter turn of the face `axis`.
fn turned(point: Vector, axis: Vector) -> Vector {
    let across = cross(point, axis);
    std::array::from_fn(|i| axis[i] * dot(point, axis) + across[i])
}

struct Cube {
    /// The coordinate of an outer layer.
    edge: i32,
    /// The cubies that have stickers, from the top layer down. The six fixed centres are left out.
    cubies: Vec<Vector>,
}

impl Cube {
    fn new(layers: usize) -> Self {
        let edge = layers as i32 - 1;
        let line = || (0..=edge).map(move |step| edge - 2 * step);
        let all = line().flat_map(|y| line().flat_map(move |z| line().map(move |x| [x, y, z])));
        let is_piece = |point: &Vector| {
            point.iter().any(|at| at.abs() == edge)
                && point.iter().filter(|&&at| at == 0).count() < 2
        };
        Self { edge, cubies: all.filter(is_piece).collect() }
    }

    /// Returns the faces of a cubie's stickers, clockwise from the one that twists are measured by:
    /// that on U or D, or else that on F or B.
    fn stickers(&self, cubie: Vector) -> Vec<Vector> {
        let by_precedence = [0, 3, 2, 5, 1, 4].map(|face| FACES[face]);
        let mut faces: Vec<_> =
            by_precedence.into_iter().filter(|&face| dot(cubie, face) == self.edge).collect();
        if faces.len() == 3 && dot(cross(faces[0], faces[1]), faces[2]) > 0 {
            faces.swap(1, 2);
        }
        faces
    }

    /// Returns the places of a cubie's stickers in the cube's line of letters. Those of a wing are in
    /// an order that every move keeps, which tells it from the other wing with the same colours.
    fn letter_places(&self, cubie: Vector) -> Vec<usize> {
        let mut faces = self.stickers(cubie);
        if faces.len() == 2 && dot(cross(faces[0], faces[1]), cubie) < 0 {
            faces.swap(0, 1);
        }
        let layers = self.edge as usize + 1;
        let place = |normal: Vector| {
            let face = FACES.iter().position(|&it| it == normal).expect("it is a face");
            let [column, row] =
                READING_DIRECTIONS[face].map(|it| (dot(cubie, it) + self.edge) as usize / 2);
            (face * layers + row) * layers + column
        };
        faces.into_iter().map(place).collect()
    }

    /// Returns the modulus of a cubie's twist. An edge off the middle layer cannot be flipped where
    /// it stands, so it needs no twist.
    fn modulus(&self, cubie: Vector) -> usize {
        match self.stickers(cubie).len() {
            2 if !cubie.contains(&0) => 1,
            stickers => stickers,
        }
    }

    /// Returns a quarter turn of the cubies whose height along `axis` passes `is_turned`.
    fn turn(&self, axis: Vector, is_turned: impl Fn(i32) -> bool) -> Transformation {
        let key = |&[x, y, z]: &Vector| (-y, -z, -x);
        let mut turn = Transformation::identity(self.cubies.len());
        for (source, &cubie) in self.cubies.iter().enumerate() {
            if is_turned(dot(cubie, axis)) {
                let image = turned(cubie, axis);
                let slot = self.cubies.partition_point(|other| key(other) < key(&image));
                let first_sticker = turned(self.stickers(cubie)[0], axis);
                let twist = self.stickers(image).iter().position(|&face| face == first_sticker);
                turn.sources[slot] = source as u16;
                turn.twists[slot] = (twist.unwrap_or(0) % self.modulus(cubie)) as u8;
            }
        }
        turn
    }

    fn moves(&self, layers: usize) -> Vec<(String, Transformation)> {
        let mut moves = Vec::new();
        for layer in 1..=layers / 2 {
            let height = self.edge - 2 * (layer as i32 - 1);
            for (face, axis) in FACES.into_iter().enumerate() {
                moves.push((layer_name(face, layer), self.turn(axis, |at| at == height)));
            }
        }
        for face in [1, 0, 2] {
            moves.push((ROTATION_NAMES[face].to_owned(), self.turn(FACES[face], |_| true)));
        }
        moves
    }
}

impl TwistyBuilder {
    /// Defines Rubik's cube with 2 to 40 layers.
    ///
    /// The moves are `U`, `R`, `F`, `D`, `L` and `B`, the inner layers `2U`, `3U` and so on short
    /// of the middle one, and the rotations `x`, `y` and `z`. The orbits are `CORNERS`, `EDGES`
    /// (on a middle layer), `WINGS1`, ... and `CENTERS1`, ..., each numbered from the top layer
    /// down. Centres of one colour are identical, and the six that never move are left out.
    ///
    /// A [sequence](super::TwistyPuzzle::parse_sequence) may also have wide moves and slices, and a
    /// position may be given by its [stickers](super::TwistyPuzzle::parse_stickers).
    ///
    /// ```
    /// use searchspace::{Census, Limits, puzzles::TwistyBuilder};
    ///
    /// let cube = TwistyBuilder::cube(3)?.build()?;
    /// let census = Census::new(&cube, [cube.goal()]).limits(Limits::new().depth(3)).run();
    /// assert_eq!(census.counts(), [1, 18, 243, 3240]);
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    ///
    /// # Errors
    /// If `layers` is out of range.
    pub fn cube(layers: usize) -> Result<Self, TwistyError> {
        if !(2..=MAX_LAYERS).contains(&layers) {
            return Err(error!("a cube has 2 to {MAX_LAYERS} layers, not {layers}"));
        }
        let cube = Cube::new(layers);
        let moves = cube.moves(layers);
        let all: Vec<_> = moves.iter().map(|(_, turn)| turn.clone()).collect();
        let mut builder = Self::new();
        let mut orbits: Vec<(String, Vec<usize>)> = Vec::new();
        for slots in components(cube.cubies.len(), &all) {
            let cubie = cube.cubies[slots[0]];
            let numbered = |stem: &str| {
                let earlier = orbits.iter().filter(|(name, _)| name.starts_with(stem)).count();
                format!("{stem}{}", earlier + 1)
            };
            let name = match (cube.stickers(cubie).len(), cube.modulus(cubie)) {
                (3, _) => "CORNERS".to_owned(),
                (2, 2) => "EDGES".to_owned(),
                (2, _) => numbered("WINGS"),
                _ => numbered("CENTERS"),
            };
            builder = builder.orbit(&name, slots.len(), cube.modulus(cubie))?;
            if cube.stickers(cubie).len() == 1 {
                let colour = |&slot: &usize| {
                    FACES.iter().position(|&face| dot(cube.cubies[slot], face) == cube.edge)
                };
                let colours: Vec<_> = slots.iter().filter_map(colour).collect();
                builder = builder.goal(&name, &colours, &vec![Some(0); slots.len()])?;
            }
            orbits.push((name, slots));
        }
        for (name, turn) in &moves {
            let part = |slots: &[usize]| -> (Vec<usize>, Vec<usize>) {
                let Transformation { sources, twists } = turn.restricted(slots);
                sources
                    .into_iter()
                    .map(usize::from)
                    .zip(twists.into_iter().map(usize::from))
                    .unzip()
            };
            let parts: Vec<_> = orbits.iter().map(|(orbit, slots)| (orbit, part(slots))).collect();
            let parts: Vec<_> = parts
                .iter()
                .map(|(orbit, (sources, twists))| (orbit.as_str(), &sources[..], &twists[..]))
                .collect();
            builder = builder.base_move(name, &parts)?;
        }
        let slots = orbits.iter().flat_map(|(_, slots)| slots);
        builder.definition.stickers =
            slots.map(|&slot| cube.letter_places(cube.cubies[slot])).collect();
        builder.definition.built_in = Some(BuiltIn::Cube { layers });
        Ok(builder)
    }
}
