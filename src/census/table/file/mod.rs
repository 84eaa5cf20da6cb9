//! The container that every saved table shares. `docs/formats.md` specifies it.

mod bytes;
mod draft;
mod error;
mod sync;

pub(crate) use draft::{Abandoned, nameless};
pub use error::FileError;
pub(crate) use sync::{sync_and_close, sync_folder};

use crate::engine::budget::Budget;
use crc32fast::Hasher;
use std::cmp::Ordering;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64};

/// The first bytes of every file.
const MAGIC: [u8; 8] = *b"SRCHSPC\n";
/// The version of the container.
const VERSION: u32 = 1;
/// The size of the header before the subject, in bytes.
const FIXED_HEADER: u64 = 24;
/// The size of a checksum, in bytes.
const CHECKSUM: u64 = 4;
/// The payload is converted and checksummed in pieces of this size.
const PIECE_BYTES: usize = 32 << 10;

/// A table's element, as little-endian bytes.
pub(crate) trait Cell: Sized {
    fn write(&self, bytes: &mut [u8]);
    fn read(&mut self, bytes: &[u8]);
}

impl Cell for AtomicU8 {
    fn write(&self, bytes: &mut [u8]) {
        bytes[0] = self.load(Relaxed);
    }
    fn read(&mut self, bytes: &[u8]) {
        *self.get_mut() = bytes[0];
    }
}

impl Cell for AtomicU64 {
    fn write(&self, bytes: &mut [u8]) {
        self.load(Relaxed).write(bytes);
    }
    fn read(&mut self, bytes: &[u8]) {
        self.get_mut().read(bytes);
    }
}

impl Cell for u64 {
    fn write(&self, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self.to_le_bytes());
    }
    fn read(&mut self, bytes: &[u8]) {
        *self = u64::from_le_bytes(std::array::from_fn(|at| bytes[at]));
    }
}

/// Writes `parts` as one payload. `path` holds either its old contents or the whole new file.
pub(crate) fn save<T: Cell>(path: &Path, subject: &str, parts: &[&[T]]) -> Result<(), FileError> {
    save_with(path, subject, parts, Abandoned::Remove)
}

pub(crate) fn save_with<T: Cell>(
    path: &Path,
    subject: &str,
    parts: &[&[T]],
    abandoned: Abandoned,
) -> Result<(), FileError> {
    Ok(draft::replace(path, abandoned, &mut |file| write(file, subject, parts))?)
}

fn write<T: Cell>(file: &File, subject: &str, parts: &[&[T]]) -> io::Result<()> {
    let payload_len: usize = parts.iter().map(|part| size_of_val(*part)).sum();
    let subject_len = u32::try_from(subject.len()).map_err(io::Error::other)?;
    let header = [
        &MAGIC[..],
        &VERSION.to_le_bytes(),
        &subject_len.to_le_bytes(),
        &(payload_len as u64).to_le_bytes(),
        subject.as_bytes(),
    ]
    .concat();
    let mut out = BufWriter::new(file);
    let mut checksum = Hasher::new();
    let mut buffer = vec![0; PIECE_BYTES];
    out.write_all(&header)?;
    out.write_all(&crc32fast::hash(&header).to_le_bytes())?;
    for piece in parts.iter().flat_map(|part| part.chunks(PIECE_BYTES / size_of::<T>())) {
        let bytes = &mut buffer[..size_of_val(piece)];
        for (cell, bytes) in piece.iter().zip(bytes.chunks_exact_mut(size_of::<T>())) {
            cell.write(bytes);
        }
        checksum.update(bytes);
        out.write_all(bytes)?;
    }
    out.write_all(&checksum.finalize().to_le_bytes())?;
    out.flush()
}

/// A file whose header is sound, and names the expected subject.
pub(crate) struct Reader {
    input: BufReader<File>,
    checksum: Hasher,
    /// Payload bytes still to read. The file is known to be that long.
    left: u64,
}

impl Read for Reader {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.input.read(bytes).inspect(|&len| self.checksum.update(&bytes[..len]))
    }
}

impl Reader {
    pub(crate) fn open(path: &Path, subject: &str) -> Result<Self, FileError> {
        let file = File::open(path)?;
        let file_len = file.metadata()?.len();
        let mut reader = Self { input: BufReader::new(file), checksum: Hasher::new(), left: 0 };
        if !MAGIC.starts_with(&reader.up_to(MAGIC.len() as u64)?) {
            return Err(FileError::NotATable);
        }
        // Every version of the format begins with these fields.
        let (version, subject_len) = (reader.number(4)? as u32, reader.number(4)?);
        reader.left = reader.number(8)?;
        let Some(rest) = file_len.checked_sub(FIXED_HEADER + subject_len + CHECKSUM) else {
            return Err(if version == VERSION { FileError::CutShort } else { FileError::Damaged });
        };
        // The subject of another table may be of any length, and the error shows only its start.
        let found = reader.up_to(subject_len.min((subject.len() + PIECE_BYTES) as u64))?;
        io::copy(&mut reader.by_ref().take(subject_len - found.len() as u64), &mut io::sink())?;
        // The version is trusted only once the checksum is known to be right.
        reader.test_checksum()?;
        match (version, rest.cmp(&reader.left.saturating_add(CHECKSUM))) {
            _ if version > VERSION => Err(FileError::LaterVersion { version }),
            (0, _) | (_, Ordering::Greater) => Err(FileError::Damaged),
            (_, Ordering::Less) => Err(FileError::CutShort),
            _ if found == subject.as_bytes() => Ok(reader),
            _ => Err(FileError::OtherPuzzle { found: String::from_utf8_lossy(&found).into() }),
        }
    }

    fn up_to(&mut self, len: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.take(len).read_to_end(&mut bytes).map(|_| bytes)
    }

    fn number(&mut self, len: usize) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.read_exact(&mut bytes[..len]).map(|()| u64::from_le_bytes(bytes))
    }

    /// Reads a checksum, and compares it with that of the bytes since the previous one.
    fn test_checksum(&mut self) -> Result<(), FileError> {
        let due = self.checksum.clone().finalize();
        let is_sound = self.number(CHECKSUM as usize)? == u64::from(due);
        self.checksum.reset();
        if is_sound { Ok(()) } else { Err(FileError::Damaged) }
    }

    /// Returns the size of the payload that is still to be read.
    pub(crate) fn bytes_left(&self) -> u64 {
        self.left
    }

    /// Checks, before anything is allocated for it, that the rest of the payload has this size.
    pub(crate) fn expect(&self, bytes: u128) -> Result<(), FileError> {
        if bytes == self.left.into() { Ok(()) } else { Err(FileError::Damaged) }
    }

    pub(crate) fn fill<T: Cell>(
        &mut self,
        cells: &mut [T],
        budget: &mut Budget<'_>,
    ) -> Result<(), FileError> {
        self.left = self.left.checked_sub(size_of_val(cells) as u64).ok_or(FileError::Damaged)?;
        let mut buffer = vec![0; PIECE_BYTES.min(size_of_val(cells))];
        for piece in cells.chunks_mut(PIECE_BYTES / size_of::<T>()) {
            let bytes = &mut buffer[..size_of_val(piece)];
            self.read_exact(bytes)?;
            for (cell, bytes) in piece.iter_mut().zip(bytes.chunks_exact(size_of::<T>())) {
                cell.read(bytes);
            }
            budget.poll()?;
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<(), FileError> {
        self.expect(0)?;
        self.test_checksum()
    }
}
