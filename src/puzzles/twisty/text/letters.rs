//! A cube as a line of letters: from its stickers to its pieces and back, and the reasons why a line
//! can be no cube.

use super::notation::FACE_NAMES;
use crate::puzzles::text::is_separator;
use crate::puzzles::twisty::definition::{BuiltIn, Definition, OrbitPattern};
use crate::puzzles::twisty::error::{Result, error};
use crate::rank::scalar::{is_odd, unrank};

const FACES: usize = FACE_NAMES.len();
/// The number of ways to give each of six colours a face.
const COLOUR_SCHEMES: u64 = 720;
/// The index of the corners among the orbits of a built-in cube.
const CORNERS: usize = 0;

/// The stickers of a built-in cube.
pub(crate) struct CubeLetters<'a> {
    definition: &'a Definition,
    layers: usize,
}

/// A line that has the right number of each of six letters.
struct Line {
    /// The six letters.
    alphabet: Vec<char>,
    /// For each sticker, the index of its letter.
    colours: Vec<usize>,
}

/// For each colour of a line, the face that it belongs on.
type Scheme = [u8; FACES];

impl<'a> CubeLetters<'a> {
    pub(crate) fn of(definition: &'a Definition) -> Option<Self> {
        let Some(BuiltIn::Cube { layers }) = definition.built_in else { return None };
        (!definition.stickers.is_empty()).then_some(Self { definition, layers })
    }

    fn face_len(&self) -> usize {
        self.layers * self.layers
    }

    fn face_of(&self, place: usize) -> usize {
        place / self.face_len()
    }

