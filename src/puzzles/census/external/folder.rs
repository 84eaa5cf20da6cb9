//! The files of a census on disk: a manifest, and a file for each part that has states.
//!
//! A part's file is named for the layer that wrote it, and never changes. A layer writes new
//! files, syncs them, replaces the manifest, and only then removes the files that it has outdated.
//! So at every moment the manifest names a whole, finished layer.

use super::error::Failure;
use super::ledger::{Ledger, PartRecord};
use crate::FileError;
use crate::census::table::file::{self, Abandoned, Reader};
use crate::engine::budget::Budget;
use crate::puzzles::census::blocks::parts::BitRow;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

const MANIFEST: &str = "searchspace-census";
const PART_PREFIX: &str = "searchspace-part-";
/// The most parts, with millions of layers, take less.
const MAX_MANIFEST_BYTES: u64 = 64 << 20;

pub(super) struct Folder {
    pub(super) path: PathBuf,
    /// What the census is of.
    subject: Arc<str>,
    /// Whether this run has written a manifest.
    has_saved: AtomicBool,
    #[cfg(test)]
    pub(super) faults: Arc<super::tests::Faults>,
}

/// A part's file, with the handle that wrote it.
#[must_use]
pub(super) struct UnsyncedPart {
    path: PathBuf,
    file: File,
}

/// Turns rows between the file's byte order and the processor's.
fn swap_bytes_if_big_endian(rows: &mut [BitRow]) {
    rows.as_flattened_mut().iter_mut().for_each(|word| *word = word.to_le());
}

fn checksum(rows: &[BitRow]) -> u64 {
    crc32fast::hash(bytemuck::cast_slice(rows)).into()
}

impl Folder {
    pub(super) fn new(path: &Path, subject: Arc<str>) -> Self {
        Self {
            path: path.to_owned(),
            subject,
            has_saved: false.into(),
            #[cfg(test)]
            faults: super::tests::FAULTS.with_borrow(Clone::clone),
        }
    }

    /// Runs before each change to the folder, so that a test can make it fail.
    fn before_change(&self, path: &Path) -> Result<(), Failure> {
        #[cfg(test)]
        self.faults.strike(path).map_err(Failure::at(path))?;
        _ = path;
        Ok(())
    }

    pub(super) fn has_manifest(path: &Path) -> bool {
        path.join(MANIFEST).exists()
    }

    pub(super) fn damaged_manifest(&self) -> Failure {
        Failure::at(&self.path.join(MANIFEST))(FileError::Damaged)
    }

    /// Reads the manifest. `None` if no census has begun here.
    pub(super) fn read_manifest(&self) -> Result<Option<Ledger>, Failure> {
        let path = self.path.join(MANIFEST);
        let read = || {
            let mut reader = Reader::open(&path, &self.subject)?;
            let bytes = Some(reader.bytes_left()).filter(|&bytes| bytes <= MAX_MANIFEST_BYTES);
            let mut words = vec![0; bytes.ok_or(FileError::Damaged)? as usize / 8];
            reader.fill(&mut words, &mut Budget::unlimited())?;
            reader.finish()?;
            Ledger::from_words(&words)
        };
        match read() {
            Err(FileError::Io(error)) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(Failure::at(&path)),
        }
    }

    /// Writes the first manifest. Parts without one are the remains of a census that is lost.
    pub(super) fn begin(&self, ledger: &Ledger) -> Result<(), Failure> {
        if !self.part_files()?.is_empty() {
            let cause = io::Error::new(
                ErrorKind::NotFound,
                "it is missing, but parts of a census are there",
            );
            return Err(Failure::at(&self.path.join(MANIFEST))(cause));
        }
        self.write_manifest(ledger)
    }

    pub(super) fn write_manifest(&self, ledger: &Ledger) -> Result<(), Failure> {
        let path = self.path.join(MANIFEST);
        self.before_change(&path)?;
        let words = ledger.to_words();
        let has_saved = self.has_saved.swap(true, Relaxed);
        let abandoned = if has_saved { Abandoned::Leave } else { Abandoned::Remove };
        file::save_with(&path, &self.subject, &[&words], abandoned).map_err(Failure::at(&path))?;
        // A save can also fail after its rename.
        self.before_change(&self.path)
    }

