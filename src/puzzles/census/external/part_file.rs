//! The file of one part. It is named for the layer that wrote it, and never changes.

use super::context::section_rows;
use crate::FileError;
use crate::puzzles::census::blocks::parts::BitRow;
use crate::puzzles::upper_rooms::external::{Failure, Folder, PartRecord};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::PathBuf;

/// A part's file, with the handle that wrote it.
#[must_use]
pub(super) struct UnsyncedPart {
    path: PathBuf,
    file: File,
}

impl UnsyncedPart {
    /// Waits until the part is on the disk.
    pub(super) fn sync(self, folder: &Folder) -> Result<(), Failure> {
        folder.sync_part(&self.path, self.file)
    }
}

/// Turns rows between the file's byte order and the processor's.
fn swap_bytes_if_big_endian(rows: &mut [BitRow]) {
    rows.as_flattened_mut().iter_mut().for_each(|word| *word = word.to_le());
}

/// Returns the CRC-32 of each of the two sections in `rows`.
fn checksums(rows: &[BitRow], record: &PartRecord) -> [u64; 2] {
    let (front, rest) = rows.split_at(section_rows(record)[0] as usize);
    [front, rest].map(|rows| crc32fast::hash(bytemuck::cast_slice(rows)).into())
}

/// Reads the first `SECTIONS` of a part into `rows`, which has room for them.
pub(super) fn read_part<const SECTIONS: usize>(
    folder: &Folder,
    part: usize,
    record: &PartRecord,
    rows: &mut Vec<BitRow>,
) -> Result<(), Failure> {
    if record.states == 0 {
        rows.clear();
        return Ok(());
    }
    let (path, sizes) = (folder.part_path(part, record.depth), section_rows(record));
    let read = |rows: &mut Vec<BitRow>| {
        let mut file = File::open(&path)?;
        let expected = (sizes[0] + sizes[1]) * size_of::<BitRow>() as u64;
        match file.metadata()?.len().cmp(&expected) {
            std::cmp::Ordering::Less => return Err(FileError::CutShort),
            std::cmp::Ordering::Greater => return Err(FileError::Damaged),
            std::cmp::Ordering::Equal => {}
        }
        rows.resize(sizes[..SECTIONS].iter().sum::<u64>() as usize, [0; 2]);
        file.read_exact(bytemuck::cast_slice_mut(rows))?;
        if checksums(rows, record)[..SECTIONS] != record.details[2..][..SECTIONS] {
            return Err(FileError::Damaged);
        }
        swap_bytes_if_big_endian(rows);
        Ok(())
    };
    read(rows).map_err(Failure::at(&path))
}

/// Writes a part's two sections, without waiting for the disk, and fills in their checksums.
pub(super) fn write_part(
    folder: &Folder,
    part: usize,
    record: &mut PartRecord,
    rows: &mut [BitRow],
) -> Result<UnsyncedPart, Failure> {
    let path = folder.part_path(part, record.depth);
    swap_bytes_if_big_endian(rows);
    let checksums = checksums(rows, record);
    record.details[2..].copy_from_slice(&checksums);
    let file = folder.change(&path, || {
        let mut file = File::create_new(&path)?;
        let written = file.write_all(bytemuck::cast_slice(rows)).map(|()| file);
        written.inspect_err(|_| _ = fs::remove_file(&path))
    })?;
    Ok(UnsyncedPart { path, file })
}
