//! Cubes, the pyraminx and the megaminx, worked out from their geometry.

use super::error::error;
use super::{TwistyBuilder, TwistyError};
use crate::puzzles::group::{Transformation, components};

/// A round number that keeps within the limit on slots.
const MAX_LAYERS: usize = 40;

/// A point whose axes go to the right, up and to the front. A cubie's centre has coordinates 2
/// apart, around 0.
type Vector = [i32; 3];

const FACES: [(&str, Vector); 6] = [
    ("U", [0, 1, 0]),
    ("R", [1, 0, 0]),
    ("F", [0, 0, 1]),
    ("D", [0, -1, 0]),
    ("L", [-1, 0, 0]),
    ("B", [0, 0, -1]),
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
    /// Those with stickers, but for the six on the axes, from the top layer down.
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
        let by_precedence = [0, 3, 2, 5, 1, 4].map(|face| FACES[face].1);
        let mut faces: Vec<_> =
            by_precedence.into_iter().filter(|&face| dot(cubie, face) == self.edge).collect();
        if faces.len() == 3 && dot(cross(faces[0], faces[1]), faces[2]) > 0 {
            faces.swap(1, 2);
        }
        faces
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
            for (face, axis) in FACES {
                let name = if layer == 1 { face.to_owned() } else { format!("{layer}{face}") };
                moves.push((name, self.turn(axis, |at| at == height)));
            }
        }
        for (name, face) in [("x", 1), ("y", 0), ("z", 2)] {
            moves.push((name.to_owned(), self.turn(FACES[face].1, |_| true)));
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
                    FACES.iter().position(|&(_, face)| dot(cube.cubies[slot], face) == cube.edge)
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
        Ok(builder)
    }

    /// Defines the pyraminx, with the moves `U`, `L`, `R` and `B`, and `u`, `l`, `r` and `b` for
    /// its tips. The orbits are `EDGES`, `CORNERS` and `TIPS`. A tip's twist is measured against
    /// its corner.
    ///
    /// ```
    /// use searchspace::{Limits, puzzles::TwistyBuilder};
    ///
    /// let pyraminx = TwistyBuilder::pyraminx().omit("TIPS").build()?;
    /// assert_eq!(pyraminx.group_order(&Limits::new()).unwrap().to_u128(), Some(933_120));
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    pub fn pyraminx() -> Self {
        pyraminx().expect("the definition is well formed")
    }

    /// Defines the megaminx, with the orbits `EDGES` and `CORNERS`. The moves are `U`, the faces
    /// `F`, `L`, `BL`, `BR` and `R` around it, and their opposites `D`, `B`, `DR`, `FR`, `FL` and
    /// `DL`. `Uv` and `Fv` are rotations.
    ///
    /// ```
    /// let megaminx = searchspace::puzzles::TwistyBuilder::megaminx().build()?;
    /// assert_eq!(megaminx.parse_sequence("[Uv: F]")?, megaminx.parse_sequence("R")?);
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    #[inline]
    pub fn megaminx() -> Self {
        megaminx().expect("the definition is well formed")
    }
}

