//! Invariants of a row, for puzzles whose signs repeat or are too many for an exact test. No move
//! changes them, so rows that differ in one cannot reach each other.
//!
//! 1. Each orbit of places keeps its signs.
//! 2. Equal signs are told apart by their surroundings, as a cube's stickers are by the others on
//!    their piece. That is one round of colour refinement over the *orbitals*, the orbits of pairs
//!    of places. A move takes each colour along with its sign.
//! 3. The orbits whose colours are all distinct keep their coset of the group that acts on them.

use crate::Limits;
use crate::engine::interface::hasher::hash;
use crate::engine::interface::{Budget, Bytes};
use crate::puzzles::group::{Group, Orbits, Perm, Transformation, places_of};
use crate::rank::scalar::is_odd;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

/// The most images of pairs of places that are looked up to find the orbitals: some 10 ms.
const MAX_PAIR_IMAGES: usize = 1 << 22;
/// The most work for computing a group, in products of elements times places: some 30 ms.
const MAX_GROUP_WORK: usize = 1 << 23;
/// The most memory for computing a group. It counts against no search's limit.
const MAX_GROUP_BYTES: usize = 4 << 20;
/// The most sets of orbits whose cosets are remembered.
const MAX_KEPT: usize = 16;

type OrbitRanges = Vec<Range<usize>>;

#[derive(Debug)]
pub(super) struct Invariants {
    moves: Arc<[Perm]>,
    /// The places that no move touches.
    fixed: Vec<u8>,
    /// The places that some move touches, orbit by orbit.
    moved: Vec<u8>,
    /// The part of `moved` that each orbit has.
    orbits: OrbitRanges,
    /// The orbital of each pair of `moved`. `None` if the orbitals would tell nothing new, or take
    /// too long to find.
    orbitals: Option<Vec<u32>>,
    /// A cache of cosets, keyed by the set of orbits whose colours are all distinct.
    cosets: Mutex<Vec<(OrbitRanges, Arc<Cosets>)>>,
}

impl Invariants {
    pub(super) fn new(len: usize, moves: Arc<[Perm]>, has_distinct_signs: bool) -> Self {
        let mut all = Orbits::new(len);
        moves.iter().for_each(|step| all.join(step.iter().map(|&place| place.into())));
        let (mut fixed, mut moved, mut orbits) = (Vec::new(), Vec::new(), Vec::new());
        for orbit in all.members() {
            if let [place] = *orbit {
                fixed.push(place as u8);
            } else {
                orbits.push(moved.len()..moved.len() + orbit.len());
                moved.extend(orbit.iter().map(|&place| place as u8));
            }
        }
        let orbitals = (!has_distinct_signs).then(|| orbitals(&moved, orbits.len(), &moves));
        Self { orbitals: orbitals.flatten(), moves, fixed, moved, orbits, cosets: Mutex::default() }
    }

    /// Returns all the invariants of a row of the puzzle. Only labels of one process can be
    /// compared.
    pub(super) fn label(&self, row: &[u8]) -> Bytes {
        let mut label: Vec<_> = self.fixed.iter().map(|&place| row[usize::from(place)]).collect();
        let colours = self.colours(row);
        let mut distinct = Vec::new();
        let mut ranks = Vec::new();
        for orbit in &self.orbits {
            let own = &colours[orbit.clone()];
            let mut sorted = own.to_vec();
            sorted.sort_unstable();
            label.extend(sorted.iter().flat_map(|colour| colour.to_le_bytes()));
            if sorted.is_sorted_by(|a, b| a < b) {
                distinct.push(orbit.clone());
                let rank = |colour| sorted.partition_point(|other| other < colour) as u8;
                ranks.extend(own.iter().map(rank));
            }
        }
        if !distinct.is_empty() {
            self.cosets(distinct).append_label(&ranks, &mut label);
        }
        Bytes::new(&label)
    }

    /// Colours each of `moved` by its sign and a hash of its surroundings. A collision only makes
    /// the invariant weaker.
    fn colours(&self, row: &[u8]) -> Vec<u64> {
        let sign = |&place: &u8| row[usize::from(place)];
        let colour = |(index, place): (usize, &u8)| {
            let pairs = self.orbitals.iter().flat_map(|all| &all[index * self.moved.len()..]);
            let hashes =
                pairs.zip(&self.moved).map(|(orbital, other)| hash(&(orbital, sign(other))));
            hashes.fold(0, u64::wrapping_add) << u8::BITS | u64::from(sign(place))
        };
        self.moved.iter().enumerate().map(colour).collect()
    }

