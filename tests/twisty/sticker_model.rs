//! A cube and a megaminx as stickers in space, which share no code with the library.

type Vector = [f64; 3];

#[derive(Clone)]
struct Sticker {
    colour: char,
    /// The direction that it faces, and the middle of its piece.
    normal: Vector,
    piece: Vector,
}

#[derive(Clone)]
pub struct Model {
    stickers: Vec<Sticker>,
    /// The layers of a cube, or `None` for a megaminx.
    layers: Option<usize>,
}

/// The faces of a cube: the name, the normal, and the directions of a row and of a column.
const CUBE_FACES: [(char, Vector, Vector, Vector); 6] = [
    ('U', [0., 1., 0.], [1., 0., 0.], [0., 0., 1.]),
    ('R', [1., 0., 0.], [0., 0., -1.], [0., -1., 0.]),
    ('F', [0., 0., 1.], [1., 0., 0.], [0., -1., 0.]),
    ('D', [0., -1., 0.], [1., 0., 0.], [0., 0., -1.]),
    ('L', [-1., 0., 0.], [0., 0., 1.], [0., -1., 0.]),
    ('B', [0., 0., -1.], [-1., 0., 0.], [0., -1., 0.]),
];
const MINX_FACES: [&str; 12] = ["U", "F", "L", "BL", "BR", "R", "D", "B", "DR", "FR", "FL", "DL"];

fn dot(a: Vector, b: Vector) -> f64 {
    (0..3).map(|i| a[i] * b[i]).sum()
}

fn sum(terms: &[(f64, Vector)]) -> Vector {
    std::array::from_fn(|i| terms.iter().map(|(factor, vector)| factor * vector[i]).sum())
}

fn is_near(a: Vector, b: Vector) -> bool {
    (0..3).all(|i| (a[i] - b[i]).abs() < 0.01)
}

/// Turns `point` clockwise about `axis`, as seen from outside.
fn turned(point: Vector, axis: Vector, degrees: f64) -> Vector {
    let (sin, cos) = degrees.to_radians().sin_cos();
    let across = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| point[i] * axis[j] - point[j] * axis[i]);
    sum(&[(cos, point), (sin, across), ((1. - cos) * dot(point, axis), axis)])
}

fn minx_normal(name: &str) -> Vector {
    let (up, front) = ([0., 1., 0.], [0., 0.2f64.sqrt(), 0.8f64.sqrt()]);
    match MINX_FACES.iter().position(|&face| face == name).expect("a face") {
        0 => up,
        face @ 1..6 => turned(front, up, 72. * (face - 1) as f64),
        face => sum(&[(-1., minx_normal(MINX_FACES[face - 6]))]),
    }
}

/// Splits a move into its name and how often it is made.
fn split_amount(word: &str) -> (&str, f64) {
    let (word, sign) = word.strip_suffix('\'').map_or((word, 1.), |word| (word, -1.));
    word.strip_suffix('2').map_or((word, sign), |word| (word, 2. * sign))
}

impl Model {
    pub fn cube(layers: usize) -> Self {
        let offset = |index: usize| index as f64 - (layers - 1) as f64 / 2.;
        let mut stickers = Vec::new();
        for (colour, normal, right, down) in CUBE_FACES {
            for place in 0..layers * layers {
                let (row, column) = (offset(place / layers), offset(place % layers));
                let piece = sum(&[(-offset(0), normal), (column, right), (row, down)]);
                stickers.push(Sticker { colour, normal, piece });
            }
        }
        Self { stickers, layers: Some(layers) }
    }

    /// A piece lies at the sum of the normals of its one, two or three faces.
    pub fn megaminx() -> Self {
        let normals = MINX_FACES.map(minx_normal);
        let mut stickers = Vec::new();
        for (colour, normal) in ('a'..).zip(normals) {
            stickers.push(Sticker { colour, normal, piece: normal });
            for other in normals.into_iter().filter(|&it| (0.4..0.5).contains(&dot(it, normal))) {
                let edge = sum(&[(1., normal), (1., other)]);
                let corner = sum(&[(1., edge), (1., turned(other, normal, 72.))]);
                stickers.extend([edge, corner].map(|piece| Sticker { colour, normal, piece }));
            }
        }
        Self { stickers, layers: None }
    }

    pub fn after(mut self, sequence: &str) -> Self {
        for word in sequence.split_whitespace() {
            match self.layers {
                Some(layers) => self.turn_cube(word, layers),
                None => self.turn_minx(word),
            }
        }
        self
    }

    fn turn(&mut self, axis: Vector, degrees: f64, takes: impl Fn(f64) -> bool) {
        for sticker in self.stickers.iter_mut().filter(|it| takes(dot(it.piece, axis))) {
            sticker.normal = turned(sticker.normal, axis, degrees);
            sticker.piece = turned(sticker.piece, axis, degrees);
        }
    }

    fn turn_cube(&mut self, word: &str, layers: usize) {
        let (name, amount) = split_amount(word);
        let (depth, name) = name.split_at(name.find(char::is_alphabetic).expect("a letter"));
        let (depth, letter) = (depth.parse().ok(), char::from(name.as_bytes()[0]));
        let middle = layers.div_ceil(2)..=layers / 2 + 1;
        let (face, taken) = match letter {
            'x' => ('R', 1..=layers),
            'y' => ('U', 1..=layers),
            'z' => ('F', 1..=layers),
            'M' => ('L', middle),
            'E' => ('D', middle),
            'S' => ('F', middle),
            _ if name.len() == 1 && letter.is_uppercase() => {
                (letter, depth.unwrap_or(1)..=depth.unwrap_or(1))
            }
            _ => (letter.to_ascii_uppercase(), 1..=depth.unwrap_or(2)),
        };
        let axis = CUBE_FACES.iter().find(|it| it.0 == face).expect("a face").1;
        let layer = |height: f64| ((layers + 1) as f64 / 2. - height).round() as usize;
        self.turn(axis, 90. * amount, |height| taken.contains(&layer(height)));
    }

    fn turn_minx(&mut self, word: &str) {
        let (name, amount) = split_amount(word);
        let is_on_face = |height: f64| height > 0.95;
        if let Some(face) = name.strip_suffix('v') {
            self.turn(minx_normal(face), 72. * amount, |_| true);
        } else if name.ends_with(['+', '-']) {
            let axis = minx_normal(if name.starts_with('R') { "DR" } else { "D" });
            let degrees = if name.ends_with('+') { 144. } else { -144. };
            self.turn(axis, degrees, |height| !is_on_face(-height));
        } else {
            self.turn(minx_normal(name), 72. * amount, is_on_face);
        }
    }

    /// Returns, for each place of a cube, the place that `sequence` brings its sticker from. The places
    /// go face by face and row by row.
    pub fn sources(&self, sequence: &str) -> Vec<usize> {
        let moved = self.clone().after(sequence).stickers;
        let source = |place: &Sticker| {
            let is_there =
                |it: &Sticker| is_near(it.normal, place.normal) && is_near(it.piece, place.piece);
            moved.iter().position(is_there).expect("every place has a sticker")
        };
        Self::cube(self.layers.expect("it is a cube")).stickers.iter().map(source).collect()
    }

    /// Returns the colour in each place of a cube.
    pub fn letters(&self) -> String {
        self.sources("").into_iter().map(|index| self.stickers[index].colour).collect()
    }

    /// Returns whether each face has one colour, however the puzzle is held.
    pub fn is_solved(&self) -> bool {
        let all = &self.stickers;
        all.iter().all(|a| all.iter().all(|b| a.colour == b.colour || !is_near(a.normal, b.normal)))
    }
}