    /// Returns the places of the stickers of each slot of an orbit.
    fn slots(&self, orbit: usize) -> &'a [Vec<usize>] {
        &self.definition.stickers[self.definition.orbits[orbit].slots.clone()]
    }

    /// Returns the letters of a position. `rotated` is the solved cube as it is held, which gives the
    /// fixed centres their colours.
    pub(crate) fn write(
        &self,
        patterns: &[OrbitPattern],
        rotated: Option<&[OrbitPattern]>,
    ) -> String {
        let mut letters = Vec::from_iter(
            (0..FACES * self.face_len()).map(|place| FACE_NAMES[self.face_of(place)]),
        );
        if let Some(rotated) = rotated {
            self.paint(&mut letters, rotated);
            for face in letters.chunks_mut(self.face_len()) {
                face.fill(face[0]);
            }
        }
        self.paint(&mut letters, patterns);
        letters.into_iter().collect()
    }

    fn paint(&self, letters: &mut [char], patterns: &[OrbitPattern]) {
        for (orbit, pattern) in patterns.iter().enumerate() {
            let slots = self.slots(orbit);
            for ((places, piece), &twist) in slots.iter().zip(&pattern.pieces).zip(&pattern.twists)
            {
                let number = usize::from(piece.number);
                for sticker in 0..places.len() {
                    // The number of a centre is its colour, and that of another piece its home slot.
                    let face = if places.len() == 1 {
                        number
                    } else {
                        self.face_of(slots[number][sticker])
                    };
                    letters[places[(sticker + usize::from(twist)) % places.len()]] =
                        FACE_NAMES[face];
                }
            }
        }
    }

    /// Returns the pieces in each orbit, if turns can bring them there.
    pub(crate) fn read(&self, text: &str) -> Result<Vec<OrbitPattern>> {
        super::check_size(text)?;
        let line = self.read_line(text)?;
        let scheme = match self.layers % 2 {
            1 => self.scheme_of_centres(&line)?,
            _ => self.scheme_of_corners(&line),
        };
        let read = |orbit| match self.slots(orbit)[0].len() {
            1 => self.read_centres(orbit, &line, &scheme),
            _ => self.read_pieces(orbit, &line, &scheme),
        };
        let patterns = (0..self.definition.orbits.len()).map(read).collect::<Result<Vec<_>>>()?;
        self.check_invariants(&patterns)?;
        Ok(patterns)
    }

    fn read_line(&self, text: &str) -> Result<Line> {
        let lines =
            text.split(['\n', '\r']).map(|line| line.split_once("//").map_or(line, |it| it.0));
        let letters =
            lines.flat_map(str::chars).filter(|&it| !is_separator(it) && !"/|".contains(it));
        let (layers, each) = (self.layers, self.face_len());
        if let Some(sign) = letters.clone().find(|letter| !letter.is_alphanumeric()) {
            return Err(error!("expected a letter for each sticker, found {sign:?}"));
        }
        let (expected, found) = (FACES * each, letters.clone().count());
        if found != expected {
            return Err(error!("a cube of {layers} layers has {expected} stickers, not {found}"));
        }
        let mut alphabet = Vec::from_iter(letters.clone());
        alphabet.sort_unstable();
        let mut counts = Vec::from_iter(alphabet.chunk_by(char::eq).map(|run| (run.len(), run[0])));
        counts.sort_unstable();
        let (rarest, commonest) = (counts[0], counts[counts.len() - 1]);
        let (count, letter) = if commonest.0 > each { commonest } else { rarest };
        if count != each {
            return Err(error!("the count of colour {letter:?} is {count}, and must be {each}"));
        }
        alphabet.dedup();
        let colours = letters.map(|letter| alphabet.partition_point(|&it| it < letter)).collect();
        Ok(Line { alphabet, colours })
    }

    fn scheme_of_centres(&self, line: &Line) -> Result<Scheme> {
        let mut faces = [None; FACES];
        for (face, colours) in line.colours.chunks(self.face_len()).enumerate() {
            let colour = colours[self.face_len() / 2];
            if let Some(other) = faces[colour].replace(face as u8) {
                let (first, second) = (FACE_NAMES[usize::from(other)], FACE_NAMES[face]);
                let letter = line.alphabet[colour];
                return Err(error!(
                    "the centres of {first} and {second} both have colour {letter:?}"
                ));
            }
        }
        Ok(faces.map(|face| face.expect("six centres have six colours")))
    }

    /// Returns the scheme under which the most corners exist. A real cube has 24 such schemes, one for
    /// each orientation. Ties go to the faces that the letters name, or else to most stickers in place.
    fn scheme_of_corners(&self, line: &Line) -> Scheme {
        let corners = self.slots(CORNERS);
        let mut exists = [[[false; FACES]; FACES]; FACES];
        for (places, twist) in corners.iter().flat_map(|places| [0, 1, 2].map(|it| (places, it))) {
            let [a, b, c] = [0, 1, 2].map(|sticker| self.face_of(places[(sticker + twist) % 3]));
            exists[a][b][c] = true;
        }
        let mut counts = [[0; FACES]; FACES];
        for (place, &colour) in line.colours.iter().enumerate() {
            counts[colour][self.face_of(place)] += 1;
        }
        let schemes = (0..COLOUR_SCHEMES).map(|rank| {
            let mut scheme = [0; FACES];
            unrank(rank, &mut scheme);
            scheme
        });
        let merit = |scheme: &Scheme| {
            let faces = scheme.map(usize::from);
            let is_real = |places: &&Vec<usize>| {
                let [a, b, c] = [0, 1, 2].map(|sticker| faces[line.colours[places[sticker]]]);
                exists[a][b][c]
            };
            let is_named = line.alphabet == faces.map(|face| FACE_NAMES[face]);
            let in_place: usize = counts.iter().zip(faces).map(|(counts, face)| counts[face]).sum();
            (corners.iter().filter(is_real).count(), is_named, in_place)
        };
        schemes.max_by_key(merit).expect("there are schemes")
    }

    fn read_centres(&self, orbit: usize, line: &Line, scheme: &Scheme) -> Result<OrbitPattern> {
        let (slots, mut pattern) = (self.slots(orbit), self.definition.goal[orbit].clone());
        let mut counts = [0; FACES];
        for (places, piece) in slots.iter().zip(&mut pattern.pieces) {
            counts[line.colours[places[0]]] += 1;
            piece.number = scheme[line.colours[places[0]]];
        }
        let (each, place) = (slots.len() / FACES, slots[0][0] % self.face_len());
        let Some(colour) = counts.iter().position(|&count| count > each) else {
            return Ok(pattern);
        };
        Err(error!(
            "the count of colour {:?} is {}, and must be {each}, among the centres that can move to \
             row {}, column {} of a face",
            line.alphabet[colour],
            counts[colour],
            place / self.layers + 1,
            place % self.layers + 1
        ))
    }

    /// Reads an orbit of corners, edges or wings.
    fn read_pieces(&self, orbit: usize, line: &Line, scheme: &Scheme) -> Result<OrbitPattern> {
        let (slots, mut pattern) = (self.slots(orbit), self.definition.goal[orbit].clone());
        let (stickers, modulus) = (slots[0].len(), self.definition.orbits[orbit].modulus);
        let piece = if stickers == 3 { "corner" } else { "edge" };
        let name = |slot: usize| {
            String::from_iter(slots[slot].iter().map(|&it| FACE_NAMES[self.face_of(it)]))
        };
        let mut found_in = vec![None; slots.len()];
        for (slot, places) in slots.iter().enumerate() {
            let fits = |&(home, twist): &(usize, u8)| {
                slots[home].iter().enumerate().all(|(sticker, &at_home)| {
                    let place = places[(sticker + usize::from(twist)) % stickers];
                    usize::from(scheme[line.colours[place]]) == self.face_of(at_home)
                })
            };
            let shown =
                || String::from_iter(places.iter().map(|&it| line.alphabet[line.colours[it]]));
            let mut readings =
                (0..slots.len()).flat_map(|home| (0..modulus).map(move |it| (home, it)));
            let Some((home, twist)) = readings.find(fits) else {
                return Err(error!(
                    "no cube has the {piece} {:?}, which is at {}",
                    shown(),
                    name(slot)
                ));
            };
            if let Some(other) = found_in[home].replace(slot) {
                // A wing that is flipped where it stands looks like its twin.
                let cause = if modulus == 1 { ": one of them may be flipped" } else { "" };
                return Err(error!(
                    "no cube has the {piece} {:?} both at {} and at {}{cause}",
                    shown(),
                    name(other),
                    name(slot)
                ));
            }
            (pattern.pieces[slot].number, pattern.twists[slot]) = (home as u8, twist);
        }
        Ok(pattern)
    }

    /// Checks what every turn keeps: the sum of the corners' twists, that of the edges' flips, and
    /// that corners and edges are permuted with the same parity. The wings and centres are free.
    fn check_invariants(&self, patterns: &[OrbitPattern]) -> Result<()> {
        let sum = |pattern: &OrbitPattern| pattern.twists.iter().sum::<u8>();
        let is_odd =
            |it: &OrbitPattern| is_odd(&Vec::from_iter(it.pieces.iter().map(|it| it.number)));
        let corners = &patterns[CORNERS];
        let edges = self.definition.orbit_index("EDGES").ok().map(|index| &patterns[index]);
        let cause = if sum(corners) % 3 != 0 {
            "a corner is twisted"
        } else if edges.is_some_and(|edges| sum(edges) % 2 != 0) {
            "an edge is flipped"
        } else if edges.is_some_and(|edges| is_odd(edges) != is_odd(corners)) {
            "the parity is wrong, as if two pieces were swapped"
        } else {
            return Ok(());
        };
        Err(error!("no turns can make this cube: {cause}"))
    }
}