fn pyraminx() -> Result<TwistyBuilder, TwistyError> {
    const VERTICES: [&str; 4] = ["U", "L", "R", "B"];
    /// An edge joins two vertices, and is flipped if they change order.
    const EDGES: [[usize; 2]; 6] = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];
    /// Where `U` brings each vertex from: R to L, B to R, and L to B.
    const SOURCES_UNDER_U: [usize; 4] = [0, 2, 3, 1];
    const STILL: &[usize] = &[0, 1, 2, 3];

    let builder = TwistyBuilder::new().orbit("EDGES", 6, 2)?.orbit("CORNERS", 4, 3)?;
    let mut builder = builder.orbit("TIPS", 4, 3)?;
    let twist_of = |vertex| [0, 1, 2, 3].map(|other| usize::from(other == vertex));
    for (vertex, name) in VERTICES.into_iter().enumerate() {
        let mut sources = [0, 1, 2, 3, 4, 5];
        let mut flips = [0; 6];
        for (slot, ends) in EDGES.iter().enumerate().filter(|(_, ends)| ends.contains(&vertex)) {
            // `^ vertex` is the half turn of the whole puzzle that swaps this vertex with U.
            let [a, b] = ends.map(|end| SOURCES_UNDER_U[end ^ vertex] ^ vertex);
            sources[slot] = EDGES.partition_point(|&edge| edge < [a.min(b), a.max(b)]);
            flips[slot] = usize::from(a > b);
        }
        let corners = ("CORNERS", STILL, &twist_of(vertex)[..]);
        builder = builder.base_move(name, &[("EDGES", &sources, &flips), corners])?;
    }
    for (vertex, name) in VERTICES.into_iter().enumerate() {
        builder = builder.base_move(&name.to_lowercase(), &[("TIPS", STILL, &twist_of(vertex))])?;
    }
    Ok(builder)
}

/// Opposite faces are six apart.
const MEGAMINX_FACES: [&str; 12] =
    ["U", "F", "L", "BL", "BR", "R", "D", "B", "DR", "FR", "FL", "DL"];

/// Returns the faces around one of the megaminx, clockwise.
#[inline]
fn neighbours(face: usize) -> [usize; 5] {
    match face {
        0 => [1, 2, 3, 4, 5],
        1..6 => [0, 1 + (face + 3) % 5, 7 + (face + 1) % 5, 7 + (face + 2) % 5, 1 + face % 5],
        _ => [4, 3, 2, 1, 0].map(|place| (neighbours(face - 6)[place] + 6) % 12),
    }
}

/// Returns the sources and twists of `pieces` under a turn about `face`. A piece is its faces,
/// clockwise.
#[inline]
fn fifth_turn(pieces: &[Vec<usize>], face: usize, is_whole: bool) -> (Vec<usize>, Vec<usize>) {
    let ring = neighbours(face);
    let turned = |other: &usize| match ring.iter().position(|near| near % 6 == other % 6) {
        Some(place) => (ring[(place + 1) % 5] + ring[place].abs_diff(*other)) % 12,
        None => *other,
    };
    let (mut sources, mut twists) = (Vec::from_iter(0..pieces.len()), vec![0; pieces.len()]);
    for (source, piece) in pieces.iter().enumerate().filter(|it| is_whole || it.1.contains(&face)) {
        let image: Vec<_> = piece.iter().map(turned).collect();
        let slot = pieces.iter().position(|faces| image.iter().all(|it| faces.contains(it)));
        let slot = slot.expect("a turn takes pieces to pieces");
        sources[slot] = source;
        twists[slot] = pieces[slot].iter().take_while(|&&it| it != image[0]).count();
    }
    (sources, twists)
}

#[inline]
fn megaminx() -> Result<TwistyBuilder, TwistyError> {
    let [edges, corners] = [1, 2].map(|others| {
        let piece = |place: usize| {
            let around = neighbours(place / 5).into_iter().cycle().skip(place % 5);
            Vec::from_iter([place / 5].into_iter().chain(around.take(others)))
        };
        Vec::from_iter((0..60).map(piece).filter(|faces| faces.iter().min() == faces.first()))
    });
    let mut builder = TwistyBuilder::new().orbit("EDGES", 30, 2)?.orbit("CORNERS", 20, 3)?;
    for (index, name) in MEGAMINX_FACES.into_iter().chain(["Uv", "Fv"]).enumerate() {
        let [edges, corners] = [&edges, &corners].map(|it| fifth_turn(it, index % 12, index >= 12));
        let parts = [("EDGES", &edges.0[..], &edges.1[..]), ("CORNERS", &corners.0, &corners.1)];
        builder = builder.base_move(name, &parts)?;
    }
    Ok(builder)
}