    pub(super) fn part_path(&self, part: usize, depth: u64) -> PathBuf {
        self.path.join(format!("{PART_PREFIX}{part}-{depth}"))
    }

    /// Returns the part and the depth of each file that is named as a part.
    pub(super) fn part_files(&self) -> Result<Vec<(usize, u64)>, Failure> {
        let parse = |path: &Path| {
            let (part, depth) =
                path.file_name()?.to_str()?.strip_prefix(PART_PREFIX)?.split_once('-')?;
            let (part, depth) = (part.parse().ok()?, depth.parse().ok()?);
            (self.part_path(part, depth) == path && path.is_file()).then_some((part, depth))
        };
        let entries = fs::read_dir(&self.path).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = entries.map_err(Failure::at(&self.path))?;
        Ok(entries.iter().filter_map(|entry| parse(&entry.path())).collect())
    }

    /// Reads the first `SECTIONS` of a part into `rows`, which has room for them.
    pub(super) fn read_part<const SECTIONS: usize>(
        &self,
        part: usize,
        record: &PartRecord,
        rows: &mut Vec<BitRow>,
    ) -> Result<(), Failure> {
        if record.states == 0 {
            rows.clear();
            return Ok(());
        }
        let path = self.part_path(part, record.depth);
        let read = |rows: &mut Vec<BitRow>| {
            let mut file = File::open(&path)?;
            let expected = (record.rows[0] + record.rows[1]) * size_of::<BitRow>() as u64;
            match file.metadata()?.len().cmp(&expected) {
                std::cmp::Ordering::Less => return Err(FileError::CutShort),
                std::cmp::Ordering::Greater => return Err(FileError::Damaged),
                std::cmp::Ordering::Equal => {}
            }
            rows.resize(record.rows[..SECTIONS].iter().sum::<u64>() as usize, [0; 2]);
            file.read_exact(bytemuck::cast_slice_mut(rows))?;
            let both = rows.split_at(record.rows[0] as usize);
            if [both.0, both.1].map(checksum)[..SECTIONS] != record.checksums[..SECTIONS] {
                return Err(FileError::Damaged);
            }
            swap_bytes_if_big_endian(rows);
            Ok(())
        };
        read(rows).map_err(Failure::at(&path))
    }

    /// Writes a part's two sections, without waiting for the disk, and fills in their checksums.
    pub(super) fn write_part(
        &self,
        part: usize,
        record: &mut PartRecord,
        rows: &mut [BitRow],
    ) -> Result<UnsyncedPart, Failure> {
        let path = self.part_path(part, record.depth);
        swap_bytes_if_big_endian(rows);
        let both = rows.split_at(record.rows[0] as usize);
        record.checksums = [both.0, both.1].map(checksum);
        self.before_change(&path)?;
        let mut file = File::create_new(&path).map_err(Failure::at(&path))?;
        let written = file.write_all(bytemuck::cast_slice(rows)).map(|()| file);
        let file =
            written.inspect_err(|_| _ = fs::remove_file(&path)).map_err(Failure::at(&path))?;
        Ok(UnsyncedPart { path, file })
    }

    /// Waits until a part is on the disk.
    pub(super) fn sync_part(&self, part: UnsyncedPart) -> Result<(), Failure> {
        self.before_change(&part.path)?;
        file::sync_and_close(part.file).map_err(Failure::at(&part.path))
    }

    /// Waits until the names of new parts are on the disk.
    pub(super) fn sync_names(&self) -> Result<(), Failure> {
        self.before_change(&self.path)?;
        file::sync_folder(&self.path).map_err(Failure::at(&self.path))
    }

    pub(super) fn remove(&self, path: &Path) -> Result<(), Failure> {
        self.before_change(path)?;
        fs::remove_file(path).map_err(Failure::at(path))
    }

    /// Removes the parts that `ledger` does not name: a killed run has left them.
    pub(super) fn remove_strays(&self, ledger: &Ledger) -> Result<(), Failure> {
        for (part, depth) in self.part_files()? {
            let record = ledger.parts.get(part);
            if record.is_none_or(|record| record.states == 0 || record.depth != depth) {
                self.remove(&self.part_path(part, depth))?;
            }
        }
        Ok(())
    }
}
