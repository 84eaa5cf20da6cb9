//! A table's layers in a file. `docs/formats.md` specifies the subject and the payload.

use super::layer::{Layer, MAX_PROBES};
use super::puzzle::PreparedPuzzle;
use crate::FileError;
use crate::engine::interface::{Budget, Family, numbers};
use crate::puzzles::upper_rooms::file::{self, Reader};
use std::path::Path;
use std::sync::atomic::AtomicU64;

/// Keys depend on the symmetries, so the subject lists them.
pub(super) fn subject(puzzle: &PreparedPuzzle, goal: &[u8], family: &dyn Family) -> String {
    let mut rotations: Vec<_> = puzzle.symmetries.iter().map(|each| &each.rotation).collect();
    rotations.sort_unstable();
    let listed =
        rotations.iter().map(|it| format!(" {};{}", numbers(&it.sources), numbers(&it.twists)));
    let listed: String = listed.collect();
    format!("pruning table{listed}\ngoals {}\n{}", numbers(goal), family.fingerprint())
}

pub(super) fn save(path: &Path, subject: &str, layers: &[Layer]) -> Result<(), FileError> {
    let shapes = layers.iter().flat_map(|layer| [layer.words.len() as u64, layer.probes]);
    let header: Vec<_> =
        [layers.len() as u64].into_iter().chain(shapes).map(AtomicU64::new).collect();
    let words = layers.iter().map(|layer| &layer.words[..]);
    file::save(path, subject, &Vec::from_iter([&header[..]].into_iter().chain(words)))
}

fn read_word(reader: &mut Reader, budget: &mut Budget<'_>) -> Result<u64, FileError> {
    let mut word = [AtomicU64::new(0)];
    reader.fill(&mut word, budget)?;
    Ok(*word[0].get_mut())
}

pub(super) fn load(
    path: &Path,
    subject: &str,
    budget: &mut Budget<'_>,
) -> Result<Vec<Layer>, FileError> {
    let mut reader = Reader::open(path, subject)?;
    let mut shapes = Vec::new();
    for _ in 0..read_word(&mut reader, budget)? {
        let words = read_word(&mut reader, budget)?;
        let probes = read_word(&mut reader, budget)?;
        if words == 0 || !(1..=MAX_PROBES).contains(&probes) {
            return Err(FileError::Damaged);
        }
        budget.push(&mut shapes, (words, probes))?;
    }
    let bytes = shapes.iter().map(|&(words, _)| u128::from(words) * 8).sum();
    reader.expect(bytes)?;
    budget.require(bytes)?;
    let mut layers = Vec::new();
    for (words, probes) in shapes {
        let mut layer = Layer::new(words, probes, budget)?;
        reader.fill(&mut layer.words, budget)?;
        layers.push(layer);
    }
    reader.finish()?;
    Ok(layers)
}
