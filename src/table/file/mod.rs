//! The container that every saved table shares. `docs/formats.md` specifies it.

mod bytes;
mod draft;
mod error;
mod sync;
mod unnamed;

pub(crate) use draft::Abandoned;
pub use error::FileError;
pub(crate) use sync::{sync_and_close, sync_folder};

use crate::runtime::budget::Budget;
use crc32fast::Hasher;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

const MAGIC: [u8; 8] = *b"SRCHSPC\n";
const VERSION: u32 = 1;
const FIXED_HEADER: usize = 24;
const CHECKSUM: u64 = 4;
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
        bytes.copy_from_slice(&self.load(Relaxed).to_le_bytes());
    }
    fn read(&mut self, bytes: &[u8]) {
        *self.get_mut() = u64::from_le_bytes(std::array::from_fn(|at| bytes[at]));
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

fn read_array<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

/// The fields that every version of the format begins with.
struct Header {
    version: u32,
    subject_len: u64,
    payload_len: u64,
    /// Of the bytes read so far.
    checksum: Hasher,
}

impl Header {
    fn read(input: &mut impl Read) -> Result<Self, FileError> {
        let mut magic = Vec::new();
        input.take(MAGIC.len() as u64).read_to_end(&mut magic)?;
        if !MAGIC.starts_with(&magic) {
            return Err(FileError::NotATable);
        }
        let version = read_array(input)?;
        let subject_len = read_array(input)?;
        let payload_len = read_array(input)?;
        let mut checksum = Hasher::new();
        checksum.update(&[&magic[..], &version, &subject_len, &payload_len].concat());
        Ok(Self {
            version: u32::from_le_bytes(version),
            subject_len: u32::from_le_bytes(subject_len).into(),
            payload_len: u64::from_le_bytes(payload_len),
            checksum,
        })
    }

    /// Reads the subject and tests the header's checksum. Returns the subject's first pieces, as
    /// many as hold more than `wanted` bytes.
    fn read_subject(&mut self, input: &mut impl Read, wanted: usize) -> Result<Vec<u8>, FileError> {
        let mut subject = Vec::new();
        let mut piece = Vec::new();
        for start in (0..self.subject_len).step_by(PIECE_BYTES) {
            piece.resize((self.subject_len - start).min(PIECE_BYTES as u64) as usize, 0);
            input.read_exact(&mut piece)?;
            self.checksum.update(&piece);
            if subject.len() <= wanted {
                subject.extend_from_slice(&piece);
            }
        }
        let is_sound = read_array(input)? == self.checksum.clone().finalize().to_le_bytes();
        if is_sound { Ok(subject) } else { Err(FileError::Damaged) }
    }
}

impl Reader {
    pub(crate) fn open(path: &Path, subject: &str) -> Result<Self, FileError> {
        let file = File::open(path)?;
        let file_len = file.metadata()?.len();
        let mut input = BufReader::new(file);
        let mut header = Header::read(&mut input)?;
        let Header { version, subject_len, payload_len, .. } = header;
        let header_len = FIXED_HEADER as u64 + subject_len + CHECKSUM;
        if file_len < header_len {
            return Err(if version == VERSION { FileError::CutShort } else { FileError::Damaged });
        }
        // The version is believed only once the checksum has vouched for it.
        let found = header.read_subject(&mut input, subject.len())?;
        match version {
            0 => return Err(FileError::Damaged),
            1..=VERSION => {}
            _ => return Err(FileError::LaterVersion { version }),
        }
        match (file_len - header_len).cmp(&payload_len.saturating_add(CHECKSUM)) {
            std::cmp::Ordering::Less => Err(FileError::CutShort),
            std::cmp::Ordering::Greater => Err(FileError::Damaged),
            _ if found != subject.as_bytes() => {
                Err(FileError::OtherPuzzle { found: String::from_utf8_lossy(&found).into_owned() })
            }
            _ => Ok(Self { input, checksum: Hasher::new(), left: payload_len }),
        }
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
            self.input.read_exact(bytes)?;
            self.checksum.update(bytes);
            for (cell, bytes) in piece.iter_mut().zip(bytes.chunks_exact(size_of::<T>())) {
                cell.read(bytes);
            }
            budget.poll()?;
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<(), FileError> {
        self.expect(0)?;
        if read_array(&mut self.input)? == self.checksum.finalize().to_le_bytes() {
            Ok(())
        } else {
            Err(FileError::Damaged)
        }
    }
}