    fn cosets(&self, orbits: OrbitRanges) -> Arc<Cosets> {
        let mut kept = self.cosets.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, cosets)) = kept.iter().find(|(known, _)| *known == orbits) {
            return cosets.clone();
        }
        if kept.len() == MAX_KEPT {
            kept.clear();
        }
        let places: Vec<_> = orbits.iter().map(|orbit| &self.moved[orbit.clone()]).collect();
        let cosets = Arc::new(Cosets::new(&places, &self.moves));
        kept.push((orbits, cosets.clone()));
        cosets
    }
}

/// Tells cosets apart on some orbits, as far as that is quick. It numbers the places of those
/// orbits consecutively.
#[derive(Debug)]
struct Cosets {
    orbits: OrbitRanges,
    /// A basis of the parities that moves can change together, with a bit for each orbit. Each has
    /// a highest bit that no later one has.
    parities: Vec<u128>,
    /// The group on all the places or, if that takes too long, on single orbits.
    groups: Vec<(Range<usize>, Group)>,
}

impl Cosets {
    fn new(orbits: &[&[u8]], moves: &[Perm]) -> Self {
        let places = orbits.concat();
        let next_range = |end: &mut usize, orbit: &&[u8]| {
            *end += orbit.len();
            Some(*end - orbit.len()..*end)
        };
        let orbits: Vec<_> = orbits.iter().scan(0, next_range).collect();
        let group_on = |range: Range<usize>, parts: usize| {
            Some((range.clone(), quick_group(&places[range], moves, parts)?))
        };
        let groups = match group_on(0..places.len(), 1) {
            None if orbits.len() > 1 => {
                orbits.iter().filter_map(|orbit| group_on(orbit.clone(), orbits.len())).collect()
            }
            whole => Vec::from_iter(whole),
        };
        let mut cosets = Self { orbits, parities: Vec::new(), groups };
        for step in moves {
            let images: Vec<_> = places.iter().map(|&place| step[usize::from(place)]).collect();
            let parities = cosets.least_parities(&images);
            cosets.parities.extend((parities != 0).then_some(parities));
        }
        cosets
    }

    /// Returns the parity of `row` on each orbit, with all that the moves can change taken out.
    fn least_parities(&self, row: &[u8]) -> u128 {
        let bits = self.orbits.iter().map(|orbit| u128::from(is_odd(&row[orbit.clone()])));
        let parities = bits.fold(0, |all, bit| all << 1 | bit);
        self.parities.iter().fold(parities, |least, &change| least.min(least ^ change))
    }

    fn append_label(&self, row: &[u8], label: &mut Vec<u8>) {
        label.extend(self.least_parities(row).to_le_bytes());
        for (places, group) in &self.groups {
            let signs = row[places.clone()].iter().map(|&sign| (sign, 0));
            label.extend_from_slice(&group.least_in_orbit(signs));
        }
    }
}

/// Computes the group that acts on `places`, which are whole orbits. `None` if that takes more than
/// the limits on work and memory divided by `parts`.
fn quick_group(places: &[u8], moves: &[Perm], parts: usize) -> Option<Group> {
    let bytes = MAX_GROUP_BYTES / parts;
    if moves.len() * places.len() * size_of::<(u16, u8)>() > bytes {
        return None;
    }
    let indexes = places_of(places);
    let restricted = |step: &Perm| {
        let index = |&place: &u8| indexes[usize::from(step[usize::from(place)])].into();
        Transformation::untwisted(places.iter().map(index))
    };
    let generators: Vec<_> = moves.iter().map(restricted).collect();
    let products = MAX_GROUP_WORK / parts / places.len();
    let limits = Limits::new().expanded(products as u64).memory(bytes as u64);
    Group::within(&vec![1; places.len()], &generators, &mut Budget::silent(&limits)).ok()
}

/// Returns the orbital of each pair of `places`, which make up `orbits` orbits. `None` if the
/// orbitals tell no more than the orbits do, or take too long to find.
fn orbitals(places: &[u8], orbits: usize, moves: &[Perm]) -> Option<Vec<u32>> {
    let (len, indexes) = (places.len(), places_of(places));
    let mut pairs = Orbits::new(len * len);
    for (done, step) in moves.iter().enumerate() {
        let images =
            places.iter().map(|&place| usize::from(indexes[usize::from(step[usize::from(place)])]));
        let images: Vec<_> = images.collect();
        pairs.join(images.iter().flat_map(|a| images.iter().map(move |b| a * len + b)));
        // There is at least one orbital for each pair of orbits, and one for each orbit's diagonal.
        if pairs.count() == orbits * (orbits + 1) || done * len * len > MAX_PAIR_IMAGES {
            return None;
        }
    }
    Some(pairs.leaders())
}
