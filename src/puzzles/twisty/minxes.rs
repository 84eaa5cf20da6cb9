//! The built-in pyraminx and megaminx, worked out from their geometry.

use super::definition::BuiltIn;
use super::{TwistyBuilder, TwistyError};

impl TwistyBuilder {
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
    /// `DL`. `Uv` and `Fv` are rotations. A [sequence](super::TwistyPuzzle::parse_sequence) may also
    /// have `R++`, `D--` and `y`.
    ///
    /// ```
    /// let megaminx = searchspace::puzzles::TwistyBuilder::megaminx().build()?;
    /// assert_eq!(megaminx.parse_sequence("[Uv: F]")?, megaminx.parse_sequence("R")?);
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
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

/// The names of the faces. Opposite faces are six places apart.
const MEGAMINX_FACES: [&str; 12] =
    ["U", "F", "L", "BL", "BR", "R", "D", "B", "DR", "FR", "FL", "DL"];

/// Returns the five faces around a face of the megaminx, in clockwise order.
fn neighbours(face: usize) -> [usize; 5] {
    match face {
        0 => [1, 2, 3, 4, 5],
        1..6 => [0, 1 + (face + 3) % 5, 7 + (face + 1) % 5, 7 + (face + 2) % 5, 1 + face % 5],
        _ => [4, 3, 2, 1, 0].map(|place| (neighbours(face - 6)[place] + 6) % 12),
    }
}

/// Returns the sources and twists of `pieces` under a turn of `face`, or of the whole puzzle about
/// it. Each piece is given as the list of its faces, in clockwise order.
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
    builder.definition.built_in = Some(BuiltIn::Megaminx);
    Ok(builder)
}
