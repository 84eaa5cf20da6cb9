//! Maps between states that keep their distances: renamings, symmetries and the inverse.

use crate::Limit;
use crate::engine::interface::Budget;
use crate::puzzles::group::{Piece, PieceModel, PieceOrbit, Transformation, add_twists, closure};
use crate::puzzles::piece_rows::RowLayout;
use std::collections::HashSet;

/// The most rotations that are used: twice those of a dodecahedron.
const MAX_ROTATIONS: usize = 120;
/// The fewest symmetries that are used. With fewer, the slower hash costs more than the smaller
/// table saves.
const MIN_SYMMETRIES: usize = 4;
/// The limit on rotations times facts. For each such pair, the hash takes up to four bytes, and the
/// maps take four more.
const MAX_MAPPED_FACTS: usize = 1 << 20;
/// The limit on rotations times moves times slots, which keeps the test of the rotations under a
/// second.
const MAX_CONJUGATED_SLOTS: usize = 1 << 26;

/// A new kind and an added twist for each kind of piece. That commutes with every move.
pub(super) struct PieceRenaming {
    /// By the first slot of the orbit, plus the kind.
    images: Vec<Option<Piece>>,
}

impl PieceRenaming {
    /// Finds the renaming that turns `from` into `to`, if there is any. Both have the puzzle's
    /// pieces.
    fn between(model: &PieceModel, from: &[Piece], to: &[Piece]) -> Option<Self> {
        let mut images = vec![None; from.len()];
        for (slot, orbit) in model.slots() {
            let (old, new) = (from[slot], to[slot]);
            let modulus = orbit.kinds[usize::from(old.kind)];
            let image = orbit.twisted(new, modulus - old.twist);
            let earlier = images[orbit.slots.start + usize::from(old.kind)].replace(image);
            if modulus != orbit.kinds[usize::from(new.kind)] || earlier.is_some_and(|e| e != image)
            {
                return None;
            }
        }
        Some(Self { images })
    }

    /// Finds a renaming as `between` does, if it also keeps the illegal states illegal.
    pub(super) fn of_goal(model: &PieceModel, from: &[Piece], to: &[Piece]) -> Option<Self> {
        let identity = Transformation::identity(from.len());
        Self::between(model, from, to).filter(|renaming| renaming.keeps_rules(model, &identity))
    }

    fn image(&self, orbit: &PieceOrbit, piece: Piece) -> Piece {
        let image = self.images[orbit.slots.start + usize::from(piece.kind)];
        orbit.twisted(image.expect("every kind is in every position"), piece.twist)
    }

    pub(super) fn apply(&self, model: &PieceModel, pieces: &[Piece]) -> Vec<Piece> {
        model.slots().map(|(slot, orbit)| self.image(orbit, pieces[slot])).collect()
    }

    /// Returns whether `rotation` and then this renaming turn the illegal states into themselves.
    fn keeps_rules(&self, model: &PieceModel, rotation: &Transformation) -> bool {
        let rules = &model.illegal;
        model.slots().all(|(slot, orbit)| {
            let source = rotation.source(slot);
            let first = rules.partition_point(|rule| rule.0 < source);
            let image = |kind| (slot, self.image(orbit, Piece { kind, twist: 0 }).kind);
            let mut own = rules[first..].iter().take_while(|rule| rule.0 == source);
            own.all(|&(_, kind)| rules.binary_search(&image(kind)).is_ok())
        })
    }
}

/// A rotation that maps the moves onto themselves by conjugation, with the renaming that then
/// restores the goal.
pub(super) struct Symmetry {
    pub(super) rotation: Transformation,
    /// The image of each fact.
    pub(super) facts: Vec<u32>,
}

/// Returns the group of symmetries, or none if it is not worth using.
pub(super) fn symmetries(
    model: &PieceModel,
    layout: &RowLayout,
    goal: &[Piece],
    budget: &mut Budget<'_>,
) -> Result<Vec<Symmetry>, Limit> {
    let moduli = &model.moduli;
    let most = MAX_ROTATIONS
        .min(MAX_MAPPED_FACTS / layout.fact_count)
        .min(MAX_CONJUGATED_SLOTS / moduli.len() / model.moves.len().max(1));
    let mut rotations =
        closure(&Vec::from_iter(&model.rotations), moduli, most).unwrap_or_default();
    if rotations.len() < MIN_SYMMETRIES {
        return Ok(Vec::new());
    }
    rotations.sort_unstable();
    let moves: HashSet<_> = model.moves.iter().collect();
    let mut symmetries = Vec::new();
    for rotation in rotations {
        budget.tick(moves.len() * moduli.len())?;
        let inverse = rotation.inverse(moduli);
        let conjugate = |step| inverse.then(step, moduli).then(&rotation, moduli);
        if let Some(renaming) = PieceRenaming::between(model, &model.apply(&rotation, goal), goal)
            && renaming.keeps_rules(model, &rotation)
            && model.moves.iter().all(|step| moves.contains(&conjugate(step)))
        {
            let facts = map_facts(model, layout, &rotation, &renaming);
            symmetries.push(Symmetry { rotation, facts });
        }
    }
    // Rotations that differ only in what the pieces hide are one symmetry.
    symmetries.sort_by(|a, b| a.facts.cmp(&b.facts));
    symmetries.dedup_by(|a, b| a.facts == b.facts);
    Ok(if symmetries.len() < MIN_SYMMETRIES { Vec::new() } else { symmetries })
}

fn map_facts(
    model: &PieceModel,
    layout: &RowLayout,
    rotation: &Transformation,
    renaming: &PieceRenaming,
) -> Vec<u32> {
    let mut facts = vec![0; layout.fact_count];
    for (slot, orbit) in model.slots() {
        for (kind, &modulus) in orbit.kinds.iter().enumerate() {
            for twist in 0..modulus {
                let piece = Piece { kind: kind as u8, twist };
                let image = renaming.image(orbit, orbit.twisted(piece, rotation.twists[slot]));
                facts[layout.fact(rotation.source(slot), piece)] = layout.fact(slot, image) as u32;
            }
        }
    }
    facts
}

/// Where a state is an element of a group and every move can be undone, its inverse is just as far
/// from the goal.
pub(super) struct Inversion {
    goal: Vec<Piece>,
    /// The slot that each piece has in the goal, by the first slot of its orbit plus its kind.
    homes: Vec<usize>,
}

impl Inversion {
    pub(super) fn new(
        model: &PieceModel,
        inverse_moves: &[Transformation],
        goal: &[Piece],
    ) -> Option<Self> {
        let hides_nothing = |orbit: &PieceOrbit| {
            orbit.kinds.len() == orbit.slots.len() && !orbit.has_mixed_moduli()
        };
        let moves: HashSet<_> = model.moves.iter().collect();
        let applies = model.illegal.is_empty()
            && model.orbits.iter().all(hides_nothing)
            && inverse_moves.iter().all(|inverse| moves.contains(inverse));
        let mut homes = vec![0; goal.len()];
        for (slot, orbit) in model.slots() {
            homes[orbit.slots.start + usize::from(goal[slot].kind)] = slot;
        }
        applies.then(|| Self { goal: goal.to_vec(), homes })
    }

    pub(super) fn apply(
        &self,
        model: &PieceModel,
        layout: &RowLayout,
        row: &[u8],
        inverse: &mut [u8],
    ) {
        for orbit in &model.orbits {
            for slot in orbit.slots.clone() {
                let piece = layout.get(row, slot);
                let home = self.homes[orbit.slots.start + usize::from(piece.kind)];
                let Piece { kind, twist } = self.goal[slot];
                let undone =
                    add_twists(self.goal[home].twist, orbit.modulus - piece.twist, orbit.modulus);
                let twist = add_twists(twist, undone, orbit.modulus);
                layout.set(inverse, home, Piece { kind, twist });
            }
        }
    }
}
